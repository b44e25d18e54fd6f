// Package seeded makes the property tests of a package that imports it draw the same values in every run.
// The flag -rapid.seed still chooses others.
package seeded

import (
	"flag"

	_ "pgregory.net/rapid" // It defines the flags.
)

func init() {
	// The seed repeats any failure, so no file need be left behind.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
}
