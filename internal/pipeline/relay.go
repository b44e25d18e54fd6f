package pipeline

import (
	"sync"

	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/table"
)

const (
	relayBatches = 4
	relayEvents  = 2048
)

// relay is an model.Sink that passes events to another goroutine, in order.
// The sink there may be read only after wait.
type relay struct {
	sink       *reportSinks
	current    []model.Event
	full, free chan []model.Event
	busy       sync.WaitGroup
}

// startRelay returns a relay, which the caller must stop.
func startRelay(sink *reportSinks) *relay {
	r := &relay{sink: sink, full: make(chan []model.Event, relayBatches), free: make(chan []model.Event, relayBatches)}
	for range relayBatches {
		r.free <- make([]model.Event, 0, relayEvents)
	}
	r.current = <-r.free
	go func() {
		for events := range r.full {
			sink.events(events)
			r.free <- events[:0]
			r.busy.Done()
		}
	}()
	return r
}

func (r *relay) Event(ev *model.Event) {
	table.PrefetchRoom(r.current, 2)
	if r.current = append(r.current, *ev); len(r.current) == relayEvents {
		r.busy.Add(1)
		r.full <- r.current
		r.current = <-r.free
	}
}

// Fold runs on the caller's goroutine, as the sink may ask the engine about the file.
func (r *relay) Fold(file, into tree.FileID, views []model.ViewID) {
	r.wait()
	r.sink.fold(file, into, views)
}

// wait returns once the sink has taken every event.
func (r *relay) wait() {
	r.busy.Wait()
	r.sink.events(r.current)
	r.current = r.current[:0]
}

func (r *relay) stop() { close(r.full) }
