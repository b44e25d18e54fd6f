package exchange

// attempts follows a client that has no connection to its server. The zero value has one.
type attempts struct {
	since, tried int64  // when the client began to wait, and its latest attempt; 0 until it does
	ended        int64  // when its connection did, or 0 if none was seen
	frame        uint64 // of its first SYN
	id           uint64
	row          uint32 // with id, the connection that ended
	syns         uint8
	serverClosed bool
	refused      bool
}

// stillTrying reports whether someone who has tried from since until tried is due to try again.
// TCP and RPC at most double their pauses, so the next is no longer than twice the time so far.
func stillTrying(since, tried, now int64) bool {
	return now-tried <= min(2*(tried-since)+firstPause, longestPause)
}

// going reports whether the client is waiting for a connection.
func (a *attempts) going(now int64) bool { return a.since != 0 && stillTrying(a.since, a.tried, now) }

// silence describes the attempts so far.
func (a *attempts) silence(now int64) silence {
	s := silence{since: a.since, last: a.tried, signs: Disconnected, tries: a.syns, frame: a.frame, serverClosed: a.serverClosed}
	switch {
	case a.refused:
		s.signs |= Refused
	case a.syns > 1 && now-a.since >= StallTime:
		s.signs |= SYNsIgnored | ToServer
	}
	return s
}

// disconnected takes the end of a connection that carried NFS.
func (c *connection) disconnected(serverClosed bool) {
	t := c.tracker
	a, now := &c.route.attempts, t.stamp.Time
	if !serverClosed && c.pending == 0 {
		t.out.add(Message{Kind: Hangup, Slot: NoSlot, Connection: c.row, Caller: c.route.client, Callee: c.route.server, Time: now, Shift: t.stamp.Shift})
	}
	if a.going(now) { // Of several connections that end together, the first with calls says most.
		return
	}
	*a = attempts{ended: now, row: c.row, id: c.id, serverClosed: serverClosed}
	if c.pending > 0 {
		a.since, a.tried = now, now
		c.tried()
		t.routes.watch(c.route)
	}
}

// connecting takes a client's attempt to connect.
func (d *side) connecting() {
	t := d.conn.tracker
	r, now := d.conn.route, t.stamp.Time
	a := &r.attempts
	if old := t.connections.get(a.row, a.id); a.syns == 0 && a.ended != 0 && old != nil {
		if old != d.conn {
			old.flush() // A call that was cut short must come before its resend.
		}
		a.since, a.tried = now, now
		if old.pending > 0 {
			a.since = a.ended
		}
	} else if !a.going(now) {
		a.since, a.syns, a.refused = now, 0, false
	}
	if a.syns == 0 {
		a.frame = t.stamp.Frame
	}
	if a.syns == 0 || now-a.tried >= leastTimeout { // Sooner, it is a mirror's copy or another of nconnect's.
		countUp(&a.syns)
	}
	a.tried = now
	d.conn.tried()
	t.routes.watch(r)
}

// connected ends the attempts of a client whose connection is up.
func (d *side) connected() {
	t := d.conn.tracker
	r, now := d.conn.route, t.stamp.Time
	if r.attempts.ended == 0 && r.attempts.since == 0 {
		return
	}
	if r.attempts.syns == 0 || !r.attempts.going(now) { // The capture lacks the SYN.
		d.connecting()
	}
	gap := r.attempts.silence(now)
	worthTelling := r.attempts.ended != 0 || gap.signs != Disconnected
	r.attempts = attempts{}
	switch {
	case r.outage.signs.Kind() > Stall:
		d.moved(now - r.outage.since)
		r.endOutage(now)
	case r.outage.signs == 0 && worthTelling && now-max(gap.since, r.resumed) >= leastGap:
		r.begin(gap)
		r.endOutage(now)
	}
}
