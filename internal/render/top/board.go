// Package top is the live screen. A Board takes events on the analysis
// goroutine and publishes snapshots of the last minute; Run shows them on
// another, so a slow terminal never holds the analysis up.
package top

import (
	"math"
	"sync/atomic"
	"time"

	"github.com/DataDog/sketches-go/ddsketch"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/pipeline"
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
	serial               uint64 // tells the file from a later one with its number
	wait                 int64
	calls, read, written uint64
	file                 tree.FileID
	work                 summary.Work
	pooled               bool // the work was on files inside this directory
}

func (c *cell) totals() summary.Totals {
	return summary.Totals{Wait: c.wait, Calls: c.calls, Read: c.read, Written: c.written}
}

// tick is what happened in one step of time.
type tick struct {
	number  int64
	cells   []cell
	index   map[uint64]uint16 // of cells, by cellKey
	errors  uint64
	latency *ddsketch.DDSketch
}

func cellKey(c *cell) uint64 {
	key := c.serial<<8 | uint64(c.work)<<1
	if c.pooled {
		key++
	}
	return key
}

// Board keeps the last minute of events in a fixed amount of memory.
type Board struct {
	engine    *model.Engine
	ticks     [windowTicks]tick
	recent    recentCalls
	calls     uint64 // NFS calls since the start
	encrypted uint64 // of those

	pace pace
	told *request // the last request that was answered

	// Only these are shared with the screen.
	latest atomic.Pointer[snapshot]
	wanted atomic.Pointer[request]
	story  atomic.Pointer[answer]
}

// NewBoard returns an empty board.
func NewBoard() *Board {
	b := &Board{pace: pace{every: refreshEvery}}
	for i := range b.ticks {
		b.ticks[i] = tick{number: -1, index: map[uint64]uint16{}, latency: newSketch()}
	}
	return b
}

func newSketch() *ddsketch.DDSketch {
	sketch, _ := ddsketch.NewDefaultDDSketch(0.01) // fails only outside 0 to 1
	return sketch
}

// Observer returns the sink for the events of e.
func (b *Board) Observer(e *model.Engine) model.Sink {
	b.engine = e
	return b
}

// Event counts a call when it ends, and spreads its wait over the time it took.
func (b *Board) Event(e *model.Event) {
	totals, work := summary.TotalsOf(e), summary.WorkOf(e)
	nfsCall := e.IsNFS() && !e.Is(model.Stall)
	if nfsCall {
		b.calls++
		if e.Encrypted() {
			b.encrypted++
		}
	}
	end := max(e.Start, min(max(e.End, e.Until), b.engine.Now()))
	last := end / tickLength
	t := b.tickAt(last)
	if t == nil {
		return
	}
	share := func(number int64) int64 {
		overlap := min(end, (number+1)*tickLength) - max(e.Start, number*tickLength)
		return int64(float64(e.Wait) * float64(overlap) / float64(end-e.Start))
	}
	for number := max(e.Start/tickLength, last-windowTicks+1); number < last; number++ {
		if earlier := b.tickAt(number); earlier != nil {
			b.cellFor(earlier, e.File, work).wait += share(number)
		}
	}
	if e.Start < last*tickLength {
		totals.Wait = share(last)
	}
	c := b.cellFor(t, e.File, work)
	c.wait += totals.Wait
	c.calls += totals.Calls
	c.read += totals.Read
	c.written += totals.Written
	if c.file != 0 && !c.pooled && totals.Calls > 0 {
		b.recent.add(c.serial, e)
	}
	if nfsCall && e.Status.Failed() {
		t.errors++
	}
	if nfsCall && e.Is(model.Timed) {
		_ = t.latency.Add(float64(e.Latency())) // every int64 is in range
	}
}

// Fold has nothing to move: cells hold serials, which are never used again, and
// a snapshot counts those of forgotten files for no file.
func (*Board) Fold(_, _ tree.FileID, _ []model.ViewID) {}

// tickAt returns a tick, or nil if a later one has taken its place.
func (b *Board) tickAt(number int64) *tick {
	t := &b.ticks[uint64(number)%windowTicks]
	if t.number < number {
		t.number, t.cells, t.errors = number, t.cells[:0], 0
		clear(t.index)
		t.latency.Clear()
	}
	if t.number != number {
		return nil
	}
	return t
}

// cellFor returns the file's cell, or if the tick is full its directory's, or that of no file.
func (b *Board) cellFor(t *tick, file tree.FileID, work summary.Work) *cell {
	if file == 0 {
		return t.find(cell{work: work}, math.MaxInt)
	}
	files := b.engine.Tree()
	if c := t.find(cell{serial: files.Serial(file), file: file, work: work}, maxFileCells); c != nil {
		return c
	}
	if !files.IsDir(file) {
		file = files.Parent(file)
	}
	if c := t.find(cell{serial: files.Serial(file), file: file, work: work, pooled: true}, maxCells); c != nil {
		return c
	}
	return t.find(cell{work: work, pooled: true}, math.MaxInt)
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
func (b *Board) Update(m *pipeline.Moment) {
	b.pace.run(func() { b.publish(m) })
	if wanted := b.wanted.Load(); wanted != nil && wanted != b.told {
		b.told = wanted
		b.story.Store(b.answer(wanted))
	}
}
