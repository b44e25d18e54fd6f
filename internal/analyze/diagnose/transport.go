package diagnose

import (
	"math/bits"
	"net/netip"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// These findings are about transfers whose sender has data that TCP does not move faster.

const (
	// A rate is flat if it varies by under flatSpread of its mean over flatSlices or more
	// slices of time. A slice holds many round trips, and together they outlast slow start.
	sliceTime  = int64(250 * time.Millisecond)
	flatSlices = 4
	flatSpread = 0.25
	// A sender that keeps fullWindow of the window in flight is held by it. The window that it
	// last heard of is a round trip old, and the receiver has not yet read all that it holds.
	fullWindow = 0.6
	// TCP's own window stays small if more than one segment is resent for each lossyBytes, which is about one in a thousand.
	lossyBytes = 1500_000
)

// The variants of link-full and tcp-window.
const (
	Queueing       Variant = "queueing"
	ReceiverWindow Variant = "receiver"
	SenderBuffer   Variant = "sender"   // The receiver's window has room.
	UnseenWindow   Variant = "unscaled" // The capture lacks the handshake, which gives the window's scale.
)

// Transport is what link-full and tcp-window have in common.
type Transport struct {
	Transfer
	Writes    bool       `json:"writes"`
	Sender    netip.Addr `json:"sender"`
	Receiver  netip.Addr `json:"receiver"`
	RoundTrip int64      `json:"round_trip"`
	Loaded    int64      `json:"loaded_round_trip"` // during the transfer
}

// LinkFull is the evidence of link-full.
type LinkFull struct {
	Transport
	Bits uint64 `json:"bits_per_second"` // of calls and replies
}

// TCPWindow is the evidence of tcp-window.
type TCPWindow struct {
	Transport
	Flight uint64 `json:"bytes_in_flight"` // on one connection
	Window uint64 `json:"window_bytes"`    // 0 if unknown
}

// BufferBytes is a size of socket buffer that would fill LinkRate. Linux keeps up to half of a buffer for its own
// records. It is never under 32 MiB, so that the advice does not lower the limit that a kernel has by default.
func (e *TCPWindow) BufferBytes() uint64 {
	return 1 << bits.Len64(max(uint64(2*LinkRate*float64(e.RoundTrip)/1e9), 32<<20)-1)
}

// rates follows how steady a transfer's rate is.
type rates struct {
	time, bytes     int64 // of the slice under way
	slices          float64
	sum, sumSquares float64
}

func (r *rates) add(time, bytes int64) {
	r.time += time
	r.bytes += bytes
	if r.time >= sliceTime {
		rate := float64(r.bytes) / float64(r.time)
		*r = rates{slices: r.slices + 1, sum: r.sum + rate, sumSquares: r.sumSquares + rate*rate}
	}
}

func (r *rates) flat() bool {
	mean := r.sum / r.slices
	return r.slices >= flatSlices && r.sumSquares/r.slices-mean*mean <= flatSpread*flatSpread*mean*mean
}

// transportTally is a tally of one direction's transfers. It counts time by the clock
// as well, since background writes fill a link though nobody is seen to wait for them.
type transportTally struct {
	tally
	rates
	server          event.HostID
	writes          bool
	busy, end       int64 // the time with one of its calls open, and when the latest ended
	moving, paused  int64
	unwatched       int64 // the part of busy in which an outage spoiled TCP's figures
	open            int64 // the sum of the latencies
	traffic, resent uint64
	leastTrip       int64
	loaded, window  float64 // sums, weighted by the time moving
}

func (t *transportTally) observe(c *event.Call) {
	tcp := &c.TCP
	if tcp.Moving == 0 && !c.Is(event.Onward) || c.Link.Vantage == event.UnknownVantage || c.Status != decode.OK {
		return
	}
	t.addPart(c, c.Budget[event.Network], event.Network)
	t.server, t.writes = c.Server, c.Kind == decode.KindWrite
	if t.calls == 1 || c.Link.RoundTrip.Nanos() < t.leastTrip {
		t.leastTrip = c.Link.RoundTrip.Nanos()
	}
	passed := max(c.End-max(c.Start, t.end), 0)
	// A first call that stood still for a slice longer than it moved has queued behind calls from
	// before the capture. Their data is not counted, so their time would make a flat rate look uneven.
	if moving := tcp.Moving.Nanos(); t.calls == 1 && moving > 0 && passed > sliceTime+2*moving {
		passed = moving
	}
	// Taking an outage out of a call moves it past the calls that it overlapped, whose time is counted already.
	if c.Is(event.Interrupted) && c.Start > t.end && t.traffic > 0 {
		passed = min(passed, int64(float64(t.busy)*float64(c.Traffic)/float64(t.traffic)))
	}
	t.end = max(t.end, c.End)
	t.busy += passed
	if c.Is(event.Interrupted) {
		t.unwatched += passed
	}
	t.open += c.Latency()
	t.rates.add(passed, int64(c.Traffic))
	t.traffic += uint64(c.Traffic)
	t.resent += uint64(tcp.Resent)
	if c.Is(event.ClientShut | event.ServerShut) { // Then the receiver is the limit.
		return
	}
	t.moving += tcp.Moving.Nanos()
	t.paused += min(tcp.Paused, tcp.Moving).Nanos()
	t.loaded += float64(tcp.Loaded.Nanos()) * float64(tcp.Moving.Nanos())
	t.window += float64(tcp.Window) * float64(tcp.Moving.Nanos())
}

// evidence also reports whether TCP is what held the transfers back: they spent most of their time in the middle of a record.
func (t *transportTally) evidence() (Transport, bool) {
	e := Transport{
		Transfer: Transfer{t.tally.bytes, perSecond(t.tally.bytes, t.busy), t.tally.bytes / t.calls, float64(t.open) / float64(max(t.busy, 1))},
		Writes:   t.writes, Sender: t.doctor.catalog.Host(t.server), Receiver: t.doctor.catalog.Host(t.client.id),
		RoundTrip: t.leastTrip, Loaded: int64(t.loaded / float64(max(t.moving, 1))),
	}
	if t.client.server == t.server { // The transfer may have filled the queues before its first call ended.
		e.RoundTrip = min(e.RoundTrip, t.client.leastTrip)
	}
	if t.writes {
		e.Sender, e.Receiver = e.Receiver, e.Sender
	}
	return e, 2*t.moving >= t.busy-t.unwatched && t.moving > 0 && (t.weighs() || t.busy >= longSurplus && t.busy*mainShare >= t.client.work)
}

func (e *Transport) swollen() bool {
	return exchange.Swollen(exchange.Micros(e.Loaded/1000), exchange.Micros(e.RoundTrip/1000))
}

// linkFull finds a transfer that goes at a flat rate while its round trip swells.
type linkFull struct{ transportTally }

func (d *linkFull) diagnose() Diagnosis {
	e, held := d.evidence()
	if !held || !e.swollen() || !d.flat() {
		return Diagnosis{}
	}
	return Diagnosis{Variant: Queueing, Evidence: LinkFull{e, 8 * perSecond(d.traffic, d.busy)}, Cure: Cure{Saves: d.cost / 2}}
}

// tcpWindow finds a transfer that stands still each round trip until an ACK comes.
type tcpWindow struct{ transportTally }

func (d *tcpWindow) diagnose() Diagnosis {
	transport, held := d.evidence()
	if !held || transport.swollen() {
		return Diagnosis{}
	}
	moving := float64(max(d.moving, 1))
	e := TCPWindow{transport, uint64(float64(d.traffic) / moving * float64(transport.Loaded)), uint64(d.window / moving)}
	variant := SenderBuffer
	switch {
	case e.Window > 0 && float64(e.Flight) >= fullWindow*float64(e.Window):
		variant = ReceiverWindow
	// Without a full window to show, only a flat rate with no loss rules out TCP's own caution.
	case 2*d.paused < d.moving || !d.flat() || d.resent*lossyBytes > d.traffic || d.calls < 2*d.files:
		return Diagnosis{}
	case e.Window == 0:
		variant = UnseenWindow
	}
	return Diagnosis{Variant: variant, Evidence: e, Cure: Cure{Saves: max(d.cost-int64(float64(d.traffic)/LinkRate*1e9), 0)}}
}
