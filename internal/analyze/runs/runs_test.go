package runs

import (
	"testing"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

func nowhere(event.HostID) event.Client { return event.Client{} }

func call(client event.HostID, run uint32, start, took int64) *event.Call {
	return &event.Call{
		Span: event.Span{Client: client, Run: run, Start: start, End: start + took, Until: start + took, Wait: took, Waited: true},
		Step: event.StepRead, Marks: event.Timed,
	}
}

func TestRunsAreNumberedByStartAndLeaveOutGaps(t *testing.T) {
	c := New(Options{})
	for _, e := range []*event.Call{call(1, 1, 50, 10), call(2, 1, 0, 5), call(1, 0, 70, 0), call(1, 1, 80, 10), call(1, 2, 9e9, 7)} {
		c.Call(e)
	}
	l := c.List(nowhere)
	if len(l.Runs) != 3 || l.Total.Wall != 52 || l.Total.Calls != 4 {
		t.Fatalf("%d runs, wall %d, %d calls", len(l.Runs), l.Total.Wall, l.Total.Calls)
	}
	if r, err := l.Find(2); err != nil || r.From != 50 || r.Wait != 20 || r.Own() != 20 || r.InFlight() != 1 {
		t.Errorf("run 2 is %+v, %v", r, err)
	}
}

func TestOldRunsAreFoldedIntoTheTotal(t *testing.T) {
	const n = MaxEnded + 11
	c := New(Options{Detail: true})
	for i := range uint32(n) {
		c.Call(call(1, i+1, int64(i)*3e9, 1e6))
	}
	l := c.List(nowhere)
	if l.Folded != 10 || l.Total.Calls != n || l.Total.Steps[event.StepRead].Wait != n*1e6 {
		t.Errorf("folded %d, %d calls, wait %d", l.Folded, l.Total.Calls, l.Total.Wait)
	}
	if r, err := l.Find(11); err != nil || r.From != 30e9 {
		t.Errorf("run 11 is %+v, %v", r, err)
	}
	if _, err := l.Find(10); err == nil || err.Error() != "there is no run 10; the runs are 11 to 4107" {
		t.Errorf("run 10: %v", err)
	}
}

func TestACallAllocatesNothing(t *testing.T) {
	c, e := New(Options{Detail: true}), call(1, 1, 0, 1e6)
	if n := testing.AllocsPerRun(100, func() { c.Call(e) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func TestAnOutageIsAStepOfItsOwnAndInNoAverage(t *testing.T) {
	c, held := New(Options{Detail: true}), call(1, 1, 0, 6e9+2e6)
	held.Stalled, held.Wait = 6e9, 2e6
	c.Outage(&event.Outage{Span: call(1, 1, 1e6, 6e9).Span, Signs: exchange.NoReplies})
	c.Call(held)
	c.Outage(&event.Outage{Span: call(2, 1, 0, 1e9).Span, Signs: exchange.Disconnected})
	l := c.List(nowhere)
	steps := l.Total.Steps
	if steps[event.StepOutage].Wait != 6e9 || steps[event.StepReconnect].Wait != 1e9 || steps[event.StepRead].Wait != 2e6 || l.Total.Calls != 1 {
		t.Errorf("the steps are %+v", steps)
	}
	if l.Total.Wall != 7e9+2e6 || l.Total.InFlight() != 1 {
		t.Errorf("the wall time is %d, with %v in flight", l.Total.Wall, l.Total.InFlight())
	}
	if median := steps[event.StepRead].Median(); median > 3e6 {
		t.Errorf("the median READ took %d ns", median)
	}
}
