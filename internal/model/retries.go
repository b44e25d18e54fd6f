package model

import (
	"hash/maphash"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/model/tree"
)

// Some replies come at once and leave the caller waiting: for a lock to be
// granted, or for the time to try again. Such a call's wait lasts until the call
// that ends it.
const (
	// retryTime covers Linux's longest pause, 30 s between requests for a lock.
	retryTime = int64(40 * time.Second)
	// pollTime is how soon a lock that does not block must be asked for again to count as a wait.
	pollTime = int64(time.Second)
)

// The statuses with which a server says that it does not know a client.
const (
	staleClientID decode.Status = 10022
	staleStateID  decode.Status = 10023
	badSession    decode.Status = 10052
)

// LostState reports whether a status makes a client set up its session and its
// opens again, and then repeat the call.
func LostState(s decode.Status) bool {
	return s == staleClientID || s == staleStateID || s == badSession
}

// Postponed reports whether a client answers a status by sending the call again later.
func Postponed(s decode.Status) bool { return s == decode.Jukebox || s == decode.Grace || LostState(s) }

type retryKey struct {
	offset, owner uint64
	client        HostID
	file          tree.FileID
	kind          decode.Kind
}

func (e *Engine) retryKeyOf(h *held) retryKey {
	key := retryKey{h.Offset, h.owner, h.Client, h.File, h.Kind}
	if h.Dir != 0 {
		key.file, key.owner = h.Dir, maphash.Bytes(e.seed, e.tree.Text(h.name))
	}
	if h.Kind == decode.KindGranted || h.Kind == decode.KindUnlock {
		key.kind = decode.KindLock
	}
	return key
}

// expectRetry takes a call that failed.
func (e *Engine) expectRetry(row uint32, h *held, op *decode.Op) {
	patience := retryTime
	switch {
	case h.Kind == decode.KindLock && (h.Status == decode.Blocked || h.Status == decode.Denied):
		h.Marks |= Refused
		h.Holder = e.holder(h, op)
		if h.Status == decode.Denied && h.Flags&decode.Blocking == 0 {
			patience = pollTime
		}
	case !Postponed(h.Status):
		return
	default:
		if h.Dir != 0 { // the wait is the file's, though this reply does not lead to it
			e.setFile(&h.Event, e.tree.Child(h.Dir, op.Name))
		}
		if h.Status == decode.Jukebox {
			h.Holder = e.delegate(h)
		}
	}
	e.resume(h) // an earlier call may hold the same key
	h.retryBy = h.End + patience
	e.retries[e.retryKeyOf(h)] = row
}

// resume ends the wait of the call that h tries again, grants or cancels.
func (e *Engine) resume(h *held) {
	key := e.retryKeyOf(h)
	if row, ok := e.retries[key]; ok {
		earlier := e.held.At(row)
		if h.Start <= earlier.retryBy {
			earlier.Until = max(earlier.Until, h.Start)
		}
		earlier.retryBy = 0
		delete(e.retries, key)
	}
}

// retrySettled gives up waiting for a retry when it is overdue, or if forced.
func (e *Engine) retrySettled(h *held, forced bool) bool {
	overdue := e.now > h.retryBy
	if !overdue && !forced {
		return false
	}
	if !overdue && h.Status == decode.Blocked {
		h.Until = max(h.Until, e.now) // it is still in the server's queue
	}
	h.retryBy = 0
	delete(e.retries, e.retryKeyOf(h))
	return true
}
