// Package chart keeps what a zoomable timeline draws: every call of every file
// while they are few, and beyond that as much detail as its limits allow.
package chart

import (
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

// While it records, a Recorder holds up to heldFactor times its limits, and then
// cuts back to keptFactor times: what is cheap so far may yet prove costly.
const heldFactor, keptFactor = 6, 2

// Limits bound a Chart.
type Limits struct{ Marks, Files int }

// Call says what a call was. It is zero for an outage.
type Call struct {
	Program decode.Program
	Proc    decode.Proc
	Status  decode.Status
	Version event.Version
	Client  event.HostID
}

// Mark is one call or outage, or several of one actor and kind of work that began
// within one Chart.Step. Times are nanoseconds.
type Mark struct {
	From, To     int64
	Wait         int64
	Latency      int64  // summed over the timed calls
	Bytes, Read  uint64 // The second is part of the first.
	Calls, Timed uint32

	// These describe the slowest call.
	Slowest int64
	Frame   uint64
	Call    Call

	Actor uint32 // in Chart.Actors
	Glyph summary.Glyph
	place
	previous uint32 // the file's mark before this one, from 1
}

// place is a file, or else the files below it that have no row.
type place struct {
	file   event.FileID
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
	summary.Totals
	latest uint32 // its last mark, from 1
}

// Recorder is the event.Sink that makes a Chart. It must run on the model's goroutine.
type Recorder struct {
	files  event.Files
	limits Limits
	order  summary.Order

	marks  []Mark
	actors actors
	roles  summary.Roles
	step   int64 // 0 until marks have been merged
	loads  table.Rows[load]
	folded map[event.FileID]summary.Totals // by directory, the files that the model forgot
	cells  map[cell]int                    // merge keeps it for the next time
}

// NewRecorder returns a recorder that keeps the files that come first in order.
func NewRecorder(files event.Files, limits Limits, order summary.Order) *Recorder {
	return &Recorder{
		files: files, limits: limits, order: order,
		actors: actors{numbers: map[Actor]uint32{}}, folded: map[event.FileID]summary.Totals{}, cells: map[cell]int{},
	}
}

// Call implements event.Sink.
func (r *Recorder) Call(e *event.Call) {
	totals := summary.TotalsOf(e)
	m := Mark{
		Calls: 1, Bytes: totals.Read + totals.Written, Read: totals.Read, Frame: e.Frame, Call: Call{e.Program, e.Proc, e.Status, e.Version, e.Client},
		Actor: r.actors.number(actorOf(r.roles.ClientOf(e), e)), Glyph: summary.GlyphOf(e), place: place{file: e.File},
	}
	if e.Is(event.Timed) {
		m.Timed, m.Latency, m.Slowest = 1, e.Latency(), e.Latency()
	}
	r.add(&m, &e.Span, totals)
}

// Outage implements event.Sink.
func (r *Recorder) Outage(o *event.Outage) {
	for call, share := range o.Shares {
		actor := r.actors.number(actorOf(o.Client, call).sender())
		r.add(&Mark{Actor: actor, Glyph: summary.Outage, place: place{file: call.File}}, share, summary.Totals{Wait: share.Wait})
	}
}

func (r *Recorder) add(m *Mark, s *event.Span, totals summary.Totals) {
	l := r.loads.At(uint32(m.file))
	l.Add(totals)
	m.From, m.To, m.Wait, m.previous = s.Start, s.Last(), s.Wait, l.latest
	if len(r.marks) == r.limits.Marks { // The input is large, so spare it the copies of growing by steps.
		r.marks = slices.Grow(r.marks, (heldFactor-1)*r.limits.Marks)
	}
	r.marks = append(r.marks, *m)
	l.latest = uint32(len(r.marks))
	if len(r.marks) >= heldFactor*r.limits.Marks {
		r.reduce(Limits{keptFactor * r.limits.Marks, keptFactor * r.limits.Files}, nil)
	}
}

// Fold implements event.Sink.
func (r *Recorder) Fold(f *event.Folding) {
	file, into := f.File, f.Dir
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
func (r *Recorder) own(file event.FileID) summary.Totals {
	t := r.loads.Peek(uint32(file)).Totals
	switch {
	case file == 0 || t.Calls == 0:
	case r.files.IsDir(file):
		t.Directories = 1
	default:
		t.Files = 1
	}
	return t
}
