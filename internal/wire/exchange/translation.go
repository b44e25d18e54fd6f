package exchange

import (
	"time"

	"github.com/nfssniff/nfssniff/internal/wire/packet"
)

const (
	// youngPackets is how many of a connection's first packets are compared. One would do, but for a
	// capture that begins between a packet and its copy, or that drops some.
	youngPackets = 16
	// forwardTime is how long a host may keep a packet in its queues before it sends it on.
	forwardTime = int64(time.Second)
	// comparedPayload is enough to hold an XID, and is the same however an offload cuts the segments.
	comparedPayload = 32
)

// translations finds the connections that are only another one under other addresses or ports. A
// capture on a host that does NAT has each packet as it came in, and again as it went out.
type translations [1 << 12]sighting

// sighting is a packet of a young connection. A later one may take its place.
type sighting struct {
	print  uint64
	hop    uint64
	at     int64
	connID uint64
	conn   uint32
}

// leg is what a connection knows of that.
type leg struct {
	compared uint8
	isCopy   bool
}

// printOf hashes what NAT leaves as it is.
func printOf(s *packet.Segment) uint64 {
	numbers := mix(uint64(s.Seq)<<32|uint64(s.Ack), uint64(s.Timestamp)<<32|uint64(s.IPID)<<8|uint64(s.Flags&^packet.PSH))
	return mix(numbers, uint64(checksum(s.Payload[:min(len(s.Payload), comparedPayload)])))
}

// repeats reports, and counts, whether the current packet is on a connection that copies another.
func (d *side) repeats(s *packet.Segment) bool {
	c := d.conn
	if s.Flags&(packet.SYN|packet.ACK) == packet.SYN { // The same ports may now serve another.
		c.leg = leg{}
	}
	copied := c.isCopy || c.compared < youngPackets && d.compare(s)
	if copied {
		c.tracker.health.Translated++
	}
	return copied
}

// compare reports whether a packet of a young connection has just been seen on another, and then gives up one of the two.
func (d *side) compare(s *packet.Segment) bool {
	c, t := d.conn, d.conn.tracker
	c.compared++
	now := sighting{printOf(s), t.walker.Hop(), t.stamp.Time, c.id, c.row}
	before := &t.translations[now.print%uint64(len(t.translations))]
	other := t.connections.get(before.conn, before.connID)
	// Hosts that merely send the same are seen at the same hop.
	if before.print != now.print || before.hop == now.hop || now.at-before.at > forwardTime || other == nil || other == c || other.isCopy {
		*before = now
		return false
	}
	// The connection nearer to the client is kept, since its addresses are those that the client's user knows.
	if likelyServerPort(s.SrcPort, s.DstPort) == s.SrcPort && !other.called {
		other.becomeCopy()
		*before = now
	} else {
		c.becomeCopy()
	}
	return true
}

// becomeCopy takes back what a connection has counted, and lets it count nothing more.
func (c *connection) becomeCopy() {
	t := c.tracker
	c.flush()
	for row := t.pending.age.oldest; c.pending > 0 && row != 0; {
		next := t.pending.age.newer(row)
		if t.pending.At(row).connID == c.id {
			t.giveUp(row, ReplyLost, t.clock)
		}
		row = next
	}
	switch {
	case c.rpc && c.sides[0].path.tcp:
		t.health.TCPConnections--
	case c.rpc:
		t.health.UDPConnections--
	}
	c.session, c.route, c.client, c.other, c.isCopy = session{began: t.clock}, nil, nil, 0, true
	c.sides[0].start()
	c.sides[1].start()
}
