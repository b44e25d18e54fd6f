package model

import "github.com/nfssniff/nfssniff/internal/wire/exchange"

// advanceClock moves packet time on, and does the work that is due. It runs
// between calls, when no file is in use.
func (e *Engine) advanceClock(to int64) {
	e.now = max(e.now, to)
	e.sinceTick++
	// A tick visits every active client, so with very many it must be earned.
	if elapsed := e.now - e.lastTick; elapsed >= tickInterval && (e.sinceTick*16 >= len(e.active) || elapsed >= stragglerTime) {
		e.tick(0)
	}
	if e.held.Live() >= maxHeld {
		e.tick(max(e.held.Live()/len(e.active)/2, 1))
	}
	if size := e.size(); size > e.options.MaxFiles && size >= e.folding.retryAt {
		e.foldColdest()
	}
}

// tick releases what has settled. Unless crowded is zero, it also forces out the
// older half of every queue that has at least so many events.
func (e *Engine) tick(crowded int) {
	e.lastTick, e.sinceTick = e.now, 0
	horizon, still := e.now-stragglerTime, e.active[:0]
	for _, c := range e.active {
		forced := 0
		if crowded > 0 && c.queue.len() >= crowded {
			forced = (c.queue.len() + 1) / 2
		}
		e.release(c, forced)
		limit := e.now - settleTime
		if c.queue.len() > 0 {
			limit = min(limit, c.queue.first().at)
			horizon = min(horizon, limit)
		}
		if crowded > 0 && len(c.open) >= crowded {
			limit = e.now
		}
		e.sweep(c, limit)
		for _, open := range c.open {
			horizon = min(horizon, e.held.At(open.row).Start)
		}
		if c.active = c.queue.len()+len(c.open) > 0; c.active {
			still = append(still, c)
		}
	}
	if crowded > 0 {
		e.stats.DecidedEarly += e.forced
	}
	e.active, e.horizon, e.forced = still, max(e.horizon, horizon), 0
	e.foldIdle()
}

// release passes a client's settled events to the sweep in the order sent. The
// first forced of them go whether settled or not.
func (e *Engine) release(c *client, forced int) {
	for ; c.queue.len() > 0; forced-- {
		if forced <= 0 && e.now-c.queue.first().at < settleTime {
			return
		}
		e.prefetchQueued(&c.queue)
		row := c.queue.first().row
		h := e.held.At(row)
		if !e.settled(h) {
			if forced <= 0 {
				return
			}
			e.force(h)
		}
		c.queue.pop()
		if h.flush != 0 {
			e.leaveFlush(h)
		}
		e.admit(c, row, h)
	}
}

func (e *Engine) settled(h *held) bool {
	switch {
	case !h.finished || h.retryBy != 0 && !e.retrySettled(h, false):
		return false
	case h.flush != 0 && !e.flushSettled(e.flushes.At(h.flush), false):
		return false
	}
	return !e.options.WaitForNames || h.File == 0 || e.now-h.Start >= nameTime || e.tree.Named(h.File)
}

// force settles an event with what is known so far.
func (e *Engine) force(h *held) {
	if !h.finished {
		e.abandon(e.pending.At(h.slot), exchange.Evicted, e.now)
		e.forced++
	} else if h.flush != 0 && e.flushes.At(h.flush).cause == NoCause {
		e.forced++
	}
	if h.retryBy != 0 {
		e.retrySettled(h, true)
	}
	if h.flush != 0 {
		e.flushSettled(e.flushes.At(h.flush), true)
	}
}

// emit hands an event over and frees it.
func (e *Engine) emit(row uint32, h *held) {
	e.sink.Event(&h.Event)
	e.unpin(h.File)
	e.unpin(h.Dir)
	if h.name != 0 {
		e.tree.Release(h.name)
	}
	e.held.Free(row)
}
