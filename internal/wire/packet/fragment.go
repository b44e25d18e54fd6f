package packet

import (
	"slices"
	"time"
)

const (
	// maxDatagrams is how many fragmented datagrams are remembered, of up to 64 KiB each.
	maxDatagrams = 1024
	maxDatagram  = 1<<16 - 1
	// fragmentTimeout is how long a datagram waits for its next fragment. Fragments
	// leave back to back, and the head must be out before its call is sent again,
	// which Linux does after as little as 100 ms.
	fragmentTimeout = int64(50 * time.Millisecond)
)

type datagramKey struct {
	src, dst [16]byte
	id       uint32
	protocol byte // 0 for IPv6, whose fragments need not agree on it
}

// fragment is one piece of a datagram.
type fragment struct {
	key          datagramKey
	protocol     byte
	more         bool
	offset, size int
	data         []byte // the captured part of size bytes
}

// Piece is a fragment as it lay in its packet.
type Piece struct {
	Frame        uint64
	Offset, Size int    // in the IP payload
	Missing      int    // bytes at its end that the snap length took
	ID           uint32 // of its datagram
	More         bool
}

// span is a run of a datagram's bytes.
type span struct{ from, to int }

// datagram is being reassembled. Once done, it stays a while to absorb copies of its fragments.
type datagram struct {
	key         datagramKey
	first, last Stamp
	bytes       []byte
	spans       []span // seen on the wire; in order, and none touches another
	pieces      []Piece
	size        int // 0 until the last fragment is seen
	cutAt       int // the first byte that the snap length took
	protocol    byte
	done        bool
}

// datagrams is a ring in order of arrival.
type datagrams struct {
	ring          []datagram
	index         map[datagramKey]*datagram
	spare         [][]byte
	oldest, count int
}

// get finds or starts a datagram. It returns nil if there is no room.
func (ds *datagrams) get(key datagramKey, now Stamp) *datagram {
	if d := ds.index[key]; d != nil || ds.count == maxDatagrams {
		return d
	}
	if ds.ring == nil {
		ds.ring, ds.index = make([]datagram, maxDatagrams), map[datagramKey]*datagram{}
	}
	d := &ds.ring[(ds.oldest+ds.count)%maxDatagrams]
	*d = datagram{key: key, first: now, last: now, spans: d.spans[:0], pieces: d.pieces[:0], cutAt: maxDatagram}
	if n := len(ds.spare) - 1; n >= 0 {
		d.bytes, ds.spare = ds.spare[n][:0], ds.spare[:n]
	}
	ds.index[key] = d
	ds.count++
	return d
}

// add reports whether f brought anything new.
func (d *datagram) add(f *fragment) bool {
	end := f.offset + f.size
	if !d.cover(span{f.offset, end}) {
		return false
	}
	if f.offset == 0 {
		d.protocol = f.protocol
	}
	if !f.more {
		d.size = end
	}
	kept := f.offset + len(f.data)
	if kept < end {
		d.cutAt = min(d.cutAt, kept)
	}
	if kept > len(d.bytes) {
		d.bytes = slices.Grow(d.bytes, kept-len(d.bytes))[:kept]
	}
	copy(d.bytes[f.offset:], f.data)
	return true
}

// cover merges s into the spans, unless one holds it already.
func (d *datagram) cover(s span) bool {
	i, _ := slices.BinarySearchFunc(d.spans, s.from, func(old span, from int) int { return old.to - from })
	if i < len(d.spans) && d.spans[i].from <= s.from && s.to <= d.spans[i].to {
		return false
	}
	j := i
	for ; j < len(d.spans) && d.spans[j].from <= s.to; j++ {
		s = span{min(s.from, d.spans[j].from), max(s.to, d.spans[j].to)}
	}
	d.spans = slices.Replace(d.spans, i, j, s)
	return true
}

// head is how many bytes from the start were seen with no gap.
func (d *datagram) head() int {
	if d.spans[0].from > 0 {
		return 0
	}
	return d.spans[0].to
}

// fragment takes a piece, and walks its datagram if that is now whole.
func (w *Walker) fragment(f *fragment, s *Segment) bool {
	if f.size == 0 || f.offset+f.size > maxDatagram || w.depth >= maxDepth {
		return skip(&w.Stats.Malformed)
	}
	w.Stats.Fragments++
	d := w.datagrams.get(f.key, w.Now)
	if d == nil {
		return skip(&w.Stats.EvictedDatagrams)
	}
	w.fragmented = true
	if d.done || !d.add(f) {
		return skip(&w.Stats.SpareFragments)
	}
	d.last = w.Now
	if w.KeepPieces {
		d.pieces = append(d.pieces, Piece{w.Now.Frame, f.offset, f.size, f.size - len(f.data), f.key.id, f.more})
	}
	return d.size > 0 && d.head() >= d.size && w.deliver(d, s)
}

// deliver walks as much of d as is there, and ends it.
func (w *Walker) deliver(d *datagram, s *Segment) bool {
	size := d.size
	switch {
	case size > 0:
	case d.protocol == protoUDP:
		size = maxDatagram // The UDP header knows better.
	default:
		size = d.spans[len(d.spans)-1].to
	}
	b := d.bytes[:min(d.head(), d.cutAt, size)]
	d.done, w.fragmented, w.began = true, true, d.first
	w.uncaptured = size - len(b)
	w.depth++
	w.pieces, w.piecesAt = d.pieces, w.depth
	s.Src, s.Dst, s.IPID = d.key.src, d.key.dst, uint16(d.key.id)
	ok := d.head() > 0 && w.transport(d.protocol, b, size, s)
	// Only now, as the datagram may have been a tunnel's with a fragment inside.
	w.datagrams.spare, d.bytes = append(w.datagrams.spare, d.bytes), nil
	return ok
}

// Holding reports whether Overdue may have work to do.
func (w *Walker) Holding() bool { return w.datagrams.count > 0 }

// Overdue gives up the datagrams that have waited too long at the given time, or
// whose room is needed. It fills s with the head of the next one that has a head,
// sets Now to that one's last packet, and returns true. Call it until it returns
// false before each Walk.
func (w *Walker) Overdue(now int64, s *Segment) bool {
	for ds := &w.datagrams; ds.count > 0; {
		d := &ds.ring[ds.oldest]
		late := d.last.Time < now-fragmentTimeout
		if !late && ds.count <= maxDatagrams-maxDepth {
			break
		}
		ok := false
		if !d.done {
			if late {
				w.Stats.IncompleteDatagrams++
			} else {
				w.Stats.EvictedDatagrams++
			}
			w.Now, w.depth = d.last, 0
			ok = w.deliver(d, s)
		}
		delete(ds.index, d.key)
		ds.oldest, ds.count = (ds.oldest+1)%maxDatagrams, ds.count-1
		if ok {
			return true
		}
	}
	return false
}

// Fragmented reports whether the latest packet or segment came in IP fragments.
func (w *Walker) Fragmented() bool { return w.fragmented }

// Pieces returns the fragments in which the latest segment came. It has none if only a tunnel around it was fragmented.
func (w *Walker) Pieces() []Piece {
	if !w.fragmented || w.piecesAt != w.depth {
		return nil
	}
	return w.pieces
}

// Began returns the stamp of the latest segment's first packet.
func (w *Walker) Began() Stamp {
	if w.fragmented {
		return w.began
	}
	return w.Now
}
