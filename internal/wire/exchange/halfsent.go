package exchange

import "slices"

// ends are a client, and a server with its port.
type ends struct {
	client, server Addr
	port           uint16
}

func endsOf(client *side) ends { return ends{client.path.src, client.path.dst, client.path.dstPort} }

// halfSent was last seen with part of a call undelivered. If its connection
// has died without a FIN or RST, only a successor between the same ends shows it.
type halfSent struct {
	*side
	connID uint64
}

func (s halfSent) settled() bool {
	return s.conn == nil || s.conn.id != s.connID || !s.half.Unfinished()
}

func (d *side) noteHalfSent() {
	t := d.conn.tracker
	if d == d.conn.server || d.notedAt == d.conn.last || !d.half.Unfinished() {
		return
	}
	d.notedAt = d.conn.last
	if len(t.halfSent) >= maxRoutes {
		t.health.Evicted.Outages += uint64(len(t.halfSent))
		clear(t.halfSent)
	}
	key, entry := endsOf(d), halfSent{d, d.conn.id}
	sides := slices.DeleteFunc(t.halfSent[key], halfSent.settled)
	if len(sides) < maxHalfSent && !slices.Contains(sides, entry) {
		sides = append(sides, entry)
	}
	t.halfSent[key] = sides
}

// flushReplaced delivers the half-sent calls of the silent connections that
// next replaces, so that they come before their resends.
func (t *Tracker) flushReplaced(next *side) {
	if len(t.halfSent) == 0 {
		return
	}
	for _, old := range t.halfSent[endsOf(next)] {
		if !old.settled() && old.side != next && t.replaces(next.conn, old.conn) {
			old.half.Flush()
		}
	}
}

// replaces reports whether old has been silent for a while, and since before next began.
func (t *Tracker) replaces(next, old *connection) bool {
	return old.last <= next.began && t.clock-old.last >= quietTimeout
}
