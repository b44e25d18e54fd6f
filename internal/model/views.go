package model

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/model/attrcache"
	"github.com/nfssniff/nfssniff/internal/model/tree"
)

// fileState is what the engine adds to a file of the tree.
type fileState struct {
	view ViewID // the first of a list
	pins uint32 // held events that refer to the file
	used uint32 // when it was last used: see usedStamp
}

// view is what one client knows of one file: a handle belongs to a server, but a
// cache belongs to a client.
type view struct {
	change uint64 // the last change attribute that it was told, or 0
	client HostID
	file   tree.FileID
	next   ViewID
	writer uint32

	cache        attrcache.Entry
	alternatives [MaxAlternatives]attrcache.Entry

	epoch      uint16 // for a directory: goes up with each change that the client hears of
	namedEpoch uint16 // one more than its directory's epoch when the client learned its name
	streak     uint8  // GETATTRs in quick succession
	opens      uint8  // recent GETATTRs that only an open explains
	flags      viewFlags
}

type viewFlags uint8

const (
	justCreated viewFlags = 1 << iota // by an exclusive create, which needs a SETATTR before anything else
	opensSeen                         // the protocol shows this file's opens, so a GETATTR is never one
	heldOpen                          // it was seen to be opened, and a CLOSE will be seen too
	delegated                         // the client may open and close it without a word
	obliged                           // a mount or a new lock calls for a GETATTR, whatever is cached
	accessed                          // it was read without fresh attributes, so a stat must ask for the access time
	mountPoint                        // it has been weighed as an export under its present name
)

// opened takes a successful open.
func (v *view) opened(op *decode.Op) {
	if v.flags |= opensSeen | heldOpen; op.Flags&decode.Delegated != 0 {
		v.flags |= delegated
	}
}

func viewHash(client HostID, file tree.FileID) uint32 {
	return uint32((uint64(client)<<32 | uint64(file)) * 0x9e3779b97f4a7c15 >> 32)
}

func (e *Engine) view(id ViewID) *view { return e.views.At(uint32(id)) }

// viewOf returns a client's view of a file, which it makes if need be.
func (e *Engine) viewOf(client HostID, file tree.FileID) (ViewID, *view) {
	state := e.files.At(uint32(file))
	state.used = usedStamp(e.now)
	if state.view == 0 {
		row, v := e.views.New()
		v.client, v.file, state.view = client, file, ViewID(row)
		return state.view, v
	}
	first := e.view(state.view)
	if first.client == client {
		return state.view, first
	}
	hash := viewHash(client, file)
	row := e.laterViews.Find(hash, func(row uint32) bool {
		v := e.views.At(row)
		return v.client == client && v.file == file
	})
	if row == 0 {
		var v *view
		row, v = e.views.New()
		v.client, v.file = client, file
		v.next, first.next = first.next, ViewID(row)
		e.laterViews.Add(hash, row)
	}
	return ViewID(row), e.views.At(row)
}

// pin keeps a file from being folded while an event refers to it.
func (e *Engine) pin(file tree.FileID) tree.FileID {
	e.files.At(uint32(file)).pins++
	return file
}

func (e *Engine) unpin(file tree.FileID) {
	if file != 0 {
		e.files.Peek(uint32(file)).pins--
	}
}

// setFile makes file the subject of an event.
func (e *Engine) setFile(ev *Event, file tree.FileID) {
	if file == 0 || file == ev.File {
		return
	}
	e.unpin(ev.File)
	ev.File = file
	ev.View, _ = e.viewOf(ev.Client, file)
	e.files.Peek(uint32(file)).pins++
}

// ClientOf returns the client that a view belongs to.
func (e *Engine) ClientOf(id ViewID) HostID { return e.view(id).client }
