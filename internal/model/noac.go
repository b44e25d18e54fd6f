package model

import (
	"time"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/linux"
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/table"
)

// A client with no attribute cache walks a path by asking about each directory twice,
// for the right to search it and for its entries, and then about the file. A program
// that lists a directory twice looks the same, so each walk adds to a score, and
// every other GETATTR takes one away.
const (
	// deepestWalk is the most directories in a path whose walk still gains more than it costs.
	deepestWalk = 7
	walkScore   = 2 * (deepestWalk + 1)
	// noacScore is more than two walks can reach, as two can be chance.
	noacScore = 5 * walkScore / 2
	// maxScore is how many GETATTRs with no walk among them end the case, as after a remount.
	maxScore = 6 * walkScore

	// A directory counts once it has been asked about minStreak times, which is in two
	// walks, each time within streakGap. That is before any default timeout can end.
	minStreak = 4
	streakGap = linux.AcRegMin*int64(time.Second) - int64(500*time.Millisecond)
)

// noacDetector tells from the GETATTRs whether a mount has attribute caching off.
type noacDetector struct {
	tree    *tree.Tree
	latest  func(client event.HostID, n int) []timed // see backlog.latest
	clients table.Rows[noacCase]
}

// noacCase is the evidence against one client.
type noacCase struct {
	last    event.FileID // of the previous GETATTR
	doubled bool         // The previous two were of one directory, which is on a streak.
	proven  bool
	score   uint8
	volume  tree.Volume // where the walks are
}

// weighGetAttr reports whether the call's mount seems to have attribute caching off.
func (d *noacDetector) weighGetAttr(h *held, v *view, directory bool) bool {
	c, volume := d.clients.At(uint32(h.Client)), d.tree.Volume(h.File)
	if v.cache.Known() && h.Age < streakGap {
		v.streak = min(v.streak+1, minStreak)
	} else {
		v.streak = 0
	}
	if c.doubled && !directory {
		d.walked(h, c)
	} else if c.score > 0 && volume == c.volume {
		c.score--
		c.proven = c.proven && c.score > 0
	}
	c.doubled = directory && c.last == h.File && v.streak >= minStreak
	c.last = h.File
	return d.covers(h)
}

// covers reports whether the case is proven for the file system that a call is on.
func (d *noacDetector) covers(h *held) bool {
	c := d.clients.Peek(uint32(h.Client))
	return c.proven && (d.tree.Volume(h.File) == c.volume || d.tree.Volume(h.File) == 0)
}

// weighLookup counts a walk that ends in a LOOKUP, as one to a missing file does.
func (d *noacDetector) weighLookup(h *held) {
	if c := d.clients.At(uint32(h.Client)); c.doubled && c.last == h.Dir {
		d.walked(h, c)
		c.doubled, c.last = false, 0
	}
}

func (d *noacDetector) walked(h *held, c *noacCase) {
	c.score, c.volume = min(c.score+walkScore, maxScore), d.tree.Volume(c.last)
	if c.proven || c.score < noacScore {
		return
	}
	c.proven = true
	// The walks that made the case were taken for opens.
	for _, item := range d.latest(h.Client, maxScore) {
		if earlier := item.held; earlier.Cause == event.Open && h.Start-earlier.Start < streakGap && d.tree.Volume(earlier.File) == c.volume {
			earlier.Cause = event.Uncached
		}
	}
}
