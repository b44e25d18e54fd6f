package model

import (
	"math"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

// Held yields the calls that the sink has yet to be told of, each with whether it has ended. One that
// has is as it would be told if nothing more came: hindsight may yet change its cause, its step and its
// wait. Held changes nothing, and yield must not keep the pointer.
func (m *Model) Held(yield func(c *event.Call, ended bool) bool) {
	p := preview{model: m, yield: yield}
	for _, c := range m.backlog.active {
		p.release(c)
	}
}

// preview does to copies what the backlog will do to the calls.
type preview struct {
	model     *Model
	yield     func(*event.Call, bool) bool
	stopped   bool
	announced table.Bits // the flushes whose first call it has met
	spare     []*held
}

// release follows backlog.release, with every call forced.
func (p *preview) release(c *clientBacklog) {
	w, parked := p.copyWaits(&c.waits)
	for _, item := range c.queue.items() {
		h := parked[item.held]
		if h == nil {
			h = p.copy(item.held)
		}
		switch {
		case h.outage != nil:
		case h.finished:
			p.conclude(h)
		case h.parked == 0: // Its reply may have been lost, so it takes none of the others' wait.
			p.emit(h)
			continue
		}
		p.sweep(&w, h.Start)
		if !w.take(h) {
			p.emit(h)
		}
	}
	p.sweep(&w, math.MaxInt64)
	for _, h := range w.parked {
		p.emit(h)
	}
}

// copyWaits also returns the copies of the parked calls by their originals, since the queue can have those again.
func (p *preview) copyWaits(original *waits) (w waits, parked map[*held]*held) {
	w = *original
	w.open, w.parked, w.outages = slices.Clone(w.open), slices.Clone(w.parked), slices.Clone(w.outages)
	for i := range w.open {
		w.open[i].held = p.copy(w.open[i].held)
	}
	parked = make(map[*held]*held, len(w.parked))
	for i, h := range original.parked {
		w.parked[i] = p.copy(h)
		parked[h] = w.parked[i]
	}
	return w, parked
}

func (p *preview) copy(original *held) (h *held) {
	if n := len(p.spare); n > 0 {
		h, p.spare = p.spare[n-1], p.spare[:n-1]
	} else {
		h = new(held)
	}
	*h = *original
	h.Details = nil // They may yet change, while another goroutine reads a copy of the call.
	return h
}

// conclude follows Model.conclude.
func (p *preview) conclude(h *held) {
	m := p.model
	m.attribute(h)
	h.blockUntil(m.clock.now)
	if h.flush != 0 {
		f := *m.flushes.all.At(h.flush)
		if f.cause == event.NoCause {
			w := *m.flushes.writers.At(f.writer)
			f.seal(&w)
		}
		f.note(announced, !p.announced.Add(h.flush))
		f.describe(h)
	}
	h.Step = stepOf(h)
	h.place()
	m.outages.deduct(h)
}

func (p *preview) sweep(w *waits, limit int64) {
	for h := w.endBy(limit); h != nil; h = w.endBy(limit) {
		p.emit(h)
	}
}

// emit passes over an outage, since Model.Outages has those.
func (p *preview) emit(h *held) {
	if h.outage == nil && !p.stopped {
		h.divide()
		p.stopped = !p.yield(&h.Call, h.finished)
	}
	p.spare = append(p.spare, h)
}
