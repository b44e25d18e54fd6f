package summary

import (
	"fmt"
	"slices"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

func (w *world) splitter(view View) *Splitter { return NewSplitter(w, view) }

func pathsAndCalls(b *Breakdown) (rows []string) {
	for _, row := range b.Rows {
		rows = append(rows, fmt.Sprint(row.File.Path, " ", row.Calls, " +", row.File.Folded))
	}
	return rows
}

func TestBreakdownRanksByTheOrder(t *testing.T) {
	w := newWorld(Options{})
	write := call(0, decode.KindWrite, event.Sync, 0, ms)
	write.Client, write.Bytes = 2, 4096
	check := getAttr(0, 0, ms)
	check.Client = 3
	for order, want := range map[Order]struct {
		client string
		mostly Glyph
	}{ByWait: {"192.0.2.1", Lookup}, ByBytes: {"192.0.2.2", SyncWrite}, ByCalls: {"192.0.2.3", Revalidate}} {
		s := w.splitter(View{By: PerClient, Sort: order, Top: 1})
		for _, e := range []*event.Call{call(0, decode.KindLookup, event.NoCause, 0, second), getAttr(0, 0, ms), write, check, check, check} {
			s.Call(e)
		}
		b := s.Breakdown()
		if len(b.Rows) != 1 || b.Rows[0].Client.String() != want.client || b.Rows[0].Mostly != want.mostly {
			t.Errorf("by %v: got %+v, want %+v", order, b.Rows, want)
		}
		if b.RowsLeftOut != 2 || b.All.Calls != 6 || b.All.Wait != second+5*ms || b.All.Written != 4096 {
			t.Errorf("by %v: %d rows left out of %+v", order, b.RowsLeftOut, b.All)
		}
	}
}

func TestBreakdownSurvivesAFoldedFileNumberBeingReused(t *testing.T) {
	for key, want := range map[Key][]string{
		PerDir:  {"/a 2 +0", "/b 1 +0"},
		PerFile: {"/a 2 +1", "/b/new 1 +0"},
	} {
		w := newWorld(Options{})
		a, b := w.dir(0, "a"), w.dir(0, "b")
		file, s := w.file(a), w.splitter(View{By: key})
		s.Call(getAttr(file, 0, ms))
		s.Call(getAttr(file, ms, ms))
		s.Fold(&event.Folding{File: file, Dir: a})
		w.nodes[file] = node{"new", b, false}
		s.Call(getAttr(file, 2*ms, ms))
		if got := pathsAndCalls(s.Breakdown()); !slices.Equal(got, want) {
			t.Errorf("by %s: got %q, want %q", key, got, want)
		}
	}
}

func TestBreakdownCountsUsersPastTheLimit(t *testing.T) {
	s := newWorld(Options{}).splitter(View{By: PerUID, Top: 2})
	e := getAttr(0, 0, second)
	s.Call(e)
	e.Marks, e.Wait = e.Marks|event.HasUID, ms
	for e.UID = 0; e.UID < maxKeys+5; e.UID++ {
		s.Call(e)
	}
	b := s.Breakdown()
	if b.Rows[0].Known || !b.Rows[1].Known || b.Rows[1].UID != 0 {
		t.Errorf("want no uid and then root, got %+v", b.Rows)
	}
	if b.PastLimit != 5 || b.All.Calls != maxKeys+6 {
		t.Errorf("%d of %d calls are past the limit", b.PastLimit, b.All.Calls)
	}
	e.UID = 7
	if allocs := testing.AllocsPerRun(100, func() { s.Call(e) }); allocs > 0 {
		t.Errorf("%v allocations a call", allocs)
	}
}
