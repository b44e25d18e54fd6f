package exchange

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
