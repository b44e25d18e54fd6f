// Package top is the live screen. A Board takes events on the analysis
// goroutine and publishes snapshots of the last minute; Run shows them on
// another, so a slow terminal never holds the analysis up.
package top

import (
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/latency"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	tickLength  = int64(500 * time.Millisecond)
	windowTicks = 120
	window      = windowTicks * tickLength

	// A tick tells so many cells apart by file. Further files count for their
	// directories, and past maxCells for no file.
	maxFileCells = 1024
	maxCells     = 2048

	refreshEvery = 500 * time.Millisecond
)

// cell is one kind of work on one file during one tick.
type cell struct {
	summary.Totals
	serial uint64 // It tells the file from a later one with its number.
	file   event.FileID
	glyph  summary.Glyph
	pooled bool // the work was on files inside this directory
}

// tick is what happened in one step of time.
type tick struct {
	number    int64
	cells     []cell
	index     map[uint64]uint16 // of cells, by cellKey
	processes map[processWork]summary.Totals
	errors    uint64
	budget    event.Budget
	latency   latency.Sketch
}

func cellKey(c *cell) uint64 {
	key := c.serial<<8 | uint64(c.glyph)<<1
	if c.pooled {
		key++
	}
	return key
}

// Board keeps the last minute of events in a fixed amount of memory.
type Board struct {
	event.Ignore // Cells hold serials, which are never used again, so a fold changes nothing.
	catalog      event.Catalog
	clock        event.Clock
	ticks        [windowTicks]tick
	recent       recentCalls
	calls        uint64 // NFS calls since the start
	encrypted    uint64 // of those

	pace     pace
	inOutage bool     // at the last update
	told     *request // the last request that was answered

	// Only these are shared with the screen.
	latest atomic.Pointer[snapshot]
	wanted atomic.Pointer[request]
	story  atomic.Pointer[answer]
}

// NewBoard returns an empty board.
func NewBoard() *Board {
	b := &Board{pace: pace{every: refreshEvery}}
	for i := range b.ticks {
		b.ticks[i] = tick{number: -1, index: map[uint64]uint16{}, processes: map[processWork]summary.Totals{}}
	}
	return b
}

// Observer returns the sink for the events.
func (b *Board) Observer(catalog event.Catalog, clock event.Clock) event.Sink {
	b.catalog, b.clock = catalog, clock
	return b
}

// Call counts a call when it ends.
func (b *Board) Call(e *event.Call) {
	if e.IsNFS() {
		b.calls++
		if e.Encrypted() {
			b.encrypted++
		}
	}
	t, c := b.spread(&e.Span, e.File, e.Caller, summary.GlyphOf(e))
	if t == nil {
		return
	}
	totals := summary.TotalsOf(e)
	totals.Wait = 0 // That has been spread.
	c.Add(totals)
	t.charge(e.Caller, c.glyph, totals)
	if c.file != 0 && !c.pooled {
		b.recent.add(c.serial, e)
	}
	if e.IsNFS() && e.Status.Failed() {
		t.errors++
	}
	if e.IsNFS() && e.Is(event.Timed) {
		t.latency.Add(e.Latency())
	}
}

// Outage implements event.Sink.
func (b *Board) Outage(o *event.Outage) {
	for call, share := range o.Shares {
		b.spread(share, call.File, call.Caller, summary.Outage)
	}
}

// spread shares a span's wait among the ticks that it took. It returns the last of
// them with its cell, or nil if that has left the window.
func (b *Board) spread(s *event.Span, file event.FileID, caller *note.Caller, glyph summary.Glyph) (t *tick, c *cell) {
	end := max(s.Start, min(s.Last(), b.clock.Now()))
	first, last := s.Start/tickLength, end/tickLength
	for number := max(first, last-windowTicks+1); number <= last; number++ {
		t = b.tickAt(number)
		if t == nil {
			continue
		}
		share := 1.0
		if first < last {
			share = float64(min(end, (number+1)*tickLength)-max(s.Start, number*tickLength)) / float64(end-s.Start)
		}
		c = b.cellFor(t, file, glyph)
		budget := s.Budget.ScaledTo(int64(float64(s.Wait) * share))
		c.Wait += budget.Total()
		t.budget.Add(&budget)
		t.charge(caller, glyph, summary.Totals{Wait: budget.Total()})
	}
	return t, c
}

// tickAt returns a tick, or nil if a later one has taken its place.
func (b *Board) tickAt(number int64) *tick {
	t := &b.ticks[uint64(number)%windowTicks]
	if t.number < number {
		t.number, t.cells, t.errors = number, t.cells[:0], 0
		t.budget = event.Budget{}
		clear(t.index)
		clear(t.processes)
		t.latency.Clear()
	}
	if t.number != number {
		return nil
	}
	return t
}

// cellFor returns the file's cell, or if the tick is full its directory's, or that of no file.
func (b *Board) cellFor(t *tick, file event.FileID, glyph summary.Glyph) *cell {
	if file == 0 {
		return t.find(cell{glyph: glyph}, math.MaxInt)
	}
	files := b.catalog
	if c := t.find(cell{serial: files.Serial(file), file: file, glyph: glyph}, maxFileCells); c != nil {
		return c
	}
	if !files.IsDir(file) {
		file = files.Parent(file)
	}
	if c := t.find(cell{serial: files.Serial(file), file: file, glyph: glyph, pooled: true}, maxCells); c != nil {
		return c
	}
	return t.find(cell{glyph: glyph, pooled: true}, math.MaxInt)
}

// find returns the cell like blank, which it adds unless there are limit cells.
func (t *tick) find(blank cell, limit int) *cell {
	key := cellKey(&blank)
	at, known := t.index[key]
	if !known {
		if len(t.cells) >= limit {
			return nil
		}
		at = uint16(len(t.cells))
		t.cells, t.index[key] = append(t.cells, blank), at
	}
	return &t.cells[at]
}

// Update publishes a snapshot if one is due, and the story that the screen wants.
// One is due at once when the first outage begins or the last one ends.
func (b *Board) Update(m *analyze.Moment) {
	if inOutage := slices.ContainsFunc(m.Outages, func(o event.Outage) bool { return o.Ongoing }); inOutage != b.inOutage {
		b.inOutage = inOutage
		b.pace.next = time.Time{}
	}
	b.pace.run(func() { b.publish(m) })
	if wanted := b.wanted.Load(); wanted != nil && wanted != b.told {
		b.told = wanted
		b.story.Store(b.answer(wanted))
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
