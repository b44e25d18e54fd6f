package diagnose

import (
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	// A report may leave one part in unexplainedShare of the wait to small steps that no finding names.
	unexplainedShare = 5
	// A limit that leaves under one part in limitedShare of a step has said all that there is to say of it.
	limitedShare = 4
	// fewCalls are too few to be a habit of the program, so each was slow by itself.
	fewCalls = 10
	// parallelCalls in flight on average means that more than one is usual.
	parallelCalls = 1.5
)

// The variants of many-calls.
const (
	Serial   Variant = "serial"
	Parallel Variant = "parallel"
	Few      Variant = "few"
)

// ManyCalls is the evidence of many-calls.
type ManyCalls struct {
	Step   event.Step `json:"step"`
	Whole  bool       `json:"whole_step"` // No other finding has any of the step's calls.
	Mean   int64      `json:"mean_wait"`  // of one call, as the client saw it
	Served int64      `json:"mean_server_seconds"`
	Proc   string     `json:"slowest_proc"` // "" unless the step is "other", whose name says nothing
	Transfer
}

// manyCalls is the tally of one step. It is a finding where the others leave too much of that unexplained.
type manyCalls struct {
	tally
	slowest decode.Proc
}

func (d *manyCalls) observe(c *event.Call) {
	if c.Wait > d.worst {
		d.slowest = c.Proc
	}
	d.add(c)
}

func (d *manyCalls) observeOutage(o *event.Outage) { d.addOutage(o) }

func (*manyCalls) diagnose() Diagnosis { return Diagnosis{} } // See remainders.

// leftover is what some findings leave of one step.
type leftover struct {
	step        event.Step
	unexplained int64
	patterns    share // what the patterns and faults have of it
}

// remainders returns a many-calls for each step that has a tenth of a client's wait and
// that its other findings do not explain, and for further steps while much is left.
func (c *client) remainders(found []Finding) (more []Finding) {
	var steps []leftover
	var left int64
	for step := range event.Steps {
		if d := c.detectors[firstStep+int(step)]; d != nil {
			steps = append(steps, leave(step, d.counts().cost, found))
			left += steps[len(steps)-1].unexplained
		}
	}
	slices.SortStableFunc(steps, func(a, b leftover) int { return cmp.Compare(b.unexplained, a.unexplained) })
	for _, s := range steps {
		d := c.detectors[firstStep+int(s.step)].(*manyCalls)
		mostlyLeft := d.dominates() && 2*s.unexplained > d.cost
		muchLeft := s.unexplained*mainShare >= c.wait && s.unexplained*limitedShare > d.cost-s.patterns.cost
		if mostlyLeft || muchLeft || left*unexplainedShare > c.wait && s.unexplained >= noticeable {
			more = append(more, d.remainder(s, found))
			left -= s.unexplained
		}
	}
	return more
}

// leave takes the findings out of a step's wait. The patterns add up, but each limit
// may be about the same calls. Neither has the calls of a fault.
func leave(step event.Step, wait int64, found []Finding) leftover {
	s := leftover{step: step}
	var limited, broken int64
	for i := range found {
		part := found[i].steps[step]
		switch found[i].kind.role {
		case limit:
			limited = max(limited, part.cost)
			continue
		case fault:
			broken += part.cost
		default:
		}
		s.patterns.cost += part.cost
		s.patterns.calls += part.calls
	}
	s.unexplained = max(wait-max(s.patterns.cost, broken+limited), 0)
	return s
}

func (d *manyCalls) remainder(s leftover, found []Finding) Finding {
	t := d.tally // The finding is about the calls that no pattern has.
	t.processes = t.processes.clone()
	t.adjust(s.step, -min(s.patterns.calls, int64(t.calls)), -s.patterns.cost)
	for i := range found {
		if found[i].kind.role != limit {
			t.remove(&found[i].sums, found[i].steps[s.step].cost)
			t.processes.merge(found[i].processes, -float64(found[i].steps[s.step].cost)/float64(max(found[i].Cost, 1)))
		}
	}
	variant := Serial
	switch {
	case t.calls < fewCalls:
		variant = Few
	case t.inFlight() >= parallelCalls:
		variant = Parallel
	}
	calls := int64(max(t.calls, 1))
	e := ManyCalls{s.step, s.patterns.calls == 0, t.length / calls, t.served / calls, "", t.transfer()}
	if s.step == event.StepOther && e.Whole {
		e.Proc = d.slowest.String()
	}
	return t.finding(Diagnosis{Variant: variant, Evidence: e, Cure: t.speedUp()})
}
