package calllist

import (
	"cmp"
	"math"
	"slices"

	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

const (
	// Past either limit, the earliest quarter of the rows is written without waiting for its turn.
	maxRows      = 500_000
	maxPathBytes = 64 << 20
	// keptPath is the longest path whose memory is used again.
	keptPath = 512
	// keptCgroups is how many are remembered, so that each is searched for a container's ID only once.
	keptCgroups = 4096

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

	held       []turn
	spare      []*Row
	pathBytes  int // of the held rows
	maxRows    int
	calls      int                  // since the last look
	hosts      table.Rows[string]   // by HostID
	containers map[string][2]string // and pods, by cgroup

	latest     int64  // the greatest Start written
	Written    uint64 // rows
	OutOfOrder uint64 // rows that were written after a later one
}

// turn is the place of a held row in the order sent.
type turn struct {
	start int64
	row   *Row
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
	if len(l.spare) == 0 {
		l.spare = append(l.spare, new(Row))
	}
	row := l.spare[len(l.spare)-1]
	l.spare = l.spare[:len(l.spare)-1]
	row.Call, row.Since, row.Path = *c, c.Start-l.clock.Origin(), c.AppendPath(row.Path[:0], l.catalog)
	row.Machine = l.catalog.Client(c.Client)
	row.Client, row.Server, row.Ops = l.host(c.Client), l.host(c.Server), l.catalog.Operations(c.Ops)
	row.Container, row.Pod = l.containerOf(c.Caller)
	l.held = append(l.held, turn{c.Start, row})
	l.pathBytes += len(row.Path)
	for len(l.held) > l.maxRows || l.pathBytes > maxPathBytes {
		l.writeBefore(math.MaxInt64, len(l.held)/4+1)
	}
}

// Release writes the rows whose turn has come. Call it after calls, and not between
// batches, or the place of a straggler would depend on their size.
func (l *List) Release() {
	l.calls++
	if l.calls*rowsPerCall >= len(l.held) {
		l.calls = 0
		l.writeBefore(l.clock.Horizon(), len(l.held))
	}
}

// writeBefore writes the earliest rows that were sent before a time, but at most so many.
func (l *List) writeBefore(limit int64, most int) {
	due := 0
	for i, t := range l.held {
		if t.start < limit {
			l.held[i], l.held[due] = l.held[due], t
			due++
		}
	}
	slices.SortFunc(l.held[:due], func(a, b turn) int {
		if a.start != b.start {
			return cmp.Compare(a.start, b.start)
		}
		return cmp.Or(cmp.Compare(a.row.FirstFrame(), b.row.FirstFrame()), cmp.Compare(a.row.Seq, b.row.Seq))
	})
	due = min(due, most)
	for _, t := range l.held[:due] {
		l.write(t.row)
	}
	l.held = slices.Delete(l.held, 0, due)
}

// write writes a held row, and keeps its memory for another.
func (l *List) write(row *Row) {
	l.Written++
	if row.Start < l.latest {
		l.OutOfOrder++
	}
	l.latest = max(l.latest, row.Start)
	if l.err == nil {
		l.err = l.out.Write(row)
	}
	l.pathBytes -= len(row.Path)
	if cap(row.Path) <= keptPath {
		l.spare = append(l.spare, row)
	}
}

func (l *List) containerOf(c *note.Caller) (container, pod string) {
	if c == nil {
		return "", ""
	}
	ids, known := l.containers[c.Cgroup]
	if !known {
		if l.containers == nil || len(l.containers) == keptCgroups {
			l.containers = map[string][2]string{}
		}
		ids[0], ids[1] = note.Container(c.Cgroup)
		l.containers[c.Cgroup] = ids
	}
	return ids[0], ids[1]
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
	l.writeBefore(math.MaxInt64, len(l.held))
	if l.err == nil {
		l.err = l.out.End()
	}
	return l.err
}
