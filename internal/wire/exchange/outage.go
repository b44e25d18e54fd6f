package exchange

import (
	"math"

	"github.com/nfssniff/nfssniff/internal/wire/packet"
)

// An outage is a silence that has lasted for StallTime. Each sweep gathers the silences of calls,
// of TCP's data and of attempts to connect by route, and then reviews every route that has one.

// sweep tells of the outages that have begun, gone on or ended since the previous sweep.
// The sweep of the streams has just found those of TCP's data.
func (rs *routes) sweep(t *Tracker) {
	t.pending.suspect(t)
	kept := rs.troubled[:0]
	for _, r := range rs.troubled {
		if r.attempts.going(t.clock) {
			r.suspect(r.attempts.silence(t.clock))
		}
		r.review()
		if a := &r.attempts; a.refused && !a.going(t.clock) && r.resumed < a.since { // It came and went between two sweeps.
			r.begin(a.silence(t.clock))
			r.endOutage(a.tried)
		}
		r.listed = r.outage.signs != 0 || r.attempts.going(t.clock)
		if r.listed {
			kept = append(kept, r)
		}
	}
	rs.troubled, rs.sweptAt = kept, t.clock
}

func (r *route) review() {
	t := r.tracker
	found := r.found
	r.found = silence{}
	// In a file, one sweep can span the end of an outage and most of the next.
	if r.outage.signs != 0 && r.slow.at >= t.routes.sweptAt && (found.signs == 0 || found.since >= r.slow.first && !r.unanswered()) {
		r.endOutage(r.slow.first)
	}
	was, kind := r.outage.signs, found.signs.Kind()
	switch {
	case was == 0:
		if kind == Reconnecting || t.clock-max(found.since, r.resumed) < StallTime {
			return
		}
		r.begin(found)
	case found.signs == 0: // Whoever waited has given up.
		r.endOutage(r.outage.last)
		return
	// Worse signs say what the outage was all along, unless the server has shown that it was something else first.
	case kind > was.Kind() && (kind == Closed || was.Kind() == Stall && was.Has(Alive) && found.worstSince-r.outage.since >= StallTime):
		r.endOutage(found.worstSince)
		found.signs &^= Acknowledged | Alive | OthersAnswered
		r.begin(found)
	default:
		found.since = r.outage.since
		r.outage.join(found)
	}
	r.emitOutage(t.clock, Ongoing)
}

// begin makes a silence the route's outage. Outages of one route never overlap.
func (r *route) begin(s silence) {
	r.outage = s
	r.outage.since = max(s.since, r.resumed)
}

func (r *route) endOutage(at int64) {
	r.resumed = max(at, r.outage.since)
	r.emitOutage(r.resumed, 0)
	r.outage = silence{}
}

// silenceBroken takes a connection's first segment after a silence. If that shows that the capture
// was blind meanwhile, an outage that rests on nothing but the silence is taken back.
func (d *side) silenceBroken(s *packet.Segment) {
	t := d.conn.tracker
	switch r := d.conn.route; {
	case !d.seen && !d.flow.passesUnseen: // Until now, the capture may have lacked this direction.
		d.seen = true
		t.sweep()
	case d.skips(s) && r.outage.signs != 0 && !r.outage.signs.Has(Alive|DataResent|ProbesIgnored|Disconnected):
		r.outage.signs = 0
		r.endOutage(t.stamp.Time)
	}
}

// finish tells of the outages that the end of the capture cuts off. A refusal needs no length to count,
// and nor does a SYN that was sent again.
func (rs *routes) finish(t *Tracker) {
	for _, r := range rs.troubled {
		if r.outage.signs == 0 && (r.attempts.refused || r.attempts.syns > 1) {
			r.begin(r.attempts.silence(math.MaxInt64))
			r.emitOutage(t.clock, Ongoing)
		}
	}
}

func (r *route) emitOutage(until int64, flags Flags) {
	t := r.tracker
	o := &r.outage
	if o.serverClosed {
		flags |= ServerClosed
	}
	t.out.add(Message{
		Kind: Outage, Slot: NoSlot, Caller: r.client, Callee: r.server, Since: o.since, Time: until, Shift: t.stamp.Shift,
		Frame: o.frame, Size: o.size, Flags: flags, Signs: o.signs, Tries: o.tries,
	})
}
