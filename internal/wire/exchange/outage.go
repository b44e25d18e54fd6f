package exchange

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

func (t *Tracker) noteOutage(c *connection, serverClosed bool) {
	key := routeOf(c.server.peer)
	if old, ok := t.outages[key]; ok {
		// Of several connections that end together, one with calls says most.
		if first := t.connections.get(old.row, old.id); old.retrying || first != nil && first.pending > 0 {
			return
		}
	}
	t.setOutage(key, outage{ended: t.stamp.Time, row: c.row, id: c.id, serverClosed: serverClosed})
}

func (t *Tracker) setOutage(key route, o outage) {
	if len(t.outages) >= maxOutages {
		t.health.Evicted.Outages += uint64(len(t.outages))
		clear(t.outages)
	}
	t.outages[key] = o
}

// retrying notes a client's attempt to connect, and returns the outage, if any.
func (t *Tracker) retrying(client *side) (outage, bool) {
	key := routeOf(client)
	o, ok := t.outages[key]
	if !ok {
		return o, false
	}
	now := t.stamp.Time
	switch old := t.connections.get(o.row, o.id); {
	case !o.retrying && old != nil:
		if old != client.conn {
			old.flush() // a call that was cut short must come before its resend
		}
		o.since = now
		if old.pending > 0 {
			o.since = o.ended
		}
	case !o.retrying || now-o.tried > outageTimeout:
		o.since = now
	}
	o.retrying, o.tried = true, now
	t.outages[key] = o
	return o, true
}

// refused notes that the server turned down a client's SYN.
func (t *Tracker) refused(client *side) {
	key := routeOf(client)
	o, ok := t.outages[key]
	if !ok {
		if key.port != nfsPort {
			return
		}
		o = outage{since: client.conn.synAt, tried: t.stamp.Time, retrying: true, row: client.conn.row, id: client.conn.id}
	}
	o.serverClosed = true
	t.setOutage(key, o)
}

// reconnected ends the outage, if any, of a client whose connection is up.
func (t *Tracker) reconnected(client *side) {
	o, ok := t.retrying(client)
	if !ok {
		return
	}
	delete(t.outages, routeOf(client))
	m := Message{
		Kind: Reconnected, Slot: NoSlot, Caller: client.path.src, Callee: client.path.dst,
		Time: t.stamp.Time, Shift: t.stamp.Shift, Frame: t.stamp.Frame, Since: min(o.since, t.stamp.Time),
	}
	if o.serverClosed {
		m.Flags = ServerClosed
	}
	t.emit(m)
}
