package exchange

import "github.com/nfssniff/nfssniff/internal/wire/packet"

// trouble is what one direction of TCP shows of bytes that do not arrive.
type trouble struct {
	// The sender repeats its oldest bytes that have no ACK.
	since, tried int64
	frame        uint64
	seq          uint32
	size         uint32 // of the IP packet
	repeats      uint8
	unmoved      uint8 // repeats since the receiver was heard among them

	// The sender's sequence numbers show bytes up to gapEnd, which have not passed and have no ACK.
	gapEnd, latestACK uint32
	gapAt             int64

	probedAt int64 // the first keepalive probe since the receiver was last heard

	largest, passed uint32 // the data in the largest segment that was sent, and in the largest that had an ACK
}

// stuck reports whether TCP has resent the same bytes more often than a loss here and there explains.
func (tr *trouble) stuck() bool {
	return tr.repeats > 1 || tr.repeats == 1 && tr.tried-tr.since >= StallTime
}

// watchSegment takes any segment of d with so many bytes of data, before its flow does.
func (d *side) watchSegment(s *packet.Segment, size int, now int64) {
	f, tr := &d.flow, &d.flow.trouble
	end := s.Seq + uint32(size)
	switch {
	case !f.started:
	case after(s.Seq, f.sent+1) && after(s.Seq, tr.latestACK+1): // A FIN takes one number.
		if tr.gapAt == 0 {
			tr.gapAt, tr.frame = now, d.conn.tracker.stamp.Frame
		}
		tr.gapEnd = s.Seq
	case size <= 1 && s.Seq == f.sent-1:
		if tr.probedAt <= d.peer.heardAt {
			tr.probedAt = now
		}
		return
	case size > 0 && !after(end, f.sent) && after(end, f.acked):
		d.repeated(s, size, now)
		return
	}
	if size > 0 { // After a timeout TCP sends nothing new until it has an ACK, though the capture may lack that.
		tr.largest, tr.repeats = max(tr.largest, uint32(size)), 0
	}
}

// repeated takes a segment whose bytes have passed before, and have no ACK.
func (d *side) repeated(s *packet.Segment, size int, now int64) {
	f, tr := &d.flow, &d.flow.trouble
	switch {
	case now-max(tr.tried, f.sentAt) < leastTimeout:
		return
	case tr.repeats == 0 || after(s.Seq, tr.seq):
		tr.since, tr.repeats, tr.unmoved, tr.frame = max(f.ackedAt, f.sentAt), 0, 0, d.conn.tracker.stamp.Frame
	case tr.unmoved > 0 || d.peer.heardAt > tr.tried:
		countUp(&tr.unmoved)
	}
	countUp(&tr.repeats)
	d.conn.tried()
	tr.seq, tr.tried, tr.size = s.Seq, now, uint32(size)+headerBytes(s)
}

// headerBytes is the size of a segment's IP and TCP headers, with the one option that is usual.
func headerBytes(s *packet.Segment) uint32 {
	size := uint32(40)
	if Addr(s.Src).IP().Is6() {
		size += 20
	}
	if s.Timestamp != 0 {
		size += 12
	}
	return size
}

// delivered takes an ACK of so many more of d's bytes.
func (d *side) delivered(bytes uint32, now int64) {
	f, tr := &d.flow, &d.flow.trouble
	took := now - f.sentAt
	if tr.repeats > 0 {
		took = now - tr.since
	}
	if tr.gapAt != 0 {
		took, tr.gapAt = max(took, now-tr.gapAt), now
	}
	if tr.repeats > 0 || tr.gapAt != 0 || f.acked != f.sent { // The last ACK of a call may come with its reply.
		d.moved(took)
	}
	tr.repeats, tr.passed = 0, max(tr.passed, min(bytes, tr.largest))
}

// troubled reports whether a later sweep may find a silence in this direction.
func (d *side) troubled() bool {
	return d.conn.route != nil && (d.half.Unfinished() || d.flow.trouble.repeats > 0 || d.flow.trouble.gapAt != 0)
}

// suspectFlow finds bytes of d that have not arrived for StallTime. It reports whether some are still awaited.
func (d *side) suspectFlow() bool {
	t := d.conn.tracker
	c, f, tr := d.conn, &d.flow, &d.flow.trouble
	if !d.troubled() || c.ended || c.succeeded() {
		return false
	}
	s := silence{since: f.sentAt, last: c.last, frame: tr.frame, signs: ToClient}
	if d == c.client {
		s.signs = ToServer
	}
	neverLarge := tr.passed > 0 && tr.passed < largePacket
	switch {
	case f.shutAt != 0 && d == c.client:
		s.since, s.frame, s.signs = max(f.sentAt, c.route.slow.at), 0, WindowShut
		s.signs.add(Alive, d.peer.heardAt-s.since >= proofTime)
	case f.shutAt != 0:
		return true
	case tr.stuck():
		if !stillTrying(tr.since, tr.tried, t.clock) {
			return false
		}
		s.since, s.last, s.tries, s.size = tr.since, tr.tried, tr.repeats, tr.size
		s.signs |= DataResent
		// A receiver that is heard, and whose own data is acknowledged, shows that small packets pass both ways.
		s.signs.add(OnlySmall, tr.size > largePacket && (neverLarge || tr.unmoved > 1) && !d.peer.flow.trouble.stuck())
	case tr.gapAt != 0 && d.peer.seen:
		s.since = max(tr.gapAt, f.sentAt)
		s.signs |= DataMissing
		// A sender that is heard would have sent the bytes again within as long as it has been silent so far.
		heard := d.heardAt-s.since >= StallTime && t.clock-d.heardAt > d.heardAt-s.since
		s.signs.add(OnlySmall, after(tr.gapEnd, f.acked+largePacket) && (neverLarge || heard))
	case !d.half.Unfinished() || !c.nfs || d.heardAt-f.sentAt >= proofTime || !d.peer.seen:
		return tr.repeats > 0 && stillTrying(tr.since, tr.tried, t.clock)
	default:
		s.since, s.frame = max(f.sentAt, f.ackedAt), 0
		s.signs |= BrokenOff
	}
	// When the path is back, the reply that it lost still has to wait for TCP's timer.
	if t.clock-s.since >= StallTime || s.signs.Has(DataMissing) && c.route.unanswered() {
		c.route.suspect(s)
	}
	return c.pending > 0 || t.clock-c.last < longestPause
}

// skips reports whether a segment shows that the capture has missed some of its connection's data.
func (d *side) skips(s *packet.Segment) bool {
	own, peer := &d.flow, &d.peer.flow
	return peer.started && s.Flags&packet.ACK != 0 && after(s.Ack, peer.sent+1) || own.started && !isBare(s) && after(s.Seq, own.sent)
}
