package model

import (
	"math"
	"time"

	"github.com/nfssniff/nfssniff/decode"
)

// RunGap is the idle time that separates two runs of a client.
const RunGap = int64(2 * time.Second)

// waits shares each instant of a client's time equally among the waits open then.
// One running total does that for all of them: an event's share is how far the
// total moved while it was open.
type waits struct {
	open      endings
	swept     int64 // the time up to which share is right
	share     float64
	run       uint32
	busyUntil int64
}

// isWork reports whether an event is something that an application set off.
func isWork(ev *Event) bool {
	return ev.Kind != decode.KindSession && ev.Kind != decode.KindMount && ev.Kind != decode.KindReturn && !ev.Is(Callback)
}

// admit takes a client's events in the order sent.
func (e *Engine) admit(c *client, row uint32, h *held) {
	e.sweep(c, h.Start)
	if !isWork(&h.Event) {
		e.emit(row, h)
		return
	}
	if c.run == 0 || h.Start-c.busyUntil >= RunGap {
		c.run++
	}
	h.Run, h.Step, c.busyUntil = c.run, stepOf(&h.Event), max(c.busyUntil, h.Until)
	if h.Cause == Background || h.Until <= max(h.Start, c.swept) {
		e.emit(row, h)
		return
	}
	if len(c.open) == 0 {
		c.swept, c.share = max(c.swept, h.Start), 0
	}
	h.Marks |= Waited
	h.share = c.share
	c.open.push(timed{h.Until, row})
}

// sweep moves a client's time on to limit, and emits the waits that end by then.
func (e *Engine) sweep(c *client, limit int64) {
	for len(c.open) > 0 {
		next := c.open[0]
		if to := min(next.at, limit); to > c.swept {
			c.share += float64(to-c.swept) / float64(len(c.open))
			c.swept = to
		}
		if next.at > limit {
			return
		}
		c.open.pop()
		h := e.held.At(next.row)
		h.Wait = int64(math.Round(c.share - h.share))
		e.emit(next.row, h)
	}
}
