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

// doubtedCalls holds them until there is evidence.
type doubtedCalls struct {
	calls       []doubtedCall // oldest first
	passedBytes uint64        // of those that never got any
}

func (d *doubtedCalls) keep(caller *side, r *stream.Record, now int64) {
	if len(d.calls) == maxDoubted {
		d.dropOldest()
	}
	kept := *r
	kept.Bytes = slices.Clone(r.Bytes[:min(len(r.Bytes), stream.MaxKeptUnpaired)])
	kept.Cut = r.Cut || len(kept.Bytes) < len(r.Bytes)
	d.calls = append(d.calls, doubtedCall{kept, caller, caller.conn.id, now})
}

// find returns a place in d.calls, or -1.
func (d *doubtedCalls) find(caller *side, xid uint32) int {
	for i := range d.calls {
		if c := &d.calls[i]; c.caller == caller && c.record.XID == xid && c.connID == caller.conn.id {
			return i
		}
	}
	return -1
}

func (d *doubtedCalls) dropOldest() {
	d.passedBytes += uint64(d.calls[0].record.Size)
	d.calls = slices.Delete(d.calls, 0, 1)
}

func (d *doubtedCalls) expire(before int64) {
	for len(d.calls) > 0 && d.calls[0].keptAt < before {
		d.dropOldest()
	}
}

// Confirm implements stream.Sink.
func (d *side) Confirm(xid uint32) {
	t := d.conn.tracker
	if i := t.doubted.find(d, xid); i >= 0 {
		record := t.doubted.calls[i].record
		t.doubted.calls = slices.Delete(t.doubted.calls, i, i+1)
		t.call(d, &record)
	}
}
