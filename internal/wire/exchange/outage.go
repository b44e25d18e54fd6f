package exchange

import "slices"

// route is a client's way to a server, from any port.
type route struct {
	client, server Addr
	port           uint16
}

func routeOf(client *side) route {
	return route{client.path.src, client.path.dst, client.path.dstPort}
}

// outage is a route whose NFS connection has ended.
type outage struct {
	ended        int64
	since        int64 // when the client began to wait
	tried        int64 // its latest attempt to connect, if retrying
	id           uint64
	row          uint32 // with id, the connection that ended
	retrying     bool
	serverClosed bool
}

// outages follows the routes that have yet to connect again.
type outages struct {
	connections *connections
	byRoute     map[route]outage
	evicted     uint64
}

// ended takes the end of a connection that carried NFS.
func (t *outages) ended(c *connection, serverClosed bool, now int64) {
	key := routeOf(c.server.peer)
	if old, ok := t.byRoute[key]; ok {
		// Of several connections that end together, one with calls says most.
		if first := t.connections.get(old.row, old.id); old.retrying || first != nil && first.pending > 0 {
			return
		}
	}
	t.set(key, outage{ended: now, row: c.row, id: c.id, serverClosed: serverClosed})
}

func (t *outages) set(key route, o outage) {
	if len(t.byRoute) >= maxOutages {
		t.evicted += uint64(len(t.byRoute))
		clear(t.byRoute)
	}
	t.byRoute[key] = o
}

// retrying notes a client's attempt to connect, and returns the outage, if any.
func (t *outages) retrying(client *side, now int64) (outage, bool) {
	key := routeOf(client)
	o, ok := t.byRoute[key]
	if !ok {
		return o, false
	}
	switch old := t.connections.get(o.row, o.id); {
	case !o.retrying && old != nil:
		if old != client.conn {
			old.flush() // A call that was cut short must come before its resend.
		}
		o.since = now
		if old.pending > 0 {
			o.since = o.ended
		}
	case !o.retrying || now-o.tried > outageTimeout:
		o.since = now
	}
	o.retrying, o.tried = true, now
	t.byRoute[key] = o
	return o, true
}

// refused notes that the server turned down a client's SYN.
func (t *outages) refused(client *side, now int64) {
	key := routeOf(client)
	o, ok := t.byRoute[key]
	if !ok {
		if key.port != nfsPort {
			return
		}
		o = outage{since: client.conn.synAt, tried: now, retrying: true, row: client.conn.row, id: client.conn.id}
	}
	o.serverClosed = true
	t.set(key, o)
}

// reconnected ends the outage, if any, of a client whose connection is up.
func (t *Tracker) reconnected(client *side) {
	o, ok := t.outages.retrying(client, t.stamp.Time)
	if !ok {
		return
	}
	delete(t.outages.byRoute, routeOf(client))
	m := Message{
		Kind: Reconnected, Slot: NoSlot, Caller: client.path.src, Callee: client.path.dst,
		Time: t.stamp.Time, Shift: t.stamp.Shift, Frame: t.stamp.Frame, Since: min(o.since, t.stamp.Time),
	}
	if o.serverClosed {
		m.Flags = ServerClosed
	}
	t.out.add(m)
}

// stalledSide was last seen with part of a call undelivered. If its connection
// has died without a FIN or RST, only a successor on the same route shows it.
type stalledSide struct {
	*side
	connID uint64
}

func (s stalledSide) settled() bool {
	return s.conn == nil || s.conn.id != s.connID || !s.half.Unfinished()
}

func (t *Tracker) noteStalled(d *side) {
	if d == d.conn.server || d.notedAt == d.conn.last || !d.half.Unfinished() {
		return
	}
	d.notedAt = d.conn.last
	if len(t.stalled) >= maxOutages {
		t.health.Evicted.Outages += uint64(len(t.stalled))
		clear(t.stalled)
	}
	key, entry := routeOf(d), stalledSide{d, d.conn.id}
	sides := slices.DeleteFunc(t.stalled[key], stalledSide.settled)
	if len(sides) < maxStalled && !slices.Contains(sides, entry) {
		sides = append(sides, entry)
	}
	t.stalled[key] = sides
}

// flushReplaced delivers the half-sent calls of the silent connections that
// next replaces, so that they come before their resends.
func (t *Tracker) flushReplaced(next *side) {
	if len(t.stalled) == 0 {
		return
	}
	for _, old := range t.stalled[routeOf(next)] {
		if !old.settled() && old.side != next && t.replaces(next.conn, old.conn) {
			old.half.Flush()
		}
	}
}

// replaces reports whether old has been silent for a while, and since before next began.
func (t *Tracker) replaces(next, old *connection) bool {
	return old.last <= next.began && t.clock-old.last >= quietTimeout
}
