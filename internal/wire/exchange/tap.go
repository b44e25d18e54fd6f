package exchange

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/wire/packet"
	"github.com/nfssniff/nfssniff/internal/wire/stream"
)

// RecordDelay is how long after its last packet a record can still be told to a Tap, unless its Way is Waiting.
const RecordDelay = earlyTimeout + callSweep

// Tap is told which bytes of which packets a tracker takes for RPC, so that it can write the capture anew.
// Its arguments are valid only during each call.
type Tap interface {
	// Tick tells of a heartbeat.
	Tick(at stream.Stamp)
	// Packet begins the next frame.
	Packet(at stream.Stamp, notes []byte)
	// Unread says that the frame is of a link type or an EtherType that may hold NFS, but is not read.
	Unread(at stream.Stamp)
	// Segment comes before the records that s completes. The walker has just found it.
	Segment(on Way, s *packet.Segment, w *packet.Walker)
	// Record is a call with its header, or a reply with that of its call. For a reply that
	// is nil if the call is unknown, and the reply comes again if the call turns up.
	Record(on Way, r *stream.Record, call *decode.Header)
}

// NewTapped returns a tracker that also tells a tap.
func NewTapped(tap Tap) *Tracker {
	t := NewTracker()
	t.tap, t.streams.KeepMarks, t.walker.KeepPieces = tap, true, true
	return t
}

// Way is one direction of a connection, from one SYN to the next.
type Way struct {
	side  *side
	conn  uint64
	epoch uint32
}

func (d *side) way() Way { return Way{d, d.conn.id, d.conn.epoch} }

func (d *side) tapRecord(r *stream.Record, call *decode.Header) {
	if t := d.conn.tracker; t.tap != nil {
		t.tap.Record(d.way(), r, call)
	}
}

// Connection returns a small number, which is used again once the connection has ended, and which
// of its two directions this is. Only a way that has just been told has those.
func (w Way) Connection() (number uint32, direction int) {
	c := w.side.conn
	if w.side == &c.sides[1] {
		direction = 1
	}
	return c.row, direction
}

// Ends returns a segment with only the way's addresses, ports and protocol, on the same condition.
func (w Way) Ends() packet.Segment {
	p := &w.side.path
	return packet.Segment{Src: p.src, Dst: p.dst, SrcPort: p.srcPort, DstPort: p.dstPort, TCP: p.tcp}
}

// OnNFSPort reports whether the connection's server seems to be on the usual port of NFS.
func (w Way) OnNFSPort() bool { return w.current() && w.side.conn.serverPort() == nfsPort }

// Same reports whether two ways belong to one connection.
func (w Way) Same(other Way) bool { return w.conn == other.conn && w.epoch == other.epoch }

func (w Way) current() bool { return w.side.conn != nil && w.side.way() == w }

// IsCopy reports whether the connection has turned out to be another one, as it left a NAT.
func (w Way) IsCopy() bool { return w.current() && w.side.conn.isCopy }

// IsTLS reports whether the connection carries RPC over TLS.
func (w Way) IsTLS() bool { return w.current() && w.side.conn.tls }

// Waiting reports whether bytes that have come may still be told as a part of a record.
func (w Way) Waiting() bool {
	return w.current() && (w.side.half.Unfinished() || w.side.half.Waiting())
}

// Peek tells the tap of the record that is being read, as far as it has come.
func (w Way) Peek() {
	if !w.current() {
		return
	}
	d := w.side
	d.half.Peek(func(r *stream.Record) {
		if r.Reply {
			d.tapRecord(r, d.Call(r.XID))
		} else {
			d.tapRecord(r, &r.Header)
		}
	})
}
