package exchange

import (
	"slices"

	"github.com/nfssniff/nfssniff/internal/wire/stream"
)

// doubtedCall looks like a call, but may be part of a file. It counts only
// once it gets a reply, or the next record starts where it ends.
type doubtedCall struct {
	record stream.Record
	caller *side
	connID uint64
	keptAt int64
}

func (t *Tracker) keepDoubted(caller *side, r *stream.Record) {
	if len(t.doubted) == maxDoubted {
		t.dropOldestDoubted()
	}
	kept := *r
	kept.Bytes = slices.Clone(r.Bytes[:min(len(r.Bytes), stream.MaxKeptUnpaired)])
	kept.Cut = r.Cut || len(kept.Bytes) < len(r.Bytes)
	t.doubted = append(t.doubted, doubtedCall{kept, caller, caller.conn.id, t.clock})
}

// findDoubted returns a place in t.doubted, or -1.
func (t *Tracker) findDoubted(caller *side, xid uint32) int {
	for i := range t.doubted {
		if c := &t.doubted[i]; c.caller == caller && c.record.XID == xid && c.connID == caller.conn.id {
			return i
		}
	}
	return -1
}

// Confirm implements stream.Sink.
func (d *side) Confirm(xid uint32) {
	t := d.conn.tracker
	if i := t.findDoubted(d, xid); i >= 0 {
		record := t.doubted[i].record
		t.doubted = slices.Delete(t.doubted, i, i+1)
		t.call(d, &record)
	}
}

func (t *Tracker) dropOldestDoubted() {
	t.streams.PassedBytes += uint64(t.doubted[0].record.Size)
	t.doubted = slices.Delete(t.doubted, 0, 1)
}

func (t *Tracker) expireDoubted(before int64) {
	for len(t.doubted) > 0 && t.doubted[0].keptAt < before {
		t.dropOldestDoubted()
	}
}
