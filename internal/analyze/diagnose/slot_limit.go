package diagnose

import (
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/linux"
)

const (
	// mostSlots is the largest fixed number of calls that is looked for. It is the largest that guides to tuning have suggested.
	mostSlots = 128
	// A ceiling is a number of calls in flight that a third of them start at, and that under one in aboveShare pass.
	// Calls to other programs, and errors in the distances, make a few pass it.
	aboveShare = 20
)

// The variants of slot-limit.
const (
	SessionSlots Variant = "session"
	FixedNumber  Variant = "fixed" // More files are being read or written than there are ever calls in flight.
)

// SlotLimit is the evidence of slot-limit.
type SlotLimit struct {
	Slots     uint64 `json:"slots"`
	Streams   uint64 `json:"streams"` // files that take turns, or 0 if unknown
	RoundTrip int64  `json:"round_trip"`
}

// MoreSlots is a max_session_slots that doubles the session's, and is no less than the default.
func (e *SlotLimit) MoreSlots() uint64 {
	return min(max(2*e.Slots, linux.SessionSlots), linux.MaxSessionSlots)
}

// slotLimit finds calls that queue in the client because only so many may be in flight.
type slotLimit struct {
	tally
	slots     uint64 // of the session
	inSession uint64 // calls that found it full

	// A stream is a file that is read or written in order, one call at a time.
	requests uint32
	inFlight map[uint16]uint64 // the streams' calls, by the calls in flight
	turns    uint64            // the sum of the requests from each of those to the one before on its file
}

func (d *slotLimit) observe(c *event.Call) {
	if c.Slots > 1 && c.Waited { // One slot is always full, whether or not anything waits for it.
		d.add(c)
		d.slots = uint64(c.Slots)
		d.inSession++
	}
	if c.Bytes == 0 || c.InFlight < 2 {
		return
	}
	previous := d.doctor.turns.At(uint32(c.View))
	d.requests++
	if c.Is(event.Onward) && c.Is(event.Alone) && *previous != 0 && c.Slots == 0 {
		if d.inFlight == nil {
			d.inFlight = map[uint16]uint64{}
		}
		d.add(c)
		d.inFlight[min(c.InFlight, mostSlots+1)]++
		d.turns += uint64(min(d.requests-*previous, 4*mostSlots))
	}
	*previous = d.requests
}

// ceiling returns the number of calls in flight that the streams stay at, or 0.
func (d *slotLimit) ceiling() uint64 {
	calls, above := d.calls-d.inSession, d.inFlight[mostSlots+1]
	for n := uint16(mostSlots); n > 1 && above*aboveShare <= calls; n-- {
		if 3*d.inFlight[n] >= calls {
			return uint64(n)
		}
		above += d.inFlight[n]
	}
	return 0
}

func (d *slotLimit) diagnose() Diagnosis {
	// More slots help only while calls are on their way. They do not help a full link or a busy server.
	if d.calls < manyRequests || !d.weighs() || 2*d.trips < d.cost {
		return Diagnosis{}
	}
	cure := Cure{Saves: d.trips / 2}
	if 2*d.inSession > d.calls {
		return Diagnosis{Variant: SessionSlots, Evidence: SlotLimit{Slots: d.slots, RoundTrip: d.roundTrip()}, Cure: cure}
	}
	// With as many threads as calls, each file's turn comes after as many calls. Half as many again is beyond chance.
	e := SlotLimit{d.ceiling(), d.turns / (d.calls - d.inSession), d.roundTrip()}
	if e.Slots == 0 || 2*e.Streams <= 3*e.Slots {
		return Diagnosis{}
	}
	return Diagnosis{Variant: FixedNumber, Evidence: e, Cure: cure}
}
