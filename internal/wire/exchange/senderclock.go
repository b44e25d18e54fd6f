package exchange

import (
	"time"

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

// places returns the stamp that r gives another segment of its sender. It reports whether the segment's own stamp is
// wrong whatever the tick of the sender's clock. Unless that is out of order too, a second is allowed for the way.
func (r reading) places(other reading, outOfOrder, saysMore bool) (stamp int64, contradicts bool) {
	passed := int64(int32(other.clock - r.clock))
	for _, tick := range otherTicks { // These must fit closely, or one of them would fit by chance.
		if apart(r.stamp+passed*int64(tick), other.stamp) <= leastTimeout {
			return 0, false
		}
	}
	stamp = r.stamp + passed*int64(usualTick)
	return stamp, outOfOrder || saysMore && apart(stamp, other.stamp) > maxStepBack
}

// bySender returns the stamp that its sender's TCP clock gives s, the first held segment, if that contradicts its own.
// The witness is the sender's previous segment, or else its next.
func (l *leaps) bySender(t *Tracker, s *packet.Segment, outvoted bool) (stamp int64, contradicts bool) {
	if s.Timestamp == 0 {
		return 0, false
	}
	own, d := readingOf(s, l.held[0].Time), t.connections.find(s)
	if d != nil && d.latest.clock != 0 && s.Flags&packet.SYN == 0 { // A new connection may start its clock anywhere.
		earlier := d.latest
		earlier.stamp -= t.stamp.Shift
		return earlier.places(own, outvoted, own.goesOnFrom(earlier))
	}
	if witness, ok := l.nextOfSender(s); ok && witness.clock != 0 {
		return witness.places(own, outvoted, witness.goesOnFrom(own))
	}
	return 0, false
}

// nextOfSender returns the next held segment that goes the way of s, the first.
func (l *leaps) nextOfSender(s *packet.Segment) (reading, bool) {
	var later packet.Segment
	for i := 1; i < len(l.held); i++ {
		if l.look(&l.held[i], &later) && pathOf(&later) == pathOf(s) {
			return readingOf(&later, l.held[i].Time), true
		}
	}
	return reading{}, false
}

// leavesItsSender reports whether the stamp of s, the first held segment, is outside those of its sender's previous
// and next. Interfaces that are captured together take turns of up to a second, but each keeps one sender's order.
func (l *leaps) leavesItsSender(t *Tracker, s *packet.Segment) bool {
	d := t.connections.find(s)
	next, ok := l.nextOfSender(s)
	if !ok || d == nil || d.latest.stamp == 0 {
		return false
	}
	own, previous := readingOf(s, l.held[0].Time), d.latest
	previous.stamp -= t.stamp.Shift
	earlier := 0 // If the sender's next were the only one, it could be the wild one itself.
	for _, p := range l.held {
		if p.Data != nil && p.Time < own.stamp-leastLeap {
			earlier++
		}
	}
	early := own.stamp < previous.stamp-leastLeap && own.goesOnFrom(previous) // Otherwise the packets were swapped, stamps and all.
	late := own.stamp > next.stamp+leastLeap && next.goesOnFrom(own) && earlier > 1
	return previous.stamp <= next.stamp && (early || late)
}
