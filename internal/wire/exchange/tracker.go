package exchange

import (
	"maps"
	"math"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/wire/packet"
	"github.com/nfssniff/nfssniff/internal/wire/stream"
)

// Tracker follows every connection in a capture. It is not safe for concurrent use.
type Tracker struct {
	walker  packet.Walker
	segment packet.Segment // the current packet
	stamp   stream.Stamp   // its time and number
	out     *Batch         // and where its messages go

	clock                int64 // the latest time so far
	origin               int64 // the first
	leaps                leaps
	clockSet             bool
	unread               unread
	streamsDue, callsDue int64

	streams      stream.Shared
	connections  connections
	pending      pending
	answered     answeredCalls
	early        earlyReplies
	doubted      doubtedCalls
	halfSent     map[ends][]halfSent
	translations translations
	routes       routes
	links        links
	other        otherTraffic
	health       Health
	tap          Tap // nil in an analysis
}

// NewTracker returns a tracker that has seen no packet.
func NewTracker() *Tracker {
	return &Tracker{other: otherTraffic{}, links: links{}, halfSent: map[ends][]halfSent{}}
}

// Packet appends to out the messages that p completes, or a later packet does if p's stamp
// is in doubt. A heartbeat, with nil Data, runs the timeouts and appends a Tick.
func (t *Tracker) Packet(p *capture.Packet, out *Batch) {
	t.out = out
	t.leaps.pass(t, p)
}

// Origin is the time of the first packet or heartbeat, or 0 until that is settled.
func (t *Tracker) Origin() int64 { return t.origin }

func (t *Tracker) take(p *capture.Packet) {
	if p.Data == nil {
		t.advance(p.Time + t.stamp.Shift)
		t.out.add(Message{Kind: Tick, Slot: NoSlot, Time: t.clock, Shift: t.stamp.Shift})
		if t.tap != nil {
			t.tap.Tick(stream.Stamp{Time: t.clock, Shift: t.stamp.Shift})
		}
		return
	}
	t.count(p)
	if len(p.Notes) > 0 {
		t.out.addNotes(p.Notes, t.clock)
	}
	if t.tap != nil {
		t.tap.Packet(t.stamp, p.Notes)
	}
	s := &t.segment
	t.walker.Now = packet.Stamp{Time: t.stamp.Time, Shift: t.stamp.Shift, Frame: t.stamp.Frame}
	found := t.walker.Walk(p, s)
	if p.Length > len(p.Data) && (found && s.Missing > 0 || t.walker.Fragmented()) {
		t.health.CutPackets++
		t.health.SnapLength = max(t.health.SnapLength, len(p.Data))
	}
	if found {
		t.carried(s)
	} else if t.unread.note(&t.walker.Stats, t.clock) && t.tap != nil {
		t.tap.Unread(t.stamp)
	}
}

// expireFragments takes the heads of datagrams whose other fragments never came.
func (t *Tracker) expireFragments(now int64) {
	current := t.stamp
	for t.walker.Overdue(now, &t.segment) {
		t.stamp = t.walker.Now
		t.carried(&t.segment)
	}
	t.stamp = current
}

// count numbers and stamps a packet, and moves the clock on.
func (t *Tracker) count(p *capture.Packet) {
	h := &t.health
	now := p.Time + t.stamp.Shift
	if h.Packets == 0 {
		h.First, h.Last = now, now
	}
	if now < h.Last-maxStepBack {
		h.ClockSteps++
		t.stamp.Shift += t.clock - now
		now = t.clock
	} else if h.Packets > 0 && now < t.stamp.Time-disorder {
		// It is left as it is. Interfaces that are captured together take turns, and to shift at each would add time.
		h.ClockSteps++
		h.SmallSteps++
	}
	h.Packets++
	h.Bytes += uint64(max(p.Length, len(p.Data)))
	h.First, h.Last = min(h.First, now), max(h.Last, now)
	t.stamp.Time, t.stamp.Frame = now, h.Packets
	t.advance(now)
}

func (t *Tracker) advance(now int64) {
	if t.walker.Holding() {
		t.expireFragments(now)
	}
	if t.clockSet && now <= t.clock {
		return
	}
	if !t.clockSet {
		t.origin = now
	}
	t.clock, t.clockSet = now, true
	if now >= t.streamsDue {
		t.streamsDue = now + streamSweep
		t.sweep()
	}
	if now >= t.callsDue {
		t.callsDue = now + callSweep
		t.early.expire(now - earlyTimeout)
		t.doubted.expire(now - earlyTimeout)
		t.expireCalls()
	}
}

func (t *Tracker) sweep() {
	t.expireStreams()
	t.routes.sweep(t)
}

// Finish delivers what is still held, and ends every pending call. If the capture is known
// to have gone on past its last packet, end says until when.
func (t *Tracker) Finish(end int64, out *Batch) {
	t.out = out
	t.leaps.release(t, true)
	if end != 0 && t.clockSet {
		t.advance(end + t.stamp.Shift)
	}
	t.expireFragments(math.MaxInt64)
	t.sweep()
	t.routes.finish(t)
	for row := t.connections.age.oldest; row != 0; row = t.connections.age.newer(row) {
		t.connections.At(row).flush()
	}
	t.doubted.expire(math.MaxInt64)
	t.early.expire(math.MaxInt64)
	for t.pending.age.oldest != 0 {
		row := t.pending.age.oldest
		t.giveUp(row, t.pending.At(row).finalOutcome(t), t.clock)
	}
}

// emitRecord appends a message about a call that carries r, and returns it.
func (t *Tracker) emitRecord(kind Kind, slot uint32, c *call, r *stream.Record, at stream.Stamp) *Message {
	out := t.out
	out.Messages = append(out.Messages, Message{})
	m := &out.Messages[len(out.Messages)-1]
	m.Kind, m.Slot, m.Caller, m.Callee = kind, slot, c.path.src, c.path.dst
	m.Connection = c.conn
	m.Time, m.Shift, m.Frame, m.FirstFrame = at.Time, at.Shift, r.Frame(), r.First.Frame
	m.Size, m.Skipped, m.Flags = r.Size, r.Skipped, c.path.flags()
	m.Offset, m.Length = uint32(len(out.Bytes)), uint32(len(r.Bytes))
	if r.Cut {
		m.Flags |= Cut
	}
	out.Bytes = append(out.Bytes, r.Bytes...)
	return m
}

// Health returns a copy of the counts so far.
func (t *Tracker) Health() Health {
	h := t.health
	h.Walk, h.Shift = t.walker.Stats, t.stamp.Shift
	counts := t.streams.Counts
	h.Holes, h.LostBytes, h.PassedBytes = counts.Holes, counts.LostBytes, counts.PassedBytes+t.doubted.passedBytes
	h.RepliesWithoutCall, h.Evicted.Replies = t.early.withoutCall, t.early.evicted
	h.Evicted.Outages += t.routes.evicted
	h.Evicted.Holes, h.Evicted.Records = counts.EvictedHoles, counts.EvictedRecords
	other := maps.Clone(t.other)
	for row := t.connections.age.oldest; row != 0; row = t.connections.age.newer(row) {
		t.connections.At(row).tally(&h, other)
	}
	h.Other, h.OtherRest = other.busiest()
	return h
}
