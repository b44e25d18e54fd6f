package calllist

import (
	"math"
	"net/netip"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/tree"
)

// Past either limit, the earliest row is written without waiting for its turn.
const (
	maxRows      = 500_000
	maxPathBytes = 64 << 20
)

// Engine is the part of an model.Engine that a list needs.
type Engine interface {
	AppendPath(dst []byte, ev *model.Event) []byte
	Host(id model.HostID) netip.Addr
	Horizon() int64
	Operations(ev *model.Event) []decode.Proc
}

// List is an model.Sink that writes calls in the order sent. Events come in
// the order in which they end, so it holds each until no earlier one can come.
type List struct {
	engine Engine
	origin func() int64
	out    Writer
	err    error // the first from out

	// Rows up to queuedSlot are in the queue, and later ones on the shelf.
	queue      queue
	shelf      shelf
	queuedSlot int64

	maxRows   int
	pathBytes int // the capacity of the path of every row of the queue, held or free
	incoming  Row
	hosts     []string // by HostID

	latest     int64 // the greatest Since written
	written    uint64
	outOfOrder uint64
}

// New returns a list that writes to out. origin returns the time of the first packet.
func New(engine Engine, origin func() int64, out Writer) *List {
	return &List{engine: engine, origin: origin, out: out, maxRows: maxRows, queuedSlot: math.MinInt64, latest: math.MinInt64}
}

// Event implements model.Sink.
func (l *List) Event(ev *model.Event) {
	if ev.Is(model.Stall) || l.err != nil {
		return
	}
	row := &l.incoming
	row.set(ev, l.origin())
	row.Ops, row.Path = l.engine.Operations(ev), l.engine.AppendPath(row.Path[:0], ev)
	if slotOf(row.Since) > l.queuedSlot {
		l.shelf.add(row)
	} else {
		l.enqueue(&row.Call, row.Path, row.Ops)
	}
	if len(l.shelf.slots) > maxSlots {
		l.unshelve()
	}
	for l.held() > l.maxRows || l.pathBytes+l.shelf.pathBytes > maxPathBytes && l.held() > 0 {
		l.writeEarliest()
	}
}

func (l *List) held() int { return len(l.queue.heap) + l.shelf.rows }

func (l *List) enqueue(call *Call, path []byte, ops []decode.Proc) {
	row := l.queue.blank()
	l.pathBytes -= cap(row.Path)
	row.Call, row.Path, row.Ops = *call, append(row.Path[:0], path...), ops
	l.pathBytes += cap(row.Path)
	l.queue.push(row)
}

func (l *List) unshelve() {
	l.queuedSlot = l.shelf.slots[0].number
	l.shelf.takeEarliest(l.enqueue)
}

// front returns the queue with the earliest row in it. A row must be held.
func (l *List) front() *queue {
	if len(l.queue.heap) == 0 {
		l.unshelve()
	}
	return &l.queue
}

// Fold implements model.Sink. Rows hold their own paths, so it changes nothing.
func (l *List) Fold(_, _ tree.FileID, _ []model.ViewID) {}

// Release writes the rows whose turn has come. Call it after events, and not
// between batches, or the place of a straggler would depend on their size.
func (l *List) Release() {
	if l.held() == 0 {
		return
	}
	horizon, origin := l.engine.Horizon(), l.origin()
	for l.held() > 0 && l.front().heap[0].since+origin < horizon {
		l.writeEarliest()
	}
}

// Flush passes on the rows released so far, and returns the first error in writing.
func (l *List) Flush() error {
	if l.err == nil {
		l.err = l.out.Flush()
	}
	return l.err
}

// Finish writes every row that is still held, and ends the output.
func (l *List) Finish() error {
	for l.held() > 0 {
		l.writeEarliest()
	}
	if l.err == nil {
		l.err = l.out.End()
	}
	return l.err
}

// Written counts the rows written.
func (l *List) Written() uint64 { return l.written }

// OutOfOrder counts the rows that were written after a later one.
func (l *List) OutOfOrder() uint64 { return l.outOfOrder }

func (l *List) writeEarliest() {
	row := l.front().pop()
	row.Client, row.Server = l.host(row.client), l.host(row.server)
	l.written++
	if row.Since < l.latest {
		l.outOfOrder++
	}
	l.latest = max(l.latest, row.Since)
	if l.err == nil {
		l.err = l.out.Write(row)
	}
	if l.pathBytes+l.shelf.pathBytes > maxPathBytes {
		l.pathBytes -= cap(row.Path)
		row.Path = nil
	}
}

func (l *List) host(id model.HostID) string {
	for len(l.hosts) <= int(id) {
		l.hosts = append(l.hosts, "")
	}
	if l.hosts[id] == "" && id != 0 {
		l.hosts[id] = l.engine.Host(id).String()
	}
	return l.hosts[id]
}
