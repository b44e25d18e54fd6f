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

func TestOwnersAreLimited(t *testing.T) {
	var table owners
	for uid := range uint32(math.MaxUint16) {
		table.number(event.Ownership{UID: uid})
	}
	if known, unknown := table.number(event.Ownership{UID: 1}), table.number(event.Ownership{GID: 1}); known != 2 || unknown != 0 {
		t.Errorf("a known owner has the number %d, and a new one %d", known, unknown)
	}
}

func TestAnOwnerKeepsItsNumber(t *testing.T) {
	var table owners
	for _, uid := range []uint32{1, 2, 2, 1} {
		if got := table.number(event.Ownership{UID: uid}); uint32(got) != uid {
			t.Errorf("owner %d has the number %d", uid, got)
		}
	}
}

func TestOnlyTheLatestOutagesAreRemembered(t *testing.T) {
	for ongoing, want := range map[bool]int{false: maxOutages, true: 1000} {
		m := newModel(t, Options{})
		for range 1000 {
			m.clock.now += newsTime
			o := m.outages.begin(m.backlog.add(1, m.clock.now))
			o.Ongoing, o.held.finished = ongoing, !ongoing
		}
		if kept, news := len(m.outages.byClient.At(1).list), len(m.outages.present); kept != want || news > want {
			t.Errorf("%d are kept and %d are news, want at most %d", kept, news, want)
		}
	}
}
