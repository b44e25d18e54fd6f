package mount

import "fmt"

// MustWith returns the options after a change such as "nocto,actimeo=60", which
// is a constant in the program. Only the groups that it names are Stated.
func (o Options) MustWith(change string) Options {
	o.Stated = 0
	for _, option := range split(change) {
		if modelled, err := o.apply(option); !modelled || err != nil {
			panic(fmt.Sprintf("mount: %q is not a valid cache option", option))
		}
	}
	return o
}
