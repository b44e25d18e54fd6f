package exchange

import (
	"github.com/nfssniff/nfssniff/internal/wire/packet"
)

// silence is a time in which something that a route waits for does not move.
type silence struct {
	since        int64
	worstSince   int64  // when the signs of its kind began
	last         int64  // the latest packet that is known to belong to it
	frame        uint64 // a packet that shows it
	size         uint32 // of the IP packet that does not pass, or 0 if that is unknown
	signs        Signs
	tries        uint8
	serverClosed bool
}

// join adds another silence of the same route.
func (s *silence) join(other silence) {
	if s.signs == 0 {
		*s = other
		return
	}
	if other.signs.Kind() > s.signs.Kind() {
		s.worstSince, s.frame = other.worstSince, other.frame
	}
	s.since, s.last = min(s.since, other.since), max(s.last, other.last)
	s.size, s.tries = max(s.size, other.size), max(s.tries, other.tries)
	s.signs |= other.signs
	s.serverClosed = s.serverClosed || other.serverClosed
}

// suspect notes a silence for the review of its route.
func (r *route) suspect(s silence) {
	s.worstSince = s.since
	r.found.join(s)
	r.tracker.routes.watch(r)
}

// suspect finds the calls that have waited for StallTime while nothing as slow moved on.
func (p *pending) suspect(t *Tracker) {
	for row := p.age.oldest; row != 0; row = p.age.newer(row) {
		c := p.At(row)
		r := c.route
		if r == nil {
			continue
		}
		slow := r.slow
		if c.arrived(t) { // Later calls that are still on their way do not hold it up.
			slow = r.answering
		}
		if slow.excuses(c.asked) {
			c.excused = max(c.excused, slow.at)
		}
		since := max(c.asked, c.excused)
		switch {
		case r.unanswered() && r.slow.at-r.outage.since < proofTime:
			// Nothing has moved, so a new call carries on the outage of one that its client gave up.
		case t.clock-since < StallTime:
			continue
		case r.outage.signs == 0 && t.clock-r.load.at < StallTime && r.load.excuses(since):
			continue // The server is as slow for others. Once the route has an outage, that no longer ends it.
		}
		if s := c.silenceOf(t, since); s.signs != 0 {
			r.suspect(s)
		}
	}
}

// arrived reports whether the callee's TCP has acknowledged all of a call.
func (c *call) arrived(t *Tracker) bool {
	conn := t.connections.get(c.conn, c.connID)
	return conn != nil && c.path.tcp && !after(c.departure.sent, conn.sides[c.side].flow.acked)
}

// silenceOf describes the wait for a reply. It has no signs if the reply may have passed unseen, or if nobody waits for it.
func (c *call) silenceOf(t *Tracker, since int64) silence {
	s := silence{since: since, frame: c.first.Frame}
	if outcome, _ := c.prospect(t); outcome != Unanswered {
		return s
	}
	caller := &t.connections.At(c.conn).sides[c.side]
	until, waiting := c.awaited(t)
	s.last = min(until, caller.conn.last)
	switch {
	case !waiting, caller.peer.flow.shutAt != 0: // With its window shut, the client holds the reply up itself.
		return s
	case !c.path.tcp && c.resends > 1:
		s.signs, s.tries = Datagrams, c.resends
	case !c.path.tcp:
		return s
	case c.orphaned(t):
		s.signs = Disconnected
		return s
	default:
		s.signs = NoReplies
		s.signs.add(Acknowledged, c.arrived(t))
		s.signs.add(Alive, caller.peer.heardAt-since >= proofTime)
	}
	s.signs.add(OthersAnswered, c.route.repliedAt-since >= proofTime)
	if probed := caller.flow.trouble.probedAt; probed > caller.peer.heardAt && t.clock-probed >= StallTime {
		c.route.suspect(s)
		return silence{since: max(since, caller.peer.heardAt), last: s.last, frame: s.frame, signs: ProbesIgnored | ToServer}
	}
	return s
}

func (s *Signs) add(signs Signs, shown bool) {
	if shown {
		*s |= signs
	}
}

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
