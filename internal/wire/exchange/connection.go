package exchange

import (
	"github.com/nfssniff/nfssniff/internal/table"
	"github.com/nfssniff/nfssniff/internal/wire/packet"
	"github.com/nfssniff/nfssniff/internal/wire/stream"
)

// connection is the traffic between two ports, over TCP or UDP. It outlives a
// TCP connection, so that calls stay pending across a reconnect from the same port.
type connection struct {
	sides [2]side
	session
	leg
	tracker          *Tracker
	route            *route // nil unless it is known to lead to a server of NFS
	client           *side  // of route
	id               uint64 // never reused, unlike row
	refiled          int64  // when it was last moved to the young end of the age list
	last             int64  // its latest packet
	resentAt         int64  // when TCP last resent bytes
	delays           delays
	other            uint64 // packets, for as long as none was RPC
	row              uint32
	hash             uint32
	pending          int32
	epoch            uint32 // counts the sessions
	resent, needless uint8  // see Passage
	waiting          bool   // it is in connections.waiting
}

// session is what a new SYN starts afresh.
type session struct {
	began    int64
	server   *side // nil until a SYN or an NFS call shows it
	shaking  bool  // the handshake is under way
	answered bool  // the SYN was
	called   bool  // a Call has told of it
	rpc      bool
	nfs      bool
	ended    bool
	tlsAsked bool // an AUTH_TLS probe was sent
	tls      bool
}

// side is one direction of a connection.
type side struct {
	path      path
	conn      *connection
	peer      *side
	hostsHash uint64
	portsHash uint64
	heardAt   int64  // its latest packet
	lostAt    int64  // when a record may last have gone by unseen
	notedAt   int64  // the connection's latest packet when noteHalfSent last filed this side
	erratic   int64  // until when an XID past the newest may still be an old one
	newestXID uint32 // of the calls that this side sent
	hasXID    bool
	seen      bool
	began     delays // those of the connection when its latest record began
	latest    reading
	flow      flow
	half      stream.Half
}

type connections struct {
	table.Pool[connection]
	index   table.Index
	age     ageList
	recent  [1 << 12]*side // by a cheap hash, to spare most look-ups in index
	waiting []*connection  // with work for a timeout
	made    uint64
}

// find returns the side that sent s, or nil.
func (cs *connections) find(s *packet.Segment) *side {
	recent := &cs.recent[int(hashBriefly(s))%len(cs.recent)]
	if d := *recent; d != nil && d.path.carries(s) && d.conn != nil { // An evicted one is zero.
		return d
	}
	var found *side
	cs.index.Find(hashEnds(s), func(row uint32) bool {
		sides := &cs.At(row).sides
		for i := range sides {
			if sides[i].path.carries(s) {
				found = &sides[i]
				return true
			}
		}
		return false
	})
	*recent = found
	return found
}

// get returns a connection that a call or an outage noted, or nil if it was evicted.
func (cs *connections) get(row uint32, id uint64) *connection {
	if c := cs.At(row); c.id == id {
		return c
	}
	return nil
}

// sender returns the side that sent s, on a new connection if need be.
func (t *Tracker) sender(s *packet.Segment) *side {
	cs := &t.connections
	d := cs.find(s)
	if d == nil {
		d = t.connect(s)
	}
	c := d.conn
	// Refiling on every packet would cost more than an exact order is worth.
	if t.clock-c.refiled > streamSweep {
		if c.route != nil && t.clock-c.last >= StallTime && s.TCP {
			d.silenceBroken(s)
		}
		c.refiled = t.clock
		cs.age.remove(c.row)
		cs.age.push(c.row)
	}
	d.seen, d.heardAt, c.last = true, t.clock, t.clock
	return d
}

func (t *Tracker) connect(s *packet.Segment) *side {
	cs := &t.connections
	if cs.Live() >= maxConnections {
		t.evictConnection()
	}
	row, c := cs.New()
	cs.made++
	c.tracker, c.row, c.id, c.hash = t, row, cs.made, hashEnds(s)
	c.began, c.refiled = t.clock, t.clock
	c.sides[0].path = pathOf(s)
	c.sides[1].path = c.sides[0].path.reverse()
	for i := range c.sides {
		d := &c.sides[i]
		d.conn, d.peer = c, &c.sides[1-i]
		d.hostsHash, d.portsHash = d.path.hashes()
		d.start()
	}
	cs.index.Add(c.hash, row)
	cs.age.push(row)
	if s.TCP && likelyServerPort(s.SrcPort, s.DstPort) == nfsPort {
		t.routes.joinByPort(&c.sides[0])
		if c.route == nil {
			t.routes.joinByPort(&c.sides[1])
		}
	}
	return &c.sides[0]
}

// start makes d the empty direction of a new session.
func (d *side) start() {
	d.half.Init(&d.conn.tracker.streams, d)
	d.flow = flow{moving: d.flow.moving}
	d.flow.receiver = &d.flow.own
}

func (t *Tracker) evictConnection() {
	cs := &t.connections
	c := cs.At(cs.age.oldest)
	c.flush()
	c.tally(&t.health, t.other)
	// Forgetting a finished connection, or one without RPC, loses nothing.
	if c.rpc && !c.ended || c.pending > 0 {
		t.health.Evicted.Connections++
	}
	cs.index.Remove(c.hash, c.row)
	cs.age.remove(c.row)
	waiting := c.waiting
	cs.Free(c.row)
	c.waiting = waiting // The list still points at this row.
}

func (c *connection) flush() {
	c.sides[0].half.Flush()
	c.sides[1].half.Flush()
}

// tally adds what is known of a connection only in hindsight.
func (c *connection) tally(h *Health, other otherTraffic) {
	if c.rpc && c.sides[0].seen != c.sides[1].seen {
		h.OneDirection++
	}
	switch {
	case c.other == 0, c.route != nil && !c.rpc && (c.server != nil && !c.answered || c.client.flow.trouble.stuck()): // Those are in an outage.
	case c.tls:
		h.TLSPackets += c.other
	default:
		other[Other{TCP: true, Port: c.serverPort()}] += c.other
	}
}

func (c *connection) serverPort() uint16 {
	if c.server != nil {
		return c.server.path.srcPort
	}
	return likelyServerPort(c.sides[0].path.srcPort, c.sides[0].path.dstPort)
}

// watch makes sure that expireStreams will visit c.
func (cs *connections) watch(c *connection) {
	if !c.waiting {
		c.waiting = true
		cs.waiting = append(cs.waiting, c)
	}
}

func (t *Tracker) expireStreams() {
	cs := &t.connections
	kept := cs.waiting[:0]
	for _, c := range cs.waiting {
		c.waiting = c.id != 0 && c.expire(t.clock)
		if c.waiting {
			kept = append(kept, c)
		}
	}
	cs.waiting = kept
}

// expire runs the streams' timeouts, and reports whether any are left.
func (c *connection) expire(now int64) bool {
	if c.ended && now-c.last > quietTimeout {
		c.flush()
		return false
	}
	a, b := &c.sides[0], &c.sides[1]
	a.half.Expire(now, b.seen)
	b.half.Expire(now, a.seen)
	a.noteHalfSent()
	b.noteHalfSent()
	aAwaited, bAwaited := a.suspectFlow(), b.suspectFlow()
	return c.ended || a.half.Waiting() || b.half.Waiting() || aAwaited || bAwaited
}
