package summary

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// GetAttrs counts GETATTRs by cause.
type GetAttrs struct{ Expired, Open, Uncached, Other uint32 }

// record is what is kept of every file. Record 0 holds the events with no file.
type record struct {
	wait           int64
	calls, expired uint32
	details        uint32 // a row of fileTable.details; 0 reads as zero
	spans          spans
}

// details are what a file lacks if it is only listed and checked, as most are.
type details struct {
	read, written         uint64
	open, uncached, other uint32 // GETATTRs
	grid                  uint32 // from 1, once the file has outgrown its spans
	folded                uint32 // forgotten files whose totals the record includes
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

func (t *fileTable) cost(r *record, o Order) uint64 {
	d := t.detailsOf(r)
	return cost(o, r.wait, uint64(r.calls), d.read+d.written)
}

func (t *fileTable) getAttrs(r *record) GetAttrs {
	d := t.detailsOf(r)
	return GetAttrs{r.expired, d.open, d.uncached, d.other}
}

// merge adds the figures of a forgotten file to those of into.
func (t *fileTable) merge(into, from *record) {
	into.wait += from.wait
	into.calls += from.calls
	into.expired += from.expired
	sum, d := t.edit(into), t.detailsOf(from)
	sum.read += d.read
	sum.written += d.written
	sum.open += d.open
	sum.uncached += d.uncached
	sum.other += d.other
	sum.folded += d.folded + 1
}
