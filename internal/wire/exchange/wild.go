package exchange

import (
	"math"
	"slices"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/wire/packet"
)

// This file decides whether a held stamp is wild, and what it should have been.

// judge mends the first held stamp if it is wild.
func (l *leaps) judge(t *Tracker, ended bool) {
	p, before := &l.held[0], int64(noStamp)
	if t.health.Packets > 0 {
		before = t.health.Last - t.stamp.Shift
	}
	outvoted, next := vote(before, l.held)
	last := ended && len(l.held) == 1
	outvoted = outvoted || last && before != noStamp && p.Time < before-maxStepBack
	var s packet.Segment
	if !l.look(p, &s) {
		s = packet.Segment{}
	}
	sender := l.neighboursOf(t, &s)
	outvoted = outvoted || sender.outOfOrder(l.held)
	mended, told := sender.byClock(s.Flags&packet.SYN != 0, outvoted)
	from, to := room(before, p.Time, next)
	switch {
	case told && !outvoted && next != noStamp && apart(p.Time, next) < leastTimeout: // The next packet bears it out.
		return
	case told && mended >= from-maxStepBack && mended <= to+maxStepBack: // The way from the sender takes more time or less.
		mended = max(min(mended, to), from)
	case outvoted, last && unlikelyEnd(t, p.Time, &s), before == noStamp && next != noStamp && next-p.Time > longestIdle:
		// It must not lengthen a wait, so a call goes with what follows it, and all else with what went before.
		mended = before
		if before == noStamp || next != noStamp && asks(&s) {
			mended = next
		}
	default:
		return
	}
	t.health.ClockSteps++
	p.Time = mended
	for len(l.held) > 1 && l.held[1].Data == nil { // A pipe's heartbeats went on from the wild stamp.
		l.held = slices.Delete(l.held, 1, 2)
	}
}

// look finds the segment in a held packet.
func (l *leaps) look(p *capture.Packet, s *packet.Segment) bool {
	for l.walker.Overdue(math.MaxInt64, s) { // Fragments are not kept from one look to the next.
	}
	return p.Data != nil && l.walker.Walk(p, s)
}

// room returns the times between which a stamp may be mended. Where it has no
// neighbour, that is no further out than the stamp itself, or else than longestIdle.
func room(before, own, next int64) (from, to int64) {
	switch {
	case before == noStamp && own > next:
		return next - longestIdle, next
	case before == noStamp:
		return own, next
	case next == noStamp:
		return before, max(own, before)
	}
	return before, next
}

// unlikelyEnd reports whether a last packet, s, cannot have come as late as its stamp says. No mount is
// silent for longestIdle, and TCP does not let a call go without an ACK and without a resend while other traffic passes.
func unlikelyEnd(t *Tracker, stamp int64, s *packet.Segment) bool {
	silence := stamp + t.stamp.Shift - t.clock
	switch {
	case t.health.Packets == 0 || silence <= maxStepBack:
		return false
	case s.SrcPort == nfsPort || s.DstPort == nfsPort || silence > longestIdle:
		return silence > longestIdle
	}
	for row := t.pending.age.oldest; row != 0; row = t.pending.age.newer(row) {
		c := t.pending.At(row)
		conn := t.connections.get(c.conn, c.connID)
		if conn != nil && c.path.tcp && !c.arrived(t) && conn.sides[c.side].flow.trouble.repeats == 0 {
			return true
		}
	}
	return false
}

// asks reports whether a segment goes to a server, and starts a wait.
func asks(s *packet.Segment) bool {
	return s.DstPort != 0 && likelyServerPort(s.SrcPort, s.DstPort) == s.DstPort && (!isBare(s) || s.Flags&packet.SYN != 0)
}

// vote finds the most stamps that go on in order from before. It reports whether the first of
// held is not among those, and returns the one that comes next in any case, if there is one.
func vote(before int64, held []capture.Packet) (outvoted bool, next int64) {
	// Of two rows of as many stamps, the one whose stamps huddle together wins, as real ones do.
	const perStamp = 64 * lookAhead
	var scores [lookAhead]float64 // of the best row that starts at each
	best := func(from int64, i int) (score float64, stamp int64) {
		for stamp = noStamp; i < len(held); i++ {
			p, with := &held[i], scores[i]
			if from != noStamp {
				with -= math.Log2(1 + float64(apart(from, p.Time)))
			}
			if p.Data != nil && (from == noStamp || p.Time >= from-maxStepBack) && with > score {
				score, stamp = with, p.Time
			}
		}
		return score, stamp
	}
	for i := range slices.Backward(held) {
		rest, _ := best(held[i].Time, i+1)
		scores[i] = perStamp + rest
	}
	_, winner := best(before, 0)
	if winner != noStamp && winner != held[0].Time {
		return true, winner
	}
	_, next = best(held[0].Time, 1)
	return false, next
}
