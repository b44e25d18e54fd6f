package compare

import (
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
)

// Reason is the likely cause of more calls or of slower calls.
type Reason uint8

// The reasons. Each is told of the slower side.
const (
	StepAlone     Reason = iota // Nothing is known beyond the step.
	ListedInBulk                // It asks file by file for what listings brought to the other.
	LessParallel                // It has fewer calls in flight.
	FewStalled                  // Its median is no higher.
	DiskOnly                    // Only its calls that must reach the disk are slower.
	DiskAndOthers               // Its other calls are slower too.
	Farther                     // Its round trip is longer, and that is most of the difference.
	SlowerNetwork               // The network has most of the difference, with much the same round trip.
)

// Explanation is the evidence for a verdict of MoreCalls or SlowerCalls.
type Explanation struct {
	Main   Row // the step that explains most
	Reason Reason
	// With MoreCalls, HandlingShows says that over a quarter of the difference is the client's own time.
	HandlingShows bool
	// With DiskOnly or DiskAndOthers, a typical call of each sort takes so much longer, apart from the round trip.
	Disk, Other int64
}

func (c *Comparison) mainStep(part func(Row) int64) Row {
	_, _, sign := c.Order()
	return slices.MaxFunc(c.Rows, func(x, y Row) int { return cmp.Compare(sign*part(x), sign*part(y)) })
}

func (c *Comparison) moreCalls() Explanation {
	fast, slow, sign := c.Order()
	e := Explanation{Main: c.mainStep(func(r Row) int64 { return r.FromCount }), HandlingShows: sign*c.FromClient > abs(c.Extra)/4}
	// The faster side listed far more, and enough to account for most of the other's checks.
	if step := e.Main.Step; step == event.StepRevalidate && fast.Entries > 2*slow.Entries && fast.Entries > slow.Steps[step].Calls/2 {
		e.Reason = ListedInBulk
	}
	return e
}

func (c *Comparison) slowerCalls() Explanation {
	// Smaller ratios than these come about by chance, between runs of the same job.
	const clearlyMore, moreOnDisk = 1.5, 3
	fast, slow, sign := c.Order()
	e := Explanation{Main: c.mainStep(func(r Row) int64 { return r.Extra - r.FromCount })}
	network := c.networkExtra()
	disk, diskKnown := c.slowdown(true)
	other, otherKnown := c.slowdown(false)
	if fast.RoundTrip() > 0 && slow.RoundTrip() > 0 {
		farther := slow.RoundTrip() - fast.RoundTrip()
		disk, other = disk-farther, other-farther
	}
	switch {
	case e.Main.Step == event.StepLock || interrupts(e.Main.Step):
	case 2*network > sign*(c.B.Wait-c.A.Wait) && float64(slow.RoundTrip()) > clearlyMore*float64(fast.RoundTrip()):
		e.Reason = Farther
	case fast.InFlight() > clearlyMore*slow.InFlight():
		e.Reason = LessParallel
	case sign*(e.Main.B.Median()-e.Main.A.Median()) <= 0:
		e.Reason = FewStalled
	case 2*network > sign*(c.B.Wait-c.A.Wait):
		e.Reason = SlowerNetwork
	case !diskKnown || !otherKnown:
	case disk > moreOnDisk*max(other, 0):
		e.Reason, e.Disk, e.Other = DiskOnly, disk, other
	default:
		e.Reason, e.Disk, e.Other = DiskAndOthers, disk, other
	}
	return e
}

// networkExtra is how much longer the slower side waits for the network, or 0 unless both round trips are known.
func (c *Comparison) networkExtra() int64 {
	fast, slow, _ := c.Order()
	if 2*fast.Budget[event.Unknown] > fast.Wait || 2*slow.Budget[event.Unknown] > slow.Wait {
		return 0
	}
	return slow.Budget[event.Network] - fast.Budget[event.Network]
}

var reachesDisk = [event.Steps]bool{
	event.StepCreate: true, event.StepFlushAtClose: true, event.StepSyncWrite: true, event.StepSetTimes: true,
	event.StepSetAttributes: true, event.StepRemove: true, event.StepRename: true,
}

// slowdown is how much longer a typical call takes on the slower side, over
// the steps that both sides have and that do, or do not, reach the disk.
func (c *Comparison) slowdown(disk bool) (nanos int64, known bool) {
	_, _, sign := c.Order()
	var sum, calls float64
	for _, row := range c.Rows {
		if a, b := row.A.Median(), row.B.Median(); a > 0 && b > 0 && reachesDisk[row.Step] == disk {
			n := float64(min(row.A.Calls, row.B.Calls))
			sum, calls = sum+n*float64(sign*(b-a)), calls+n
		}
	}
	return int64(sum / max(calls, 1)), calls > 0
}

// Interruption returns how much longer the slower side waits in outages, reconnecting and state
// recovery, and the largest of those steps. It reports whether that is most of the difference.
func (c *Comparison) Interruption() (main event.Step, extra int64, most bool) {
	_, _, sign := c.Order()
	var largest int64
	for _, row := range c.Rows {
		if !interrupts(row.Step) {
			continue
		}
		extra += sign * row.Extra
		if sign*row.Extra > largest {
			main, largest = row.Step, sign*row.Extra
		}
	}
	return main, extra, c.Verdict != NoDifference && 2*extra > abs(c.Extra)
}

func interrupts(step event.Step) bool {
	return step == event.StepOutage || step == event.StepReconnect || step == event.StepRecover
}
