package follow

import (
	"net/netip"
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
)

const (
	// disorder is how far packets leave their order on a card with several queues. Later stages allow as much.
	disorder = int64(5 * time.Millisecond)
	// clockStep is more than any disorder. After such a step back, a trial would hold packets until the clock had caught up.
	clockStep = int64(time.Second)
	// patience is how much longer a trial waits for a server's first packet. TCP acknowledges a call within half of it.
	patience = int64(time.Second)
	// maxHeld is 80 ms, the longest that the ring keeps a packet, at over 3 Gbit/s. A faster link fills the ring's blocks sooner.
	maxHeld = 32 << 20
	// heldOverhead is about what holding a packet costs besides its data.
	heldOverhead = 256
)

// trial is the time from the first call on a new port until the filter is known to pass that port.
// Its zero value is no trial.
type trial struct {
	ports        []uint16
	began, until int64
	held         []heldPacket
	size         int
	connections  map[ends]*connection
}

type heldPacket struct {
	capture.Packet
	connection *connection // nil unless the packet is on trial
}

type ends struct {
	client netip.AddrPort
	server service
}

// add begins or lengthens the trial, for a port that was first called at one time and in the filter at another.
func (t *trial) add(port uint16, calledAt, filteredAt int64) {
	if t.ports == nil {
		t.began, t.connections = calledAt, map[ends]*connection{}
	}
	t.ports, t.until = append(t.ports, port), filteredAt+disorder
}

func (t *trial) isOverAt(now int64) bool {
	return t.ports != nil && (now > t.until && !t.awaitsServer(now) || now < t.began-clockStep)
}

// awaitsServer reports whether a connection lacks only a sign of its server. The wait must not fill the trial, which would cost them all.
func (t *trial) awaitsServer(now int64) bool {
	if now > t.until+patience || t.size > maxHeld/2 {
		return false
	}
	for _, c := range t.connections {
		if c.tcp && c.hasData && !c.lacks && !c.sides[server].heard {
			return true
		}
	}
	return false
}

// full reports whether the trial has had to give up. Its ports are then left out until it is over.
func (t *trial) full() bool { return t.size > maxHeld }

func (t *trial) hold(p *capture.Packet, c *connection) {
	t.held = append(t.held, heldPacket{clone(p), c})
	t.size += len(p.Data) + heldOverhead
}

// try holds a packet of a service on one of the trial's ports.
func (t *trial) try(p *capture.Packet, seg *segment, on service) {
	key, sender := ends{seg.from, on}, client
	if seg.to != on.AddrPort {
		key.client, sender = seg.to, server
	}
	c := t.connections[key]
	if c == nil {
		c = &connection{port: on.Port(), tcp: on.tcp}
		t.connections[key] = c
	}
	c.take(seg, sender)
	t.hold(p, c)
}

func clone(p *capture.Packet) capture.Packet {
	kept := *p
	kept.Data = slices.Clone(p.Data)
	return kept
}
