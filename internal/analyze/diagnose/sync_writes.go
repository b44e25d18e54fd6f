package diagnose

import (
	"fmt"

	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
)

const (
	manySyncFlushes = 50
	fewSyncFlushes  = 5
)

// syncWrites finds small flushes that a writer waits for, one after another.
type syncWrites struct{ flushTally }

func (d *syncWrites) observe(ev *model.Event) {
	if ev.Cause == model.Sync {
		d.addFlush(ev)
	}
}

func (d *syncWrites) explain(f *Finding) bool {
	if d.flushes < fewSyncFlushes || d.flushes < manySyncFlushes && d.cost < noticeable || !d.standsOut() {
		return false
	}
	size := "Small synchronous"
	if d.bytes/d.flushes >= largeFlush {
		size = "Synchronous"
	}
	f.Title = fmt.Sprintf("%s writes cost %s in %s", size, units.Duration(d.cost), d.where())
	f.Seen = fmt.Sprintf("%s of %s on average, each made stable (%s) while the writing went on",
		units.Plural(d.flushes, "flush"), units.Bytes(d.bytes/d.flushes), units.Duration(d.span/int64(d.flushes)))
	f.Likely = "O_SYNC, fsync after every record, or a sync or noac mount"
	f.Do = "Batch the records; drop O_SYNC or the sync mount option"
	f.Risk = "A crash loses the batch that was not yet flushed"
	return true
}
