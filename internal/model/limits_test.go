package model

import (
	"math"
	"testing"
	"unsafe"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

func TestAViewFitsOneCacheLine(t *testing.T) {
	if size := unsafe.Sizeof(view{}); size > 64 {
		t.Errorf("a view takes %d bytes", size)
	}
}

func TestAFullSideTableStartsAgain(t *testing.T) {
	var table sideTable[int, bool]
	for n := range maxSideTable {
		table.put(n, true)
	}
	full := len(table)
	table.put(-1, true)
	if full != maxSideTable || len(table) != 1 {
		t.Errorf("it had %d entries, and then %d", full, len(table))
	}
}

func TestExportsAreLimited(t *testing.T) {
	var e exports
	for range maxExports + 1 {
		e.add(event.Export{})
	}
	if len(e.list) != maxExports {
		t.Errorf("%d exports are kept", len(e.list))
	}
}

func TestListsOfOperationsAreLimited(t *testing.T) {
	lists := opLists{lists: make([][]decode.Proc, math.MaxUint16-1)}
	for proc, want := range []event.OpList{math.MaxUint16, 0, 0} {
		if got := lists.number([]decode.Op{{Proc: decode.Proc(proc)}, {}}); got != want {
			t.Errorf("new list %d has the number %d, want %d", proc, got, want)
		}
	}
}
