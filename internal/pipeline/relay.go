package pipeline

import (
	"slices"
	"sync"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/system/pump"
)

const (
	relayBatches = 4
	relayCalls   = 2048
)

// relay is an event.Sink that passes calls to another on a goroutine of its own, in order.
// That sink must not ask the catalog as it takes a call, and may be read only after wait.
type relay struct {
	sink    event.Sink
	batches *pump.Pump[[]event.Call]
	current *[]event.Call
	busy    sync.WaitGroup
}

// startRelay returns a relay, whose batches the caller must close.
func startRelay(sink event.Sink) *relay {
	r := &relay{sink: sink, batches: pump.New[[]event.Call](relayBatches)}
	r.takeEmpty()
	go func() {
		for calls := range r.batches.Full() {
			r.deliver(calls)
			r.batches.Return(calls)
			r.busy.Done()
		}
	}()
	return r
}

func (r *relay) takeEmpty() {
	r.current = r.batches.Empty()
	*r.current = slices.Grow(*r.current, relayCalls)
}

func (r *relay) deliver(calls *[]event.Call) {
	for i := range *calls {
		r.sink.Call(&(*calls)[i])
	}
	*calls = (*calls)[:0]
}

func (r *relay) Call(c *event.Call) {
	*r.current = append(*r.current, *c)
	if len(*r.current) == relayCalls {
		r.busy.Add(1)
		r.batches.Send(r.current)
		r.takeEmpty()
	}
}

// Outage runs on the caller's goroutine, since outages are too rare to need a place in a batch.
func (r *relay) Outage(o *event.Outage) {
	r.wait()
	r.sink.Outage(o)
}

// Fold runs on the caller's goroutine, since the sink may ask the catalog about the file.
func (r *relay) Fold(f *event.Folding) {
	r.wait()
	r.sink.Fold(f)
}

// wait returns once the sink has taken every call.
func (r *relay) wait() {
	r.busy.Wait()
	r.deliver(r.current)
}
