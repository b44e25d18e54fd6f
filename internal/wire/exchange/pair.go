package exchange

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/wire/stream"
)

// Record implements stream.Sink.
func (d *side) Record(r *stream.Record) {
	c := d.conn
	t := c.tracker
	if !c.rpc {
		c.rpc, c.tls, c.other = true, false, 0
		if d.path.tcp {
			t.health.TCPConnections++
			t.links.join(d.caller(r))
		} else {
			t.health.UDPConnections++
		}
	}
	switch {
	case !r.Reply && r.Doubtful && !t.early.answers(d, r.XID, r.First.Time):
		t.doubted.keep(d, r, t.clock)
	case !r.Reply:
		t.call(d, r)
	case !r.Unfinished || !c.ended && !d.flow.trouble.stuck(): // Half a reply on a dead connection answered nobody.
		t.reply(d.peer, r)
	case !r.Doubtful:
		d.tapRecord(r, d.Call(r.XID))
	}
}

// caller returns the side that made the call which r, a record of d, is or answers.
func (d *side) caller(r *stream.Record) *side {
	if r.Reply {
		return d.peer
	}
	return d
}

// Call implements stream.Sink.
func (d *side) Call(xid uint32) *decode.Header {
	t := d.conn.tracker
	if row := t.awaiting(d.peer, xid); row != 0 {
		return &t.pending.At(row).header
	}
	return nil
}

// Judge implements stream.Sink.
func (d *side) Judge(xid uint32, reply bool, at int64) stream.Evidence {
	t := d.conn.tracker
	caller := d
	if reply {
		caller = d.peer
		if t.awaiting(caller, xid) != 0 || t.doubted.find(caller, xid) >= 0 {
			return stream.Expected
		}
	} else if t.early.answers(d, xid, at) {
		return stream.Expected
	}
	switch {
	case !caller.hasXID && caller.peer.hasXID:
		return stream.Stale // Calls have only ever gone the other way.
	case !caller.hasXID:
		return stream.Unknown
	case xidWithin(xid, caller.newestXID, xidsAhead):
		return stream.Expected
	case xid == caller.newestXID || xidWithin(caller.newestXID, xid, xidsBehind):
		return stream.Stale
	}
	return stream.Unknown
}

// Lost implements stream.Sink.
func (d *side) Lost() { d.lostAt = d.conn.tracker.clock }

// noteXID keeps the newest XID, which resends and overtaken calls do not set back.
// It reports whether xid is certain not to have been used lately.
func (d *side) noteXID(xid uint32) (unused bool) {
	now := d.conn.tracker.clock
	switch {
	case !d.hasXID:
		d.newestXID, d.hasXID = xid, true
	case xidWithin(xid, d.newestXID, xidsAhead):
		d.newestXID = xid
		return now >= d.erratic
	case !xidWithin(d.newestXID, xid, xidsAhead) && xid != d.newestXID:
		d.newestXID, d.erratic = xid, now+answeredTimeout
	}
	return false
}

// awaiting returns the pending call that a reply to caller answers, or 0.
func (t *Tracker) awaiting(caller *side, xid uint32) uint32 {
	row, samePorts := t.pending.find(caller, xid)
	if row == 0 || samePorts {
		return row
	}
	// A UDP server may reply from another port than the one it listens on.
	c := t.pending.At(row)
	if !c.path.tcp && !caller.path.tcp && c.path.srcPort == caller.path.srcPort || t.abandoned(c, caller.conn) {
		return row
	}
	return 0
}

func (t *Tracker) call(d *side, r *stream.Record) {
	d.tapRecord(r, &r.Header)
	t.noteProgram(d, &r.Header)
	unused := d.noteXID(r.XID)
	mark := fingerprintOf(r)
	row, samePorts := t.pending.find(d, r.XID)
	if row != 0 {
		old := t.pending.At(row)
		if old.print.matches(mark) && (samePorts || t.abandoned(old, d.conn)) {
			t.resendPending(row, d, r)
			return
		}
		if samePorts {
			// The caller has moved on, and a reply would now be the new call's.
			outcome, _ := old.prospect(t)
			t.giveUp(row, outcome, r.First.Time)
			row, _ = t.pending.find(d, r.XID)
		}
	}
	if !unused { // The look-up is a cache miss.
		if a := t.answered.find(d, r.XID, t.clock); a != nil && a.print.matches(mark) {
			t.resendAnswered(a, d, r)
			return
		}
	}
	t.begin(d, r, mark, row != 0)
}

func (t *Tracker) noteProgram(d *side, h *decode.Header) {
	c := d.conn
	c.tlsAsked = h.Auth == decode.AuthTLS
	if c.client != d && holdsUpMount(h) {
		t.routes.join(d)
	}
	// A NULL call is only a probe, whose connection is meant to end.
	if !c.nfs && h.Program == decode.NFS && h.Procedure != 0 && d.path.tcp {
		c.nfs, c.server = true, d.peer
		c.route.port, c.route.newest = d.path.dstPort, max(c.route.newest, c.began)
		if !c.answered && !c.ended {
			d.connected()
		}
	}
}

func (t *Tracker) begin(d *side, r *stream.Record, mark fingerprint, rival bool) {
	p := &t.pending
	if p.Live() >= maxPending {
		t.giveUp(p.age.oldest, Evicted, t.clock)
	}
	row, c := p.New()
	c.header, c.first, c.print, c.asked = r.Header, r.First, mark, r.Last.Time
	if holdsUpMount(&r.Header) {
		c.route = d.conn.route
	}
	t.attach(c, d, r)
	p.file(row, c, d, rival)
	m := t.emitRecord(Call, row, c, r, r.First)
	if c.route != nil && c.path.srcPort >= firstUserPort {
		m.Flags |= HighPort
	}
	if !d.conn.called {
		m.Flags |= Opens
		d.conn.called = true
	}
	if e := t.early.find(d, r.XID); e != nil {
		t.early.remove(e)
		// Only now can the reply's file data be told from the rest.
		t.streams.Message(d.peer, e.bytes, e.size-len(e.bytes), e.last, e.last, e.place)
	}
}

func (t *Tracker) reply(caller *side, r *stream.Record) {
	row := t.awaiting(caller, r.XID)
	if row == 0 {
		t.unexpectedReply(caller, r)
		return
	}
	c, conn := t.pending.At(row), caller.conn
	caller.peer.tapRecord(r, &c.header)
	m := t.emitRecord(Reply, row, c, r, r.Last)
	if c.path.tcp && c.connID == conn.id {
		c.departure.arrive(caller, r, m)
	}
	if m.Time < c.first.Time || m.Time == c.first.Time && r.Last.Frame < c.first.Frame {
		m.Time, m.Shift = c.first.Time, c.first.Shift
		m.Flags |= ReplyFirst
	}
	if c.route != nil {
		c.route.replied(m.Time, m.Time-c.first.Time, t.routes.sweptAt)
	}
	if conn.resentAt != 0 && conn.resentAt >= c.first.Time {
		m.Flags |= TCPResent
	}
	a := t.answered.slot(caller, r.XID)
	a.portsHash, a.xid, a.sent, a.print, a.epoch, a.ipid = caller.portsHash, r.XID, c.sent, c.print, uint16(c.epoch), c.ipid
	t.forget(row, c)
}

func (t *Tracker) unexpectedReply(caller *side, r *stream.Record) {
	if !r.Doubtful {
		caller.peer.tapRecord(r, nil)
	}
	if t.answered.find(caller, r.XID, t.clock) != nil || t.early.find(caller, r.XID) != nil {
		t.health.DuplicateReplies++
		return
	}
	if !caller.hasXID && !caller.peer.hasXID && !r.Doubtful {
		caller.noteXID(r.XID)
	}
	t.early.keep(caller, r, t.clock)
	caller.Confirm(r.XID)
}
