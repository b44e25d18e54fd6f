package model

import (
	"math"
	"slices"

	"github.com/nfssniff/nfssniff/decode"
)

// maxLocks is the number of locks that are remembered on one file.
const maxLocks = 64

// lockRange is a lock that a client was seen to get.
type lockRange struct {
	first, last uint64
	owner       uint64
	client      HostID
	exclusive   bool
}

func rangeOf(h *held, op *decode.Op) lockRange {
	r := lockRange{op.Offset, op.Offset + op.Count - 1, op.Owner, h.Client, op.Flags&decode.Exclusive != 0}
	if op.Count == 0 || r.last < r.first {
		r.last = math.MaxUint64 // to the end of the file
	}
	return r
}

func (r lockRange) overlaps(s lockRange) bool  { return r.first <= s.last && s.first <= r.last }
func (r lockRange) sameOwner(s lockRange) bool { return r.client == s.client && r.owner == s.owner }

func (e *Engine) lock(h *held, op *decode.Op) {
	if len(e.locks) >= maxSideTable {
		clear(e.locks)
	}
	locks := e.locks[h.File]
	if len(locks) == maxLocks {
		locks = slices.Delete(locks, 0, 1)
	}
	e.locks[h.File] = append(locks, rangeOf(h, op))
}

// unlock forgets whole locks, even if a part is kept: no name is better than a wrong one.
func (e *Engine) unlock(h *held, op *decode.Op) {
	if locks := e.locks[h.File]; len(locks) > 0 {
		freed := rangeOf(h, op)
		e.locks[h.File] = slices.DeleteFunc(locks, func(r lockRange) bool { return r.sameOwner(freed) && r.overlaps(freed) })
	}
}

// holder returns the client whose lock is in the way, or 0 if none was seen.
func (e *Engine) holder(h *held, op *decode.Op) HostID {
	wanted := rangeOf(h, op)
	for _, r := range slices.Backward(e.locks[h.File]) {
		if !r.sameOwner(wanted) && r.overlaps(wanted) && (r.exclusive || wanted.exclusive) {
			return r.client
		}
	}
	return 0
}

// delegate returns another client that has a delegation for the call's file, or 0.
func (e *Engine) delegate(h *held) HostID {
	for id := e.files.At(uint32(h.File)).view; id != 0; id = e.view(id).next {
		if v := e.view(id); v.flags&delegated != 0 && v.client != h.Client {
			return v.client
		}
	}
	return 0
}
