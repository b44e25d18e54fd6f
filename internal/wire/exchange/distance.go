package exchange

import (
	"time"

	"github.com/nfssniff/nfssniff/internal/linux"
)

// Basis says how far a Distance can be trusted.
type Basis uint8

// The bases, weakest first.
const (
	Unmeasured Basis = iota
	Delayed          // Every acknowledgement may have been held back, so the host may be far nearer.
	Answers          // They came with data, so the host's least time to answer is included.
	Prompt           // A handshake or a bare ACK has confirmed it.
)

// Distance is the round trip between the place of capture and one host: the least
// time from data to its acknowledgement.
type Distance struct {
	Trip  Micros
	Basis Basis
	Young bool // It rests on so few samples that it may soon fall.
}

const (
	// matureSamples is enough for one of them to be a quick call that the next follows at once.
	matureSamples = 16
	// Samples agree if they are within a quarter and this, which is a busy host's jitter.
	jitter = Micros(200)
	// leastRise is the least rise that TCP timestamps show, since both readings are rounded to a millisecond.
	leastRise = Micros(2000)
	// riseSamples must all be late before a distance rises, as one may have met a burst.
	riseSamples = 4
	// longestTrip is longer than the way over a satellite. A later acknowledgement says nothing of the path.
	longestTrip = Micros(2_000_000)
	// HeldBack is the least time for which a host holds an ACK back, less a tick of its clock.
	HeldBack = Micros((linux.DelayedACK - int64(5*time.Millisecond)) / int64(time.Microsecond))
	// segmentBytes is the most that one Ethernet frame carries, jumbo frames included. A
	// host acknowledges more than that at once (RFC 5681, section 4.2).
	segmentBytes = 9000
)

// gauge measures the distance of one host. All connections between two hosts share a pair of them.
type gauge struct {
	Distance
	samples uint8
	speaker *side // the side on which the host last sent data
}

// add takes the time that an acknowledgement took. A distance falls at once.
func (g *gauge) add(sample Micros, basis Basis) {
	switch slack := min(g.Trip, sample)/4 + jitter; {
	case g.Basis == Unmeasured || sample+slack < g.Trip && (basis != Delayed || g.Basis == Delayed):
		g.Trip, g.Basis = sample, basis
	case sample <= g.Trip+slack:
		g.Trip, g.Basis = min(g.Trip, sample), max(g.Basis, basis)
	}
	g.samples = min(g.samples+1, matureSamples)
	g.Young = g.samples < matureSamples && g.Basis != Prompt
}

// merge takes what a new connection measured before it was known to carry RPC. No service
// delays a handshake, so one that took twice as long shows a new route.
func (g *gauge) merge(early *gauge, handshake bool) {
	if handshake && early.Basis == Prompt && early.Trip >= 2*g.Trip+leastRise {
		g.Trip = early.Trip
	}
	if early.Basis != Unmeasured {
		g.add(early.Trip, early.Basis)
	}
}

// trend lets a distance rise. Late acknowledgements alone do not, since a busy host sends
// those too. The host's own clock, in its TCP timestamps, must show that its packets take
// longer to arrive. Most hosts count those in milliseconds; any other rate fails the test.
type trend struct {
	least           Micros // of the samples in this period
	transit, before int32  // the least of arrival less timestamp, in this period and the last
	samples         uint8
	known           bool // before is
}

func (t *trend) add(g *gauge, sample Micros, now int64, timestamp uint32) {
	transit := int32(uint32(now/int64(time.Millisecond)) - timestamp)
	if t.samples == 0 {
		t.least, t.transit = sample, transit
	}
	t.least = min(t.least, sample)
	if transit-t.transit < 0 { // The difference wraps.
		t.transit = transit
	}
	t.samples++
	if t.samples < riseSamples {
		return
	}
	rise := micros(int64(t.transit-t.before) * int64(time.Millisecond))
	if t.known && rise >= leastRise && g.Trip+min(rise, longestTrip) <= t.least+leastRise {
		g.Trip = max(g.Trip, min(t.least, g.Trip+2*rise+leastRise)) // The way there is taken to have grown as much as the way back.
	}
	t.before, t.samples, t.known = t.transit, 0, true
}

// links holds the gauges of each pair of hosts: that of the caller, then that of the callee.
type links map[[2]Addr]*[2]gauge

// join makes a connection share the gauges of its hosts.
func (l links) join(caller *side) {
	key := [2]Addr{caller.path.src, caller.path.dst}
	shared := l[key]
	if shared == nil {
		if len(l) >= maxConnections {
			clear(l) // Connections keep the gauges that they have.
		}
		shared = new([2]gauge)
		l[key] = shared
	}
	for i, sender := range [2]*side{caller.peer, caller} {
		shared[i].merge(&sender.flow.own, caller.conn.answered)
		sender.flow.receiver = &shared[i]
	}
}
