package model

import (
	"cmp"
	"math"
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// maxLocks is the number of locks that are remembered on one file.
const maxLocks = 64

// locks remembers the locks that clients were seen to get, so that it can name a holder.
type locks struct {
	byFile sideTable[event.FileID, []lockRange]
	owners sideTable[lockState, uint64]
}

// lockState is NFSv4's name for one owner's locks on one file. Only the first request names the owner itself.
type lockState struct {
	client event.HostID
	token  uint64
}

// ownerOf returns the owner of a lock request. If the capture lacks the first one, its state stands in.
func (l *locks) ownerOf(h *held, op *decode.Op) uint64 {
	if h.Program == decode.NLM || len(op.Token()) == 0 {
		return op.Owner
	}
	state := lockState{h.Client, tokenOf(op)}
	// A first request has both an owner and a state if it comes with its reply, as from the timeline package.
	return cmp.Or(op.Owner, l.owners[state], state.token)
}

type lockRange struct {
	first, last uint64
	owner       uint64
	client      event.HostID
	exclusive   bool
}

func rangeOf(h *held, op *decode.Op) lockRange {
	r := lockRange{op.Offset, op.Offset + op.Count - 1, h.owner, h.Client, op.Flags&decode.Exclusive != 0}
	if r.last < r.first {
		r.last = math.MaxUint64 // A count of 0, or one that overflows, reaches to the end of the file.
	}
	return r
}

func (r lockRange) overlaps(s lockRange) bool  { return r.first <= s.last && s.first <= r.last }
func (r lockRange) sameOwner(s lockRange) bool { return r.client == s.client && r.owner == s.owner }

// lock takes a lock that was granted. Linux then distrusts what it has cached of the file.
func (l *locks) lock(h *held, v *view, op *decode.Op) {
	v.flags |= invalid | locked
	if h.IsNFS() {
		l.owners.put(lockState{h.Client, tokenOf(op)}, h.owner)
	}
	ranges := l.byFile[h.File]
	if len(ranges) == maxLocks {
		ranges = slices.Delete(ranges, 0, 1)
	}
	l.byFile.put(h.File, append(ranges, rangeOf(h, op)))
}

// unlock forgets whole locks even if a part is kept, since no name is better than a wrong one.
func (l *locks) unlock(h *held, op *decode.Op) {
	if ranges := l.byFile[h.File]; len(ranges) > 0 {
		freed := rangeOf(h, op)
		l.byFile[h.File] = slices.DeleteFunc(ranges, func(r lockRange) bool { return r.sameOwner(freed) && r.overlaps(freed) })
	}
}

// holder returns the client whose lock is in the way, or 0 if none was seen.
func (l *locks) holder(h *held, op *decode.Op) event.HostID {
	wanted := rangeOf(h, op)
	for _, r := range slices.Backward(l.byFile[h.File]) {
		if !r.sameOwner(wanted) && r.overlaps(wanted) && (r.exclusive || wanted.exclusive) {
			return r.client
		}
	}
	return 0
}

func (l *locks) forget(file event.FileID) { delete(l.byFile, file) }
