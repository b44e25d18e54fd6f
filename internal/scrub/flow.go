package scrub

import (
	"bytes"
	"slices"
	"sort"

	"github.com/nfssniff/nfssniff/internal/wire/exchange"
	"github.com/nfssniff/nfssniff/internal/wire/packet"
)

const (
	// resendWindow is how far back a record is kept for a resend if the capture has no ACKs. It is
	// the most that Linux lets a socket have in flight by default (tcp_wmem).
	resendWindow = 4 << 20
	// datagramRoom is more than any datagram. Each has that much of a flow's offsets, by its frame.
	datagramRoom = 1 << 20
)

type endpoint struct {
	address exchange.Addr
	port    uint16
	tcp     bool
}

type connection struct {
	way   exchange.Way // either
	flows [2]flow
	ofNFS bool
}

func newConnection(way exchange.Way) *connection {
	c := &connection{way: way}
	_, direction := way.Connection()
	there, back := &c.flows[direction], &c.flows[1-direction]
	ends := way.Ends()
	there.conn, there.back, there.from, there.to = c, back, endpoint{ends.Src, ends.SrcPort, ends.TCP}, endpoint{ends.Dst, ends.DstPort, ends.TCP}
	back.conn, back.back, back.from, back.to = c, there, there.to, there.from
	return c
}

// flow is one direction of a connection, with the records that its held packets may need.
// Its offsets are sequence numbers that do not wrap.
type flow struct {
	way      exchange.Way
	conn     *connection
	back     *flow
	from, to endpoint

	records []record // in order, and none overlaps another
	latest  int64    // the offset that was last asked for
	started bool
	newest  int64 // the end of the furthest segment
	settled int64 // No record that ends before this is still to come.
	written int64 // the end of the furthest segment that has left
	acked   int64 // by the packets that have left
}

// offsetOf returns the offset of a sequence number, or in UDP that of the datagram that ends in a frame.
func (f *flow) offsetOf(seq uint32, frame uint64) int64 {
	switch {
	case !f.from.tcp:
		return int64(frame) * datagramRoom
	case !f.started:
		f.latest, f.started = 1<<62|int64(seq), true
	default:
		f.latest = f.near(seq)
	}
	return f.latest
}

func (f *flow) near(seq uint32) int64 { return f.latest + int64(int32(seq-uint32(f.latest))) }

// first returns the index of the first record that ends after an offset.
func (f *flow) first(offset int64) int {
	return sort.Search(len(f.records), func(i int) bool { return f.records[i].end > offset })
}

// add takes a record. It returns the counts of an earlier form of it, if there was one.
func (f *flow) add(r record) (former recordCounts) {
	f.settled = max(f.settled, r.end)
	at := f.first(r.start)
	if at < len(f.records) && f.records[at].start < r.start { // That one claimed more bytes than it turned out to have.
		f.records[at].end = r.start
		at++
	}
	switch {
	case at < len(f.records) && f.records[at].start == r.start:
		former = f.records[at].counts
		f.records[at] = r
	default:
		f.records = slices.Insert(f.records, at, r)
	}
	if at+1 < len(f.records) {
		f.records[at].end = min(r.end, f.records[at+1].start)
	}
	return former
}

// fill copies into zeros what may stay of the bytes at an offset. It returns how far those reach.
func (f *flow) fill(zeros []byte, offset int64) (reach int) {
	for i := f.first(offset); i < len(f.records) && f.records[i].start < offset+int64(len(zeros)); i++ {
		reach = max(reach, f.records[i].fill(zeros, offset))
	}
	return reach
}

// wroteOtherwise reports whether packets have left with other bytes than a record that is found only now would have given them.
func (f *flow) wroteOtherwise(r *record) bool {
	for _, p := range r.parts {
		sent := make([]byte, min(max(f.written-p.offset, 0), int64(len(p.bytes))))
		f.fill(sent, p.offset)
		if !bytes.HasPrefix(p.bytes, sent) {
			return true
		}
	}
	return false
}

// passed takes a packet that has left, and forgets the records that no later one will need.
func (f *flow) passed(h *held) {
	f.written = max(f.written, h.end())
	if !f.from.tcp {
		f.forget(h.end(), h.at.Frame)
		return
	}
	f.forget(max(f.acked, h.offset-resendWindow), h.at.Frame)
	if back := f.back; h.header[tcpFlagsAt]&packet.ACK != 0 && back.started {
		back.acked = back.near(order.Uint32(h.header[tcpAckAt:]))
		back.forget(back.acked, h.at.Frame)
	}
}

// forget drops the records up to an offset, unless packets still wait that came before them.
func (f *flow) forget(offset int64, left uint64) {
	for len(f.records) > 0 && f.records[0].end <= offset && f.records[0].frame <= left {
		f.records[0] = record{}
		f.records = f.records[1:]
	}
}
