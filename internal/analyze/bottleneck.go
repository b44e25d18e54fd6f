package analyze

import (
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	// A wait under one part in smallShare of the work's time is not why the work took that time.
	smallShare = 10
	// longWriteback is more than the last of a few files takes. For longer, the kernel may have held the writer back.
	longWriteback = int64(500 * time.Millisecond)
)

// Bottleneck returns the party with most of the wait. It reports false if NFS is not why the work took its time.
func (r *Result) Bottleneck() (party event.Party, slow bool) {
	work := &r.Runs.Total
	switch {
	case r.WaitMatters, (r.mostlyFound() || r.timedWhole()) && r.LargeShare():
		return work.Budget.Largest(), true
	case r.Obstacle() != "":
		return event.Unknown, true
	}
	return event.Unknown, false
}

// LargeShare reports whether the wait, however short, is enough of the work's time to count.
func (r *Result) LargeShare() bool { return r.Runs.Total.Wait*smallShare >= r.Runs.Total.Wall }

// RunnerUp returns the party whose wait is nearly that of the bottleneck, if there is one.
func (r *Result) RunnerUp() (party event.Party, found bool) {
	rest := r.Runs.Total.Budget
	rest[rest.Largest()] = 0
	party = rest.Largest()
	return party, party != event.Unknown && r.Runs.Total.Budget.Leads(party)
}

// Found is the sum of the findings' costs. It can pass the wait, since a limit has the calls of the patterns that it slows.
func (r *Result) Found() (cost int64) {
	for i := range r.Findings {
		cost += r.Findings[i].Cost
	}
	return cost
}

// mostlyFound reports whether findings have most of the wait. Then even a short one is worth naming.
func (r *Result) mostlyFound() bool { return 2*r.Found() > r.Runs.Total.Wait }

// timedWhole reports whether the work is one command, from its start to its end. However short, that is what the user asked about.
func (r *Result) timedWhole() bool { return r.Command != nil && r.Command.Traced && r.Filter == "" }

// MuchUncaptured reports whether the capture lacks enough of a command's calls to change its report.
func (r *Result) MuchUncaptured() bool { return r.Trace.Uncaptured*smallShare > r.Selected }

// Unsure is the part of a command's own time in which it may have been waiting. The kernel holds a
// writer back, or makes it wait for a sync, without a call that is the writer's own.
func (r *Result) Unsure() int64 {
	switch work := &r.Runs.Total; {
	case !r.timedWhole():
	case r.MuchUncaptured():
		return work.Own()
	case r.longWriteback():
		return min(work.Writeback, work.Own())
	}
	return 0
}

func (r *Result) longWriteback() bool {
	return r.Runs.Total.Writeback >= longWriteback && r.Runs.Total.Writeback*smallShare >= r.Runs.Total.Wall
}

// hiddenWait returns what could make the real wait far longer than a small one that the capture shows, or "".
func (r *Result) hiddenWait() Obstacle {
	unmeasured := func(l summary.Link) bool {
		return l.Vantage == event.UnknownVantage && l.Calls*smallShare >= r.Summary.NFS.Calls
	}
	switch {
	case r.WaitMatters && r.Unsure() == 0:
	case r.Partial, r.Filter != "" && r.LargeShare():
		return SmallSelection
	case r.longWriteback():
		return LongWriteback
	case slices.ContainsFunc(r.Summary.Links, unmeasured):
		return UnmeasuredLink
	}
	return ""
}
