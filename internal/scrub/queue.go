package scrub

import (
	"github.com/nfssniff/nfssniff/internal/wire/packet"
	"github.com/nfssniff/nfssniff/internal/wire/stream"
)

// These bound the memory behind a packet whose record is not whole. Tests lower them.
var (
	maxWaiting      = 1 << 19   // packets, of about 200 bytes each
	maxWaitingBytes = 128 << 20 // of their records and notes, which large listings can make far more than that
)

// held is a packet that waits for the records in it.
type held struct {
	at      stream.Stamp
	notes   []byte // as they may stay
	unread  bool
	cost    int          // bytes of its notes, and of the records that were found while it was the newest
	segment              // Its flow is nil if the packet has none.
	piece   packet.Piece // the part of the segment that the packet had
}

// queue is the held packets, whose frames follow each other.
type queue struct {
	slots        []held // a ring whose size is a power of two
	first, after uint64 // frames
	cost         int    // of all
}

func (q *queue) len() int { return int(q.after - q.first) }

func (q *queue) newest() uint64 { return q.after - 1 }

func (q *queue) oldest() *held { return q.find(q.first) }

// find returns nil if the packet has left.
func (q *queue) find(frame uint64) *held {
	if frame < q.first || frame >= q.after {
		return nil
	}
	return &q.slots[frame%uint64(len(q.slots))]
}

func (q *queue) add(h held) {
	if q.len() == 0 {
		q.first, q.after = h.at.Frame, h.at.Frame
	}
	if q.len() == len(q.slots) {
		wider := make([]held, max(2*len(q.slots), 1<<8))
		for frame := q.first; frame < q.after; frame++ {
			wider[frame%uint64(len(wider))] = *q.find(frame)
		}
		q.slots = wider
	}
	q.after++
	*q.find(h.at.Frame) = h
	q.charge(len(h.notes))
}

// charge counts bytes that are kept at least until the newest packet has left.
func (q *queue) charge(bytes int) {
	if h := q.find(q.newest()); h != nil {
		h.cost += bytes
		q.cost += bytes
	}
}

func (q *queue) full() bool { return q.len() > maxWaiting || q.cost > maxWaitingBytes }

func (q *queue) drop() {
	q.cost -= q.oldest().cost
	*q.oldest() = held{}
	q.first++
}
