package tcpdump

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

var repository = os.DirFS("../../..")

func TestTheManualAdvisesTheSameCommand(t *testing.T) {
	manual, err := fs.ReadFile(repository, "docs/capturing.md")
	if err != nil || !strings.Contains(string(manual), ToFile) {
		t.Errorf("docs/capturing.md lacks %q: %v", ToFile, err)
	}
}

func TestNoOtherPackageSpellsOutACommand(t *testing.T) {
	command := regexp.MustCompile(`tcpdump -[isBUw]`)
	for _, directory := range []string{"cmd", "internal"} {
		err := fs.WalkDir(repository, directory, func(name string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || strings.HasSuffix(name, "/tcpdump.go") {
				return err
			}
			source, err := fs.ReadFile(repository, name)
			if command.Match(source) {
				t.Errorf("%s has a tcpdump command of its own", name)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
}
