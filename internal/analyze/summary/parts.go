package summary

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// These are parts of a summary, for a caller that keeps events in its own way.

// TotalsOf returns what one call adds to its file's totals.
func TotalsOf(e *event.Call) Totals {
	t := Totals{Wait: e.Wait, Calls: 1}
	if e.Kind == decode.KindRead {
		t.Read = e.Moved()
	}
	if e.Kind == decode.KindWrite {
		t.Written = e.Moved()
	}
	return t
}

// Tell makes the story of one file from its calls, of which there must be some.
func Tell(file File, events []event.Call, catalog event.Catalog) Story {
	kept := keptCalls{calls: make([]keptCall, len(events))}
	for i := range events {
		kept.calls[i] = keptCall{events[i], GlyphOf(&events[i])}
		file.Add(TotalsOf(&events[i]))
	}
	return kept.tell(file, catalog)
}

// Branch is one node of a tree that is listed with parents before children.
// Node 0 stands above all others.
type Branch struct {
	Parent uint32
	Cost   uint64 // of a directory and the files directly in it; 0 for a file
}

// PickDirectories chooses the nodes that get lanes, as Summary.Directories are
// chosen. laneOf gives each node's place in picked, from 1, or 0 for the rest.
func PickDirectories(nodes []Branch, lanes int) (picked []uint32, laneOf []int32) {
	f := forest{folders: make([]folder, len(nodes))}
	for i, n := range nodes {
		f.folders[i] = folder{parent: n.Parent, cost: n.Cost}
	}
	f.sumUp()
	picked, laneOf = make([]uint32, len(f.pick(lanes))), make([]int32, len(nodes))
	for i, d := range f.folders {
		if laneOf[i] = d.lane; d.lane != f.folders[d.parent].lane {
			picked[d.lane-1] = uint32(i)
		}
	}
	return picked, laneOf
}
