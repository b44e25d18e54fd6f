package calllist

import (
	"cmp"
	"math"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

const (
	// Past either limit, the earliest quarter of the rows is written without waiting for its turn.
	maxRows      = 500_000
	maxPathBytes = 64 << 20

	// A look at the held rows visits them all, so it waits for one call for every so many rows.
	rowsPerCall = 8
)

// List is an event.Sink that writes calls in the order sent. They come in the order
// in which they end, so it holds each until no earlier one can come.
type List struct {
	event.Ignore // Rows hold their own paths, so a fold changes nothing.
	catalog      event.Catalog
	clock        event.Clock
	out          Writer
	err          error // the first from out

	held    table.Rows[heldRow] // in the order in which they came
	count   int
	paths   []byte
	maxRows int
	calls   int // since the last look
	due     []turn
	row     Row
	hosts   table.Rows[string] // by HostID

	latest     int64 // the greatest Start written
	written    uint64
	outOfOrder uint64
}

type heldRow struct {
	event.Call
	pathFrom, pathTo uint32
	written          bool
}

// turn is the place of a held row in the order sent.
type turn struct {
	start int64
	row   *heldRow
}

// New returns a list that writes to out.
func New(catalog event.Catalog, clock event.Clock, out Writer) *List {
	return &List{catalog: catalog, clock: clock, out: out, maxRows: maxRows, latest: math.MinInt64}
}

// Call implements event.Sink.
func (l *List) Call(c *event.Call) {
	if l.err != nil {
		return
	}
	h, from := l.held.At(uint32(l.count)), len(l.paths)
	l.count++
	l.paths = c.AppendPath(l.paths, l.catalog)
	*h = heldRow{Call: *c, pathFrom: uint32(from), pathTo: uint32(len(l.paths))}
	for l.count > l.maxRows || len(l.paths) > maxPathBytes {
		l.writeBefore(math.MaxInt64, l.count/4+1)
	}
}

// Release writes the rows whose turn has come. Call it after calls, and not between
// batches, or the place of a straggler would depend on their size.
func (l *List) Release() {
	l.calls++
	if l.calls*rowsPerCall >= l.count {
		l.calls = 0
		l.writeBefore(l.clock.Horizon(), l.count)
	}
}

// writeBefore writes the earliest rows that were sent before a time, but at most so many.
func (l *List) writeBefore(limit int64, most int) {
	l.due = l.due[:0]
	for i := range uint32(l.count) {
		if h := l.held.Peek(i); h.Start < limit {
			l.due = append(l.due, turn{h.Start, h})
		}
	}
	if len(l.due) == 0 {
		return
	}
	slices.SortFunc(l.due, func(a, b turn) int {
		if a.start != b.start {
			return cmp.Compare(a.start, b.start)
		}
		return cmp.Or(cmp.Compare(a.row.Frame, b.row.Frame), cmp.Compare(a.row.Seq, b.row.Seq))
	})
	for _, t := range l.due[:min(len(l.due), most)] {
		l.write(t.row)
	}
	kept, paths := 0, l.paths[:0]
	for i := range uint32(l.count) {
		if h := l.held.Peek(i); !h.written {
			from := len(paths)
			paths = append(paths, l.paths[h.pathFrom:h.pathTo]...)
			h.pathFrom, h.pathTo = uint32(from), uint32(len(paths))
			*l.held.Peek(uint32(kept)) = *h
			kept++
		}
	}
	l.count, l.paths = kept, paths
}

func (l *List) write(h *heldRow) {
	h.written = true
	l.written++
	if h.Start < l.latest {
		l.outOfOrder++
	}
	l.latest = max(l.latest, h.Start)
	if l.err == nil {
		l.row = Row{h.Call, h.Start - l.clock.Origin(), l.paths[h.pathFrom:h.pathTo], l.host(h.Client), l.host(h.Server), l.catalog.Operations(h.Ops)}
		l.err = l.out.Write(&l.row)
	}
}

func (l *List) host(id event.HostID) string {
	name := l.hosts.At(uint32(id))
	if *name == "" && id != 0 {
		*name = l.catalog.Host(id).String()
	}
	return *name
}

// Flush passes on the rows released so far, and returns the first error in writing.
func (l *List) Flush() error {
	if l.err == nil {
		l.err = l.out.Flush()
	}
	return l.err
}

// Finish writes every row that is still held, and ends the output.
func (l *List) Finish() error {
	l.writeBefore(math.MaxInt64, l.count)
	if l.err == nil {
		l.err = l.out.End()
	}
	return l.err
}

// Written counts the rows written.
func (l *List) Written() uint64 { return l.written }

// OutOfOrder counts the rows that were written after a later one.
func (l *List) OutOfOrder() uint64 { return l.outOfOrder }
