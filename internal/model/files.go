package model

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/attrcache"
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/table"
)

// files adds to the tree each client's view of each file, and what keeps a file from being folded.
type files struct {
	tree   *tree.Tree
	points mountPoints
	shown  event.Files // one of those two: see Options.LocalPaths
	clock  *clock
	states table.Rows[fileState] // by FileID
	views  table.Pool[view]
	owners owners
	later  table.Index              // every view but a file's first
	latest table.Rows[event.FileID] // by HostID, the file of a client's latest call
}

type fileState struct {
	view    event.ViewID // the first of a list
	changer event.HostID // the client that last changed or removed it, or 0
	pins    uint32       // the held calls that refer to the file
	used    uint32       // when it was last used: see usedStamp
	owner   uint16       // see owners
}

func viewHash(client event.HostID, file event.FileID) uint32 {
	return uint32((uint64(client)<<32 | uint64(file)) * 0x9e3779b97f4a7c15 >> 32)
}

func (f *files) view(id event.ViewID) *view { return f.views.At(uint32(id)) }

// viewOf returns a client's view of a file, which it makes if need be.
func (f *files) viewOf(client event.HostID, file event.FileID) (event.ViewID, *view) {
	state := f.states.At(uint32(file))
	state.used = usedStamp(f.clock.now)
	first := f.view(state.view)
	if state.view != 0 && first.client == client {
		return state.view, first
	}
	if id := f.laterView(client, file); id != 0 {
		return id, f.view(id)
	}
	row, v := f.views.New()
	v.client, v.file = client, file
	if state.view == 0 {
		state.view = event.ViewID(row)
	} else {
		v.next, first.next = first.next, event.ViewID(row)
		f.later.Add(viewHash(client, file), row)
	}
	return event.ViewID(row), v
}

// findView returns a client's view of a file, or 0 if it has none.
func (f *files) findView(client event.HostID, file event.FileID) event.ViewID {
	if first := f.states.Peek(uint32(file)).view; f.view(first).client == client {
		return first
	}
	return f.laterView(client, file)
}

func (f *files) laterView(client event.HostID, file event.FileID) event.ViewID {
	isIt := func(row uint32) bool { return f.views.At(row).client == client && f.views.At(row).file == file }
	return event.ViewID(f.later.Find(viewHash(client, file), isIt))
}

// appendViews appends every client's view of a file.
func (f *files) appendViews(views []event.ViewID, file event.FileID) []event.ViewID {
	for id := f.states.Peek(uint32(file)).view; id != 0; id = f.view(id).next {
		views = append(views, id)
	}
	return views
}

// shared reports whether several clients have a view of a file.
func (f *files) shared(file event.FileID) bool {
	return f.view(f.states.Peek(uint32(file)).view).next != 0
}

// delegate returns another client that has a delegation for the call's file, or 0.
func (f *files) delegate(h *held) event.HostID {
	for id := f.states.Peek(uint32(h.File)).view; id != 0; id = f.view(id).next {
		if v := f.view(id); v.has(delegated) && v.client != h.Client {
			return v.client
		}
	}
	return 0
}

// listed reports whether a client has listed a directory.
func (f *files) listed(client event.HostID, dir event.FileID) bool {
	if dir == 0 {
		return false
	}
	_, v := f.viewOf(client, dir)
	return v.has(listed)
}

// locate finds the file and the directory that an operation is about.
func (f *files) locate(h *held, op *decode.Op) {
	latest := f.latest.At(uint32(h.Client))
	file := f.tree.InternAfter(*latest, h.Server, op.Handle)
	*latest = file
	table.Prefetch(f.view(f.states.Peek(uint32(file + 1)).view))
	f.setFile(h, file)
	if len(op.Name) == 0 {
		return
	}
	h.Dir = file
	f.pin(file)
	// The reply to any other call says which file the name leads to.
	if op.Kind == decode.KindRemove || op.Kind == decode.KindRename {
		f.setFile(h, f.tree.Child(file, op.Name))
	}
}

// setFile makes a file the subject of a call, and pins it.
func (f *files) setFile(h *held, file event.FileID) {
	if file == 0 || file == h.File {
		return
	}
	f.unpin(h.File)
	h.File = file
	h.View, h.view = f.viewOf(h.Client, file)
	f.pin(file)
}

func (f *files) pin(file event.FileID) {
	if file != 0 {
		f.states.Peek(uint32(file)).pins++
	}
}

func (f *files) unpin(file event.FileID) {
	if file != 0 {
		f.states.Peek(uint32(file)).pins--
	}
}

// foldable reports whether a file is in use by no held call, and as the directory of no name.
func (f *files) foldable(file event.FileID) bool {
	return f.states.Peek(uint32(file)).pins == 0 && f.tree.Serial(file) != 0 && f.tree.IsLeaf(file)
}

// forget frees a file and its views.
func (f *files) forget(file event.FileID, views []event.ViewID) {
	for _, id := range views {
		f.later.Remove(viewHash(f.view(id).client, file), uint32(id))
		f.views.Free(uint32(id))
	}
	f.states.Clear(uint32(file))
	f.tree.Forget(file)
}

// view is what one client knows of one file, as the kernel keeps it in an nfs_inode.
// A handle belongs to a server, but a cache belongs to a client. It fits one cache line.
type view struct {
	change uint64 // the last change attribute that the client was told, or 0
	client event.HostID
	file   event.FileID
	next   event.ViewID // another client's view of the file
	writer uint32       // its row in flushes.writers, or 0

	cache        attrcache.Entry
	alternatives [event.MaxAlternatives]attrcache.Entry

	epoch      uint16 // For a directory, it goes up with each change that the client hears of.
	namedEpoch uint16 // one more than its directory's epoch when the client learned its name
	streak     uint8  // GETATTRs in quick succession
	opens      uint8  // the latest GETATTRs in a row that only an open explains
	flags      viewFlags
}

type viewFlags uint16

const (
	justCreated      viewFlags = 1 << iota // An exclusive create made it, and a SETATTR must follow.
	opensSeen                              // The protocol shows its opens, so a GETATTR is never one.
	heldOpen                               // It was seen to be opened, and a CLOSE will be seen too.
	delegated                              // The client may open and close it without a call.
	revalForced                            // A mount calls for a GETATTR, whatever is cached.
	invalid                                // The client's own read, change or lock has left some attributes unknown, so a stat must ask.
	locked                                 // The client has locked it.
	lockedLocally                          // It has done so without telling the server, as under nolock.
	changedElsewhere                       // Another client has changed it.
	outdone                                // The latest change that the client knows of was not its own.
	unlinked                               // The client has removed or replaced it.
	listed                                 // The client has listed this directory.
	mountPoint                             // It has been weighed as an export under its present name.
)

// has reports whether the view has any of the flags.
func (v *view) has(flags viewFlags) bool { return v.flags&flags != 0 }

// opened takes a successful OPEN.
func (v *view) opened(op *decode.Op) {
	v.flags |= opensSeen | heldOpen
	if op.Flags&decode.Delegated != 0 {
		v.flags |= delegated
	}
}
