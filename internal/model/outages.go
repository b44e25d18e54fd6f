package model

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	// maxOutages is how many of one client's outages are remembered for the calls that are still held.
	maxOutages = 256
	// newsTime is how long an outage that has ended is still part of the present.
	newsTime = int64(time.Minute)
)

// outage is an event.Outage while the model learns of it.
type outage struct {
	event.Outage
	held   *held // its place in the backlog, until it is emitted
	seq    uint64
	serial uint64 // of the file of the call that it keeps after that
	files  map[event.FileID]bool
}

func (o *outage) goesOn() bool { return o.held != nil && !o.held.finished }

// until is the end of the outage, which is unknown while it goes on.
func (o *outage) until() int64 {
	if o.goesOn() {
		return math.MaxInt64
	}
	return o.End
}

// overlap is how long the outage held up a wait for its server. A quick wait that began and ended within it was not held up.
func (o *outage) overlap(server event.HostID, from, to int64) int64 {
	overlap := min(to, o.until()) - max(from, o.Start)
	if server != o.Server || o.Bystander || overlap <= 0 || to < o.until() && overlap < exchange.SlowTime {
		return 0
	}
	return overlap
}

// holds reports whether the outage held up a call.
func (o *outage) holds(h *held) bool {
	return h.outage == nil && !h.Is(event.Callback) && o.overlap(h.Server, h.Start, h.awaitedUntil()) > 0
}

// awaitedUntil is when the wait for a call's reply ended, which is unknown while it goes on.
func (h *held) awaitedUntil() int64 {
	switch {
	case !h.finished:
		return math.MaxInt64
	case h.Outcome == exchange.Answered:
		return h.End
	}
	return h.Until
}

// outages remembers each client's latest outages, and takes their time out of the calls that they held up.
type outages struct {
	clock    *clock
	files    *files
	byClient table.Rows[clientOutages]
	present  []*outage // those that go on, and those that are news
}

type clientOutages struct {
	list    []*outage
	ongoing int
	ended   int64 // the latest end
	reply   reply // the latest
}

// ongoing returns the outage between two hosts that has yet to end, or nil.
func (t *outages) ongoing(client, server event.HostID) *outage {
	for _, o := range slices.Backward(t.since(client, math.MaxInt64)) {
		if o.Server == server && o.goesOn() {
			return o
		}
	}
	return nil
}

// begin makes h an outage.
func (t *outages) begin(h *held) *outage {
	o, c := &outage{Outage: event.Outage{Span: h.Span, Home: h.home}, held: h, seq: h.Seq}, t.byClient.At(uint32(h.Client))
	h.outage = o
	if oldest := slices.IndexFunc(c.list, func(o *outage) bool { return !o.Ongoing }); len(c.list) >= maxOutages && oldest >= 0 {
		c.list = slices.Delete(c.list, oldest, oldest+1)
	}
	c.list = append(c.list, o)
	c.ongoing++
	if len(t.present) == cap(t.present) {
		t.forgetOld()
		t.present = slices.Grow(t.present, len(t.present)) // So many more come before the next search.
	}
	t.present = append(t.present, o)
	return o
}

func (t *outages) forgetOld() {
	t.present = slices.DeleteFunc(t.present, func(o *outage) bool { return o.until() < t.clock.now-newsTime })
}

// update takes what a message says of the outage so far.
func (o *outage) update(msg *exchange.Message) {
	o.Signs, o.Frame, o.Size, o.Tries = msg.Signs, msg.Frame, msg.Size, msg.Tries
	o.ServerClosed, o.Ongoing = msg.Flags&exchange.ServerClosed != 0, msg.Flags&exchange.Ongoing != 0
	o.End = max(msg.Time, o.Start)
	// A silence can be taken back, or turn out to have been given up before it was long.
	connecting := o.Step() == event.StepReconnect || o.Signs.Has(exchange.SYNsIgnored)
	if o.Signs == 0 || !connecting && o.End-o.Start < exchange.StallTime {
		o.Signs, o.End = 0, o.Start
	}
	o.Until, o.held.End, o.held.Until = o.End, o.End, o.End
}

// end takes an outage of which no more will be heard.
func (t *outages) end(o *outage) {
	c := t.byClient.At(uint32(o.Client))
	c.ongoing--
	c.ended, o.held.finished = max(c.ended, o.End), true
}

// since returns those of a client's outages that can have lasted past a time.
func (t *outages) since(client event.HostID, from int64) []*outage {
	if c := t.byClient.Peek(uint32(client)); c.ongoing > 0 || c.ended > from {
		return c.list
	}
	return nil
}

// knownPast reports whether each outage of its client that goes on is known to have lasted until a call ended.
// Otherwise the next message may say that it was over by then.
func (t *outages) knownPast(h *held) bool {
	for _, o := range t.since(h.Client, math.MaxInt64) {
		if o.goesOn() && o.End < h.awaitedUntil() {
			return false
		}
	}
	return true
}

// stalled is the time that outages took from a wait of the call's client for its server.
func (t *outages) stalled(h *held, until int64) (stalled int64) {
	for _, o := range t.since(h.Client, h.Start) {
		stalled += o.overlap(h.Server, h.Start, until)
	}
	return min(stalled, until-h.Start) // The hosts past the limit are one, so their outages can overlap.
}

// deduct takes the time of its outages out of all that is measured of a call.
func (t *outages) deduct(h *held) {
	if h.outage != nil || h.Is(event.Callback) {
		return
	}
	if h.BeginsFlush() {
		h.Flush.Stalled = t.stalled(h, h.Flush.End)
	}
	h.Stalled = t.stalled(h, h.awaitedUntil())
	if h.Stalled > 0 {
		own := max(h.Latency()-h.Stalled, 0) / int64(time.Microsecond)
		h.Served, h.TCP = exchange.Micros(min(int64(h.Served), own)), exchange.TCP{}
		h.Marks = h.Marks&^(event.TCPResent|event.ClientShut|event.ServerShut) | event.Interrupted
	}
}

// emit hands an outage to the sink, unless it was taken back.
func (t *outages) emit(o *outage, sink event.Sink, focused bool) {
	o.Span, o.held = o.held.Span, nil
	if focused && len(o.HeldUp) > 0 { // Until then, it held up only bystanders.
		o.Wait = min(o.Wait, max(o.End-o.HeldUp[0].Start, 0))
	}
	o.Budget[o.Party()] = o.Wait
	if o.Signs != 0 {
		sink.Outage(&o.Outage)
	}
	o.dropCalls(t.files)
}

// outage takes a message about a silence between a client and one address of its server.
func (m *Model) outage(r route, msg *exchange.Message) {
	o := m.outages.ongoing(r.client, r.server)
	if o == nil {
		if msg.Signs.Kind() == exchange.Stall && msg.Time-msg.Since < m.allowance(r.client, r.server, msg.Since) {
			return
		}
		o = m.outages.begin(m.hold(r, msg.Since, msg.Shift))
		m.claimFor(o, msg.Signs)
	}
	o.update(msg)
	if !o.Ongoing {
		m.endOutage(o)
	}
}

func (m *Model) endOutage(o *outage) {
	m.outages.end(o)
	m.backlog.finished(o.held)
}

// Outages returns the outages that go on now or have ended in the last minute, as far as they are known.
// The sink is told of each only later, once hindsight has settled the calls around it.
func (m *Model) Outages() (list []event.Outage) {
	m.outages.forgetOld()
	for _, o := range m.outages.present {
		now := *o
		if o.held != nil {
			now.files, now.HeldUp = maps.Clone(o.files), slices.Clone(o.HeldUp)
			for h := range m.backlog.unreleased(o.Client) {
				if o.seq > h.claimed && o.counts(h) {
					now.add(h, &m.files)
				}
			}
			now.Wait, now.Untold = o.End-o.Start, true
			now.Budget[o.Party()] = now.Wait
		} else if len(o.HeldUp) > 0 && m.files.tree.Serial(o.HeldUp[0].File) != o.serial { // The file has been folded.
			now.HeldUp = slices.Clone(o.HeldUp)
			now.HeldUp[0].File, now.HeldUp[0].Dir, now.HeldUp[0].View = 0, 0, 0
		}
		if o.Signs != 0 && (now.Calls > 0 || !m.focused()) {
			list = append(list, now.Outage)
		}
	}
	return list
}
