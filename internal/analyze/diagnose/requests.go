package diagnose

import (
	"math/bits"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/linux"
)

// These findings are about how much a client asks for at a time.

const (
	// smallRequest is the most that is small. It was the largest rsize for many years, and is a thirty-second of today's.
	smallRequest = 32 << 10
	// manyRequests are more than it takes to read a file's header and its index.
	manyRequests = 50
	// aheadCalls are more than read-ahead takes to grow to its limit.
	aheadCalls = 16
	// A file of fewer than aheadPerFile requests ends before more read-ahead could help.
	aheadPerFile = 4
	// LinkRate is the rate in bytes a second that a suggested read-ahead would fill: 1 Gbit/s.
	LinkRate = 125_000_000
)

// The variants of small-io, by what most of the requests are, and that of read-ahead.
const (
	Scattered Variant = "scattered"
	Direct    Variant = "direct" // They are in order, but one at a time, so they bypass the cache.
	Capped    Variant = "capped" // The cache sends several at once, so rsize or wsize makes them small.
	TooLittle Variant = "too-little"
)

// SmallIO is the evidence of small-io.
type SmallIO struct {
	Transfer
	Writes  bool   `json:"writes"`
	Largest uint32 `json:"largest_request"`
}

// smallIO finds small READs, or small WRITEs, that the cache does not gather.
type smallIO struct {
	tally
	scattered, direct, capped uint64
	largest                   uint32 // of all the client's requests
	writes                    bool
}

func (d *smallIO) observe(c *event.Call) {
	d.largest, d.writes = max(d.largest, c.Bytes), c.Kind == decode.KindWrite
	// The cache flushes scattered pages together, and a log that is synced belongs to sync-writes.
	single := c.Is(event.Alone) && c.Cause != event.Close && c.Cause != event.Background
	switch {
	case c.Bytes > smallRequest || c.Status != decode.OK:
		return
	case c.Is(event.Jumps) && (!d.writes || single && c.Flags&decode.Stable != 0 && !c.Is(event.Guarded)):
		d.scattered++
	case c.Is(event.Onward) && single && !d.writes:
		d.direct++
	case c.Is(event.Onward) && !c.Is(event.Alone) && c.Bytes == d.largest:
		d.capped++
	default:
		return
	}
	d.add(c)
}

func (d *smallIO) diagnose() Diagnosis {
	e := SmallIO{d.transfer(), d.writes, d.largest}
	larger := Cure{Saves: d.trips - d.trips/linux.MaxIOSize*int64(e.Size)} // Requests of the largest size take so many fewer round trips.
	switch most := max(d.scattered, d.direct, d.capped); {
	case d.calls < manyRequests || !d.weighs():
		return Diagnosis{}
	case most == d.capped && d.largest <= smallRequest:
		return Diagnosis{Variant: Capped, Evidence: e, Cure: larger}
	case most == d.capped || d.inFlight() >= Jobs:
		return Diagnosis{}
	case most == d.direct:
		return Diagnosis{Variant: Direct, Evidence: e, Cure: larger}
	}
	return Diagnosis{Variant: Scattered, Evidence: e, Cure: Cure{Saves: d.cost - int64(float64(d.cost)*d.inFlight()/Jobs)}}
}

// ReadAhead is the evidence of read-ahead.
type ReadAhead struct {
	Transfer
	RoundTrip   int64  `json:"round_trip"`
	ReadAheadKB uint64 `json:"read_ahead_kb"` // that would fill LinkRate
}

// readAhead finds sequential READs that spend their time on the round trip, and not on moving data.
type readAhead struct {
	tally
	idle int64 // the part of the cost that is one round trip for each call
}

func (d *readAhead) observe(c *event.Call) {
	if c.Is(event.Onward) && (c.Bytes > smallRequest || !c.Is(event.Alone)) && c.Link.Vantage != event.UnknownVantage {
		d.add(c)
		d.idle += c.Share(c.Link.RoundTrip)
	}
}

func (d *readAhead) diagnose() Diagnosis {
	e := ReadAhead{Transfer: d.transfer(), RoundTrip: d.roundTrip()}
	// Only more than twice the rate is worth a change.
	if d.calls < max(aheadCalls, aheadPerFile*d.files) || 2*d.idle < d.cost || 2*e.Rate > LinkRate || !d.weighs() {
		return Diagnosis{}
	}
	fills := max(uint64(LinkRate*float64(e.RoundTrip)/1e9), uint64(2*e.InFlight*float64(e.Size)), 2*linux.ReadAhead)
	e.ReadAheadKB = 1 << bits.Len64(fills>>10-1)
	return Diagnosis{Variant: TooLittle, Evidence: e, Cure: Cure{Saves: min(d.idle, d.cost-int64(float64(e.Bytes)/LinkRate*1e9))}}
}
