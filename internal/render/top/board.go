// Package top is the live screen. A Board takes events on the analysis
// goroutine and publishes snapshots of the last minute; Run shows them on
// another, so a slow terminal never holds the analysis up.
package top

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	refreshEvery = 500 * time.Millisecond
	// maxShares is among how many calls the outages that go on are divided. Each share is drawn anew in
	// every tick at every refresh, and a server that hangs can hold up thousands of clients.
	maxShares = 256
)

// Board keeps the last minute of events. A call is in one of its two histories, so it counts once.
type Board struct {
	event.Ignore // Cells hold serials, which are never used again, so a fold changes nothing.
	catalog      event.Catalog
	clock        event.Clock
	told         *history
	untold       *history // what the model still holds, which is filled anew for each snapshot
	recent       recentCalls

	pace     pace
	inOutage bool     // at the last update
	answered *request // the latest

	// Only these are shared with the screen.
	latest atomic.Pointer[snapshot]
	wanted atomic.Pointer[request]
	story  atomic.Pointer[answer]
}

// NewBoard returns an empty board.
func NewBoard() *Board { return &Board{pace: pace{every: refreshEvery}} }

// Observer returns the sink for the events.
func (b *Board) Observer(catalog event.Catalog, clock event.Clock) event.Sink {
	b.catalog, b.clock = catalog, clock
	b.told, b.untold = newHistory(catalog, clock), newHistory(catalog, clock)
	return b
}

// Call implements event.Sink.
func (b *Board) Call(e *event.Call) {
	if c := b.told.addCall(e); c != nil && c.file != 0 && !c.pooled {
		b.recent.add(c.serial, e)
	}
}

// Outage implements event.Sink.
func (b *Board) Outage(o *event.Outage) { b.told.addOutage(o) }

// takeUntold takes what the model still holds. It returns how long the oldest call has had no outcome.
func (b *Board) takeUntold(m *analyze.Moment) (unanswered int64) {
	b.untold.clear()
	for c, ended := range m.Held {
		if ended {
			b.untold.addCall(c)
		} else {
			unanswered = max(unanswered, m.Now-c.Start)
		}
	}
	outages := untoldOutages(m)
	for _, o := range outages {
		o.HeldUp = o.HeldUp[:min(len(o.HeldUp), max(maxShares/len(outages), 1))]
		b.untold.addOutage(&o)
	}
	return unanswered
}

func untoldOutages(m *analyze.Moment) []event.Outage {
	return slices.DeleteFunc(slices.Clone(m.Outages), func(o event.Outage) bool { return !o.Untold })
}

// Update publishes a snapshot if one is due, and the story that the screen wants.
// One is due at once when the first outage begins or the last one ends.
func (b *Board) Update(m *analyze.Moment) {
	if inOutage := slices.ContainsFunc(m.Outages, func(o event.Outage) bool { return o.Ongoing }); inOutage != b.inOutage {
		b.inOutage = inOutage
		b.pace.next = time.Time{}
	}
	b.pace.run(func() { b.publish(m) })
	if wanted := b.wanted.Load(); wanted != nil && wanted != b.answered {
		b.answered = wanted
		b.story.Store(b.answer(wanted, m.Held))
	}
}

// pace spaces a chore out, so that it never takes much of the analysis's time.
type pace struct {
	every time.Duration
	next  time.Time
}

// run does the chore if it is due.
func (p *pace) run(chore func()) {
	const (
		restPerWork = 20
		longestRest = 5 * time.Second // The process may have been stopped meanwhile.
	)
	start := time.Now()
	if start.Before(p.next) {
		return
	}
	chore()
	p.next = start.Add(min(max(p.every, restPerWork*time.Since(start)), longestRest))
}
