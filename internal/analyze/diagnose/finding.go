package diagnose

import (
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/tree"
)

// Finding is one reason why one client is slow or at risk. Its sentences hold
// names as they came from the wire: escape them before showing them.
type Finding struct {
	Kind   string
	Client string // an address, or "" for the hosts past the limit on hosts

	Calls     uint64
	Files     uint64 // distinct
	Cost      int64  // wall time in nanoseconds
	LosesData bool   // ranks before any cost
	Stalled   bool   // part of the cost is time with no connection

	Title  string // the verdict, in one sentence
	Seen   string // what the wire shows
	Likely string // what that suggests
	Do     string
	Risk   string

	From, To int64     // the first and last call concerned, since the Unix epoch
	Frames   []uint64  // a few of its calls, as Wireshark numbers them
	Filter   string    // a Wireshark display filter that shows its calls
	Examples []Example // the costliest files, worst first

	client model.HostID
	bit    uint32 // its kind's, in viewNotes.counted
}

// Example is one file of a finding.
type Example struct {
	File tree.FileID // 0 if the file has been folded into its directory
	Path string
}

// lossFirst orders what loses data before what does not.
func lossFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}
