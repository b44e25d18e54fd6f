// Package stream turns one direction of a TCP connection into RPC records,
// without their file data. It has three stages: order.go puts segments in
// order and gives up holes, marks.go follows record marks, and search.go finds
// a record's start when no mark is known.
package stream

import (
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/wire/packet"
)

// Stamp identifies a packet.
type Stamp = packet.Stamp

// Record is an RPC call or reply. It is valid only during Sink.Record.
type Record struct {
	Bytes       []byte // without marks or file data
	First, Last Stamp  // of its earliest and latest packets
	Place       Place
	Header      decode.Header
	Args        int // where a call's arguments start, or 0 if that is unknown
	XID         uint32
	Size        uint32 // on the wire, without marks
	Skipped     uint8  // runs of file data left out
	Reply       bool   // if so, Header is not valid
	Cut         bool   // bytes other than file data are missing from the end
	Snapped     bool   // one of its packets was cut short
	Unfinished  bool   // the stream stopped before the record's end
	Doubtful    bool   // only its looks speak for it, and it may be file data
}

// Place is where a record lies in its TCP stream.
type Place struct {
	Seq uint32 // of its first mark
	// Marks are those of its fragments, if Shared.KeepMarks is set. They are nil if its first fragment is its last.
	Marks []uint32
}

// Frame returns the packet in which Wireshark shows r. That is its last, but Wireshark does not put cut packets together.
func (r *Record) Frame() uint64 {
	if r.Snapped {
		return r.First.Frame
	}
	return r.Last.Frame
}

// Evidence is what an XID says about a record that a search has found.
type Evidence uint8

// The kinds of evidence.
const (
	Unknown  Evidence = iota
	Expected          // the connection is waiting for this XID
	Stale             // the connection is past it, as it is past those in a copied capture
)

// Sink takes the records of one direction and answers questions about XIDs.
type Sink interface {
	Record(r *Record)
	// Call returns the pending call that a reply with this XID answers, or nil.
	Call(xid uint32) *decode.Header
	// Judge weighs the XID of a possible record that was sent at the given time.
	Judge(xid uint32, reply bool, time int64) Evidence
	// Lost says that whole records may have gone by unseen.
	Lost()
	// Confirm says that a Doubtful record was real: another began where it ended.
	Confirm(xid uint32)
}

// Counts is what was lost on streams that carried RPC.
type Counts struct {
	Holes, LostBytes uint64
	PassedBytes      uint64
	EvictedHoles     uint64
	EvictedRecords   uint64
}

// Shared is what all the streams of a capture have in common. The zero value is ready.
type Shared struct {
	Counts
	KeepMarks bool // See Place.

	buffers  buffers
	backlogs []*backlog // free ones
	record   Record     // lent to sinks
	late     Half       // reads segments that come after their hole was given up
}

// OverBudget reports whether some streams should be flushed to free memory.
func (s *Shared) OverBudget() bool { return s.buffers.used > MaxBuffered }

type mode uint8

const (
	searching mode = iota // no record mark is known
	following             // in step with the record marks
	skimming              // not RPC so far: only the starts of segments are tried
)

// Half is one direction of a connection. Call Init first.
type Half struct {
	shared  *Shared
	sink    Sink
	mode    mode
	proven  bool // it has carried RPC
	decoys  bool // this search has met RPC in file data, so it takes nothing on trust
	snapped bool // the latest segment was cut short, so its bytes do not end where it did
	doubt   doubt
	order
	marks
	backlog *backlog
	passed  int // bytes searched before the first record
}

// Init makes h an empty stream. If it was in use, flush it first.
func (h *Half) Init(shared *Shared, sink Sink) { *h = Half{shared: shared, sink: sink} }

// Waiting reports whether Expire may have work to do later.
func (h *Half) Waiting() bool { return len(h.held) > 0 || h.backlog != nil || h.tailLost() }

// Unfinished reports whether Flush may deliver a record.
func (h *Half) Unfinished() bool { return h.inRecord || len(h.held) > 0 }

// Peek gives take the record that is being read, as far as it has come, and changes nothing.
// It gives nothing that may yet turn out to be file data.
func (h *Half) Peek(take func(*Record)) {
	if !h.inRecord || !h.proven || h.doubt.active {
		return
	}
	b := h.body
	b.kept, b.cut = slices.Clone(b.kept), true
	if r := b.record(h.shared, h.sink); r != nil {
		take(r)
	}
}

// Expire gives up what has waited for too long. Without the peer's direction in
// the capture, no ACK will settle a hole.
func (h *Half) Expire(now int64, peerSeen bool) {
	timeout := shortTimeout
	if peerSeen {
		timeout = holeTimeout
	}
	for len(h.held) > 0 && now-h.held[0].stamp.Time > timeout {
		h.skipHole()
	}
	if h.tailLost() && now-h.active > shortTimeout {
		h.skipTo(h.acked)
	}
	if b := h.backlog; b != nil && now-b.spanAt(b.at).stamp.Time > shortTimeout {
		h.scan(true)
	}
}

// Flush delivers all that is held, as if no more will come, and frees the buffers.
func (h *Half) Flush() {
	for len(h.held) > 0 {
		h.skipHole()
	}
	if h.tailLost() {
		h.skipTo(h.acked)
	}
	h.scan(true)
	if h.inRecord {
		h.body.unfinished = true
		h.breakOff()
	}
}
