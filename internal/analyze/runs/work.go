package runs

import (
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/latency"
	"github.com/nfssniff/nfssniff/internal/event"
)

// Step is the cost of one step. Times are nanoseconds.
type Step struct {
	Wait      int64
	Calls     uint64
	latencies latency.Sketch // only with Options.Detail
}

// Median is the median latency as the client saw it, or 0 if it is unknown.
func (s Step) Median() int64 { return s.latencies.Percentile(50) }

// Work is what one run, or several together, did and cost.
type Work struct {
	Wall, Wait int64        // Wall leaves out the gaps between runs
	Budget     event.Budget // of Wait
	Trips      int64        // the part of Wait that is one round trip for each call
	Writeback  int64        // the time in which background writes were under way
	Calls      uint64
	Steps      [event.Steps]Step

	Created, Removed uint64 // names, of any type
	Read, Written    uint64 // bytes
	Reads, Writes    Transfer
	Listed, Entries  uint64 // directories, and the names that came with attributes
	Files            uint64 // distinct ones that a call was about; only with Options.Detail

	Versions  event.Versions
	Encrypted uint64 // calls whose work is unknown

	open         int64 // the summed length of the waits
	trips, timed int64 // the sum of the calls' round trips, and how many had one
}

// Own is the client's own time.
func (w *Work) Own() int64 { return w.Wall - w.Wait }

// RoundTrip is the mean round trip of the calls, or 0 if it is unknown.
func (w *Work) RoundTrip() int64 { return w.trips / max(w.timed, 1) }

// OutageWait is the wait in outages, and without a connection.
func (w *Work) OutageWait() int64 {
	return w.Steps[event.StepOutage].Wait + w.Steps[event.StepReconnect].Wait
}

// InFlight is the mean number of calls outstanding while the client waited, outages apart.
func (w *Work) InFlight() float64 {
	return float64(w.open) / float64(max(w.Wait-w.Steps[event.StepOutage].Wait, 1))
}

// Ranked lists the steps that had calls or wait, costliest first.
func (w *Work) Ranked() []event.Step {
	var steps []event.Step
	for step := range event.Steps {
		if s := w.Steps[step]; s.Wait > 0 || s.Calls > 0 {
			steps = append(steps, step)
		}
	}
	slices.SortStableFunc(steps, func(a, b event.Step) int { return cmp.Compare(w.Steps[b].Wait, w.Steps[a].Wait) })
	return steps
}

func (w *Work) charge(s *event.Span, step event.Step) {
	w.Steps[step].Wait += s.Wait
	w.Wait += s.Wait
	w.Budget.Add(&s.Budget)
	if s.Waited && step != event.StepOutage {
		w.open += s.Last() - s.Start
	}
}

func (w *Work) count(e *event.Call) {
	w.charge(&e.Span, e.Step)
	w.Steps[e.Step].Calls++
	w.Calls++
	w.Trips += min(e.Share(e.Link.RoundTrip), e.Budget[event.Network])
	if e.Link.Vantage != event.UnknownVantage {
		w.trips += e.Link.RoundTrip.Nanos()
		w.timed++
	}
	w.Versions.Add(e)
	w.Entries += uint64(e.Entries)
	switch {
	case e.Status.Failed():
	case e.Encrypted():
		w.Encrypted++
	case e.Kind == decode.KindRead:
		w.Read += uint64(e.Bytes)
		w.Reads.count(e)
	case e.Kind == decode.KindWrite && !e.Is(event.Rewritten):
		w.Written += uint64(e.Bytes)
		w.Writes.count(e)
	case e.Step == event.StepCreate && !e.Is(event.EndsCreate):
		w.Created++
	case e.Step == event.StepRemove:
		w.Removed++
	}
}

// add adds all but Files, which runs may have in common.
func (w *Work) add(v *Work) {
	w.Wall += v.Wall
	w.Wait += v.Wait
	w.Budget.Add(&v.Budget)
	w.Trips += v.Trips
	w.Writeback += v.Writeback
	w.trips += v.trips
	w.timed += v.timed
	w.Calls += v.Calls
	w.Created += v.Created
	w.Removed += v.Removed
	w.Read += v.Read
	w.Written += v.Written
	w.Reads.add(&v.Reads)
	w.Writes.add(&v.Writes)
	w.Listed += v.Listed
	w.Entries += v.Entries
	w.open += v.open
	w.Versions |= v.Versions
	w.Encrypted += v.Encrypted
	for i, from := range v.Steps {
		to := &w.Steps[i]
		to.Wait += from.Wait
		to.Calls += from.Calls
		to.latencies.Merge(&from.latencies)
	}
}
