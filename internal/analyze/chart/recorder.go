// Package chart keeps what a zoomable timeline draws: every call of every file
// while they are few, and beyond that as much detail as its limits allow.
package chart

import (
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/dialect"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/table"
)

// While it records, a Recorder holds up to heldFactor times its limits, and then
// cuts back to keptFactor times: what is cheap so far may yet prove costly.
const heldFactor, keptFactor = 6, 2

// Limits bound a Chart.
type Limits struct{ Marks, Files int }

// Call says what a call was. It is zero for a stall.
type Call struct {
	Program decode.Program
	Proc    decode.Proc
	Status  decode.Status
	Version dialect.Version
	Client  model.HostID
}

// Mark is one call or stall, or several of one kind of work that began within
// one Chart.Step. Times are nanoseconds.
type Mark struct {
	From, To     int64
	Wait         int64
	Latency      int64 // summed over the timed calls
	Bytes        uint64
	Calls, Timed uint32

	// These describe the slowest call.
	Slowest int64
	Frame   uint64
	Call    Call

	Work summary.Work
	place
	previous uint32 // the file's mark before this one, from 1
}

// place is a file, or else the files below it that have no row.
type place struct {
	file   tree.FileID
	others bool
}

func (p place) number() uint64 {
	if p.others {
		return uint64(p.file)<<1 | 1
	}
	return uint64(p.file) << 1
}

// load is the exact figures of one file, whatever becomes of its marks.
type load struct {
	wait                 int64
	calls, read, written uint64
	latest               uint32 // its last mark, from 1
}

func (l *load) totals() summary.Totals {
	return summary.Totals{Wait: l.wait, Calls: l.calls, Read: l.read, Written: l.written}
}

// Recorder is the model.Sink that makes a Chart. It must run on the engine's goroutine.
type Recorder struct {
	files  *tree.Tree
	limits Limits
	order  summary.Order

	marks  []Mark
	step   int64 // 0 until marks have been merged
	loads  table.Rows[load]
	folded map[tree.FileID]summary.Totals // by directory, the files that the engine forgot
	views  table.Rows[tree.FileID]
	cells  map[cell]int // merge keeps it for the next time
}

// NewRecorder returns a recorder that keeps the files that come first in order.
func NewRecorder(files *tree.Tree, limits Limits, order summary.Order) *Recorder {
	return &Recorder{files: files, limits: limits, order: order, folded: map[tree.FileID]summary.Totals{}, cells: map[cell]int{}}
}

// Event implements model.Sink.
func (r *Recorder) Event(e *model.Event) {
	l := r.loads.At(uint32(e.File))
	m := Mark{
		From: e.Start, To: max(e.Start, e.End, e.Until), Wait: e.Wait,
		Work: summary.WorkOf(e), place: place{file: e.File}, previous: l.latest,
	}
	if !e.Is(model.Stall) {
		m.Calls, m.Frame, m.Call = 1, e.Frame, Call{e.Program, e.Proc, e.Status, dialect.Of(e), e.Client}
		if e.Is(model.Timed) {
			m.Timed, m.Latency, m.Slowest = 1, e.Latency(), e.Latency()
		}
		switch e.Kind {
		case decode.KindRead:
			m.Bytes = summary.Moved(e)
			l.read += m.Bytes
		case decode.KindWrite:
			m.Bytes = summary.Moved(e)
			l.written += m.Bytes
		}
	}
	l.wait += m.Wait
	l.calls += uint64(m.Calls)
	*r.views.At(uint32(e.View)) = e.File
	if len(r.marks) == r.limits.Marks { // a large input: spare it the copies of growing by steps
		r.marks = slices.Grow(r.marks, (heldFactor-1)*r.limits.Marks)
	}
	r.marks = append(r.marks, m)
	l.latest = uint32(len(r.marks))
	if len(r.marks) >= heldFactor*r.limits.Marks {
		r.reduce(Limits{keptFactor * r.limits.Marks, keptFactor * r.limits.Files}, nil)
	}
}

// Fold implements model.Sink.
func (r *Recorder) Fold(file, into tree.FileID, _ []model.ViewID) {
	old, dir := r.loads.At(uint32(file)), r.loads.At(uint32(into))
	for at := old.latest; at != 0; {
		m := &r.marks[at-1]
		next := m.previous
		m.place, m.previous, dir.latest = place{into, true}, dir.latest, at
		at = next
	}
	sum := r.folded[into]
	sum.Add(r.own(file))
	sum.Add(r.folded[file])
	r.folded[into] = sum
	delete(r.folded, file)
	*old = load{}
}

// own is the figures of the calls on a file itself. It counts as a file if there were any.
func (r *Recorder) own(file tree.FileID) summary.Totals {
	t := r.loads.Peek(uint32(file)).totals()
	switch {
	case file == 0 || t.Calls == 0:
	case r.files.IsDir(file):
		t.Directories = 1
	default:
		t.Files = 1
	}
	return t
}

// FileOf returns the file of a view that has had an event.
func (r *Recorder) FileOf(view model.ViewID) tree.FileID { return *r.views.Peek(uint32(view)) }
