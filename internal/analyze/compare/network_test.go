package compare

import (
	"testing"

	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// reads is a side of 100 READs, one at a time, each with this budget across this round trip.
// With a second budget, 100 CREATEs follow.
func reads(trip int64, budgets ...event.Budget) Side {
	c, now := runs.New(runs.Options{Detail: true}), int64(0)
	for i := range 100 * len(budgets) {
		budget, step := budgets[i/100], []event.Step{event.StepRead, event.StepCreate}[i/100]
		took := budget.Total()
		span := event.Span{Client: 1, Run: 1, Start: now, End: now + took, Until: now + took, Wait: took, Waited: true, Budget: budget}
		link := event.Link{RoundTrip: exchange.Micros(trip / 1000), Vantage: event.AtClient}
		c.Call(&event.Call{Span: span, Step: step, Marks: event.Timed, Link: link})
		now += took
	}
	return Side{Work: c.List(func(event.HostID) event.Client { return event.Client{} }).Total}
}

func TestAChangeOfRoundTripIsNotTheDisks(t *testing.T) {
	side := func(trip, disk int64) Side {
		return reads(trip, event.Budget{event.Network: trip, event.Server: ms}, event.Budget{event.Network: trip, event.Server: disk})
	}
	got := Compare(side(10*ms, ms), side(ms, 26*ms))
	if off := got.Disk - 25*ms; got.Reason != DiskOnly || max(off, -off) > ms/2 {
		t.Errorf("reason %d, and the disk takes %d ns longer", got.Reason, got.Disk)
	}
}

func TestTheNetworkIsBlamedOnlyForItsPartOfTheDifference(t *testing.T) {
	near := reads(4*ms, event.Budget{event.Network: 4 * ms, event.Server: ms})
	unmeasured := reads(0, event.Budget{event.Unknown: 5 * ms})
	far := reads(20*ms, event.Budget{event.Network: 20 * ms, event.Server: ms})
	for what, c := range map[string]struct {
		fast, slow Side
		want       Reason
	}{
		"a longer round trip":          {near, far, Farther},
		"much the same round trip":     {near, reads(5*ms, event.Budget{event.Network: 20 * ms, event.Server: ms}), SlowerNetwork},
		"the server has more of it":    {near, reads(8*ms, event.Budget{event.Network: 8 * ms, event.Server: 6 * ms}), StepAlone},
		"the faster side is unknown":   {unmeasured, far, StepAlone},
		"the slower is mostly unknown": {reads(ms, event.Budget{event.Network: ms, event.Server: 14 * ms}), reads(9*ms, event.Budget{event.Network: 9 * ms, event.Unknown: 10 * ms}), StepAlone},
	} {
		for _, got := range []*Comparison{Compare(c.fast, c.slow), Compare(c.slow, c.fast)} {
			if got.Verdict != SlowerCalls || got.Reason != c.want {
				t.Errorf("%s: got %s for reason %d, want %d", what, got.Verdict, got.Reason, c.want)
			}
		}
	}
}
