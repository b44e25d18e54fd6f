package diagnose

import (
	"fmt"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
)

const (
	// A call that needs no disk is slow past slowCall plus slowTrips round trips.
	slowCall  = int64(20 * time.Millisecond)
	slowTrips = 3

	slowCalls = 3
	slowCost  = int64(500 * time.Millisecond)

	paceSamples = 64
	paceSpacing = int64(5 * time.Millisecond)
)

// pace holds a sample of the latest quick answers of one server, to any client.
type pace struct {
	quick  [paceSamples]struct{ start, end int64 }
	next   int
	latest int64
}

func (p *pace) add(ev *model.Event) {
	if ev.Start-p.latest >= paceSpacing {
		p.latest = ev.Start
		p.quick[p.next%paceSamples].start, p.quick[p.next%paceSamples].end = ev.Start, ev.End
		p.next++
	}
}

// quickDuring reports whether the server answered quickly while it kept ev waiting.
func (p *pace) quickDuring(ev *model.Event) bool {
	for _, q := range p.quick {
		if q.start > ev.Start+paceSpacing && q.end < ev.End-paceSpacing {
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

func (d *slowServer) observe(ev *model.Event) {
	if !ev.Is(model.Timed) || ev.Is(troubleMarks) || ev.Resends > 0 || ev.Status != decode.OK {
		return
	}
	latency, trip := ev.Latency(), ev.Latency()
	if ev.RTT > 0 {
		trip = min(trip, int64(ev.RTT)*int64(time.Microsecond))
	}
	if d.trip == 0 || trip < d.trip {
		d.trip = trip
	}
	server := d.doctor.paces.At(uint32(ev.Server))
	if *server == nil {
		*server = new(pace)
	}
	switch {
	case latency <= slowCall+slowTrips*d.trip:
		(*server).add(ev)
	case d.client.lastBulk > ev.Start: // it may have queued behind the client's own data
	case !(*server).quickDuring(ev):
		d.add(ev)
		d.longest = max(d.longest, latency)
	}
}

func (d *slowServer) explain(f *Finding) bool {
	if d.calls < slowCalls || d.cost < slowCost || !d.dominates() {
		return false
	}
	f.Title = fmt.Sprintf("The server is slow even at calls that need no disk: they cost %s", units.Duration(d.cost))
	f.Seen = fmt.Sprintf("%s took %s on average and up to %s, against a round trip of %s; no client was seen to get a quick answer meanwhile",
		units.Plural(d.calls, "GETATTR or ACCESS call"), d.mean(), units.Duration(d.longest), units.Duration(d.trip))
	f.Likely = "All the server's threads are busy, or are waiting for its storage"
	f.Do = "On the server, check storage latency (iostat -x) and the number of nfsd threads; --by client shows who is loading it"
	f.Risk = "More threads put more load on storage that may already be the limit"
	return true
}
