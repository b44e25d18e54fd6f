package calllist

import (
	"math"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// Past either limit, the earliest row is written without waiting for its turn.
const (
	maxRows      = 500_000
	maxPathBytes = 64 << 20
)

// List is an event.Sink that writes calls in the order sent. Events come in
// the order in which they end, so it holds each until no earlier one can come.
type List struct {
	event.Ignore // Rows hold their own paths, so a fold changes nothing.
	catalog      event.Catalog
	clock        event.Clock
	out          Writer
	err          error // the first from out

	// Rows up to queuedSlot are in the queue, and later ones in the buckets.
	queue      queue
	buckets    buckets
	queuedSlot int64

	maxRows   int
	pathBytes int // the capacity of the path of every row of the queue, held or free
	incoming  Row
	hosts     []string // by HostID

	latest     int64 // the greatest Since written
	written    uint64
	outOfOrder uint64
}

// New returns a list that writes to out.
func New(catalog event.Catalog, clock event.Clock, out Writer) *List {
	return &List{catalog: catalog, clock: clock, out: out, maxRows: maxRows, queuedSlot: math.MinInt64, latest: math.MinInt64}
}

// Call implements event.Sink.
func (l *List) Call(ev *event.Call) {
	if l.err != nil {
		return
	}
	row := &l.incoming
	row.set(ev, l.clock.Origin())
	row.Ops, row.Path = l.catalog.Operations(ev.Ops), ev.AppendPath(row.Path[:0], l.catalog)
	if slotOf(row.Since) > l.queuedSlot {
		l.buckets.add(row)
	} else {
		l.enqueue(&row.Call, row.Path, row.Ops)
	}
	if len(l.buckets.slots) > maxSlots {
		l.emptyBucket()
	}
	for l.held() > l.maxRows || l.pathBytes+l.buckets.pathBytes > maxPathBytes && l.held() > 0 {
		l.writeEarliest()
	}
}

func (l *List) held() int { return len(l.queue.heap) + l.buckets.rows }

func (l *List) enqueue(call *Call, path []byte, ops []decode.Proc) {
	row := l.queue.blank()
	l.pathBytes -= cap(row.Path)
	row.Call, row.Path, row.Ops = *call, append(row.Path[:0], path...), ops
	l.pathBytes += cap(row.Path)
	l.queue.push(row)
}

func (l *List) emptyBucket() {
	l.queuedSlot = l.buckets.slots[0].number
	l.buckets.takeEarliest(l.enqueue)
}

// front returns the queue with the earliest row in it. A row must be held.
func (l *List) front() *queue {
	if len(l.queue.heap) == 0 {
		l.emptyBucket()
	}
	return &l.queue
}

// Release writes the rows whose turn has come. Call it after events, and not
// between batches, or the place of a straggler would depend on their size.
func (l *List) Release() {
	if l.held() == 0 {
		return
	}
	horizon, origin := l.clock.Horizon(), l.clock.Origin()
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
	if l.pathBytes+l.buckets.pathBytes > maxPathBytes {
		l.pathBytes -= cap(row.Path)
		row.Path = nil
	}
}

func (l *List) host(id event.HostID) string {
	for len(l.hosts) <= int(id) {
		l.hosts = append(l.hosts, "")
	}
	if l.hosts[id] == "" && id != 0 {
		l.hosts[id] = l.catalog.Host(id).String()
	}
	return l.hosts[id]
}
