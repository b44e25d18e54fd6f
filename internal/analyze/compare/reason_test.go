package compare

import (
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/event"
)

const ms = int64(time.Millisecond)

// burst is some like calls, sent in groups that each wait for the one before.
type burst struct {
	step  event.Step
	calls int
	took  int64
	// atOnce is the size of a group, and entries the names that each call lists.
	atOnce, entries int
}

func serial(step event.Step, calls int, took int64) burst { return burst{step, calls, took, 1, 0} }

func sideOf(bursts []burst) Side {
	c, now := runs.New(runs.Options{Detail: true}), int64(0)
	for _, b := range bursts {
		for i := range b.calls {
			span := event.Span{Client: 1, Run: 1, Start: now, End: now + b.took, Until: now + b.took, Wait: b.took / int64(b.atOnce), Waited: true}
			c.Call(&event.Call{Span: span, Step: b.step, Marks: event.Timed, Entries: uint32(b.entries)})
			if (i+1)%b.atOnce == 0 {
				now += b.took
			}
		}
	}
	return Side{Work: c.List(func(event.HostID) event.Client { return event.Client{} }).Total}
}

func TestReasonsHoldBothWays(t *testing.T) {
	const list, check, read, create, lock = event.StepList, event.StepRevalidate, event.StepRead, event.StepCreate, event.StepLock
	const regain = event.StepRecover
	mixed := []burst{serial(create, 100, ms), serial(check, 100, ms)}
	for what, c := range map[string]struct {
		fast, slow  []burst
		verdict     Verdict
		step        event.Step
		reason      Reason
		disk, other int64
	}{
		"listed":                 {[]burst{{list, 10, ms, 1, 51}}, []burst{serial(check, 1000, ms)}, MoreCalls, check, ListedInBulk, 0, 0},
		"listed only half":       {[]burst{{list, 10, ms, 1, 50}}, []burst{serial(check, 1000, ms)}, MoreCalls, check, StepAlone, 0, 0},
		"one at a time":          {[]burst{{read, 100, ms, 4, 0}}, []burst{serial(read, 100, ms)}, SlowerCalls, read, LessParallel, 0, 0},
		"a little less parallel": {[]burst{{read, 120, ms, 4, 0}}, []burst{{read, 120, 2 * ms, 3, 0}}, SlowerCalls, read, StepAlone, 0, 0},
		"a few slow calls":       {[]burst{serial(read, 100, ms), serial(read, 2, 2*ms)}, []burst{serial(read, 100, ms), serial(read, 2, 900*ms)}, SlowerCalls, read, FewStalled, 0, 0},
		"a few slow locks":       {[]burst{serial(lock, 100, ms), serial(lock, 2, 2*ms)}, []burst{serial(lock, 100, ms), serial(lock, 2, 900*ms)}, SlowerCalls, lock, StepAlone, 0, 0},
		"a few slow recoveries":  {[]burst{serial(regain, 100, ms), serial(regain, 2, 2*ms)}, []burst{serial(regain, 100, ms), serial(regain, 2, 900*ms)}, SlowerCalls, regain, StepAlone, 0, 0},
		"a slow disk":            {mixed, []burst{serial(create, 100, 8*ms), serial(check, 100, 3*ms)}, SlowerCalls, create, DiskOnly, 7 * ms, 2 * ms},
		"all slower":             {mixed, []burst{serial(create, 100, 6*ms), serial(check, 100, 3*ms)}, SlowerCalls, create, DiskAndOthers, 5 * ms, 2 * ms},
		"only calls to the disk": {mixed[:1], []burst{serial(create, 100, 8*ms)}, SlowerCalls, create, StepAlone, 0, 0},
	} {
		fast, slow := sideOf(c.fast), sideOf(c.slow)
		for _, got := range []*Comparison{Compare(fast, slow), Compare(slow, fast)} {
			if got.Verdict != c.verdict || got.Main.Step != c.step || got.Reason != c.reason {
				t.Errorf("%s: got %s in %s for reason %d, want %s in %s for %d", what, got.Verdict, got.Main.Step, got.Reason, c.verdict, c.step, c.reason)
			}
			if abs(got.Disk-c.disk) > c.disk/50 || abs(got.Other-c.other) > c.other/50 {
				t.Errorf("%s: calls are slower by %d and %d, want %d and %d", what, got.Disk, got.Other, c.disk, c.other)
			}
		}
	}
}

func TestAnInterruptionMustBeMostOfTheDifference(t *testing.T) {
	fast := sideOf([]burst{serial(event.StepRead, 100, ms)})
	for recoveries, want := range map[int]bool{0: false, 99: false, 101: true} {
		slow := sideOf([]burst{serial(event.StepRead, 100, 2*ms), serial(event.StepRecover, recoveries, ms)})
		for _, c := range []*Comparison{Compare(fast, slow), Compare(slow, fast)} {
			if step, extra, most := c.Interruption(); most != want || extra != int64(recoveries)*ms || most && step != event.StepRecover {
				t.Errorf("with %d calls of recovery: got %s, %d, %t", recoveries, step, extra, most)
			}
		}
	}
}
