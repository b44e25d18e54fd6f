package diagnose

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
)

// Finding is one reason why one client is slow or at risk. It holds figures, and
// package report makes the sentences. Its paths are the bytes from the wire.
type Finding struct {
	Kind   string
	Client netip.Addr // It is invalid for the hosts past the limit on hosts.
	Diagnosis

	Calls  uint64
	Files  uint64 // distinct ones
	Cost   int64  // wall time in nanoseconds
	Outage bool   // Part of the cost is time with no connection.

	From, To int64     // the first and the last call concerned, since the Unix epoch
	Frames   []uint64  // a few of its calls, as Wireshark numbers them
	XIDs     []uint32  // of the same calls
	Examples []Example // the costliest files, worst first
	MainFile bool      // The first example has most of the cost.

	client event.HostID
	kind   *kind
}

// Diagnosis is what a detector concludes. The zero value is nothing to report.
type Diagnosis struct {
	Variant Variant
	// Evidence is the struct that the kind's file declares. In one, an int64 is a time in
	// nanoseconds, and the tags are names in JSON, which never change.
	Evidence  any
	LosesData bool // It ranks before any cost.
}

// Variant is one form of a kind of finding. The values are in JSON, so they never change.
type Variant string

// Example is one file of a finding.
type Example struct {
	File event.FileID // 0 if the file has been folded into its directory
	Path string
}

// Group is the findings of one kind, one for each client that has it.
type Group struct {
	Findings  []Finding // worst first
	Calls     uint64
	Cost      int64 // summed over the clients
	LosesData bool
}

// Groups gathers ranked findings by kind, and ranks the kinds as findings are ranked.
func Groups(ranked []Finding) []Group {
	var groups []Group
	for _, f := range ranked {
		i := slices.IndexFunc(groups, func(g Group) bool { return g.Findings[0].Kind == f.Kind })
		if i < 0 {
			i, groups = len(groups), append(groups, Group{})
		}
		g := &groups[i]
		g.Findings = append(g.Findings, f)
		g.Calls += f.Calls
		g.Cost += f.Cost
		g.LosesData = g.LosesData || f.LosesData
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return worstFirst(a.LosesData, b.LosesData, a.Cost, b.Cost) })
	return groups
}

// worstFirst orders what loses data before what does not, and then the costliest.
func worstFirst(aLoses, bLoses bool, aCost, bCost int64) int {
	switch {
	case aLoses == bLoses:
		return cmp.Compare(bCost, aCost)
	case aLoses:
		return -1
	}
	return 1
}
