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

// flushTable keeps each file's flushes.
type flushTable struct {
	files table.Rows[flushList]
	kept  int
}

type flushList struct {
	flushes []Flush
	leftOut uint32
}

func (t *flushTable) add(e *event.Call, limit int) {
	list := t.files.At(uint32(e.File))
	if t.kept >= limit {
		list.leftOut++
		return
	}
	t.kept++
	list.flushes = append(list.flushes, Flush{
		Time: e.Stamp(), Took: e.Flush.End - e.Start, Bytes: e.Flush.Bytes, Frame: e.Frame,
		Writes: e.Flush.Writes, Commits: e.Flush.Commits, Cause: e.Cause, CloseSeen: e.Is(event.CloseSeen),
	})
}

func (t *flushTable) fold(file, into event.FileID) {
	list, dir := t.files.At(uint32(file)), t.files.At(uint32(into))
	*dir = flushList{append(dir.flushes, list.flushes...), dir.leftOut + list.leftOut}
	*list = flushList{}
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
			list := c.flushes.files.Peek(uint32(id))
			slices.SortStableFunc(list.flushes, func(a, b Flush) int { return cmp.Compare(a.Time, b.Time) })
			h = History{Path: h.Path[:0], Folded: folded, GetAttrs: c.files.getAttrs(r), Flushes: list.flushes, FlushesLeftOut: list.leftOut}
			c.files.addTo(&h.Totals, r)
			if id != 0 {
				h.Path, h.Inode, h.IsDir = names.AppendPath(h.Path, id), names.Inode(id), names.IsDir(id)
				h.Server = names.Host(names.Server(id))
			}
			if !yield(&h) {
				return
			}
		}
	}
}
