package exchange

import (
	"github.com/nfssniff/nfssniff/internal/table"
	"github.com/nfssniff/nfssniff/internal/wire/stream"
)

// earlyReply is the start of a reply whose call has not been seen.
type earlyReply struct {
	bytes     []byte
	last      stream.Stamp
	place     stream.Place
	keptAt    int64
	size      int
	portsHash uint64 // of the caller
	xid       uint32
	row       uint32 // 0 once it is paired
}

// earlyReplies is a ring, whose entries keep their buffers.
type earlyReplies struct {
	ring          table.Rows[earlyReply] // from row 1
	index         table.Index
	oldest, count uint32

	withoutCall uint64 // replies that were dropped unpaired
	evicted     uint64 // those of them that were dropped to make room
}

func (e *earlyReplies) row(age uint32) uint32 { return (e.oldest+age)%maxEarlyReplies + 1 }

func (e *earlyReplies) find(caller *side, xid uint32) *earlyReply {
	if e.count == 0 {
		return nil
	}
	row := e.index.Find(hashXID(caller.portsHash, xid), func(row uint32) bool {
		r := e.ring.At(row)
		return r.xid == xid && r.portsHash == caller.portsHash
	})
	if row == 0 {
		return nil
	}
	return e.ring.At(row)
}

func (e *earlyReplies) remove(r *earlyReply) {
	e.index.Remove(hashXID(r.portsHash, r.xid), r.row)
	r.row = 0
}

// answers reports whether a reply is waiting that a call sent at the given time could have caused.
func (e *earlyReplies) answers(caller *side, xid uint32, at int64) bool {
	r := e.find(caller, xid)
	return r != nil && r.last.Time >= at-clockSkew
}

func (e *earlyReplies) keep(caller *side, r *stream.Record, now int64) {
	if r.Skipped > 0 {
		e.withoutCall++ // Its call was given up while it was being read.
		return
	}
	if e.count == maxEarlyReplies && e.dropOldest() {
		e.evicted++
	}
	row := e.row(e.count)
	e.count++
	kept := e.ring.At(row)
	*kept = earlyReply{
		bytes: append(kept.bytes[:0], r.Bytes[:min(len(r.Bytes), stream.MaxKeptUnpaired)]...),
		last:  r.Last, place: r.Place, keptAt: now, size: int(r.Size), portsHash: caller.portsHash, xid: r.XID, row: row,
	}
	e.index.Add(hashXID(kept.portsHash, kept.xid), row)
}

// dropOldest reports whether the entry that it dropped was still unpaired.
func (e *earlyReplies) dropOldest() bool {
	r := e.ring.At(e.row(0))
	e.oldest, e.count = (e.oldest+1)%maxEarlyReplies, e.count-1
	if r.row == 0 {
		return false
	}
	e.remove(r)
	e.withoutCall++
	return true
}

func (e *earlyReplies) expire(before int64) {
	for e.count > 0 && e.ring.At(e.row(0)).keptAt < before {
		e.dropOldest()
	}
}
