package compare

import (
	"testing"

	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/event"
)

func side(step event.Step, calls uint64, wait, own int64) Side {
	s := Side{Name: "A", Work: runs.Work{Wall: wait + own, Wait: wait, Calls: calls, Files: 100}}
	s.Steps[step] = runs.Step{Wait: wait, Calls: calls}
	return s
}

func TestVerdictHoldsBothWaysAndAddsUp(t *testing.T) {
	base := side(event.StepRevalidate, 100, 1e9, 1e9)
	for want, other := range map[Verdict]Side{
		NoDifference: side(event.StepRevalidate, 100, 1.02e9, 1e9),
		MoreCalls:    side(event.StepLookUp, 301, 3e9, 4e9),
		SlowerCalls:  side(event.StepRevalidate, 103, 3e9, 1.5e9),
		Client:       side(event.StepRevalidate, 100, 1.1e9, 3e9),
	} {
		for _, c := range []*Comparison{Compare(base, other), Compare(other, base)} {
			sum := c.FromClient
			for _, row := range c.Rows {
				sum += row.Extra
			}
			if c.Verdict != want || sum != c.Extra || c.FromCount+c.FromLatency+c.FromClient != c.Extra || len(c.Differences) > 0 {
				t.Errorf("want %s, got %s with %d of %d, and differences %v", want, c.Verdict, sum, c.Extra, c.Differences)
			}
		}
	}
}

func TestSameWork(t *testing.T) {
	for _, c := range []struct {
		a, b runs.Work
		want int
	}{
		{runs.Work{Files: 10, Entries: 990}, runs.Work{Files: 1000}, 0},
		{runs.Work{Files: 10}, runs.Work{Files: 1000}, 1},
		{runs.Work{Written: 1e6, Created: 100}, runs.Work{Written: 1.1e6, Created: 102}, 0},
		{runs.Work{Written: 1e6}, runs.Work{Read: 1e6}, 2},
	} {
		if got := differences(&c.a, &c.b); len(got) != c.want {
			t.Errorf("differences %v, want %d", got, c.want)
		}
	}
}
