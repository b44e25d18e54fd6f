package diagnose

import (
	"time"

	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	// Jobs is how many calls at once a cure suggests. It is the default number of nfsd threads.
	Jobs = 8
	// NearTrip is the round trip that a cure suggests, which any one building can have.
	NearTrip = int64(time.Millisecond)
	// stallTime is longer than any disk takes for one small request.
	stallTime = int64(2 * time.Second)
)

// Way is how to make calls cost less that have to be sent.
type Way uint8

// The ways.
const (
	OwnWay        Way = iota // The finding has a cure of its own.
	InParallel               // Send Jobs of them at once.
	Nearer                   // Shorten the round trip to NearTrip.
	OnTheServer              // Do the work there, with no network.
	FasterStorage            // Let the server answer without waiting for its disk.
	FasterServer             // The server is slow, and not for making changes stable.
	Stalled                  // One call has most of the cost.
	Unexplained              // The capture does not show where the time went.
)

// Cure is the best cure for a finding.
type Cure struct {
	Way   Way
	Saves int64 // an estimate of the most that it saves, or 0 if there is none
}

// speedUp picks the cure that fits where the time of the tally's calls went.
func (t *tally) speedUp() Cure {
	part := func(n int64) int64 { return int64(float64(n) * float64(t.cost) / float64(max(t.budget.Total(), 1))) }
	switch largest := t.budget.Largest(); {
	case t.calls == 0:
		return Cure{Way: Unexplained}
	case t.worst >= stallTime && 2*t.worst > t.cost && t.bytes/t.calls < largeFlush:
		return Cure{Way: Stalled}
	case largest == event.Server && t.client.storage.waitsForDisk() && 2*t.disk >= t.budget[event.Server]:
		return Cure{FasterStorage, t.client.storage.spared(part(t.disk))}
	case largest == event.Server && t.served >= slowCall*int64(t.calls):
		return Cure{FasterServer, part(t.budget[event.Server])}
	case t.calls >= fewCalls && (t.files >= Jobs || 2*t.steps[event.StepLookUp].cost > t.cost) && t.inFlight() < parallelCalls:
		return Cure{InParallel, t.cost - t.cost/Jobs}
	case largest == event.Server:
		return Cure{FasterServer, part(t.budget[event.Server])}
	case largest != event.Network:
		return Cure{Way: Unexplained}
	case t.roundTrip() >= 2*NearTrip && 2*t.trips >= t.budget[event.Network]:
		return Cure{Nearer, int64(float64(part(t.trips)) * (1 - float64(NearTrip)/float64(t.roundTrip())))}
	}
	return Cure{OnTheServer, part(t.budget[event.Network])}
}

// spareAll is the cure of a finding whose calls need not be sent, or need not wait.
func (t *tally) spareAll() Cure { return Cure{Saves: t.cost} }
