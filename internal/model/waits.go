package model

import (
	"math"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// runGap is the idle time that separates two runs of a client. A program's own
// pauses are mostly shorter, and a person takes longer to start the next command.
const runGap = int64(2 * time.Second)

// waits shares each instant of one client's time equally among the waits that are
// open then. One running total does that for all of them: a call's share is how
// far the total moved while it was open.
type waits struct {
	open      endings
	swept     int64 // the time up to which share is right
	share     float64
	run       uint32
	busyUntil int64
}

// isWork reports whether an application set h off. The rest keeps the mount alive.
func isWork(h *held) bool {
	return h.Kind != decode.KindSession && h.Kind != decode.KindMount && h.Kind != decode.KindReturn && !h.Is(event.Callback)
}

// begin takes the calls in the order sent, each after endBy has reached its start. It
// gives h its run, and reports whether anyone waits for it.
func (w *waits) begin(h *held) bool {
	if !isWork(h) {
		return false
	}
	if w.run == 0 || h.Start-w.busyUntil >= runGap {
		w.run++
	}
	h.Run = w.run
	w.busyUntil = max(w.busyUntil, h.Last())
	if h.Cause == event.Background || h.Last() <= max(h.Start, w.swept) {
		return false
	}
	if len(w.open) == 0 {
		w.swept, w.share = max(w.swept, h.Start), 0
	}
	h.Waited, h.share = true, w.share
	w.open.push(timed{h.Last(), h})
	h.InFlight = uint16(min(len(w.open), math.MaxUint16))
	return true
}

// endBy moves the time on towards limit. It returns the first call whose wait ends
// by then, with its share, or else nil.
func (w *waits) endBy(limit int64) *held {
	if len(w.open) == 0 {
		return nil
	}
	next := w.open[0]
	if to := min(next.at, limit); to > w.swept {
		w.share += float64(to-w.swept) / float64(len(w.open))
		w.swept = to
	}
	if next.at > limit {
		return nil
	}
	w.open.pop()
	next.held.Wait = int64(math.Round(w.share - next.held.share))
	return next.held
}
