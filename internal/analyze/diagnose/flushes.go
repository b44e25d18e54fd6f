package diagnose

import (
	"math/bits"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/linux"
	"github.com/nfssniff/nfssniff/internal/model/mount"
)

const (
	// manyFlushes make a pattern even on a server so fast that they cost little.
	manyFlushes = 50
	// largeFlush is the largest WRITE that Linux sends. From there on the bytes are the cost, and not the round trips.
	largeFlush = linux.MaxIOSize
)

// The variants of close-flush and sync-writes.
const (
	SmallFlushes       Variant = "small"
	LargeFlushes       Variant = "large"
	OverlappingFlushes Variant = "overlapping" // They are small, and several are under way at once.
)

// Flushes is what close-flush and sync-writes have in common.
type Flushes struct {
	Count   uint64 `json:"flushes"`
	Single  uint64 `json:"single_writes"` // flushes of one WRITE and no COMMIT
	Writes  uint64 `json:"writes"`
	Commits uint64 `json:"commits"`
	Bytes   uint64 `json:"bytes"`
	Time    int64  `json:"flush_seconds"` // summed over the flushes
	Forced
}

// Forced counts the flushes that the capture shows a reason for: see event.Forces. One flush can have several.
type Forced struct {
	ByLock        uint64 `json:"before_locks"`
	ByStat        uint64 `json:"before_stats"`
	ByDirectIO    uint64 `json:"direct"`
	ByMount       uint64 `json:"on_sync_mount"`
	ByHiddenClose uint64 `json:"under_delegation"`
	ByFsync       uint64 `json:"in_fsync"`
	ByWrite       uint64 `json:"in_write"`
}

func (f *Forced) note(forces event.Forces) {
	count := func(n *uint64, force event.Forces) {
		if forces&force != 0 {
			*n++
		}
	}
	count(&f.ByLock, event.ByLock)
	count(&f.ByStat, event.ByStat)
	count(&f.ByDirectIO, event.ByDirectIO)
	count(&f.ByMount, event.ByMount)
	count(&f.ByHiddenClose, event.ByHiddenClose)
	count(&f.ByFsync, event.ByFsync)
	if forces&event.ByDirectIO == 0 { // That says more.
		count(&f.ByWrite, event.ByWrite)
	}
}

// Most reports whether so many flushes are enough to name their reason as that of the finding. With
// half or fewer, its cure would leave the greater part.
func (f *Flushes) Most(flushes uint64) bool { return 2*flushes > f.Count }

// Explains reports whether a reason with so many flushes is to be named. A job may have several, so each
// needs only a quarter of the flushes, provided that those which have that much have most of them together.
func (f *Flushes) Explains(flushes uint64) bool {
	var together uint64
	for _, n := range []uint64{f.ByLock, f.ByStat, f.ByDirectIO, f.ByMount, f.ByFsync, f.ByWrite} {
		if 4*n >= f.Count {
			together += n
		}
	}
	return 4*flushes >= f.Count && f.Most(together)
}

// CloseFlush is the evidence of close-flush.
type CloseFlush struct {
	Flushes
	ClosesSeen uint64 `json:"closes_seen"` // flushes that a CLOSE on the wire followed
}

// BackgroundBytes is a vm.dirty_background_bytes under which writeback would begin within the first quarter of
// a typical burst. It is at least one full WRITE, and at most 256 MiB, which a link of LinkRate sends in two seconds.
func (e *CloseFlush) BackgroundBytes() uint64 {
	return 1 << (bits.Len64(min(max(e.Bytes/max(e.Count, 1)/4, linux.MaxIOSize), 256<<20)) - 1)
}

// SyncWrites is the evidence of sync-writes.
type SyncWrites struct {
	Flushes
	// Option is sync or noac if the mount is known to have that, async if it has neither, and otherwise "".
	Option string `json:"option"`
}

// flushTally is a tally of the WRITEs and COMMITs of one cause.
type flushTally struct {
	tally
	Flushes
}

func (t *flushTally) addFlush(c *event.Call) {
	if c.Resends > 0 { // That wait has a finding of its own.
		t.addPart(c, 0, event.Unknown)
	} else {
		t.add(c)
	}
	if !c.BeginsFlush() {
		return
	}
	t.Count++
	t.note(c.Flush.Forced)
	if c.Flush.Writes == 1 && c.Flush.Commits == 0 {
		t.Single++
	}
	t.Writes += uint64(c.Flush.Writes)
	t.Commits += uint64(c.Flush.Commits)
	t.Bytes += c.Flush.Bytes
	t.Time += c.Flush.End - c.Start + c.Unseen.Nanos()
}

// variant goes by the size of the flushes. It is empty if there are under fewest, or if they do not matter.
func (t *flushTally) variant(fewest uint64) Variant {
	switch {
	case t.Count < fewest || !t.reaches(t.Count, manyFlushes) && !t.costs(noticeable) || !t.standsOut():
		return ""
	case t.Bytes/t.Count >= largeFlush:
		return LargeFlushes
	}
	return SmallFlushes
}

// closeFlush finds time spent waiting for dirty data to be flushed at close.
type closeFlush struct {
	flushTally
	closesSeen uint64
}

func (d *closeFlush) observe(c *event.Call) {
	if c.Cause != event.Close {
		return
	}
	d.addFlush(c)
	if c.BeginsFlush() && c.Is(event.CloseSeen) {
		d.closesSeen++
	}
}

func (d *closeFlush) diagnose() Diagnosis {
	variant := d.variant(1)
	if variant == SmallFlushes && d.Time > 2*d.cost { // On average, more than two share each instant.
		variant = OverlappingFlushes
	}
	return Diagnosis{Variant: variant, Evidence: CloseFlush{d.Flushes, d.closesSeen}, Cure: d.speedUp()}
}

// syncWrites finds flushes that a writer waits for, one after another.
type syncWrites struct{ flushTally }

// Batch is how many records for each flush a cure suggests.
const Batch = 10

// fewSyncFlushes is the least that is a habit of the program. A careful save makes two or three.
const fewSyncFlushes = 5

func (d *syncWrites) observe(c *event.Call) {
	if c.Cause == event.Sync {
		d.addFlush(c)
	}
}

func (d *syncWrites) diagnose() Diagnosis {
	e := SyncWrites{Flushes: d.Flushes}
	switch s := d.mount(); {
	case s.NoAC:
		e.Option = "noac"
	case s.Known&mount.Writes == 0:
	case s.Sync:
		e.Option = "sync"
	default:
		e.Option = "async"
	}
	return Diagnosis{Variant: d.variant(fewSyncFlushes), Evidence: e, Cure: Cure{Saves: d.cost - d.cost/Batch}}
}
