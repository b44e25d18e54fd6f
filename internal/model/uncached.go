package model

import (
	"time"

	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/model/tree"
)

// A client with no attribute cache asks about each directory of a path twice,
// for the right to search it and for its entries, and then about the file. One
// such walk could be a program listing a directory twice, so they are weighed
// against the client's other GETATTRs.
const (
	walkWeight   = 16 // outweighs the GETATTRs of a path seven directories deep
	uncachedFrom = 40
	uncachedMost = 96
	minStreak    = 4
	streakGap    = int64(2500 * time.Millisecond) // below the least default timeout
)

type uncachedEvidence struct {
	last    tree.FileID // of the previous GETATTR
	doubled bool        // the previous two were of one directory that is asked about again and again
	on      bool
	score   uint8
	volume  tree.Volume
}

// looksUncached weighs a GETATTR, and reports whether its mount seems to have
// attribute caching off.
func (e *Engine) looksUncached(h *held, v *view, directory bool) bool {
	if e.options.Mount.Stated&mount.Timeouts != 0 {
		return false // the user said how it is mounted
	}
	u := &e.hosts.client(h.Client).uncached
	if v.cache.Known() && h.Age < streakGap {
		v.streak = min(v.streak+1, minStreak)
	} else {
		v.streak = 0
	}
	if u.doubled && !directory {
		e.noteWalk(h, u)
	} else if u.score > 0 && e.tree.Volume(h.File) == u.volume {
		u.score--
		u.on = u.on && u.score > 0
	}
	u.doubled = directory && u.last == h.File && v.streak >= minStreak
	u.last = h.File
	volume := e.tree.Volume(h.File)
	return u.on && (volume == u.volume || volume == 0)
}

// weighLookup counts a walk that ends in a LOOKUP, as one to a missing file does.
func (e *Engine) weighLookup(h *held) {
	if u := &e.hosts.client(h.Client).uncached; u.doubled && u.last == h.Dir {
		e.noteWalk(h, u)
		u.doubled, u.last = false, 0
	}
}

func (e *Engine) noteWalk(h *held, u *uncachedEvidence) {
	u.score, u.volume = min(u.score+walkWeight, uncachedMost), e.tree.Volume(u.last)
	if u.on || u.score < uncachedFrom {
		return
	}
	u.on = true
	// The walks that made the case were taken for opens.
	queued := e.hosts.client(h.Client).queue.items()
	for _, item := range queued[max(len(queued)-uncachedMost, 0):] {
		if earlier := e.held.At(item.row); earlier.Cause == Open && h.Start-item.at < streakGap && e.tree.Volume(earlier.File) == u.volume {
			earlier.Cause = Uncached
		}
	}
}
