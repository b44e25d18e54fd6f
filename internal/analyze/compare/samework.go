package compare

import "github.com/nfssniff/nfssniff/internal/analyze/runs"

// Amounts within a fifth of each other, or within these, count as the same.
const (
	fewFiles = 3
	fewBytes = 16 << 10
)

// Measure is an amount by which two pieces of work can differ.
type Measure uint8

// The measures.
const (
	FilesCreated Measure = iota
	FilesRemoved
	BytesWritten
	BytesRead
	FilesUsed
)

// Difference is one way in which the work of the two sides is not the same.
type Difference struct {
	Measure Measure
	A, B    uint64
}

func exceeds(a, b, slack uint64) bool { return a > b+max(a/5, slack) }

// differences compares what was done, and never the procedures that did it, for
// those change with the NFS version and the cache.
func differences(a, b *runs.Work) []Difference {
	var found []Difference
	check := func(measure Measure, x, y, slack uint64) {
		if exceeds(x, y, slack) || exceeds(y, x, slack) {
			found = append(found, Difference{measure, x, y})
		}
	}
	check(FilesCreated, a.Created, b.Created, fewFiles)
	check(FilesRemoved, a.Removed, b.Removed, fewFiles)
	check(BytesWritten, a.Written, b.Written, fewBytes)
	check(BytesRead, a.Read, b.Read, fewBytes)
	// A listing covers files that get no call of their own.
	if exceeds(a.Files, b.Files+b.Entries, fewFiles) || exceeds(b.Files, a.Files+a.Entries, fewFiles) {
		found = append(found, Difference{FilesUsed, a.Files, b.Files})
	}
	return found
}
