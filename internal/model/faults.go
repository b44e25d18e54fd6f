package model

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/table"
)

const (
	// authSysGroups is how many further groups a credential has room for (RFC 5531, appendix A).
	authSysGroups = 16
	// maxDoubts is how many failures of one client can wait at once to be mended.
	maxDoubts = 64
)

// faults tells the failures that a program or its user meets from those that are part of normal work.
// Some only hindsight can tell: the client may yet mend them by itself.
type faults struct {
	clock    *clock
	files    *files
	mounts   mounts
	byClient table.Rows[[]*held] // the failures that are in doubt
	doubts   int                 // in all
}

// judge takes every answered call of a client, once its reply has been learned from.
func (t *faults) judge(h *held, call *decode.Call) {
	op := call.Main()
	if t.doubts > 0 {
		t.mend(h, op)
	}
	t.mounts.follow(h)
	if !h.Status.Failed() {
		return
	}
	h.Fault = faultOf(h, op)
	step := t.mounts.stepOf(h)
	if h.Fault != event.NoFault || step != notMounting {
		t.explain(h, call)
	}
	switch {
	case step != notMounting:
		h.mountStep = step
		t.doubt(h, mountTime)
	case h.Fault == event.StaleHandle && followsPath(h):
		t.doubt(h, pollTime)
	case isRedirected(h):
		t.doubt(h, mountTime)
	}
}

// explain gives a failed call its details.
func (t *faults) explain(h *held, call *decode.Call) {
	op, names, d := call.Main(), t.files.tree, h.details()
	named := h.Call
	named.Entry = string(op.Name[:min(len(op.Name), table.MaxString)])
	d.Path, d.AuthError, d.AllGroups = string(named.AppendPath(nil, t.files.shown)), call.AuthError(), call.Groups >= authSysGroups

	guard := cmp.Or(h.Dir, h.File) // A name is guarded by its directory.
	if file := names.Child(h.Dir, op.Name); h.Kind == decode.KindOpen && len(op.Name) > 0 && (file != 0 || op.Flags&decode.Creates == 0) {
		guard = file
	}
	if ownership, known := t.files.ownership(guard); known && h.Fault == event.AccessDenied {
		d.OwnerOf, d.Ownership = t.files.shown.Path(guard), ownership
	}
	if h.Status == decode.Stale {
		d.Remover = t.files.remover(h.Client, cmp.Or(h.Dir, h.File)) // A call on a name has only the directory's handle.
	}
	if silly, found := names.Silly.Oldest(h.File); found && h.File != h.Dir && h.Status.String() == "NOTEMPTY" {
		h.Fault, d.SillyName, d.FormerName, d.Opener = event.SillyRename, silly.Name, silly.Former, silly.Client
	}
}

func (h *held) details() *event.Details {
	if h.Details == nil {
		h.Details = new(event.Details)
	}
	return h.Details
}

// doubt holds a failure back for so long, to see whether the client mends it.
func (t *faults) doubt(h *held, patience int64) {
	list := t.byClient.At(uint32(h.Client))
	if len(*list) == maxDoubts {
		t.settle((*list)[0], true)
	}
	*list, h.doubtedUntil = append(*list, h), h.End+patience
	t.doubts++
}

// mend clears the client's failures that an answered call makes good.
func (t *faults) mend(h *held, op *decode.Op) {
	list := t.byClient.At(uint32(h.Client))
	*list = slices.DeleteFunc(*list, func(failed *held) bool {
		switch {
		case failed.home != h.home || h.Start < failed.End || h.Start > failed.doubtedUntil:
			return false
		case isRedirected(failed) && h.Status == decode.OK && h.Kind != decode.KindSession && h.NameHash == failed.NameHash:
			failed.Fault = event.NoFault
		case failed.mountStep != notMounting && t.mounts.goesOn(failed, h, op):
		case failed.Status == decode.Stale && t.findsAgain(failed, h, op):
			failed.Fault = event.NoFault
		default:
			return false
		}
		failed.doubtedUntil = 0
		t.doubts--
		return true
	})
}

// leave takes a client that has closed its connection, as it does when its only mount fails.
func (t *faults) leave(r route) {
	for _, failed := range *t.byClient.At(uint32(r.client)) {
		if failed.Server == r.server && failed.mountStep == maybeWalk {
			failed.mountStep = export
		}
	}
}

// findsAgain reports whether a call asks what is now at the name of a stale handle, and is told.
func (t *faults) findsAgain(stale, h *held, op *decode.Op) bool {
	if h.Kind != decode.KindLookup && h.Kind != decode.KindOpen || len(op.Name) == 0 {
		return false
	}
	names, file := t.files.tree, cmp.Or(stale.Dir, stale.File) // A call on a name has only the directory's handle.
	if h.Status == decode.OK {
		return len(names.Name(file)) == 0 || bytes.Equal(names.Name(file), op.Name)
	}
	// The walk ends at the first name that is gone, which may be that of a directory above.
	for depth := 0; h.Status == decode.NoEnt && file != 0 && depth < tree.MaxDepth; depth++ {
		if bytes.Equal(names.Name(file), op.Name) {
			return true
		}
		file = names.Parent(file)
	}
	return false
}

// settle ends the doubt about a failure if that is overdue or if forced, and reports whether there is none.
func (t *faults) settle(h *held, forced bool) bool {
	if h.doubtedUntil == 0 {
		return true
	}
	if !forced && t.clock.now <= h.doubtedUntil {
		return false
	}
	list := t.byClient.At(uint32(h.Client))
	*list, h.doubtedUntil = slices.DeleteFunc(*list, func(other *held) bool { return other == h }), 0
	t.doubts--
	if h.mountStep != notMounting && h.mountStep != maybeWalk {
		h.Fault = event.MountRefused
	}
	return true
}
