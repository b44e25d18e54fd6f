package diagnose

import (
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/mount"
)

// Finding is one reason why a client is slow or at risk. It holds figures, and
// package report makes the sentences. Its paths are the bytes from the wire.
type Finding struct {
	Kind   string
	Client event.Client // Its address is invalid for the hosts past the limit on hosts, and for an outage of several.
	Diagnosis

	Calls     uint64
	Files     uint64       // distinct ones
	Cost      int64        // wall time in nanoseconds
	Budget    event.Budget // of Cost
	RoundTrip int64        // the mean of its calls', or 0 if unknown
	InFlight  float64      // the mean number of the client's calls in flight during its own
	Outage    bool         // Part of the cost is time with no connection.

	From, To int64     // the first and the last call concerned, since the Unix epoch
	Frames   []uint64  // a few of its calls, as Wireshark numbers them
	XIDs     []uint32  // of the same calls
	Examples []Example // the costliest files, worst first
	MainFile bool      // The first example has most of the cost.

	// These need a capture that was taken on the client.
	Processes []Process    // the costliest first
	CauseSeen bool         // The kernel has shown the system calls behind most of the calls' causes.
	Mount     *mount.Mount // that most of the calls went through, or nil

	processes processes
	client    event.HostID
	kind      *kind
	steps     [event.Steps]share
	sums      sums
	fault     bool
	raised    int64 // how much more than its cost it ranks by: see raiseLimits
}

// IsFault reports whether something broke, as against being slow.
func (f *Finding) IsFault() bool { return f.fault }

// IsOutage reports whether the finding is about an outage, which belongs to a server.
func (f *Finding) IsOutage() bool {
	_, is := f.Evidence.(Outage)
	return is
}

// Topic is what a finding is about. It stays the same while the figures change.
type Topic struct {
	kind   string
	step   event.Step // of many-calls
	client event.Client
}

// Topic returns the finding's topic.
func (f *Finding) Topic() Topic {
	many, _ := f.Evidence.(ManyCalls)
	return Topic{f.Kind, many.Step, f.Client}
}

// Diagnosis is what a detector concludes. The zero value is nothing to report.
type Diagnosis struct {
	Variant Variant
	// Evidence is the struct that the kind's file declares. In one, an int64 is a time in
	// nanoseconds, and the tags are names in JSON, which never change.
	Evidence  any
	Cure      Cure
	LosesData bool // It ranks before any cost.
}

// Variant is one form of a kind of finding. The values are in JSON, so they never change.
type Variant string

// Example is one file of a finding.
type Example struct {
	File event.FileID // 0 if the file has been folded into its directory
	Path string
}

// Group is the findings of one kind about the same sort of call, one for each client that has it.
type Group struct {
	Findings  []Finding // worst first
	Calls     uint64
	Cost      int64 // summed over the clients
	LosesData bool

	rank rank
}

// Groups gathers ranked findings by kind, and ranks the kinds as findings are ranked.
func Groups(ranked []Finding) []Group {
	var groups []Group
	for _, f := range ranked {
		i := slices.IndexFunc(groups, func(g Group) bool { return g.Findings[0].Kind == f.Kind && g.Findings[0].kind == f.kind })
		if i < 0 {
			i, groups = len(groups), append(groups, Group{})
		}
		g := &groups[i]
		g.Findings = append(g.Findings, f)
		g.Calls += f.Calls
		g.Cost += f.Cost
		g.rank = rank{max(g.rank.class, f.rank().class), g.rank.cost + f.rank().cost}
		g.LosesData = g.LosesData || f.LosesData
	}
	slices.SortStableFunc(groups, func(a, b Group) int { return a.rank.compare(b.rank) })
	return groups
}

// rank orders findings: lost data, then faults, and then the costliest.
type rank struct {
	class int
	cost  int64
}

func (f *Finding) rank() rank {
	switch {
	case f.LosesData:
		return rank{2, f.Cost}
	case f.fault:
		return rank{1, f.Cost}
	}
	return rank{0, f.Cost + f.raised}
}

func (r rank) compare(s rank) int {
	return cmp.Or(cmp.Compare(s.class, r.class), cmp.Compare(s.cost, r.cost))
}

// limitShare is the part of another finding's cost, one in so many, from which a limit is that
// finding's cause and is read first. A wait has four parties, so the largest has at least a quarter.
const limitShare = 4

// raiseLimits ranks each limit before the patterns and the shallower limits that it slows, unless
// the client is known to have waited clearly longer for another party. The findings are one client's,
// in the order of their kinds, and whole is the budget of all of its wait.
func raiseLimits(found []Finding, whole event.Budget) {
	for i := range slices.Backward(found) {
		if !whole.Leads(found[i].Budget.Largest()) && !whole.Leads(event.Unknown) {
			continue
		}
		for j := range found {
			l, other := &found[i], &found[j]
			if l.kind.role == limit && (other.kind.role != limit || j > i) && limitShare*shared(l, other) >= other.Cost {
				l.raised = max(l.raised, other.rank().cost+1-l.Cost)
			}
		}
	}
}

// shared is the most that two findings can have of the same wait.
func shared(a, b *Finding) (cost int64) {
	for step := range a.steps {
		cost += min(a.steps[step].cost, b.steps[step].cost)
	}
	return cost
}
