package exchange

import (
	"github.com/nfssniff/nfssniff/internal/wire/packet"
	"github.com/nfssniff/nfssniff/internal/wire/stream"
)

func (t *Tracker) udp(s *packet.Segment) {
	if !stream.IsMessage(s.Payload, s.Missing > 0) {
		t.other[Other{Port: likelyServerPort(s.SrcPort, s.DstPort)}]++
		return
	}
	if d := t.sender(s); !d.repeats(s) {
		if t.tap != nil {
			t.tap.Segment(d.way(), s, &t.walker)
		}
		t.streams.Message(d, s.Payload, s.Missing, t.walker.Began(), t.stamp, stream.Place{})
	}
}

func (t *Tracker) tcp(s *packet.Segment) {
	d := t.sender(s)
	if d.repeats(s) {
		return
	}
	d.latest = readingOf(s, t.stamp.Time)
	c := d.conn
	if s.Flags&packet.SYN != 0 {
		t.syn(d, s)
	}
	if !c.rpc {
		c.other++
		t.flushReplaced(d)
	}
	if (!c.rpc || c.tlsAsked) && !c.tls && startsTLS(s.Payload) {
		c.tls = c.tlsAsked || c.serverPort() == nfsPort
	}
	if t.tap != nil {
		t.tap.Segment(d.way(), s, &t.walker)
	}
	switch {
	case c.tls && c.rpc:
		t.health.TLSPackets++
	case s.Flags&packet.RST == 0:
		t.carry(d, s)
	}
	if s.Flags&(packet.FIN|packet.RST) != 0 {
		t.end(d, s.Flags&packet.RST != 0)
	}
	if !c.waiting && (c.ended || d.half.Unfinished() || d.half.Waiting() || d.peer.half.Waiting() || d.troubled()) {
		t.connections.watch(c)
	}
	for t.streams.OverBudget() && t.connections.Live() > 0 {
		t.evictConnection()
	}
}

// carry gives a segment to the streams, and notes what it says of the network.
func (t *Tracker) carry(d *side, s *packet.Segment) {
	c, now, syn := d.conn, t.stamp.Time, s.Flags&packet.SYN != 0
	// The ACK goes first: it may release the call that this segment answers.
	if s.Flags&packet.ACK != 0 {
		d.peer.acknowledged(s, now)
		c.shaking = c.shaking && syn
		d.peer.half.Acknowledged(s.Ack, t.clock)
	}
	size := len(s.Payload) + s.Missing
	if syn {
		d.sending(s, size+1, now)
	} else {
		d.watchSegment(s, size, now)
	}
	if size > 0 && !syn {
		// A resend is timed before it is read, since it may complete a reply.
		if after(d.flow.sent, s.Seq) && c.rpc && d.half.Resends(s, now) {
			c.resentAt = t.clock
			d.resent(s, now)
		}
		d.sending(s, size, now)
	}
	arrival := d.half.Segment(s, t.stamp)
	if !c.rpc {
		return
	}
	switch arrival {
	case stream.Ordinary:
	case stream.Reordered:
		t.health.Reordered++
	case stream.Duplicate:
		t.health.Duplicates++
	case stream.Resent:
		t.health.Resent++
	}
	if d.peer.announced(s.Window == 0 && s.Flags&(packet.SYN|packet.FIN) == 0, now) {
		t.health.ZeroWindows++
	}
}

// syn takes a SYN or its answer. One with a new sequence number starts a new
// connection on the same ports.
func (t *Tracker) syn(d *side, s *packet.Segment) {
	c := d.conn
	answer := s.Flags&packet.ACK != 0
	repeated := d.half.StartsAt(s.Seq)
	if !repeated && (d.half.Started() || c.ended || c.rpc && !answer) {
		t.restart(d)
	}
	c.shaking, d.flow.scale = !c.rpc, s.Scale
	if answer && s.Scale == 0 { // Then neither side scales its windows (RFC 7323, section 2.2).
		d.flow.scale, d.peer.flow.scale = 1, 1
	}
	switch {
	case answer && !c.answered:
		c.server, c.answered = d, true
		if d.peer.leadsToNFS() {
			d.peer.connected()
		}
	case !answer && !c.answered && !c.rpc:
		c.server = d.peer
		if d.leadsToNFS() {
			d.connecting()
		}
	}
}

// leadsToNFS reports whether a side that is opening a connection is a client's way to its server.
func (d *side) leadsToNFS() bool {
	c := d.conn
	if c.route == nil {
		c.tracker.routes.joinByPort(d)
	}
	return c.client == d && d.path.dstPort == c.route.port
}

func (t *Tracker) restart(d *side) {
	c := d.conn
	c.flush()
	if !c.ended && c.nfs {
		c.disconnected(false)
	}
	if c.rpc || c.tls {
		c.tally(&t.health, t.other)
		c.other = 0
	}
	c.session = session{began: t.clock}
	c.epoch++
	for i := range c.sides {
		c.sides[i].start()
	}
}

// end takes a FIN or RST. Bytes in flight may still follow it.
func (t *Tracker) end(d *side, reset bool) {
	c := d.conn
	if c.ended {
		return
	}
	c.ended = true
	switch refused := reset && d == c.server && !c.answered && !c.rpc; {
	case c.nfs:
		c.disconnected(d == c.server)
	case refused && d.peer.leadsToNFS():
		c.route.attempts.refused, c.route.attempts.serverClosed = true, true
	}
}

// carried takes a TCP segment or a UDP datagram.
func (t *Tracker) carried(s *packet.Segment) {
	if s.TCP {
		t.tcp(s)
	} else {
		t.udp(s)
	}
}
