package model

import (
	"iter"
	"math"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

// judge knows what the things in a backlog are.
type judge interface {
	settled(*held) bool
	hung(*held) bool
	force(*held) (guessed bool)
	conclude(*held)
	emit(*held)
}

// backlog holds each client's calls until hindsight has settled them, and releases
// them in the order sent. An unanswered call thus holds back only its own client, and that
// only for a while. Then it is parked: its wait begins, with no end in sight. Once its reply
// has come or its outage is over, it joins the queue again and is settled like any other.
type backlog struct {
	clock *clock
	judge judge

	held    table.Pool[held]
	clients table.Rows[clientBacklog] // by HostID
	active  []*clientBacklog          // those that hold anything

	lastTick     int64
	sinceTick    int    // messages
	decidedEarly uint64 // see event.Losses
}

type clientBacklog struct {
	queue  queue // what has not been released yet
	waits  waits // what has been, but whose wait goes on
	newest int64 // the latest start of anything that has finished
	active bool
}

// add returns a new call or outage of a client.
func (b *backlog) add(client event.HostID, start int64) *held {
	row, h := b.held.New()
	h.row, h.Client = row, client
	h.Start, h.End, h.Until = start, start, start
	c := b.clients.At(uint32(client))
	c.queue.insert(timed{at: start, held: h})
	if !c.active {
		c.active = true
		b.active = append(b.active, c)
	}
	return h
}

// latest returns up to n of the calls that a client sent last, if they are still held.
func (b *backlog) latest(client event.HostID, n int) []timed {
	items := b.clients.At(uint32(client)).queue.items()
	return items[max(len(items)-n, 0):]
}

// parked yields a client's calls that have been released with no reply yet.
func (b *backlog) parked(client event.HostID) iter.Seq[*held] {
	return slices.Values(b.clients.At(uint32(client)).waits.parked)
}

// unreleased yields those, and the first maxCounted of the client's calls that are still held.
func (b *backlog) unreleased(client event.HostID) iter.Seq[*held] {
	return func(yield func(*held) bool) {
		for h := range b.parked(client) {
			if !yield(h) {
				return
			}
		}
		items := b.clients.At(uint32(client)).queue.items()
		for _, item := range items[:min(len(items), maxCounted)] {
			if item.held.parked == 0 && !yield(item.held) {
				return
			}
		}
	}
}

// finished takes a call or an outage that has just ended.
func (b *backlog) finished(h *held) {
	c := b.clients.At(uint32(h.Client))
	c.newest = max(c.newest, h.Start)
	if h.parked != 0 {
		c.requeue(h, h.awaitedUntil())
	}
	if h.outage == nil {
		return
	}
	for _, call := range c.waits.parked {
		if call.Server == h.Server {
			c.requeue(call, h.End)
		}
	}
}

// requeue lets a parked call hold back what follows a time, since its share is unknown from then on.
func (c *clientBacklog) requeue(h *held, at int64) {
	if !h.requeued {
		h.requeued = true
		c.queue.insert(timed{at, h})
	}
}

// advance releases what is due after one more message, and reports whether it looked.
func (b *backlog) advance() (ticked bool) {
	b.sinceTick++
	elapsed := b.clock.now - b.lastTick
	if elapsed >= tickInterval && (b.sinceTick*visitsPerMessage >= len(b.active) || elapsed >= stragglerTime) {
		b.tick(math.MaxInt)
		ticked = true
	}
	if b.held.Live() >= maxHeld {
		movable := b.held.Live() // Nothing forces a parked call out, but the wire has at most half so many pending.
		for _, c := range b.active {
			movable -= len(c.waits.parked)
		}
		b.tick(max(movable/len(b.active)/2, 1))
		ticked = true
	}
	return ticked
}

// tick releases what has settled. It also forces out the older half of every queue
// that has at least crowded calls.
func (b *backlog) tick(crowded int) {
	now := b.clock.now
	b.lastTick, b.sinceTick = now, 0
	horizon, still := now-stragglerTime, b.active[:0]
	for _, c := range b.active {
		forced := 0
		if c.queue.len() >= crowded {
			forced = (c.queue.len() + 1) / 2
		}
		b.decidedEarly += b.release(c, forced)
		limit := min(now-settleTime, c.waits.knownUntil())
		if c.queue.len() > 0 {
			limit = min(limit, c.queue.first().at)
			horizon = min(horizon, limit)
		}
		if len(c.waits.open) >= crowded {
			limit = now
		}
		b.sweep(c, limit)
		for _, open := range c.waits.open {
			horizon = min(horizon, open.held.Start)
		}
		for _, h := range c.waits.parked {
			horizon = min(horizon, max(h.Start, now-longestHorizon))
		}
		c.active = c.queue.len()+len(c.waits.open)+len(c.waits.parked) > 0
		if c.active {
			still = append(still, c)
		}
	}
	b.active = still
	b.clock.horizon = max(b.clock.horizon, horizon)
}

// release passes a client's settled calls on to its waits. The first forced of them
// go whether they are settled or not, and it returns how many of those took a guess.
func (b *backlog) release(c *clientBacklog, forced int) (guesses uint64) {
	for ; c.queue.len() > 0; forced-- {
		at, h := c.queue.first().at, c.queue.first().held
		if forced <= 0 && b.clock.now-at < settleTime {
			break
		}
		if !b.judge.settled(h) {
			// A hung call gives way only to one that is answered behind it, since that costs its flush the hindsight.
			if forced <= 0 && (c.newest <= at || !b.judge.hung(h)) {
				break
			}
			if b.judge.force(h) && forced > 0 {
				guesses++
			}
		}
		c.queue.pop()
		h.requeued = false
		b.judge.conclude(h)
		b.sweep(c, h.Start)
		if !c.waits.take(h) {
			b.emit(h)
		}
	}
	return guesses
}

// sweep emits a client's waits that end by limit.
func (b *backlog) sweep(c *clientBacklog, limit int64) {
	for h := c.waits.endBy(limit); h != nil; h = c.waits.endBy(limit) {
		b.emit(h)
	}
}

func (b *backlog) emit(h *held) {
	b.judge.emit(h)
	b.held.Free(h.row)
}

// finish releases everything, all of which must have ended.
func (b *backlog) finish() {
	for _, c := range b.active {
		b.release(c, c.queue.len())
		b.sweep(c, math.MaxInt64)
		c.active = false
	}
	b.active = nil
	b.clock.horizon = math.MaxInt64
}
