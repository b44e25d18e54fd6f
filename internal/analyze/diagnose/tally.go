package diagnose

import (
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	// citedCalls is how many calls a finding points to in Wireshark.
	citedCalls = 5

	// noticeable is the cost at which a few calls matter: a person begins to feel it.
	noticeable = int64(100 * time.Millisecond)
	// A pattern is lost in the client's other work if it has less than one part in waitShare
	// of its wait, and less than one in callShare of its calls. No cure for it would be felt.
	waitShare = 100
	callShare = 50
	// mainShare is the part of the wait above which a cause with weak evidence is still worth naming.
	mainShare = 10
)

// tally adds up the calls that a detector holds against one client.
type tally struct {
	doctor *Doctor
	client *client
	kind   *kind

	calls, files uint64
	cost         int64
	from, to     int64
	outage       bool
	timed        int64
	latency      int64 // summed over the timed calls
	steps        [event.Steps]share
	sums
	linked, tripSum int64  // the calls with a round trip, and the sum of those
	guarded         uint64 // calls on files that are locked or synced
	frames          []uint64
	xids            []uint32
	examples        examples
	mounts          MountCalls
	processes       processes
	seen            uint64 // calls whose cause the kernel has shown
}

// sums say how a tally's calls went. All but the budget are of whole calls, whatever part of each one's wait is the tally's.
type sums struct {
	budget         event.Budget
	waited, length int64 // their shares of the wait, and their whole lengths
	worst          int64 // the most that one of them cost
	served         int64
	trips, disk    int64 // of waited: see event.Call.Trips and reachesDisk
	bytes          uint64
}

// remove takes out some of a pattern's calls, which cost so much and are taken to be like its others.
func (s *sums) remove(pattern *sums, cost int64) {
	if cost <= 0 {
		return
	}
	ratio := float64(cost) / float64(max(pattern.waited, 1))
	less := func(all, some int64) int64 { return max(all-int64(ratio*float64(some)), 0) }
	for party := range s.budget {
		s.budget[party] = less(s.budget[party], pattern.budget[party])
	}
	s.waited = less(s.waited, pattern.waited)
	s.length = max(less(s.length, pattern.length), s.waited)
	s.served = less(s.served, pattern.served)
	s.trips = less(s.trips, pattern.trips)
	s.disk = less(s.disk, pattern.disk)
	s.bytes = uint64(less(int64(s.bytes), int64(pattern.bytes)))
	if pattern.worst >= s.worst {
		s.worst = 0
	}
}

// share is some calls and their wait.
type share struct{ calls, cost int64 }

func (t *tally) counts() *tally { return t }

func (*tally) observeOutage(*event.Outage) {}

// hasCounted reports whether the call's file is among the tally's.
func (t *tally) hasCounted(c *event.Call) bool { return t.kind.counted.Has(uint32(c.View)) }

// add counts a call, its file and its share of the wait.
func (t *tally) add(c *event.Call) {
	t.addSpan(&c.Span, c.Step, c.Wait)
	t.budget.Add(&c.Budget)
	t.count(c, c.Wait)
}

// addOutage counts the wait of an outage.
func (t *tally) addOutage(o *event.Outage) {
	t.addSpan(&o.Span, o.Step(), o.Wait)
	t.budget.Add(&o.Budget)
	t.processes.merge(heldUpBy(o), 1)
	t.outage = true
}

// addPart counts a call of whose wait only a part is the tally's.
func (t *tally) addPart(c *event.Call, cost int64, party event.Party) {
	t.addSpan(&c.Span, c.Step, cost)
	t.budget[party] += cost
	t.count(c, cost)
}

// adjust adds calls of which nothing else is known any more, or takes some back.
func (t *tally) adjust(step event.Step, calls, cost int64) {
	t.calls += uint64(calls)
	t.cost += cost
	t.steps[step].calls += calls
	t.steps[step].cost += cost
}

func (t *tally) count(c *event.Call, cost int64) {
	t.adjust(c.Step, 1, 0)
	t.worst = max(t.worst, cost)
	t.served += c.Served.Nanos()
	t.trips += c.Trips()
	t.bytes += c.Moved()
	t.mounts.Add(c)
	if c.Caller != nil {
		t.processes.add(c.Caller, cost)
	}
	if c.Is(event.Seen) {
		t.seen++
	}
	if reachesDisk(c) {
		t.disk += c.Budget[event.Server]
	}
	if c.Link.Vantage != event.UnknownVantage {
		t.linked++
		t.tripSum += c.Link.RoundTrip.Nanos()
	}
	if t.client.database && t.doctor.guarded.Has(uint32(c.View)) {
		t.guarded++
	}
	if c.Is(event.Timed) {
		t.timed++
		t.latency += c.Latency()
	}
	if len(t.frames) < citedCalls {
		t.frames, t.xids = append(t.frames, c.Frame), append(t.xids, c.XID)
	}
	if c.View == 0 {
		return
	}
	if t.kind.counted.Add(uint32(c.View)) {
		t.files++
	}
	t.examples.add(c.File, cost)
}

func (t *tally) addSpan(s *event.Span, step event.Step, cost int64) {
	if t.to == 0 || s.Start < t.from {
		t.from = s.Start
	}
	t.to = max(t.to, s.Until)
	t.adjust(step, 0, cost)
	if s.Waited {
		t.waited += s.Wait
		t.length += s.Last() - s.Start
	}
}

// standsOut reports whether the tally is a real part of the client's work.
func (t *tally) standsOut() bool {
	return t.cost*waitShare >= t.client.wait || t.calls*callShare >= t.client.calls
}

// dominates reports whether the tally is a main part of the client's wait.
func (t *tally) dominates() bool { return t.cost*mainShare >= t.client.wait }

// weighs reports whether the tally is a main part of a wait that matters.
func (t *tally) weighs() bool { return t.client.matters(t.doctor.discount) && t.dominates() }

// inFlight is the mean number of the client's calls that were open during the tally's.
func (t *tally) inFlight() float64 { return float64(t.length) / float64(max(t.waited, 1)) }

// roundTrip is the mean of the calls', or 0 if it is unknown.
func (t *tally) roundTrip() int64 { return t.tripSum / max(t.linked, 1) }

// Transfer is how file data moved.
type Transfer struct {
	Bytes    uint64  `json:"bytes"`
	Rate     uint64  `json:"bytes_per_second"` // while the client waited for it
	Size     uint64  `json:"request_bytes"`    // the mean
	InFlight float64 `json:"in_flight"`
}

func (t *tally) transfer() Transfer {
	return Transfer{t.bytes, perSecond(t.bytes, t.waited), t.bytes / max(t.calls, 1), t.inFlight()}
}

func perSecond(n uint64, nanos int64) uint64 {
	return uint64(float64(n) * 1e9 / float64(max(nanos, 1)))
}

// mean is the average latency of the calls.
func (t *tally) mean() int64 { return t.latency / max(t.timed, 1) }

func (t *tally) finding(diagnosis Diagnosis) Finding {
	examples, worstWait := t.examples.list(t.doctor.catalog)
	return Finding{
		Kind: t.kind.name, Client: t.doctor.catalog.Client(t.client.id), Diagnosis: diagnosis,
		Calls: t.calls, Files: t.files, Cost: t.cost, Outage: t.outage, From: t.from, To: t.to,
		Frames: slices.Clone(t.frames), XIDs: slices.Clone(t.xids), Examples: examples, MainFile: worstWait > t.cost/2,
		Budget: t.budget.ScaledTo(t.cost), RoundTrip: t.roundTrip(), InFlight: t.inFlight(),
		Processes: t.processes.list(), CauseSeen: 2*t.seen > t.calls, Mount: t.mount().Sole(), processes: t.processes,
		client: t.client.id, kind: t.kind, steps: t.steps, sums: t.sums, fault: t.kind.role == fault,
	}
}
