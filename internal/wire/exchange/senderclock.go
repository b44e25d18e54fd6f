package exchange

import (
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/wire/packet"
)

// usualTick is that of the TCP timestamps of Linux, the BSDs and macOS. RFC 7323 leaves it to the sender.
const usualTick = time.Millisecond

// otherTicks are Linux's optional microseconds, and the jiffies of older kernels.
var otherTicks = [...]time.Duration{time.Microsecond, 4 * time.Millisecond, 10 * time.Millisecond}

// reading is a segment's TCP timestamp beside the capture's stamp. It is a second witness of when the segment passed.
type reading struct {
	stamp            int64
	clock            uint32
	seq, length, ack uint32
}

func readingOf(s *packet.Segment, stamp int64) reading {
	length := uint32(len(s.Payload) + s.Missing)
	if s.Flags&(packet.SYN|packet.FIN) != 0 {
		length++
	}
	return reading{stamp, s.Timestamp, s.Seq, length, s.Ack}
}

// goesOnFrom reports whether r says something new after an earlier segment. A resend or a probe
// does not. It comes alone after a long pause by its nature, and some hosts give it the old timestamp.
func (r reading) goesOnFrom(earlier reading) bool {
	return !after(earlier.seq+earlier.length, r.seq) && (r.length > 0 || r.seq != earlier.seq || r.ack != earlier.ack)
}

// places returns the stamp that r gives another segment of its sender, and reports whether that contradicts the segment's own
// whatever the tick of the sender's clock. A stamp that is in order must be over a second off, and of a segment that goes on.
func (r reading) places(other reading, outOfOrder, goesOn bool) (stamp int64, contradicts bool) {
	passed := int64(int32(other.clock - r.clock))
	for _, tick := range otherTicks { // These must fit closely, or one of them would fit by chance.
		if apart(r.stamp+passed*int64(tick), other.stamp) <= leastTimeout {
			return 0, false
		}
	}
	stamp = r.stamp + passed*int64(usualTick)
	return stamp, outOfOrder || goesOn && apart(stamp, other.stamp) > maxStepBack
}

// neighbours are a held segment, and the previous and the next of its sender. One that is lacking has no clock.
type neighbours struct {
	previous, own, next reading
	complete            bool // Neither is lacking.
}

// neighboursOf finds the neighbours of s, the first held segment.
func (l *leaps) neighboursOf(t *Tracker, s *packet.Segment) neighbours {
	n := neighbours{own: readingOf(s, l.held[0].Time)}
	d := t.connections.find(s)
	if d != nil {
		n.previous = d.latest
		n.previous.stamp -= t.stamp.Shift
	}
	var later packet.Segment
	for i := 1; i < len(l.held); i++ {
		if l.look(&l.held[i], &later) && pathOf(&later) == pathOf(s) {
			n.next, n.complete = readingOf(&later, l.held[i].Time), d != nil && d.latest.stamp != 0
			break
		}
	}
	return n
}

// byClock returns the stamp that its sender's TCP clock gives the segment, if that contradicts its own.
// The witness is the previous segment, or else the next.
func (n *neighbours) byClock(syn, outOfOrder bool) (stamp int64, contradicts bool) {
	switch {
	case n.own.clock == 0:
	case n.previous.clock != 0 && !syn: // A new connection may start its clock anywhere.
		return n.previous.places(n.own, outOfOrder, n.own.goesOnFrom(n.previous))
	case n.next.clock != 0:
		return n.next.places(n.own, outOfOrder, n.next.goesOnFrom(n.own))
	}
	return 0, false
}

// outOfOrder reports whether the segment's stamp is outside those of its neighbours. Interfaces
// that are captured together take turns of up to a second, but each keeps one sender's order.
func (n *neighbours) outOfOrder(held []capture.Packet) bool {
	earlier := 0 // If only the sender's next segment is earlier, that one may be the wild one.
	for _, p := range held {
		if p.Data != nil && p.Time < n.own.stamp-leastLeap {
			earlier++
		}
	}
	// Segments whose sequence numbers are out of order too were swapped, stamps and all.
	early := n.own.stamp < n.previous.stamp-leastLeap && n.own.goesOnFrom(n.previous)
	late := n.own.stamp > n.next.stamp+leastLeap && n.next.goesOnFrom(n.own) && earlier > 1
	return n.complete && n.previous.stamp <= n.next.stamp && (early || late)
}
