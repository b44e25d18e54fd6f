package compare

import (
	"fmt"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

// Amounts within a fifth of each other, or within these, count as the same.
const (
	fewFiles = 3
	fewBytes = 16 << 10
)

func exceeds(a, b, slack uint64) bool { return a > b+max(a/5, slack) }

// differences compares what was done, never the procedures that did it: those
// change with the NFS version and the cache.
func differences(a, b *runs.Work) []string {
	var found []string
	check := func(what string, x, y, slack uint64, format func(uint64) string) {
		if exceeds(x, y, slack) || exceeds(y, x, slack) {
			found = append(found, fmt.Sprintf("%s %s against %s", what, format(x), format(y)))
		}
	}
	check("files created", a.Created, b.Created, fewFiles, units.Count)
	check("files removed", a.Removed, b.Removed, fewFiles, units.Count)
	check("written", a.Written, b.Written, fewBytes, units.Bytes)
	check("read", a.Read, b.Read, fewBytes, units.Bytes)
	// A listing covers files that get no call of their own.
	if exceeds(a.Files, b.Files+b.Entries, fewFiles) || exceeds(b.Files, a.Files+a.Entries, fewFiles) {
		found = append(found, fmt.Sprintf("files used %s against %s", units.Count(a.Files), units.Count(b.Files)))
	}
	return found
}

func describeWork(a, b *runs.Work) string {
	parts := []string{"1 file"}
	if files := max(a.Files, b.Files); files != 1 {
		parts[0] = units.Count(files) + " files and directories"
	}
	if b.Written > 0 {
		parts = append(parts, units.Bytes(b.Written)+" written")
	}
	if b.Read > 0 {
		parts = append(parts, units.Bytes(b.Read)+" read")
	}
	return strings.Join(parts, ", ")
}
