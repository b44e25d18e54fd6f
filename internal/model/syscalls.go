package model

import (
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
)

// Where the client's kernel says which system call sent a call, its cause is seen and need not be inferred.

// seenFlush is why a WRITE or a COMMIT was sent. It has no cause if the kernel does not say.
type seenFlush struct {
	cause event.Cause
	force event.Forces
}

var flushOfSyscall = map[string]seenFlush{
	note.Close: {cause: event.Close}, note.Exit: {cause: event.Close}, note.Exec: {cause: event.Close},
	// A program does these to a file that it has written. Each flushes it, and leaves nothing for the close.
	note.Utime: {cause: event.Close}, note.Chmod: {cause: event.Close}, note.Chown: {cause: event.Close}, note.Rename: {cause: event.Close},
	note.Truncate: {cause: event.Close},

	note.Fsync: {event.Sync, event.ByFsync}, note.Write: {event.Sync, event.ByWrite},
	note.Lock: {event.Sync, event.ByLock}, note.Stat: {event.Sync, event.ByStat},
}

func seenFlushOf(h *held) seenFlush {
	switch {
	case h.Caller == nil:
		return seenFlush{}
	case h.Caller.Kernel && h.Kind == decode.KindWrite: // Its COMMIT can end anyone's flush.
		return seenFlush{cause: event.Background}
	}
	return flushOfSyscall[h.Caller.Syscall]
}

// changesHands reports whether a call begins another flush, as when a close takes over from writeback.
// A caller waits for all of its file's WRITEs, so a kernel thread's stay in its flush while that is under way.
func (f *flush) changesHands(h *held) bool {
	next := seenFlushOf(h)
	if next.cause == event.Background && (f.inFlight > 0 || f.is(uncommitted|postponed) || h.Is(event.Rewritten)) {
		return false
	}
	return f.seen.cause != event.NoCause && next.cause != event.NoCause && next != f.seen
}

// see takes each call of a flush. The first that shows a cause decides.
func (f *flush) see(h *held) {
	if h.Caller == nil || f.seen.cause != event.NoCause {
		return
	}
	f.seen = seenFlushOf(h)
	if !h.Caller.Kernel {
		f.caller = h.Caller
	}
	// On a sync mount, every write() waits.
	f.force(f.seen.force, f.seen.force != event.ByWrite || f.Forced&event.ByMount == 0)
}

func opens(h *held) bool { return syscallOf(h) == note.Open || syscallOf(h) == note.Exec }

// seeGetAttr corrects the cause that the cache model has given a GETATTR whose system call is known.
func (c *caches) seeGetAttr(h *held, rules *cacheRules, directory bool) {
	switch least := rules.RegMin; {
	case opens(h): // It may be of a directory on the way, which only its reply is sure to show: see seeOpen.
	case h.Cause == event.Open: // The model took its cache for fresh, and the kernel did not.
		if directory {
			least = rules.DirMin
		}
		h.Cause = event.Invalidated
		if h.Age >= int64(least)*int64(time.Second) {
			h.Cause = event.Expired
		}
	default:
		h.Marks &^= event.Reopened
	}
	h.mark(event.Seen, h.Cause != event.NoCause && !h.Is(event.Likely) && h.Cause != event.Uncached)
}

// openWouldSend reports whether a GETATTR is put down to the cache, though close-to-open would have sent it whatever was cached.
func (c *caches) openWouldSend(h *held) bool {
	return (h.Cause == event.Expired || h.Cause == event.Invalidated) && c.rulesOf(h).CTO && !h.Is(event.OnDirectory) && !h.view.has(opensSeen)
}

// seeOpen takes the reply to a call that an open sent.
func (c *caches) seeOpen(h *held) {
	if c.openWouldSend(h) {
		c.makeOpen(h)
		h.Marks |= event.Seen
	}
}
