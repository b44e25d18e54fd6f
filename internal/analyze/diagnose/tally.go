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
	frames       []uint64
	xids         []uint32
	examples     examples
}

func (t *tally) counts() *tally { return t }

func (*tally) observeOutage(*event.Outage) {}

// hasCounted reports whether the call's file is among the tally's.
func (t *tally) hasCounted(c *event.Call) bool { return t.kind.counted.Has(uint32(c.View)) }

// add counts a call, its file and its share of the wait.
func (t *tally) add(c *event.Call) { t.addCosting(c, c.Wait) }

func (t *tally) addCosting(c *event.Call, cost int64) {
	t.addSpan(&c.Span, cost)
	t.calls++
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

func (t *tally) addSpan(s *event.Span, cost int64) {
	if t.to == 0 || s.Start < t.from {
		t.from = s.Start
	}
	t.to = max(t.to, s.Until)
	t.cost += cost
}

// standsOut reports whether the tally is a real part of the client's work.
func (t *tally) standsOut() bool {
	return t.cost*waitShare >= t.client.wait || t.calls*callShare >= t.client.calls
}

// dominates reports whether the tally is a main part of the client's wait.
func (t *tally) dominates() bool { return t.cost*mainShare >= t.client.wait }

// mean is the average latency of the calls.
func (t *tally) mean() int64 { return t.latency / max(t.timed, 1) }

func (t *tally) finding(diagnosis Diagnosis) Finding {
	examples, worstWait := t.examples.list(t.doctor.catalog)
	return Finding{
		Kind: t.kind.name, Client: t.doctor.catalog.Host(t.client.id), Diagnosis: diagnosis,
		Calls: t.calls, Files: t.files, Cost: t.cost, Outage: t.outage, From: t.from, To: t.to,
		Frames: slices.Clone(t.frames), XIDs: slices.Clone(t.xids), Examples: examples, MainFile: worstWait > t.cost/2,
		client: t.client.id, kind: t.kind,
	}
}
