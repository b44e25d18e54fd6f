package flows

import (
	"bytes"
	"errors"
	"io"
	"net/netip"
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/wire"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	// maxWaiting is how many calls may queue behind one that has no reply yet.
	// Past it, that one is returned without its reply.
	maxWaiting = 1 << 18
	// A call is reported when its last packet has come, so one that began later
	// can overtake it. These bound how far it is moved back.
	overtakeTime  = int64(2 * time.Second)
	overtakeCalls = 1024
)

// Reader reads the calls of one capture. Make one with [NewReader], and use it
// from one goroutine at a time.
type Reader struct {
	source  capture.Source
	tracker *exchange.Tracker
	batch   exchange.Batch
	pending map[uint32]*entry // by slot
	queue   []*entry          // in the order sent
	strays  []wire.Arrival    // messages that belong to no call, for the next to carry
	last    wire.Arrival
	err     error // why there are no more packets
}

type entry struct {
	call  Call
	start int64
	slot  uint32
	done  bool
}

// NewReader starts to read a capture in any format that the nfssniff command
// reads, compressed or not. Close the Reader when done; that leaves r open.
func NewReader(r io.Reader) (*Reader, error) {
	source, err := capture.NewReader("capture", r)
	if err != nil {
		return nil, err
	}
	return &Reader{source: source, tracker: exchange.NewTracker(), pending: map[uint32]*entry{}}, nil
}

// Next returns the next call in the order sent, or io.EOF after the last. The
// caller may keep the Call. A damaged capture ends with io.EOF where the damage
// begins; see Warnings.
func (r *Reader) Next() (*Call, error) {
	for r.err == nil && !r.firstIsReady() {
		r.readPacket()
	}
	if len(r.queue) == 0 {
		return nil, r.err
	}
	first := r.queue[0]
	r.queue[0], r.queue = nil, r.queue[1:]
	if !first.done {
		delete(r.pending, first.slot)
	}
	first.carry(r.strays...)
	r.strays = nil
	return &first.call, nil
}

// Warnings describes the damage met so far, such as a file that is cut short.
func (r *Reader) Warnings() []string { return slices.Clone(r.source.Stats().Warnings) }

// Close frees what the Reader holds.
func (r *Reader) Close() error { return r.source.Close() }

func (r *Reader) firstIsReady() bool {
	return len(r.queue) > maxWaiting || len(r.queue) > 0 && r.queue[0].done && r.last.At-r.queue[0].start >= overtakeTime
}

func (r *Reader) readPacket() {
	var packet capture.Packet
	r.batch.Reset()
	r.err = r.source.Next(&packet)
	if r.err == nil {
		packet.Notes = nil // A Call has no place for them.
		r.tracker.Packet(&packet, &r.batch)
	} else if errors.Is(r.err, io.EOF) {
		r.tracker.Finish(r.source.Stats().End, &r.batch)
	}
	for i := range r.batch.Messages {
		r.take(&r.batch.Messages[i])
	}
}

func (r *Reader) take(m *exchange.Message) {
	e := r.pending[m.Slot]
	switch {
	case m.Kind == exchange.Call:
		e = r.begin(m)
	case e != nil && m.Kind != exchange.Resend:
		r.end(e, m)
	case m.Kind == exchange.Outage:
		e = r.latestOf(m.Caller.IP()) // It then stays with its client if the caller picks some calls.
	}
	r.last = wire.Arrival{Message: *m, At: max(r.last.At, m.Time), Number: r.last.Number + 1}
	if m.Kind == exchange.Call {
		r.last.Asked = wire.AskedOf(&e.call.Call)
	}
	if e != nil {
		e.carry(r.last)
	} else if m.Slot == exchange.NoSlot {
		r.strays = append(r.strays, r.last)
	}
}

func (e *entry) carry(arrivals ...wire.Arrival) {
	trail := wire.Arrivals(&e.call)
	*trail = append(*trail, arrivals...)
}

func (r *Reader) latestOf(client netip.Addr) *entry {
	for _, e := range slices.Backward(r.queue) {
		if e.call.Client == client {
			return e
		}
	}
	return nil
}

func (r *Reader) begin(m *exchange.Message) *entry {
	e := &entry{start: m.Time, slot: m.Slot}
	c := &e.call
	wire.DecodeCall(&c.Call, m, bytes.Clone(r.batch.Record(m)))
	c.Client, c.Server, c.Time, c.Frame = m.Caller.IP(), m.Callee.IP(), time.Unix(0, m.Time-m.Shift), m.Frame
	if c.Callback() {
		c.Client, c.Server = c.Server, c.Client
	}
	r.pending[m.Slot] = e
	at := len(r.queue)
	for at > max(len(r.queue)-overtakeCalls, 0) && r.queue[at-1].start > e.start {
		at--
	}
	r.queue = slices.Insert(r.queue, at, e)
	return e
}

func (r *Reader) end(e *entry, m *exchange.Message) {
	delete(r.pending, m.Slot)
	e.done = true
	if m.Kind == exchange.Reply {
		wire.DecodeReply(&e.call.Call, m, bytes.Clone(r.batch.Record(m)))
		e.call.Duration = time.Duration(max(m.Time-e.start, 0))
	}
}
