package diagnose

import (
	"time"

	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	// A call that needs no disk is slow past slowCall plus slowTrips round trips. That
	// leaves room for one seek, and for a path whose delay varies.
	slowCall  = int64(20 * time.Millisecond)
	slowTrips = 3

	// One or two slow calls may be a disk that had to spin up.
	slowCalls = 3
	slowCost  = int64(500 * time.Millisecond)

	// A sample of the quick answers, so far apart, reaches back a third of a second or more.
	paceSamples = 64
	paceSpacing = int64(5 * time.Millisecond)
)

// Busy is the variant of slow-server.
const Busy Variant = "busy"

// SlowServer is the evidence of slow-server.
type SlowServer struct {
	Mean      int64 `json:"mean_latency"`
	Longest   int64 `json:"longest_latency"`
	RoundTrip int64 `json:"round_trip"`
}

// pace holds a sample of the latest quick answers of one server, to any client.
type pace struct {
	quick  [paceSamples]struct{ start, end int64 }
	next   int
	latest int64
}

func (p *pace) add(c *event.Call) {
	if c.Start-p.latest >= paceSpacing {
		p.latest = c.Start
		p.quick[p.next%paceSamples].start, p.quick[p.next%paceSamples].end = c.Start, c.End
		p.next++
	}
}

// quickDuring reports whether the server answered quickly while it kept the call waiting.
func (p *pace) quickDuring(c *event.Call) bool {
	for _, q := range p.quick {
		if q.start > c.Start+paceSpacing && q.end < c.End-paceSpacing {
			return true
		}
	}
	return false
}

// slowServer finds times when the server was slow for everyone, even at calls
// that normally need no disk.
type slowServer struct {
	tally
	trip    int64 // the shortest round trip: a handshake's, or else a call's
	longest int64
}

func (d *slowServer) observe(c *event.Call) {
	if !c.Is(event.Timed) || hadTrouble(c) {
		return
	}
	latency, trip := c.Latency(), c.Latency()
	if c.RTT > 0 {
		trip = min(trip, int64(c.RTT)*int64(time.Microsecond))
	}
	if d.trip == 0 || trip < d.trip {
		d.trip = trip
	}
	server := d.doctor.paces.At(uint32(c.Server))
	if *server == nil {
		*server = new(pace)
	}
	switch {
	case latency <= slowCall+slowTrips*d.trip:
		(*server).add(c)
	case d.client.lastBulk > c.Start: // It may have queued behind the client's own data.
	case !(*server).quickDuring(c):
		d.add(c)
		d.longest = max(d.longest, latency)
	}
}

func (d *slowServer) diagnose() Diagnosis {
	if d.calls < slowCalls || d.cost < slowCost || !d.dominates() {
		return Diagnosis{}
	}
	return Diagnosis{Variant: Busy, Evidence: SlowServer{d.mean(), d.longest, d.trip}}
}
