package summary

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// GetAttrs counts GETATTRs by cause.
type GetAttrs struct{ Expired, Open, Uncached, Invalidated, Other uint32 }

func (g *GetAttrs) add(h GetAttrs) {
	*g = GetAttrs{g.Expired + h.Expired, g.Open + h.Open, g.Uncached + h.Uncached, g.Invalidated + h.Invalidated, g.Other + h.Other}
}

// record is what is kept of every file. Record 0 holds the events with no file.
type record struct {
	wait           int64
	calls, expired uint32
	details        uint32 // a row of fileTable.details; 0 reads as zero
	spans          spans
}

// details are what a file lacks if it is only listed and checked, as most are.
type details struct {
	read, written                      uint64
	open, uncached, invalidated, other uint32 // GETATTRs
	grid                               uint32 // from 1, once the file has outgrown its spans
	// The forgotten files and directories whose totals the record includes, and their calls.
	foldedFiles, foldedDirectories, foldedCalls uint32
	namesakes                                   uint32 // those of them that had the same path
}

func (t *fileTable) detailsOf(r *record) *details { return t.details.At(r.details) }

// edit returns details that may be written.
func (t *fileTable) edit(r *record) *details {
	if r.details == 0 {
		r.details, _ = t.details.New()
	}
	return t.details.At(r.details)
}

func (t *fileTable) count(r *record, e *event.Call) {
	r.calls++
	switch {
	case e.Kind == decode.KindRead:
		t.edit(r).read += e.Moved()
	case e.Kind == decode.KindWrite:
		t.edit(r).written += e.Moved()
	case e.Kind != decode.KindGetAttr:
	case e.Cause == event.Expired:
		r.expired++
	case e.Cause == event.Open:
		t.edit(r).open++
	case e.Cause == event.Uncached:
		t.edit(r).uncached++
	case e.Cause == event.Invalidated:
		t.edit(r).invalidated++
	default:
		t.edit(r).other++
	}
}

func (t *fileTable) addTo(sum *Totals, r *record) {
	d := t.detailsOf(r)
	sum.Wait += r.wait
	sum.Calls += uint64(r.calls)
	sum.Read += d.read
	sum.Written += d.written
}

// addFolded is addTo for a record that is no file itself, and also counts those that were folded into it.
func (t *fileTable) addFolded(sum *Totals, r *record) {
	t.addTo(sum, r)
	sum.Files += uint64(t.detailsOf(r).foldedFiles)
	sum.Directories += uint64(t.detailsOf(r).foldedDirectories)
}

func (t *fileTable) cost(r *record, o Order) uint64 {
	var sum Totals
	t.addTo(&sum, r)
	return sum.Cost(o)
}

func (t *fileTable) getAttrs(r *record) GetAttrs {
	d := t.detailsOf(r)
	return GetAttrs{r.expired, d.open, d.uncached, d.invalidated, d.other}
}

// tally counts the files and directories that a record stands for. It is one of them only if it had a call of its own.
func (t *fileTable) tally(r *record, isDir bool) (files, directories uint32) {
	d := t.detailsOf(r)
	switch {
	case r.calls == d.foldedCalls:
		return d.foldedFiles, d.foldedDirectories
	case isDir:
		return d.foldedFiles, d.foldedDirectories + 1
	}
	return d.foldedFiles + 1, d.foldedDirectories
}

// merge adds the figures of a forgotten file or directory to those of into.
func (t *fileTable) merge(into, from *record, isDir bool) {
	into.wait += from.wait
	into.calls += from.calls
	into.expired += from.expired
	sum, d := t.edit(into), t.detailsOf(from)
	sum.read += d.read
	sum.written += d.written
	sum.open += d.open
	sum.uncached += d.uncached
	sum.invalidated += d.invalidated
	sum.other += d.other
	files, directories := t.tally(from, isDir)
	sum.foldedFiles += files
	sum.foldedDirectories += directories
	sum.foldedCalls += from.calls
}

const inlineSpans = 4

// span is a stretch of one file's activity. Times are seconds from the
// collector's base, and wait is in nanoseconds.
type span struct {
	start, end, wait float32
	glyph            Glyph
}

// spans is the small lane that every file has. Its fields are kept apart to
// avoid padding. A span with no wait is free, and the free ones come last.
type spans struct {
	start, end, wait [inlineSpans]float32
	glyph            [inlineSpans]Glyph
}

func (s *spans) get(i int) span { return span{s.start[i], s.end[i], s.wait[i], s.glyph[i]} }

func (s *spans) set(i int, v span) {
	s.start[i], s.end[i], s.wait[i], s.glyph[i] = v.start, v.end, v.wait, v.glyph
}

func (s *spans) len() int {
	n := 0
	for n < inlineSpans && s.wait[n] > 0 {
		n++
	}
	return n
}

// squeeze adds v to a full lane by merging the two neighbours that make the
// shortest span together. Spans arrive almost in time order.
func (s *spans) squeeze(v span) {
	last := s.get(inlineSpans - 1)
	best, shortest := inlineSpans-1, max(last.end, v.end)-min(last.start, v.start)
	for i := range inlineSpans - 1 {
		if length := max(s.end[i], s.end[i+1]) - min(s.start[i], s.start[i+1]); length < shortest {
			best, shortest = i, length
		}
	}
	if best == inlineSpans-1 {
		s.set(best, last.join(v))
		return
	}
	s.set(best, s.get(best).join(s.get(best+1)))
	for i := best + 1; i < inlineSpans-1; i++ {
		s.set(i, s.get(i+1))
	}
	s.set(inlineSpans-1, v)
}

func (a span) join(b span) span {
	glyph := a.glyph
	if b.wait > a.wait {
		glyph = b.glyph
	}
	return span{min(a.start, b.start), max(a.end, b.end), a.wait + b.wait, glyph}
}
