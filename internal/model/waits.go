package model

import (
	"math"
	"slices"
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
//
// An outage is one wait, which stands in for all the calls that it holds up. Those are paused meanwhile.
type waits struct {
	open      endings
	parked    []*held // begun, with no end in sight yet
	outages   []*outage
	sharing   int   // the open and parked waits that are not paused
	swept     int64 // the time up to which share is right
	share     float64
	run       uint32
	busyUntil int64
}

// isWork reports whether an application set h off, or must wait for it. The rest keeps the mount alive.
func isWork(h *held) bool {
	return h.Kind != decode.KindSession && h.Kind != decode.KindMount && h.Kind != decode.KindReturn && !h.Is(event.Callback) || h.Is(event.Recovery)
}

// take takes what the queue releases, and reports whether it keeps that.
func (w *waits) take(h *held) (kept bool) {
	if h.parked == 0 {
		return w.begin(h)
	}
	return !h.finished || w.finish(h)
}

// knownUntil is how far the outages that go on are known to have lasted. The news of an end comes a little after it.
func (w *waits) knownUntil() int64 {
	known := int64(math.MaxInt64)
	for _, o := range w.outages {
		if o.goesOn() {
			known = min(known, o.End)
		}
	}
	return known
}

// begin takes the calls in the order sent, each after endBy has reached its start. It
// gives h its run, and reports whether it keeps h, as it does if anyone waits for it.
func (w *waits) begin(h *held) (kept bool) {
	if isWork(h) && !h.Bystander && (h.outage == nil || h.outage.Signs != 0) {
		if w.run == 0 || h.Start-w.busyUntil >= runGap && !w.parkedAtWork() {
			w.run++
		}
		h.Run, w.busyUntil = w.run, max(w.busyUntil, h.Last())
		h.Waited = h.Cause != event.Background && (!h.finished || h.Last() > max(h.Start, w.swept))
	}
	if h.Waited {
		w.beginSharing(h)
	}
	switch {
	case !h.finished:
		w.parked = append(w.parked, h)
		h.parked = uint32(len(w.parked))
	case h.Waited:
		w.open.push(timed{h.Last(), h})
	}
	return h.Waited || !h.finished
}

func (w *waits) parkedAtWork() bool {
	return slices.ContainsFunc(w.parked, func(h *held) bool { return h.Run != 0 })
}

func (w *waits) beginSharing(h *held) {
	if len(w.open)+len(w.parked) == 0 { // A small total keeps its precision.
		w.share = 0
	}
	w.swept = max(w.swept, h.Start)
	w.resume(h)
	h.InFlight = uint16(min(w.sharing, math.MaxUint16))
	if w.holds(h) {
		w.pause(h)
	}
	if h.outage == nil {
		return
	}
	w.outages = append(w.outages, h.outage)
	for call := range w.all {
		if h.outage.holds(call) {
			w.pause(call)
			// If the call was released before the outage was known, it keeps no more than the time before that.
			late := max(call.Wait-max(h.Start-call.Start, 0), 0)
			call.Wait -= late
			h.Wait += late
		}
	}
}

func (w *waits) all(yield func(*held) bool) {
	for _, item := range w.open {
		if !yield(item.held) {
			return
		}
	}
	slices.Values(w.parked)(yield)
}

func (w *waits) resume(h *held) {
	h.sharing, h.share = true, w.share
	w.sharing++
}

func (w *waits) pause(h *held) {
	if h.sharing {
		h.Wait += int64(math.Round(w.share - h.share))
		h.sharing = false
		w.sharing--
	}
}

// finish takes a parked call whose end is now known, and reports whether it still keeps it.
func (w *waits) finish(h *held) (kept bool) {
	last := w.parked[len(w.parked)-1]
	w.parked[h.parked-1], last.parked = last, h.parked
	w.parked, h.parked = w.parked[:len(w.parked)-1], 0
	if h.Run != 0 {
		w.busyUntil = max(w.busyUntil, h.Last())
	}
	if h.Waited {
		w.open.push(timed{h.Last(), h})
	}
	return h.Waited
}

// endBy moves the time on towards limit. It returns the first call whose wait ends
// by then, with its share, or else nil.
func (w *waits) endBy(limit int64) *held {
	due := len(w.open) > 0 && w.open[0].at <= limit
	if due {
		limit = w.open[0].at
	}
	if limit > w.swept && w.sharing > 0 {
		w.share += float64(limit-w.swept) / float64(w.sharing)
		w.swept = limit
	}
	if !due {
		return nil
	}
	h := w.open[0].held
	w.open.pop()
	w.pause(h)
	h.Wait = min(h.Wait, h.Length()) // A parked call can turn out to have ended long ago.
	if h.outage != nil {
		w.endOutage(h.outage)
	}
	return h
}

// endOutage resumes the calls that no other outage holds up.
func (w *waits) endOutage(ended *outage) {
	w.outages = slices.DeleteFunc(w.outages, func(o *outage) bool { return o == ended })
	for call := range w.all {
		if call.Waited && !call.sharing && !w.holds(call) {
			w.resume(call)
		}
	}
}

// holds reports whether an outage whose wait is under way holds up a call.
func (w *waits) holds(h *held) bool {
	return slices.ContainsFunc(w.outages, func(o *outage) bool { return o.holds(h) })
}
