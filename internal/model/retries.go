package model

import (
	"cmp"
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/linux"
)

const (
	// retryTime covers Linux's longest pause, with a third to spare for a busy client.
	retryTime = linux.LongestRetryPause * 4 / 3
	// pollTime is how soon a call that failed, or a lock that does not block, must be asked for again
	// to count as a wait. A program that waits longer has probably done other work meanwhile.
	pollTime = int64(time.Second)
)

// retries follows the replies that come at once and leave the caller waiting: for a lock
// to be granted, or for the time to try again. Such a wait lasts until the call that ends it.
type retries struct {
	clock   *clock
	waiting map[retryKey]*held
}

// retryKey is what a call has in common with the one that repeats, grants or cancels it.
type retryKey struct {
	offset, owner uint64
	client        event.HostID
	file          event.FileID
	kind          decode.Kind
	proc          decode.Proc
}

func retryKeyOf(h *held) retryKey {
	key := retryKey{h.Offset, h.owner, h.Client, cmp.Or(h.Dir, h.File), h.Kind, 0}
	switch {
	case h.Is(event.Recovery): // Each step of a recovery leads to the next.
		return recoveryKey(h)
	case h.Kind == decode.KindGranted || h.Kind == decode.KindUnlock:
		key.kind = decode.KindLock
	case h.Kind == decode.KindOther || h.Kind == decode.KindAccess: // Several procedures are of each of these kinds.
		key.proc = h.Proc
	}
	return key
}

func recoveryKey(h *held) retryKey { return retryKey{owner: uint64(h.home), client: h.Client} }

// stateIsGone are the statuses that leave nothing to close or to unlock (nfs4_close_done and nfs4_locku_done in fs/nfs/nfs4proc.c).
var stateIsGone = []string{"BAD_STATEID", "STALE_STATEID", "EXPIRED", "ADMIN_REVOKED"}

// isFinal reports whether a failed call is given up, so that the next with its key is another piece of work.
func isFinal(h *held) bool {
	switch status := h.Status.String(); h.Kind {
	case decode.KindClose, decode.KindUnlock:
		return slices.Contains(stateIsGone, status)
	case decode.KindCommit: // nfs_commit_release_pages in fs/nfs/write.c drops the data. Only RPC tries again, with a new credential.
		return h.Fault == event.DataDropped && status != "AUTH_ERROR"
	case decode.KindSetAttr: // A chown that is not permitted is followed by a chmod, which looks the same.
		return status == "PERM"
	}
	return false
}

// expect takes a call that was refused for now.
func (r *retries) expect(h *held) {
	if isFinal(h) {
		return
	}
	r.resume(h) // An earlier call may hold the same key.
	switch {
	case h.Is(event.Recovery):
		h.retryBy = h.End + recoveryGap
	case h.Postponed(), h.Status == decode.Blocked, h.Is(event.Refused) && h.Flags&decode.Blocking != 0:
		h.retryBy = h.End + retryTime
	default:
		h.retryBy = h.End + pollTime
	}
	r.waiting[retryKeyOf(h)] = h
}

// resume ends the wait of the call that h repeats, grants or cancels, if there is one.
func (r *retries) resume(h *held) {
	if len(r.waiting) == 0 {
		return
	}
	if earlier := r.waiting[retryKeyOf(h)]; earlier != nil {
		if h.Start <= earlier.retryBy {
			earlier.Until = max(earlier.Until, h.Start)
			earlier.Marks |= event.Retried
		}
		r.remove(earlier)
	}
}

// worked takes a successful call. A program's shows that its client no longer waits for a
// recovery, unless it is of a kind with which the client may be reclaiming its state.
func (r *retries) worked(h *held) {
	if len(r.waiting) == 0 || !isWork(h) || h.Kind == decode.KindOpen || h.Kind == decode.KindLock {
		return
	}
	if step := r.waiting[recoveryKey(h)]; step != nil && h.Start >= step.End {
		r.remove(step)
	}
}

// settle gives up expecting a retry if it is overdue or if forced, and reports whether none is expected.
func (r *retries) settle(h *held, forced bool) bool {
	if h.retryBy == 0 {
		return true
	}
	if r.clock.now <= h.retryBy && !forced {
		return false
	}
	h.blockUntil(r.clock.now)
	r.remove(h)
	return true
}

// blockUntil makes a lock that is still in the server's queue wait until now.
func (h *held) blockUntil(now int64) {
	if now <= h.retryBy && h.Status == decode.Blocked {
		h.Until = max(h.Until, now)
	}
}

func (r *retries) remove(h *held) {
	h.retryBy = 0
	delete(r.waiting, retryKeyOf(h))
}
