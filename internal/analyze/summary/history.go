package summary

import (
	"cmp"
	"iter"
	"net/netip"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

// MaxFlushes is as many flushes as a command keeps.
const MaxFlushes = 1 << 22

// Flush is one burst of WRITEs with its COMMITs.
type Flush struct {
	Time, Took      int64 // Time is the first packet's own stamp
	Bytes           uint64
	Frame           uint64
	Writes, Commits uint32
	next            uint32
	Cause           event.Cause
	CloseSeen       bool // a CLOSE on the wire ended it
}

// History is all that is kept of one file. Its slices are valid until the next one.
type History struct {
	Totals
	Path           []byte // nil for forgotten files of no known directory
	Server         netip.Addr
	Inode          uint64 // 0 if unknown
	IsDir          bool
	Folded         uint64 // forgotten files that the figures include
	GetAttrs       GetAttrs
	Flushes        []Flush // in time order
	FlushesLeftOut uint32
}

type flushList struct{ first, last, leftOut uint32 }

// flushTable keeps a linked list of flushes for each file.
type flushTable struct {
	pool  table.Pool[Flush]
	lists table.Rows[flushList]
}

func (t *flushTable) add(e *event.Call, limit int) {
	list := t.lists.At(uint32(e.File))
	if t.pool.Live() >= limit {
		list.leftOut++
		return
	}
	i, flush := t.pool.New()
	*flush = Flush{
		Time: e.Start - e.Shift, Took: e.Flush.End - e.Start, Bytes: e.Flush.Bytes, Frame: e.Frame,
		Writes: e.Flush.Writes, Commits: e.Flush.Commits, Cause: e.Cause, CloseSeen: e.Is(event.CloseSeen),
	}
	t.join(list, flushList{first: i, last: i})
}

func (t *flushTable) join(list *flushList, tail flushList) {
	list.leftOut += tail.leftOut
	switch {
	case tail.first == 0:
	case list.first == 0:
		list.first, list.last = tail.first, tail.last
	default:
		t.pool.At(list.last).next, list.last = tail.first, tail.last
	}
}

func (t *flushTable) fold(file, into event.FileID) {
	list := t.lists.At(uint32(file))
	t.join(t.lists.At(uint32(into)), *list)
	*list = flushList{}
}

func (t *flushTable) fill(h *History, file event.FileID) {
	if uint32(file) >= t.lists.Len() {
		return
	}
	list := t.lists.At(uint32(file))
	for i := list.first; i != 0; i = t.pool.At(i).next {
		h.Flushes = append(h.Flushes, *t.pool.At(i))
	}
	h.FlushesLeftOut = list.leftOut
	slices.SortStableFunc(h.Flushes, func(a, b Flush) int { return cmp.Compare(a.Time, b.Time) })
}

// Histories yields every file that had a call, in the order first seen. The collector
// must get no event meanwhile.
func (c *Collector) Histories() iter.Seq[*History] {
	names := c.catalog
	return func(yield func(*History) bool) {
		var h History
		for id := event.FileID(0); id <= names.Last(); id++ {
			r, folded := c.files.records.At(uint32(id)), c.files.foldedInto(id)
			if r.calls == 0 || id == 0 && folded == 0 {
				continue
			}
			h = History{Path: h.Path[:0], Folded: folded, GetAttrs: c.files.getAttrs(r), Flushes: h.Flushes[:0]}
			c.files.addTo(&h.Totals, r)
			if id != 0 {
				h.Path, h.Inode, h.IsDir = names.AppendPath(h.Path, id), names.Inode(id), names.IsDir(id)
				h.Server = names.Host(names.Server(id))
			}
			c.flushes.fill(&h, id)
			if !yield(&h) {
				return
			}
		}
	}
}
