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
	case r.WaitMatters, r.mostlyFound() && r.LargeShare():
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

// hiddenWait returns what could make the real wait far longer than a small one that the capture shows, or "".
func (r *Result) hiddenWait() Obstacle {
	work := &r.Runs.Total
	unmeasured := func(l summary.Link) bool {
		return l.Vantage == event.UnknownVantage && l.Calls*smallShare >= r.Summary.NFS.Calls
	}
	switch {
	case r.WaitMatters:
	case r.Partial, r.Filter != "" && r.LargeShare():
		return SmallSelection
	case work.Writeback >= longWriteback && work.Writeback*smallShare >= work.Wall:
		return LongWriteback
	case slices.ContainsFunc(r.Summary.Links, unmeasured):
		return UnmeasuredLink
	}
	return ""
}
