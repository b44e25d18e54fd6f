package model

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
)

// callers joins each call, by its XID, with the thread that the client's kernel says caused it.
type callers struct {
	byXID sideTable[uint32, *note.Caller] // until the call comes
	users sideTable[event.ViewID, users]
}

// users are the threads that a kernel thread may be working for on one file.
type users struct {
	writer *note.Caller // the latest that wrote it, or opened it for writing
	latest *note.Caller // the latest that did that, or opened or read it
}

// syscallOf is "" unless the kernel says which system call sent the call.
func syscallOf(h *held) string {
	if h.Caller == nil {
		return ""
	}
	return h.Caller.Syscall
}

// sent gives a call its caller.
func (t *callers) sent(h *held) {
	if len(t.byXID) > 0 {
		h.Caller = t.byXID[h.XID]
		delete(t.byXID, h.XID)
	}
}

// usesFile has the system calls that show a use of a file. A stat or a sync can flush another's data, so neither does.
var usesFile = map[string]bool{
	note.Open: true, note.Exec: true, note.Read: true, note.Fault: true, note.Write: true, note.Fsync: true, note.Close: true, note.Exit: true,
}

// used takes a call that has succeeded.
func (t *callers) used(h *held) {
	if h.View == 0 || !usesFile[syscallOf(h)] {
		return
	}
	u := t.users[h.View]
	u.latest = h.Caller
	if !h.Caller.ReadOnly && (h.Kind == decode.KindWrite || syscallOf(h) == note.Open) {
		u.writer = h.Caller
	}
	t.users.put(h.View, u)
}

// infer hands a kernel thread's call to the thread that it was sent for, if one is known. The caller of
// its flush is waiting for it, so that keeps its system call. Any other user has moved on.
func (t *callers) infer(h *held, flusher *note.Caller) {
	if !h.Caller.Kernel {
		return
	}
	user := t.users[h.View].latest
	switch {
	case flusher != nil:
		user = flusher
	case h.Kind == decode.KindWrite || h.Kind == decode.KindCommit:
		user = t.users[h.View].writer
	}
	if user == nil {
		return
	}
	inferred := *user
	inferred.Inferred = true
	if flusher == nil {
		inferred.Syscall = ""
	}
	h.Caller = &inferred
}

// attribute completes what is known of a call's caller, and so of whether the analysis is about it.
func (m *Model) attribute(h *held) {
	if h.Caller != nil {
		m.callers.infer(h, m.flushes.all.At(h.flush).caller)
	}
	switch c := h.Caller; {
	case m.options.Focus != nil:
		h.Bystander = c == nil || !m.options.Focus(c)
	case !m.OnCommand():
	case c == nil: // It may be the command's, if the event was lost or the command is an NFS client itself.
		h.Bystander = m.machines.of(h.Client) == 0
	default: // Every process waits while its kernel recovers state.
		h.Bystander = !c.InRun && (!c.Kernel || !h.Is(event.Recovery))
	}
}

// OnCommand reports whether the analysis is about the command of `run`, as far as the input has come.
func (m *Model) OnCommand() bool {
	return m.options.Focus == nil && m.options.OnlyCommand && m.machines.run
}

// focused reports whether some calls may be those of bystanders.
func (m *Model) focused() bool {
	return m.options.Focus != nil || m.OnCommand()
}
