package exchange

import (
	"math"
	"time"

	"github.com/nfssniff/nfssniff/internal/wire/stream"
)

// Micros is a time in microseconds. Running totals of it wrap, so only their differences count.
type Micros uint32

// micros converts nanoseconds, within the type's range.
func micros(nanos int64) Micros {
	return Micros(min(max(nanos, 0)/int64(time.Microsecond), math.MaxUint32))
}

// Nanos converts m to nanoseconds.
func (m Micros) Nanos() int64 { return int64(m) * int64(time.Microsecond) }

// Passage is what TCP shows of the way that a call and its reply took. It is zero over UDP.
type Passage struct {
	Caller, Callee Distance
	// Held is the time from the call's last byte to the reply's first, but for the time
	// that either queued behind other data or was resent. It includes Callee.Trip.
	Held Micros
	TCP  TCP
}

// TCP is what a call's connection did while the call was open.
type TCP struct {
	// These are the parts of the call's time in which its connection stood still.
	Paused  Micros // waiting for an ACK, with TCP's window used up
	Repair  Micros // waiting for a resend
	HeldACK Micros // waiting for a delayed ACK in the middle of a record

	// These are of the larger of the two records, if that took several segments.
	Moving Micros // from its first segment to its last
	Loaded Micros // the round trip with its queues, or 0 if unknown
	Window uint32 // of its receiver in bytes, or 0 if unknown

	// These count the times that the connection has resent data since its previous reply.
	Resent   uint8
	Needless uint8 // those in which the first copy had arrived
}

// delays are a connection's running totals of the times in which it stood still.
type delays struct {
	Paused, Repair Micros
	heldACK, shut  [2]Micros // by the side that waited to send, and by the side that shut its window
}

func (d *side) index() int {
	if d == &d.conn.sides[0] {
		return 0
	}
	return 1
}

func (t *delays) addHeldACK(sender *side, held Micros) { t.heldACK[sender.index()] += held }
func (t *delays) addShut(receiver *side, shut Micros)  { t.shut[receiver.index()] += shut }

// departure is what a pending call keeps for its Passage.
type departure struct {
	delays      delays // when its first segment passed
	last        int64  // when its last did
	replies     Micros // the callee's total of moving then
	repair      Micros // the connection's total of Repair then
	acked, sent uint32 // the caller's sequence numbers then
	transfer
}

// transfer describes how one record moved.
type transfer struct {
	moving, loaded Micros
	window, size   uint32
}

func (d *side) transferOf(r *stream.Record) transfer {
	t := transfer{moving: micros(r.Last.Time - r.First.Time), size: r.Size}
	if t.moving > 0 {
		t.loaded, t.window = max(d.flow.up, d.peer.flow.receiver.Trip)+d.flow.down, d.receiveWindow()
	}
	return t
}

// depart notes that d has sent a call.
func (p *departure) depart(d *side, r *stream.Record) {
	p.delays, p.last, p.replies, p.transfer = d.began, r.Last.Time, d.peer.flow.moving, d.transferOf(r)
	p.acked, p.sent, p.repair = d.flow.acked, d.flow.sent, d.conn.delays.Repair
	d.began = d.conn.delays // The next record may start in the same segment.
}

// queued estimates how long a call queued on its way from the place of capture, from how fast
// the callee has acknowledged the caller's data since.
func (p *departure) queued(f *flow) Micros {
	if f.promptAt <= p.last {
		return 0
	}
	took := micros(f.promptAt - p.last)
	if after(f.prompt, p.sent) {
		took = Micros(uint64(took) * uint64(p.sent-p.acked) / uint64(max(f.prompt-p.acked, 1)))
	}
	return took - min(took, f.receiver.Trip)
}

// arrive describes the passage of a call of caller in the message of its reply.
func (p *departure) arrive(caller *side, r *stream.Record, m *Message) {
	conn, callee, out := caller.conn, caller.peer, &m.Passage.TCP
	now, then := &conn.delays, &p.delays
	m.Passage.Caller, m.Passage.Callee = callee.flow.receiver.Distance, caller.flow.receiver.Distance
	out.Paused, out.Repair = now.Paused-then.Paused, now.Repair-then.Repair
	out.Resent, out.Needless, conn.resent, conn.needless = conn.resent, conn.needless, 0, 0

	t := p.transfer
	if r.Size > t.size {
		t = callee.transferOf(r)
	}
	out.Moving, out.Loaded, out.Window = t.moving, t.loaded, t.window

	at := caller.index()
	callerHeld, calleeHeld := now.heldACK[at]-then.heldACK[at], now.heldACK[1-at]-then.heldACK[1-at]
	out.HeldACK = callerHeld + calleeHeld
	if calleeHeld > callerHeld {
		m.Flags |= ReplyHeld
	}
	calleeShut := now.shut[1-at] - then.shut[1-at]
	if calleeShut > 0 || caller.flow.shutAt != 0 {
		m.Flags |= CalleeShut
	}
	if now.shut[at] != then.shut[at] || callee.flow.shutAt != 0 {
		m.Flags |= CallerShut
	}
	// A callee that keeps its window shut is holding the call up as much as one that is working on it.
	away := max(callee.flow.moving-p.replies, now.Repair-p.repair) + p.queued(&caller.flow)
	m.Passage.Held = micros(max(r.Last.Time-p.last-away.Nanos(), 0) + min(calleeShut, p.moving).Nanos())
}
