package exchange

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/table"
	"github.com/nfssniff/nfssniff/internal/wire/stream"
)

// call is a call that has had no reply yet.
type call struct {
	header    decode.Header
	first     stream.Stamp
	sent      int64 // the latest sending, to which the fields below belong
	departure departure
	path      path
	connID    uint64
	conn      uint32
	epoch     uint32
	print     fingerprint
	hash      uint32 // under which the index has it
	ipid      uint16
	side      uint8
	resent    bool
	rival     bool // it is filed by its ports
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
	t.out.add(Message{
		Kind: NoReply, Slot: row, Outcome: outcome, Flags: c.path.flags(),
		Time: max(at, c.sent), Shift: t.stamp.Shift, Caller: c.path.src, Callee: c.path.dst,
	})
	t.forget(row, c)
}

// prospect says how c will end if no reply comes, and how long after its last sending.
func (t *Tracker) prospect(c *call) (Outcome, int64) {
	conn := t.connections.get(c.conn, c.connID)
	if conn == nil {
		return Evicted, lostTimeout
	}
	switch replies := conn.sides[c.side].peer; {
	case isOneWay(&c.header):
		return ReplyLost, oneWayTimeout
	case c.resent && !c.path.tcp && replies.seen:
		return Unanswered, unansweredTimeout
	case !replies.seen, !c.path.tcp:
		return ReplyLost, unseenTimeout
	case replies.lostAt >= c.sent:
		return ReplyLost, lostTimeout
	}
	return Unanswered, unansweredTimeout
}

// finalOutcome is how c ends when the capture does.
func (t *Tracker) finalOutcome(c *call) Outcome {
	outcome, _ := t.prospect(c)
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
		if waited := t.clock - c.sent; waited >= oneWayTimeout {
			if outcome, timeout := t.prospect(c); waited >= timeout {
				t.giveUp(row, outcome, c.sent+timeout)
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
