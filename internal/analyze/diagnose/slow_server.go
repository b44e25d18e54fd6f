package diagnose

import (
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	// A call that needs no disk is slow if the server takes slowCall over it, which leaves room for
	// one seek. One more round trip is allowed for a path whose delay varies. If the server's
	// distance is unknown, the quickest call stands in for the round trip, and slowTrips are allowed.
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
	Mean      int64        `json:"mean_latency"`
	Longest   int64        `json:"longest_latency"`
	RoundTrip int64        `json:"round_trip"`
	LoadedBy  event.Client `json:"loaded_by"` // another client that took most of the server's time meanwhile
	Load      float64      `json:"load_share"`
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
	trip    int64 // the shortest round trip, or else the quickest call
	longest int64
	server  event.HostID
}

func (d *slowServer) observe(c *event.Call) {
	if !c.Is(event.Timed) || c.Status != decode.OK || c.Resends > 0 || c.Is(networkMarks) {
		return
	}
	latency, trip := c.Latency(), c.Latency()
	if c.Link.ToServer {
		trip = c.Link.RoundTrip.Nanos()
	}
	if d.server != c.Server || trip < d.trip {
		d.server, d.trip = c.Server, trip
	}
	quick := latency <= slowCall+slowTrips*d.trip
	if c.Link.ToServer || c.Served > 0 { // Even if the distance is in doubt, the server took at least that.
		quick = c.Served.Nanos() <= slowCall+c.Link.RoundTrip.Nanos()
	}
	server := d.doctor.paces.At(uint32(c.Server))
	if *server == nil {
		*server = new(pace)
	}
	switch {
	case quick:
		(*server).add(c)
	case d.client.lastBulk > c.Start: // It may have queued behind the client's own data.
	case !(*server).quickDuring(c):
		d.add(c)
		d.doctor.loads.wasSlow(c)
		d.longest = max(d.longest, latency)
	}
}

func (d *slowServer) diagnose() Diagnosis {
	if d.calls < slowCalls || !d.costs(slowCost) || !d.dominates() {
		return Diagnosis{}
	}
	e := SlowServer{Mean: d.mean(), Longest: d.longest, RoundTrip: d.trip}
	if load := d.doctor.loads.heaviest(d.server); load.client != d.client.id && 2*load.served > load.all {
		e.LoadedBy, e.Load = d.doctor.catalog.Client(load.client), float64(load.served)/float64(load.all)
	}
	return Diagnosis{Variant: Busy, Evidence: e, Cure: Cure{Saves: d.budget[event.Server]}}
}
