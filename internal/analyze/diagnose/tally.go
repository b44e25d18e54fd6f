package diagnose

import (
	"fmt"
	"strings"
	"time"

	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
)

const (
	evidenceCalls = 5

	// noticeable is the cost at which a few calls matter.
	noticeable = int64(100 * time.Millisecond)
	// A pattern is lost in the client's other work if it has less than one part
	// in waitShare of its wait, and less than one in callShare of its calls.
	waitShare = 100
	callShare = 50
)

// tally adds up the calls that a detector holds against one client.
type tally struct {
	doctor  *Doctor
	client  *client
	bit     uint32 // in viewNotes.counted
	stalled bool

	calls, files uint64
	cost         int64
	from, to     int64
	timed        int64
	latency      int64 // summed over the timed calls
	frames       []uint64
	xids         []uint32
	examples     examples
}

func (t *tally) counts() *tally { return t }

func (t *tally) notes(ev *model.Event) *viewNotes { return t.doctor.notes.At(uint32(ev.View)) }

// add counts a call, its file and its share of the wait.
func (t *tally) add(ev *model.Event) { t.addCosting(ev, ev.Wait) }

func (t *tally) addCosting(ev *model.Event, cost int64) {
	if t.to == 0 || ev.Start < t.from {
		t.from = ev.Start
	}
	t.to = max(t.to, ev.Until)
	t.cost += cost
	if ev.Is(model.Stall) {
		t.stalled = true
		return
	}
	t.calls++
	if ev.Is(model.Timed) {
		t.timed++
		t.latency += ev.Latency()
	}
	if len(t.frames) < evidenceCalls {
		t.frames, t.xids = append(t.frames, ev.Frame), append(t.xids, ev.XID)
	}
	if ev.View != 0 {
		if notes := t.notes(ev); notes.counted&t.bit == 0 {
			notes.counted |= t.bit
			t.files++
		}
		t.examples.add(ev.File, cost)
	}
}

// standsOut reports whether the tally is a real part of the client's work.
func (t *tally) standsOut() bool {
	return t.cost*waitShare >= t.client.wait || t.calls*callShare >= t.client.calls
}

// dominates reports whether the tally has a tenth or more of the client's wait.
func (t *tally) dominates() bool { return t.cost*10 >= t.client.wait }

// mean is the average latency of the calls.
func (t *tally) mean() string { return units.Duration(t.latency / max(t.timed, 1)) }

// where names the file that has most of the cost, or else counts the files.
func (t *tally) where() string {
	name, wait := t.examples.worst(t.doctor.engine.Tree())
	switch {
	case t.files == 0:
		return "files that the capture does not show"
	case t.files == 1:
		return name
	case wait > t.cost/2:
		return fmt.Sprintf("%s, most of it in %s", units.Plural(t.files, "file"), name)
	}
	return units.Plural(t.files, "file")
}

// finding fills in everything but the sentences.
func (t *tally) finding(kind string) Finding {
	f := Finding{
		Kind: kind, Client: t.doctor.address(t.client.id),
		Calls: t.calls, Files: t.files, Cost: t.cost, From: t.from, To: t.to, Stalled: t.stalled,
		Frames:   append([]uint64(nil), t.frames...),
		Examples: t.examples.list(t.doctor.engine.Tree()),
		client:   t.client.id, bit: t.bit,
	}
	var terms []string
	if addr := t.doctor.engine.Host(t.client.id); addr.Is4() {
		terms = append(terms, "ip.addr == "+f.Client)
	} else if addr.IsValid() {
		terms = append(terms, "ipv6.addr == "+f.Client)
	}
	if len(t.xids) > 0 {
		xids := make([]string, len(t.xids))
		for i, xid := range t.xids {
			xids[i] = fmt.Sprintf("0x%08x", xid)
		}
		terms = append(terms, "rpc.xid in {"+strings.Join(xids, ", ")+"}")
	}
	f.Filter = strings.Join(terms, " && ")
	return f
}
