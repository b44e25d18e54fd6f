//go:build amd64 || arm64

package rpctrace

import (
	"testing"

	"github.com/nfssniff/nfssniff/internal/capture/note"
)

// An anonymized capture keeps only the names that package note knows.
func TestEverySystemCallIsKnownToNotes(t *testing.T) {
	names := []string{note.Fault, nameOf(100_000)}
	for name := range syscalls {
		names = append(names, name)
	}
	for _, name := range names {
		if note.KnownSyscall(name) != name || note.KnownSyscall(name+"-payroll") != "" || note.KnownSyscall("payroll\n"+name) != "" {
			t.Errorf("%s is not known, or a longer text is", name)
		}
	}
}
