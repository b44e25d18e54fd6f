package top

import (
	"math"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze/latency"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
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
	number  int64
	cells   []cell
	index   map[uint64]uint16 // of cells, by cellKey
	errors  uint64
	budget  event.Budget
	latency latency.Sketch
	actors
}

func cellKey(c *cell) uint64 {
	key := c.serial<<8 | uint64(c.glyph)<<1
	if c.pooled {
		key++
	}
	return key
}

// history keeps the last minute of some events in a fixed amount of memory.
type history struct {
	catalog   event.Catalog
	clock     event.Clock
	ticks     [windowTicks]tick
	calls     uint64 // NFS calls, however old
	encrypted uint64 // of those
	others    uint64 // calls to MOUNT, NLM and the like
}

func newHistory(catalog event.Catalog, clock event.Clock) *history {
	h := &history{catalog: catalog, clock: clock}
	for i := range h.ticks {
		h.ticks[i].index = map[uint64]uint16{}
	}
	h.clear()
	return h
}

func (h *history) clear() {
	h.calls, h.encrypted, h.others = 0, 0, 0
	for i := range h.ticks {
		h.ticks[i].number = -1
	}
}

// addCall counts a call in the tick in which it ended. It returns its cell, or nil if that has left the window.
func (h *history) addCall(e *event.Call) *cell {
	if e.IsNFS() {
		h.calls++
		if e.Encrypted() {
			h.encrypted++
		}
	} else {
		h.others++
	}
	t, c := h.spread(&e.Span, e, summary.GlyphOf(e), summary.TotalsOf(e))
	if t == nil {
		return nil
	}
	if e.IsNFS() && e.Status.Failed() {
		t.errors++
	}
	if e.IsNFS() && e.Is(event.Timed) {
		t.latency.Add(e.Latency())
	}
	return c
}

func (h *history) addOutage(o *event.Outage) {
	for call, share := range o.Shares {
		h.spread(share, call, summary.Outage, summary.Totals{})
	}
}

// spread shares a span's wait among the ticks that it took, and gives the other totals to the last. They go
// to the file, the user and the process of a call. It returns that tick with its cell, or nil if it has left the window.
func (h *history) spread(s *event.Span, of *event.Call, glyph summary.Glyph, totals summary.Totals) (t *tick, c *cell) {
	end := max(s.Start, min(s.Last(), h.clock.Now()))
	first, last := s.Start/tickLength, end/tickLength
	for number := max(first, last-windowTicks+1); number <= last; number++ {
		t = h.tickAt(number)
		if t == nil {
			continue
		}
		share := 1.0
		if first < last {
			share = float64(min(end, (number+1)*tickLength)-max(s.Start, number*tickLength)) / float64(end-s.Start)
		}
		var part summary.Totals
		if number == last {
			part = totals
		}
		budget := s.Budget.ScaledTo(int64(float64(s.Wait) * share))
		part.Wait = budget.Total()
		c = h.cellFor(t, of.File, glyph)
		c.Add(part)
		t.budget.Add(&budget)
		t.charge(s.Client, of, glyph, part)
	}
	return t, c
}

// tickAt returns a tick, or nil if a later one has taken its place.
func (h *history) tickAt(number int64) *tick {
	t := &h.ticks[uint64(number)%windowTicks]
	if t.number < number {
		t.number, t.cells, t.errors = number, t.cells[:0], 0
		t.budget = event.Budget{}
		clear(t.index)
		t.clear()
		t.latency.Clear()
	}
	if t.number != number {
		return nil
	}
	return t
}

// cellFor returns the file's cell, or if the tick is full its directory's, or that of no file.
func (h *history) cellFor(t *tick, file event.FileID, glyph summary.Glyph) *cell {
	if file == 0 {
		return t.find(cell{glyph: glyph}, math.MaxInt)
	}
	files := h.catalog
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
