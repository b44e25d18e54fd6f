package model

import (
	"bytes"
	"hash/maphash"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/model/tree"
)

// modifies reports whether the client itself changes what the operation touches.
func modifies(op *decode.Op) bool {
	switch op.Kind {
	case decode.KindSetAttr, decode.KindWrite, decode.KindCommit, decode.KindCreate, decode.KindRemove,
		decode.KindRename, decode.KindLink, decode.KindReturn:
		return true
	case decode.KindOpen:
		return op.Flags&(decode.Creates|decode.SetsSize) != 0
	}
	return false
}

// learn applies the names and attributes in a reply.
func (e *Engine) learn(h *held, call *decode.Call) {
	main := call.Main()
	if h.File == 0 {
		e.locate(h, main) // a compound can reach its file by name
	}
	own := modifies(main)
	for i := range call.Ops {
		op := &call.Ops[i]
		var file tree.FileID
		switch {
		case op == main && h.Dir != 0:
			file = h.Dir
		case op == main:
			file = h.File
		case op.Attr.Valid || len(op.Name) > 0 || op.Kind == decode.KindReadDir:
			file = e.tree.Intern(uint32(h.Server), op.Handle)
		}
		switch {
		case op.Kind == decode.KindMount:
			e.learnRoot(h, op, op == main)
		case file == 0:
		case len(op.Name) > 0:
			e.learnEntry(h, op, file, own, op == main)
		default:
			e.learnFile(h, op, file, own, described(call.Ops[i+1:], op.Handle))
		}
	}
	h.mark(OnDirectory, e.tree.IsDir(h.File))
	if h.Kind == decode.KindSession && h.Status == decode.OK && h.Is(OnDirectory) && len(call.Ops) > 1 {
		e.noteFileSystem(h)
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

func (e *Engine) learnRoot(h *held, op *decode.Op, main bool) {
	root := e.tree.Intern(uint32(h.Server), op.Result)
	if op.Status != decode.OK || root == 0 {
		return
	}
	e.tree.Mount(root, op.Name)
	if main {
		e.setFile(&h.Event, root)
		e.noteExport(h, op.Name)
	}
}

// learnFile applies an operation on a handle.
func (e *Engine) learnFile(h *held, op *decode.Op, file tree.FileID, own, describedLater bool) {
	id, v := h.View, e.view(h.View)
	if file != h.File {
		id, v = e.viewOf(h.Client, file)
	}
	if op.Kind == decode.KindRead && op.Status == decode.OK {
		h.mark(Reread, e.reads.At(uint32(id)).again(op.Offset, op.Count))
	}
	changesNothing := op.Kind == decode.KindCommit || op.Kind == decode.KindReturn || op.Kind == decode.KindOther
	if op.Attr.Valid || !changesNothing && !describedLater {
		e.refresh(h, v, &op.Attr, own)
	}
	if op.Status != decode.OK {
		return
	}
	if (op.Kind == decode.KindRead || op.Kind == decode.KindReadDir) && !op.Attr.Valid {
		v.flags |= accessed
	}
	switch op.Kind {
	case decode.KindReadDir:
		e.learnListing(h, op, v)
	case decode.KindLink:
		dir := e.tree.Intern(uint32(h.Server), op.ToHandle)
		e.tree.Learn(dir, op.ToName, file)
		e.refreshFile(h, dir, &op.ToAttr, true)
	case decode.KindOpen:
		v.opened(op)
	case decode.KindLock:
		v.flags |= obliged
		e.lock(h, op)
	case decode.KindSession:
		if !v.cache.Known() { // a mount asks about the file system, and then about its root
			v.flags |= obliged
		}
	}
}

// learnEntry applies an operation on a name in a directory.
func (e *Engine) learnEntry(h *held, op *decode.Op, dir tree.FileID, own, main bool) {
	_, dirView := e.viewOf(h.Client, dir)
	e.refresh(h, dirView, &op.DirAttr, own)
	switch {
	case op.Status == decode.NoEnt && op.Kind != decode.KindRename:
		e.tree.Remove(dir, op.Name)
		if main && !own {
			e.learnMissing(h, dirView, op.Name)
		}
	case op.Status != decode.OK:
	case op.Kind == decode.KindRemove:
		e.forgetChange(h, e.tree.Child(dir, op.Name))
		e.tree.Remove(dir, op.Name)
	case op.Kind == decode.KindRename:
		to := e.tree.Intern(uint32(h.Server), op.ToHandle)
		e.forgetChange(h, e.tree.Rename(dir, op.Name, to, op.ToName))
		e.refreshFile(h, to, &op.ToAttr, true)
	case len(op.Result) > 0:
		e.learnResult(h, op, dirView, own, main)
	}
}

// learnResult applies a name that led to a handle.
func (e *Engine) learnResult(h *held, op *decode.Op, dir *view, own, main bool) {
	file := e.tree.Intern(uint32(h.Server), op.Result)
	_, v := e.viewOf(h.Client, file)
	if op.Attr.Valid {
		e.tree.Describe(file, &op.Attr) // whether it is a directory decides what a second name means
	}
	known := e.tree.Learn(dir.file, op.Name, file)
	if !known {
		v.flags &^= mountPoint
	}
	if main {
		e.setFile(&h.Event, file)
		e.endSpell(v, &h.Event)
		if op.Kind == decode.KindOpen {
			h.Marks &^= Changed | Unchanged // so far they describe the directory
		}
		// A client looks up the way into another file system twice.
		if op.Kind == decode.KindLookup && known && !e.crosses(dir.file, file) && v.namedEpoch == dir.epoch+1 {
			h.Marks |= Repeated
			e.replayLookup(h, v)
		}
	}
	if op.Kind == decode.KindOpen {
		v.opened(op)
	}
	if op.Flags&decode.Exclusive != 0 {
		v.flags |= justCreated
	}
	v.namedEpoch = dir.epoch + 1
	if op.Attr.Valid {
		e.refresh(h, v, &op.Attr, own)
	}
}

// learnMissing notes a name that is not there, and whether the client knew that.
func (e *Engine) learnMissing(h *held, dir *view, name []byte) {
	key := maphash.Bytes(e.seed, name) ^ (e.tree.Serial(dir.file)<<20+uint64(h.Client))*0x9e3779b97f4a7c15
	if epoch, ok := e.missing[key]; ok && epoch == dir.epoch {
		h.Marks |= Repeated
		e.replayLookup(h, nil)
	}
	if len(e.missing) >= maxSideTable {
		clear(e.missing)
	}
	e.missing[key] = dir.epoch
}

func (e *Engine) refreshFile(h *held, file tree.FileID, attr *decode.Attr, own bool) {
	if file != 0 {
		_, v := e.viewOf(h.Client, file)
		e.refresh(h, v, attr, own)
	}
}

// forgetChange handles a change by the client whose result it was not told, so
// that the next attributes do not pass for another client's work.
func (e *Engine) forgetChange(h *held, file tree.FileID) {
	e.refreshFile(h, file, &decode.Attr{}, true)
}
