package stream

import (
	"slices"

	"github.com/nfssniff/nfssniff/internal/wire/packet"
)

// Arrival says how a segment relates to those before it.
type Arrival uint8

// The kinds of arrival.
const (
	Ordinary  Arrival = iota
	Reordered         // sent before a segment that was captured earlier
	Resent            // TCP sent these bytes again
	Duplicate         // the capture holds the same packet twice
)

// piece is a segment's payload, or what is left of it.
type piece struct {
	data    []byte
	missing int // bytes after data that were sent, but that we do not have
	stamp   Stamp
	seq     uint32
	trimmed bool // it does not start where its segment did
}

func (p *piece) end() uint32 { return p.seq + uint32(len(p.data)+p.missing) }

// trimTo drops the bytes before seq, which must be within the piece.
func (p *piece) trimTo(seq uint32) {
	n := int(seq - p.seq)
	captured := min(n, len(p.data))
	p.data, p.missing = p.data[captured:], p.missing-(n-captured)
	p.seq, p.trimmed = seq, p.trimmed || n > 0
}

// order is the state that puts segments in sequence.
type order struct {
	held      []piece // beyond next, by sequence number
	heldBytes int
	holes     [recentHoles]hole // given up, newest first
	active    int64             // when data last came or was acknowledged
	first     uint32
	next      uint32
	acked     uint32 // the peer's latest ACK
	timestamp uint32 // with ipid, of the newest packet
	ipid      uint16
	started   bool
}

// after compares sequence numbers, which wrap.
func after(a, b uint32) bool { return int32(a-b) > 0 }

// Started reports whether a SYN or data has been seen.
func (h *Half) Started() bool { return h.started }

// StartsAt reports whether a SYN with this sequence number is the stream's own.
func (h *Half) StartsAt(syn uint32) bool { return h.started && h.first == syn+1 }

// Segment takes a segment of this direction, and delivers what it completes.
func (h *Half) Segment(s *packet.Segment, at Stamp) Arrival {
	var p piece
	p.data, p.missing, p.stamp, p.seq = s.Payload, s.Missing, at, s.Seq
	if s.Flags&packet.SYN != 0 {
		p.seq++
		if !h.started {
			h.start(p.seq, s)
			h.mode = following
		}
	}
	newest := h.isNewest(s, at.Time)
	if newest {
		h.timestamp, h.ipid = s.Timestamp, s.IPID
	}
	if p.end() == p.seq || h.mode == skimming && probeMarked(p.data) != yes {
		return Ordinary
	}
	h.active = at.Time
	if !h.follows(p.seq) {
		h.join(p.seq, s)
	}
	if p.seq == h.next && len(h.held) == 0 {
		h.deliver(&p)
		return Ordinary
	}
	return h.place(&p, newest)
}

func (h *Half) start(seq uint32, s *packet.Segment) {
	h.order = order{
		held: h.held, active: h.active, started: true,
		first: seq, next: seq, acked: seq, timestamp: s.Timestamp, ipid: s.IPID,
	}
}

// join starts in the middle of a stream.
func (h *Half) join(seq uint32, s *packet.Segment) {
	h.Flush()
	if h.proven {
		h.shared.Holes++
		h.sink.Lost()
	}
	h.start(seq, s)
	h.mode, h.marks = searching, marks{}
	h.holes[0] = hole{from: seq - lateWindow, to: seq}
}

// Resends reports whether TCP sends bytes again with a segment of data that has yet to be taken.
func (h *Half) Resends(s *packet.Segment, now int64) bool {
	p := piece{data: s.Payload, missing: s.Missing, seq: s.Seq}
	return h.follows(p.seq) && !h.isKeepalive(&p) && h.isBehind(&p) && h.isNewest(s, now)
}

// follows reports whether a sequence number is within reach of the stream that is being read.
func (h *Half) follows(seq uint32) bool {
	distance := int32(seq - h.next)
	return h.started && h.mode != skimming && distance <= maxAhead && distance >= -maxBehind
}

// isNewest reports whether s was sent after every packet so far. A resend is
// a new packet with old bytes; a mirrored or overtaken packet is an old one.
func (o *order) isNewest(s *packet.Segment, now int64) bool {
	switch {
	case s.Timestamp != o.timestamp:
		return after(s.Timestamp, o.timestamp)
	case s.Timestamp == 0 && s.IPID == 0:
		return now-o.active > mirrorDelay
	}
	return int16(s.IPID-o.ipid) > 0
}

func (o *order) isKeepalive(p *piece) bool { return p.seq == o.next-1 && p.end() == o.next }

// isBehind reports whether later bytes than a piece's first have come already.
func (o *order) isBehind(p *piece) bool {
	if n := len(o.held); n > 0 {
		return after(o.held[n-1].end(), p.seq)
	}
	return after(o.next, p.seq)
}

// place takes a segment that is not simply the next one.
func (h *Half) place(p *piece, newest bool) Arrival {
	if h.isKeepalive(p) {
		return Ordinary
	}
	behind := h.isBehind(p)
	useful := after(h.next, p.seq) && h.readLate(*p)
	switch {
	case after(p.seq, h.next):
		useful = h.hold(p)
	case after(p.end(), h.next):
		useful = true
		h.deliver(p)
		h.release()
	}
	h.skipAcknowledged()
	switch {
	case !behind:
		return Ordinary
	case newest:
		return Resent
	case useful:
		return Reordered
	}
	return Duplicate
}

// deliver passes on a piece that reaches next or beyond.
func (h *Half) deliver(p *piece) {
	if p.seq != h.next {
		p.trimTo(h.next)
	}
	h.next, h.snapped = p.end(), p.missing > 0
	data, end := p.data, p.seq+uint32(len(p.data))
	if h.mode == following {
		data = h.follow(data, end, p.stamp)
	}
	if h.mode == searching && len(data) > 0 {
		h.search(data, end, p.stamp, !p.trimmed && len(data) == len(p.data))
	}
	if p.missing > 0 {
		h.gap(p.missing, &p.stamp)
	}
}

// hold keeps a copy of a piece that is ahead, unless it has one already.
func (h *Half) hold(p *piece) bool {
	at, _ := slices.BinarySearchFunc(h.held, p.seq, func(held piece, seq uint32) int {
		if after(held.seq, seq) {
			return 1
		}
		return -1
	})
	if at > 0 && !after(p.end(), h.held[at-1].end()) {
		return false
	}
	kept := piece{seq: p.seq, stamp: p.stamp, missing: p.missing}
	if int(p.end()-h.next) <= h.dataAhead() {
		kept.missing += len(p.data)
	} else {
		kept.data = h.shared.buffers.append(nil, p.data)
	}
	h.held = slices.Insert(h.held, at, kept)
	h.heldBytes += cap(kept.data)
	for h.heldBytes > maxHeldBytes || len(h.held) > maxHeldSegments {
		if h.proven {
			h.shared.EvictedHoles++
		}
		h.skipHole()
	}
	return true
}

// release delivers the held pieces that no hole precedes.
func (h *Half) release() {
	n := 0
	for ; n < len(h.held) && !after(h.held[n].seq, h.next); n++ {
		p := &h.held[n]
		buffer := p.data
		if after(p.end(), h.next) {
			h.deliver(p)
		}
		h.heldBytes -= cap(buffer)
		h.shared.buffers.put(buffer)
		p.data = nil
	}
	switch {
	case n < len(h.held):
		h.held = h.held[n:]
	case cap(h.held) <= maxIdleSegments:
		h.held = h.held[:0]
	default:
		h.held = nil
	}
}
