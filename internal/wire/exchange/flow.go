package exchange

import (
	"time"

	"github.com/nfssniff/nfssniff/internal/wire/packet"
)

const (
	// leastPause is the shortest wait for an ACK that can be told from a host's own pauses.
	leastPause = Micros(1000)
	// longestDelay is how long an ACK may be held back (RFC 9293, section 3.8.6.3).
	longestDelay = Micros(500 * time.Millisecond / time.Microsecond)
	// promptly is the time in which a sender acts on the ACK that it waited for.
	promptly = Micros(5000)
)

// flow times one direction of TCP: how far its receiver is, and what its sender waits for.
type flow struct {
	receiver *gauge // own, until the connection carries RPC
	own      gauge
	trend    trend
	repairs  repairs
	trouble  trouble

	beganAt  int64  // when the latest record did
	sentAt   int64  // when the newest data passed
	progress int64  // when data was last acknowledged or resent, or was sent with none outstanding
	sent     uint32 // the sequence number after the newest data
	acked    uint32
	started  bool
	spoiled  bool // Outstanding data was resent, so its acknowledgement times nothing (Karn's rule).

	passesUnseen bool // The receiver acknowledged new data before the capture had any packet of this direction.

	// While a transfer goes on, one segment and one ACK at a time are timed.
	probeAt, echoAt int64
	probe, echo     uint32 // the segment's end, and the ACK's timestamp
	down, up        Micros // the latest round trips to the receiver and to the sender, queues included

	// The latest ACK that the receiver sent at once, and not with data.
	promptAt int64
	prompt   uint32

	heldACK Micros // how long the receiver held back the ACK that the sender may be waiting for
	ackedAt int64
	shutAt  int64 // when the receiver was last seen with its window shut, or 0 if that is open
	window  uint16
	scale   uint8 // one more than the shift that the sender applies to the windows that it announces, or 0 if unknown

	moving Micros // the running total of the time that the sender was in the middle of a record
}

func after(a, b uint32) bool { return int32(a-b) > 0 }

func isBare(s *packet.Segment) bool { return len(s.Payload)+s.Missing == 0 }

// mayBeDelayed reports whether a receiver may have held back its ACK of so many bytes.
func mayBeDelayed(bytes uint32, took Micros) bool { return bytes <= segmentBytes && took >= HeldBack }

// acknowledged takes a segment of the peer, which acknowledges the data of d.
func (d *side) acknowledged(s *packet.Segment, now int64) {
	f := &d.flow
	if !d.seen && f.trouble.latestACK != 0 && s.Ack != f.trouble.latestACK {
		f.passesUnseen = true
		d.lostAt = now
	}
	f.window, f.trouble.latestACK = s.Window, s.Ack
	if f.repairs.open || s.DSACK {
		d.judgeResends(s)
	}
	if f.trouble.gapAt != 0 && !after(f.trouble.gapEnd, s.Ack) {
		d.moved(now - f.trouble.gapAt)
		f.trouble.gapAt = 0
	}
	if !f.started || !after(s.Ack, f.acked) || after(s.Ack, f.sent) {
		return
	}
	bytes, all := s.Ack-f.acked, s.Ack == f.sent
	f.acked, f.progress, f.ackedAt, f.heldACK = s.Ack, now, now, 0
	d.delivered(bytes, now)
	if isBare(s) && f.shutAt == 0 && (!all || !mayBeDelayed(bytes, micros(now-f.sentAt))) {
		f.promptAt, f.prompt = now, s.Ack
	}
	if f.echoAt == 0 && d.half.Unfinished() {
		f.echoAt, f.echo = now, s.Timestamp
	}
	switch {
	case f.spoiled && all:
		f.spoiled, f.probeAt = false, 0
	case all:
		d.sample(s, f.sentAt, now, bytes)
	case f.probeAt != 0 && !after(f.probe, s.Ack):
		d.sample(s, f.probeAt, now, bytes)
	}
}

// sample takes an acknowledgement of so many bytes, the last of which passed at sentAt.
func (d *side) sample(s *packet.Segment, sentAt, now int64, bytes uint32) {
	f, took := &d.flow, micros(now-sentAt)
	f.probeAt, f.down = 0, took
	if now < sentAt || took > longestTrip {
		return
	}
	basis, bare := Prompt, isBare(s)
	switch {
	case d.conn.shaking:
	case bare && mayBeDelayed(bytes, took):
		basis = Delayed
		if held := took - min(took, f.receiver.Trip); held >= HeldBack && held <= longestDelay && s.Ack == f.sent && f.shutAt == 0 {
			f.heldACK = held
		}
	case bare:
	case d == d.conn.server && f.receiver.speaker != d.peer:
		basis = Delayed // With nconnect, it waited for its connection's next turn.
	default:
		basis = Answers
	}
	f.receiver.add(took, basis)
	if s.Timestamp != 0 {
		f.trend.add(f.receiver, took, now, s.Timestamp)
	}
}

// sending takes a segment with data or a SYN, before its records are read.
func (d *side) sending(s *packet.Segment, size int, now int64) {
	f, end := &d.flow, s.Seq+uint32(size)
	d.peer.flow.receiver.speaker = d
	if !f.started {
		f.started, f.acked, f.sent = true, s.Seq, s.Seq
	}
	if !after(end, f.sent) {
		f.spoiled = f.spoiled || s.Flags&packet.SYN != 0 && now-f.sentAt > mirrorDelay
		return
	}
	if f.acked == f.sent {
		f.progress = now
	}
	if d.half.Unfinished() {
		d.resume(s, now)
	} else {
		if d != d.conn.client && d.conn.pending > 0 { // A reply begins, though its end may be far off.
			d.moved(now - max(f.sentAt, d.peer.flow.sentAt))
		}
		f.echoAt, f.beganAt, d.began = 0, now, d.conn.delays
	}
	if f.probeAt == 0 {
		f.probeAt, f.probe = now, end
	}
	f.sent, f.sentAt, f.heldACK = end, now, 0
}

// resume accounts for the time since the previous segment of the same record.
func (d *side) resume(s *packet.Segment, now int64) {
	f, delays := &d.flow, &d.conn.delays
	gap, toSender := micros(now-f.sentAt), d.peer.flow.receiver.Trip
	f.moving += gap
	d.moved(now - f.beganAt)
	if f.echoAt != 0 && s.Timestamp != 0 && !after(f.echo, s.Echo) {
		f.up, f.echoAt = micros(now-f.echoAt), 0
	}
	switch trip := f.receiver.Trip + toSender; {
	case f.heldACK > 0 && micros(now-f.ackedAt) <= toSender+promptly:
		delays.addHeldACK(d, f.heldACK)
	case f.repairs.at > f.sentAt: // The time was spent on a repair.
	case gap >= max(trip/2, leastPause) && gap <= 2*trip && !Swollen(f.up+f.down, trip):
		delays.Paused += gap
	}
}

// Swollen reports whether queues add half to a round trip, which jitter does not.
func Swollen(current, least Micros) bool { return current > least+least/2+leastPause }

// announced takes the window that the receiver of d's data announces, and reports whether it has just shut.
func (d *side) announced(shut bool, now int64) bool {
	f := &d.flow
	was := f.shutAt != 0
	if was {
		d.conn.delays.addShut(d.peer, micros(now-f.shutAt))
	}
	f.shutAt = 0
	if shut {
		f.shutAt = now
	}
	return shut && !was
}

// receiveWindow is the window that d sends into, in bytes, or 0 if the handshake with its scale was missed.
func (d *side) receiveWindow() uint32 {
	scale := d.peer.flow.scale
	if scale == 0 || d.flow.scale == 0 {
		return 0
	}
	return uint32(d.flow.window) << (scale - 1)
}
