package model

import (
	"math"

	"github.com/nfssniff/nfssniff/internal/linux"
)

// reads is how much of a file a client has read, in whole pages from the start.
type reads struct {
	cached  uint32 // one more than the pages read, or 0 if it has read nothing
	dropped uint32 // the same for what another client's change took from its cache
}

func (r *reads) invalidate() { r.cached, r.dropped = 0, max(r.cached, r.dropped) }

// again notes a READ, and reports whether it fetches what the client had before
// a change. Reading on at the end of a growing file does not.
func (r *reads) again(offset, count uint64) bool {
	pages := func(bytes uint64) uint32 { return uint32(min(bytes>>linux.PageShift, math.MaxUint32-1)) + 1 }
	again := r.dropped > 0 && (offset == 0 || pages(offset) < r.dropped)
	r.cached = max(r.cached, pages(offset+count))
	if r.cached >= r.dropped {
		r.dropped = 0
	}
	return again
}
