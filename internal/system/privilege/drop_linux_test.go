package privilege

import (
	"io/fs"
	"os"
	"testing"
)

func TestOnlyTheAccountsOwnClassOfTheModeCounts(t *testing.T) {
	dir := t.TempDir()
	defer func() { _ = os.Chmod(dir, 0o700) }() // The clean-up tells of a failure.
	owner, member, other := &Account{os.Geteuid(), -2}, &Account{-2, os.Getegid()}, &Account{-2, -2}
	for mode, writer := range map[fs.FileMode]*Account{0o755: owner, 0o575: member, 0o557: other, 0o666: nil} {
		if err := os.Chmod(dir, mode); err != nil {
			t.Fatal(err)
		}
		info, err := os.Stat(dir)
		if err != nil {
			t.Fatal(err)
		}
		for _, a := range []*Account{owner, member, other, nil} {
			if got := a.CanWrite(info); got != (a == writer || a == nil) {
				t.Errorf("%v can write in %v: %v", a, mode, got)
			}
		}
	}
}
