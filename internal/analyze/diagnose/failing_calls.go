package diagnose

import (
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// manyAnswers is more than a job gets from a few runs of mkdir -p.
const manyAnswers = 100

// The variants of failing-calls, by the commonest failure.
const (
	Loop     Variant = "loop" // Most of the calls were soon sent again.
	Frequent Variant = "frequent"
	Rare     Variant = "rare" // The status is so grave that once is enough.
)

// FailingCalls is the evidence of failing-calls.
type FailingCalls struct {
	Failed
	NFSCalls uint64 `json:"nfs_calls"` // the client's
}

// failingCalls finds the errors that matter and that no other finding has.
type failingCalls struct{ failureTally }

func (d *failingCalls) observe(c *event.Call) {
	if c.Fault == event.OtherError && event.SeverityOf(c.Status) != event.Answer {
		d.addFailure(c, failureKey{proc: c.Proc})
	}
}

// failingQuestions has the statuses that programs ask in order to get. Healthy work has some,
// which must not be charged to a real error or cited for it.
type failingQuestions struct{ failingCalls }

func (d *failingQuestions) observe(c *event.Call) {
	if c.Fault == event.OtherError && event.SeverityOf(c.Status) == event.Answer {
		d.addFailure(c, failureKey{proc: c.Proc})
	}
}

func (d *failingCalls) matters(f *keptFailure) bool {
	switch {
	case f.Retried >= manyFailures, f.Retried > 0 && f.Wait >= exchange.StallTime: // A loop is a fault whatever its status.
		return true
	case f.severity == event.Grave:
		return f.reachedProgram()
	case f.severity == event.Answer:
		return f.Calls >= manyAnswers && f.Calls*mainShare >= d.client.calls || f.Calls >= manyFailures && 2*f.Calls >= d.client.calls
	}
	return d.reaches(f.Calls, manyFailures)
}

func (d *failingCalls) diagnose() Diagnosis {
	failures, found := d.failures(d.matters)
	if !found {
		return Diagnosis{}
	}
	variant := Rare
	switch first := &failures.Failures[0]; {
	case 2*first.Retried > first.Calls:
		variant = Loop
	case first.Calls >= manyFailures:
		variant = Frequent
	}
	return Diagnosis{Variant: variant, Evidence: FailingCalls{failures, d.client.calls}}
}
