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
	case r.WaitMatters, r.mostlyFound() && work.Wait*smallShare >= work.Wall:
		return work.Budget.Largest(), true
	case r.Obstacle() != "":
		return event.Unknown, true
	}
	return event.Unknown, false
}

// mostlyFound reports whether findings have most of the wait. Then even a short one is worth naming.
func (r *Result) mostlyFound() bool {
	var cost int64
	for i := range r.Findings {
		cost += r.Findings[i].Cost
	}
	return 2*cost > r.Runs.Total.Wait
}

// hiddenWait returns what could make the real wait far longer than a small one that the capture shows, or "".
func (r *Result) hiddenWait() Obstacle {
	work := &r.Runs.Total
	unmeasured := func(l summary.Link) bool {
		return l.Vantage == event.UnknownVantage && l.Calls*smallShare >= r.Summary.NFS.Calls
	}
	switch {
	case r.WaitMatters:
	case work.Writeback >= longWriteback && work.Writeback*smallShare >= work.Wall:
		return LongWriteback
	case slices.ContainsFunc(r.Summary.Links, unmeasured):
		return UnmeasuredLink
	}
	return ""
}
