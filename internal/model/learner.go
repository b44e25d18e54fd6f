package model

import (
	"bytes"
	"cmp"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// learner applies the names and the attributes in replies.
type learner struct {
	files    *files
	caches   *caches
	flushes  *flushes
	locks    *locks
	exports  *exports
	layouts  *layouts
	removals *removals
}

// noAttr stands for the attributes that a reply does not have.
var noAttr decode.Attr

// learn takes each operation of an answered call.
func (l *learner) learn(h *held, call *decode.Call) {
	main := call.Main()
	if h.File == 0 {
		l.files.locate(h, main) // A COMPOUND can reach its file by name.
	}
	own := h.Modifies() || h.Kind == decode.KindReturn
	if h.foreign {
		l.learnFile(h, &decode.Op{Kind: main.Kind, Status: main.Status, Offset: main.Offset, Count: main.Count}, h.File, own, false)
		return
	}
	for i := range call.Ops {
		op := &call.Ops[i]
		if op.Kind == decode.KindOther {
			l.layouts.learn(h, op)
		}
		var file event.FileID
		switch {
		case op == main:
			file = cmp.Or(h.Dir, h.File)
		case op.Attr.Valid || len(op.Name) > 0 || op.Kind == decode.KindReadDir:
			file = l.files.tree.Intern(h.Server, op.Handle)
		}
		switch {
		case op.Kind == decode.KindMount:
			l.learnRoot(h, op, op == main)
		case file == 0:
		case len(op.Name) > 0:
			l.learnEntry(h, op, file, own, op == main)
		default:
			l.learnFile(h, op, file, own, described(call.Ops[i+1:], op.Handle))
		}
	}
	h.mark(event.OnDirectory, l.files.tree.IsDir(h.File))
	if h.Kind == decode.KindSession && h.Status == decode.OK && h.Is(event.OnDirectory) && len(call.Ops) > 1 {
		h.view.flags |= revalForced
		l.exports.probed(h, h.view)
	}
}

// described reports whether one of the operations brought the attributes of a file.
func described(ops []decode.Op, handle []byte) bool {
	for i := range ops {
		if op := &ops[i]; op.Attr.Valid && len(op.Name) == 0 && bytes.Equal(op.Handle, handle) {
			return true
		}
	}
	return false
}

func (l *learner) learnRoot(h *held, op *decode.Op, main bool) {
	root := l.files.tree.Intern(h.Server, op.Result)
	if op.Status != decode.OK || root == 0 {
		return
	}
	l.files.tree.Mount(root, op.Name)
	if main {
		l.files.setFile(h, root)
		l.exports.mounted(h, op.Name)
	}
}

// learnFile applies an operation on a handle.
func (l *learner) learnFile(h *held, op *decode.Op, file event.FileID, own, describedLater bool) {
	id, v := h.View, h.view
	if file != h.File {
		id, v = l.files.viewOf(h.Client, file)
	}
	if op.Kind == decode.KindRead && op.Status == decode.OK {
		l.caches.read(h, id, op)
	}
	changesNothing := op.Kind == decode.KindCommit || op.Kind == decode.KindReturn
	if op.Attr.Valid || !changesNothing && !describedLater {
		l.caches.refresh(h, v, &op.Attr, own)
	}
	if op.Status != decode.OK {
		return
	}
	if (op.Kind == decode.KindRead || op.Kind == decode.KindReadDir) && !op.Attr.Valid {
		v.flags |= invalid // The access time has changed.
	}
	switch op.Kind {
	case decode.KindReadDir:
		l.learnListing(h, op, v)
	case decode.KindLink:
		dir := l.files.tree.Intern(h.Server, op.ToHandle)
		l.files.tree.Learn(dir, op.ToName, file)
		l.changedByClient(h, dir, &op.ToAttr)
	case decode.KindOpen:
		v.opened(op)
	case decode.KindLock:
		l.locks.lock(h, v, op)
	case decode.KindSession:
		if !v.cache.Known() { // A mount asks about the file system, and then about its root.
			v.flags |= revalForced
		}
	}
}

func (l *learner) learnListing(h *held, op *decode.Op, dir *view) {
	dir.flags |= listed
	h.Names = l.files.tree.LearnListing(dir.file, op, func(file event.FileID, attr *decode.Attr) {
		_, v := l.files.viewOf(h.Client, file)
		l.caches.refresh(h, v, attr, false)
		v.namedEpoch = dir.epoch + 1
		h.Entries++
	})
}

// learnEntry applies an operation on a name in a directory.
func (l *learner) learnEntry(h *held, op *decode.Op, dir event.FileID, own, main bool) {
	names := l.files.tree
	_, dirView := l.files.viewOf(h.Client, dir)
	l.caches.refresh(h, dirView, &op.DirAttr, own)
	switch {
	case op.Status == decode.NoEnt && op.Kind != decode.KindRename:
		l.removals.add(names.Remove(dir, op.Name))
		if main && !own {
			l.caches.foundMissing(h, dirView, op.Name)
		}
	case op.Status != decode.OK:
	case op.Kind == decode.KindRemove:
		file := names.Remove(dir, op.Name)
		l.changedByClient(h, file, &noAttr)
		l.unlinked(h, file)
	case op.Kind == decode.KindRename:
		to := names.Intern(h.Server, op.ToHandle)
		l.unlinked(h, names.Child(to, op.ToName))
		l.changedByClient(h, names.Rename(dir, op.Name, to, op.ToName), &noAttr)
		l.changedByClient(h, to, &op.ToAttr)
		names.Silly.Note(to, op.ToName, op.Name, h.Client)
	case len(op.Result) > 0:
		l.learnResult(h, op, dirView, own, main)
	}
}

// unlinked takes a file whose name the call has removed, or has renamed another file onto.
func (l *learner) unlinked(h *held, file event.FileID) {
	l.files.unlinked(h.Client, file)
	l.removals.add(file)
}

// learnResult applies a name that led to a handle.
func (l *learner) learnResult(h *held, op *decode.Op, dir *view, own, main bool) {
	names := l.files.tree
	file := names.Intern(h.Server, op.Result)
	_, v := l.files.viewOf(h.Client, file)
	if op.Attr.Valid {
		names.Describe(file, &op.Attr) // Whether it is a directory decides what a second name means.
	}
	known := names.Learn(dir.file, op.Name, file)
	if !known {
		v.flags &^= mountPoint
	}
	if main {
		l.files.setFile(h, file)
		l.flushes.endWriting(v, h)
		if op.Kind == decode.KindOpen {
			h.Marks &^= event.Changed | event.Unchanged // So far they describe the directory.
		}
		// A client looks up the way into another file system twice.
		if op.Kind == decode.KindLookup && known && !names.Volume(dir.file).Differs(names.Volume(file)) && v.namedEpoch == dir.epoch+1 {
			l.caches.foundAgain(h, v)
		}
		h.mark(event.PerEntry, op.Kind == decode.KindLookup && !known && dir.has(listed))
	}
	if op.Kind == decode.KindOpen {
		v.opened(op)
	}
	if op.Flags&decode.Exclusive != 0 {
		v.flags |= justCreated
	}
	v.namedEpoch = dir.epoch + 1
	if op.Attr.Valid {
		l.caches.refresh(h, v, &op.Attr, own)
	}
}

// changedByClient takes a file that the call changed, with its new attributes if the reply has them.
func (l *learner) changedByClient(h *held, file event.FileID, attr *decode.Attr) {
	if file != 0 {
		_, v := l.files.viewOf(h.Client, file)
		l.caches.refresh(h, v, attr, true)
	}
}
