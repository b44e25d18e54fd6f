package model

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	// slowestDisk is the rate, in bytes a second, below which a COMMIT is no longer just busy. Any disk that works is faster.
	slowestDisk = 10_000_000
	// maxOutages is how many of one client's outages are remembered for the calls that are still held.
	maxOutages = 256
	// newsTime is how long an outage that has ended is still part of the present.
	newsTime = int64(time.Minute)
	// maxCounted bounds the files that an outage tells apart, and the calls that are searched for it.
	maxCounted = 4096
)

// outage is an event.Outage while the model learns of it.
type outage struct {
	event.Outage
	held  *held // its place in the backlog, until it is emitted
	seq   uint64
	files map[event.FileID]bool
}

// until is the end of the outage, which is unknown while it goes on.
func (o *outage) until() int64 {
	if o.held != nil && !o.held.finished {
		return math.MaxInt64
	}
	return o.End
}

// overlap is how long the outage held up a wait for its server. A quick wait that began and ended within it was not held up.
func (o *outage) overlap(server event.HostID, from, to int64) int64 {
	overlap := min(to, o.until()) - max(from, o.Start)
	if server != o.Server || overlap <= 0 || to < o.until() && overlap < exchange.SlowTime {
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

// outages remembers each client's latest outages, and finds the calls that they held up.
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

// reply is what is kept of an answered call, in case its reply turns out not to have arrived.
type reply struct {
	at     int64
	frame  uint64
	xid    uint32
	server event.HostID
	file   event.FileID
	proc   decode.Proc
}

func (t *outages) answered(h *held) {
	t.byClient.At(uint32(h.Client)).reply = reply{h.End, h.Frame, h.XID, h.Server, h.File, h.Proc}
}

// claimReply takes an outage in which the server resends its data. If that began
// with a reply, its client is still waiting, though the capture has seen the reply.
func (t *outages) claimReply(o *outage) {
	r := t.byClient.At(uint32(o.Client)).reply
	if r.server != o.Server || r.at > o.Start || o.Start-r.at > exchange.SlowTime || r.file != 0 && t.files.tree.Serial(r.file) == 0 {
		return
	}
	h := held{Call: event.Call{Span: o.Span, Frame: r.frame, XID: r.xid, File: r.file, Proc: r.proc}}
	o.add(&h, t.files)
	t.files.pin(r.file)
}

// ongoing returns the outage between two hosts that has yet to end, or nil.
func (t *outages) ongoing(client, server event.HostID) *outage {
	for _, o := range slices.Backward(t.byClient.Peek(uint32(client)).list) {
		if o.Server == server && o.until() == math.MaxInt64 {
			return o
		}
	}
	return nil
}

// begin makes h an outage.
func (t *outages) begin(h *held) *outage {
	o, c := &outage{Outage: event.Outage{Span: h.Span}, held: h, seq: h.Seq}, t.byClient.At(uint32(h.Client))
	h.outage = o
	if oldest := slices.IndexFunc(c.list, func(o *outage) bool { return !o.Ongoing }); len(c.list) >= maxOutages && oldest >= 0 {
		c.list = slices.Delete(c.list, oldest, oldest+1)
	}
	c.list = append(c.list, o)
	c.ongoing++
	if len(t.present) == cap(t.present) {
		t.forgetOld()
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
	if kind := o.Kind(); o.Signs == 0 || kind != exchange.Reconnecting && kind != exchange.Closed && o.End-o.Start < exchange.StallTime {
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

// claim adds a call to the outages that hold it up, once for each.
func (t *outages) claim(h *held) {
	for _, o := range t.since(h.Client, h.Start) {
		if o.seq > h.claimed && o.held != nil && o.holds(h) {
			h.claimed = o.seq
			if o.add(h, t.files) {
				t.files.pin(h.File)
			}
		}
	}
}

// add counts a call, and reports whether there was room to list it.
func (o *outage) add(h *held, files *files) (listed bool) {
	o.Calls++
	if h.File != 0 && !o.files[h.File] && len(o.files) < maxCounted {
		if o.files == nil {
			o.files = map[event.FileID]bool{}
		}
		o.files[h.File] = true
		o.Files++
	}
	if len(o.HeldUp) == event.MaxHeldUp {
		return false
	}
	call := event.HeldUp{Call: h.Call, Path: string(h.AppendPath(nil, files.tree))}
	call.Until, call.Marks = min(h.awaitedUntil(), files.clock.now), call.Marks|event.Interrupted
	if !h.finished { // So it is for now, which is what a filter must go by.
		call.Outcome = exchange.Unanswered
	}
	o.HeldUp = append(o.HeldUp, call)
	return true
}

// stalled is the time that outages took from a wait of the call's client for its server.
func (t *outages) stalled(h *held, until int64) (stalled int64) {
	for _, o := range t.since(h.Client, h.Start) {
		stalled += o.overlap(h.Server, h.Start, until)
	}
	return stalled
}

// deduct takes the time of its outages out of all that is measured of a call.
func (t *outages) deduct(h *held) {
	if h.outage != nil || h.Is(event.Callback) || t.since(h.Client, h.Start) == nil {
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
func (t *outages) emit(o *outage, sink event.Sink) {
	o.Span, o.held = o.held.Span, nil
	o.Budget[o.Party()] = o.Wait
	if o.Signs != 0 {
		sink.Outage(&o.Outage)
	}
	for i := range o.HeldUp {
		t.files.unpin(o.HeldUp[i].File)
	}
	o.files, o.HeldUp = nil, slices.Clone(o.HeldUp[:min(len(o.HeldUp), 1)]) // One says enough for the news.
}

// outage takes a message about a silence between a client and its server.
func (m *Model) outage(msg *exchange.Message) {
	client, server := m.hosts.id(&msg.Caller), m.hosts.id(&msg.Callee)
	o := m.outages.ongoing(client, server)
	if o == nil {
		if msg.Signs == 0 || msg.Signs.Kind() == exchange.Stall && msg.Time-msg.Since < m.commitTime(client, server, msg.Since) {
			return
		}
		o = m.outages.begin(m.hold(&msg.Caller, &msg.Callee, msg.Since, msg.Shift))
		for h := range m.backlog.parked(client) {
			m.outages.claim(h)
		}
		if resent := exchange.DataResent | exchange.ToClient; msg.Signs&resent == resent && !m.holdsAny(o) {
			m.outages.claimReply(o)
		}
	}
	o.update(msg)
	if !o.Ongoing {
		m.outages.end(o)
		m.backlog.finished(o.held)
	}
}

func (m *Model) holdsAny(o *outage) bool {
	for h := range m.backlog.unreleased(o.Client, maxCounted) {
		if o.holds(h) {
			return true
		}
	}
	return false
}

// commitTime is how long a silence may last for the sake of the COMMITs that were open when it began.
func (m *Model) commitTime(client, server event.HostID, since int64) int64 {
	var bytes uint64
	for h := range m.backlog.unreleased(client, maxCounted) {
		if h.Kind == decode.KindCommit && !h.finished && h.Server == server && h.Start < since+exchange.SlowTime {
			bytes += m.pending.Peek(h.slot).covers
		}
	}
	return exchange.StallTime + int64(float64(bytes)/slowestDisk*float64(time.Second))
}

// Outages returns the outages that go on now or have ended in the last minute, as far as they are known.
// The sink is told of each only later, once hindsight has settled the calls around it.
func (m *Model) Outages() (list []event.Outage) {
	m.outages.forgetOld()
	for _, o := range m.outages.present {
		now := *o
		if o.held != nil {
			now.files, now.HeldUp = maps.Clone(o.files), slices.Clone(o.HeldUp)
			for h := range m.backlog.unreleased(o.Client, maxCounted) {
				if o.seq > h.claimed && o.holds(h) {
					now.add(h, &m.files)
				}
			}
			now.Wait, now.Untold = o.End-o.Start, true
			now.Budget[o.Party()] = now.Wait
		}
		if o.Signs != 0 {
			list = append(list, now.Outage)
		}
	}
	return list
}
