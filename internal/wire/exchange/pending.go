package exchange

import (
	"math"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/table"
	"github.com/nfssniff/nfssniff/internal/wire/stream"
)

// call is a call that has had no reply yet.
type call struct {
	header         decode.Header
	first          stream.Stamp
	sent           int64  // the latest sending, to which the fields below belong
	asked, excused int64  // when its first sending was complete, and when its wait was last seen to be a queue's
	route          *route // nil unless its silence is an outage
	departure      departure
	path           path
	connID         uint64
	conn           uint32
	epoch          uint32
	print          fingerprint
	hash           uint32 // under which the index has it
	ipid           uint16
	side           uint8
	resends        uint8
	rival          bool // it is filed by its ports
}

// pending finds calls by their hosts and XID. When several share those, the
// later ones are filed by their ports, so that no chain grows long.
type pending struct {
	table.Pool[call]
	index  table.Index
	age    ageList
	rivals int
	// A reply's call is looked up twice: to find its file data, and to pair it.
	recent uint32
}

// find returns the call with this XID that d sent, or else one that d's host
// sent from another port, or else 0.
func (p *pending) find(d *side, xid uint32) (row uint32, samePorts bool) {
	if p.recent != 0 {
		if c := p.At(p.recent); c.header.XID == xid && c.path.equals(&d.path) {
			return p.recent, true
		}
	}
	row = p.index.Find(hashXID(d.hostsHash, xid), func(row uint32) bool {
		c := p.At(row)
		return c.header.XID == xid && !c.rival && c.path.src == d.path.src && c.path.dst == d.path.dst
	})
	if row != 0 && p.At(row).path.equals(&d.path) {
		p.recent = row
		return row, true
	}
	if p.rivals > 0 {
		own := p.index.Find(hashXID(d.portsHash, xid), func(row uint32) bool {
			c := p.At(row)
			return c.header.XID == xid && c.path.equals(&d.path)
		})
		if own != 0 {
			return own, true
		}
	}
	return row, false
}

func (p *pending) file(row uint32, c *call, d *side, rival bool) {
	seed := d.hostsHash
	if rival {
		seed = d.portsHash
		p.rivals++
	}
	c.hash, c.rival = hashXID(seed, c.header.XID), rival
	p.index.Add(c.hash, row)
	p.age.push(row)
}

// attach notes that d has just sent c.
func (t *Tracker) attach(c *call, d *side, r *stream.Record) {
	conn := d.conn
	conn.pending++
	c.path, c.conn, c.connID, c.epoch = d.path, conn.row, conn.id, conn.epoch
	c.sent, c.ipid, c.side = r.First.Time, t.segment.IPID, uint8(d.index())
	c.departure.depart(d, r)
}

func (t *Tracker) detach(c *call) {
	if conn := t.connections.get(c.conn, c.connID); conn != nil {
		conn.pending--
	}
}

func (t *Tracker) forget(row uint32, c *call) {
	p := &t.pending
	t.detach(c)
	if c.rival {
		p.rivals--
	}
	p.recent = 0
	p.index.Remove(c.hash, row)
	p.age.remove(row)
	p.Free(row)
}

func (t *Tracker) giveUp(row uint32, outcome Outcome, at int64) {
	c := t.pending.At(row)
	if outcome == Evicted {
		t.health.Evicted.Calls++
	}
	if outcome == Unanswered && c.route != nil {
		until, _ := c.awaited(t)
		at = min(at, until)
	}
	t.out.add(Message{
		Kind: NoReply, Slot: row, Outcome: outcome, Flags: c.path.flags(),
		Time: max(at, c.sent), Shift: t.stamp.Shift, Caller: c.path.src, Callee: c.path.dst,
	})
	t.forget(row, c)
}

// prospect says how c will end if no reply comes, and when.
func (c *call) prospect(t *Tracker) (Outcome, int64) {
	conn := t.connections.get(c.conn, c.connID)
	if conn == nil {
		return Evicted, c.sent + lostTimeout
	}
	caller := &conn.sides[c.side]
	switch replies := caller.peer; {
	case isOneWay(&c.header):
		return ReplyLost, c.sent + oneWayTimeout
	case c.resends > 0 && !c.path.tcp && replies.seen:
	case !c.path.tcp, !replies.seen && replies.flow.passesUnseen && !caller.flow.trouble.stuck():
		return ReplyLost, c.sent + unseenTimeout
	case !replies.seen && !caller.flow.trouble.stuck(): // Only the callee's first packet can show that the capture has its direction.
		return ReplyLost, math.MaxInt64
	case replies.lostAt >= c.sent && replies.flow.trouble.gapAt == 0: // Bytes that the client lacks too were lost by the network.
		return ReplyLost, c.sent + lostTimeout
	case c.replyMayBeUnread(t, caller):
		return ReplyLost, c.sent + unansweredTimeout
	}
	until, _ := c.awaited(t)
	if c.route != nil && c.route.newest > c.sent {
		return Unanswered, until + orphanTimeout
	}
	return Unanswered, until + unansweredTimeout
}

// awaited returns until when the caller is known to have waited for a reply that the
// capture would show, and whether it still does. Over a live connection it waits for ever.
func (c *call) awaited(t *Tracker) (until int64, still bool) {
	r := c.route
	switch {
	case r == nil:
		return c.sent, false
	case !c.path.tcp:
		until, still = c.sent, stillTrying(c.first.Time, c.sent, t.clock)
	case !c.orphaned(t):
		still = true
	case r.newest > c.sent:
		until, still = r.newest, t.clock-r.newest < quietTimeout
	default:
		until = max(t.connections.At(c.conn).last, r.attempts.tried)
		still = r.attempts.going(t.clock) || t.clock-until < quietTimeout
	}
	if still {
		return t.clock, true
	}
	return until, false
}

// orphaned reports whether the connection of a call on a route is dead.
func (c *call) orphaned(t *Tracker) bool {
	conn := t.connections.At(c.conn)
	return conn.ended || conn.epoch != c.epoch || conn.succeeded()
}

// succeeded reports whether a connection on a route has been silent since the client made another for NFS.
func (c *connection) succeeded() bool {
	return c.nfs && c.last <= c.route.newest && c.began < c.route.newest && c.route.newest-c.last >= quietTimeout
}

// finalOutcome is how c ends when the capture does.
func (c *call) finalOutcome(t *Tracker) Outcome {
	outcome, _ := c.prospect(t)
	if t.clock-c.first.Time > cutOffWindow {
		return outcome
	}
	// That a UDP caller has not tried again yet says nothing so soon.
	if outcome == Unanswered || outcome == ReplyLost && !c.path.tcp && !isOneWay(&c.header) {
		return CutOff
	}
	return outcome
}

func (t *Tracker) expireCalls() {
	for row := t.pending.age.oldest; row != 0; {
		c, next := t.pending.At(row), t.pending.age.newer(row)
		if t.clock-c.sent >= oneWayTimeout {
			if outcome, deadline := c.prospect(t); t.clock >= deadline {
				t.giveUp(row, outcome, deadline)
			}
		}
		row = next
	}
}

// isOneWay reports whether a call is one of NLM's *_MSG and *_RES, which are
// answered by another call.
func isOneWay(h *decode.Header) bool {
	const testMsg, grantedRes = 6, 15
	return h.Program == decode.NLM && h.Procedure >= testMsg && h.Procedure <= grantedRes
}
