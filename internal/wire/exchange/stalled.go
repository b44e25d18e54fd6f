package exchange

import "slices"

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
