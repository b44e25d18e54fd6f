package model

import (
	"time"

	"github.com/nfssniff/nfssniff/decode"
)

// A spell is the writing between an open and a close. NFSv3 shows neither, so a
// flush's cause comes from what follows it: another flush with no reopen between
// makes a series, sync or background, and anything else makes it a close.
const (
	// minPatience and maxPatience bound the silence that ends a spell. Linux
	// writes dirty data back after 30 to 35 seconds by default.
	minPatience = int64(5 * time.Second)
	maxPatience = int64(45 * time.Second)
	// writebackAge is the least age at which a default client starts writeback by timer.
	writebackAge = int64(29 * time.Second)

	// Writeback is started by a timer or by a large amount of dirty data, so
	// smaller flushes in quicker succession are ones that the caller asked for.
	syncGap   = int64(500 * time.Millisecond)
	promptAge = int64(100 * time.Millisecond)
	syncBytes = 16 << 20

	// closeGap is how soon after a flush a CLOSE shows that the caller waited for it.
	closeGap = int64(50 * time.Millisecond)
	// longestFlush is when a flush that never pauses is reported in parts.
	longestFlush = int64(2 * time.Minute)
)

// writer is the state of one client's writing to one file.
type writer struct {
	flush   uint32 // the latest, while any of its events is held
	series  Cause  // Sync or Background once the spell has had two flushes
	lastEnd int64
	safety
}

func (e *Engine) writerOf(v *view) *writer {
	if v.writer == 0 {
		v.writer, _ = e.writers.New()
	}
	return e.writers.At(v.writer)
}

// openFlush returns the flush of v that has no cause yet, or nil.
func (e *Engine) openFlush(v *view) *flush {
	if v.writer == 0 {
		return nil
	}
	if row := e.writers.At(v.writer).flush; row != 0 && e.flushes.At(row).cause == NoCause {
		return e.flushes.At(row)
	}
	return nil
}

func (e *Engine) isWriting(v *view) bool {
	return v.writer != 0 && e.flushes.At(e.writers.At(v.writer).flush).inFlight > 0
}

func (e *Engine) startWrite(h *held, v *view) {
	w, f := e.writerOf(v), e.openFlush(v)
	h.mark(Rewritten, w.rewrites(h.Offset, uint64(h.Bytes)))
	if f == nil || !f.takes(&h.Event) {
		if f != nil {
			if gap := h.Start - f.End; (gap < f.patience || f.heldOpen) && w.series == NoCause {
				w.series = seriesCause(f, gap)
			}
			e.seal(f)
		}
		f = e.newFlush(h, v, w)
	}
	f.add(&h.Event)
	h.flush = w.flush
}

// startCommit returns the unstable bytes that the COMMIT covers.
func (e *Engine) startCommit(h *held, v *view) uint64 {
	w, f := e.writerOf(v), e.openFlush(v)
	if f == nil || f.inFlight == 0 && h.Start-f.End >= commitTime {
		if f != nil {
			// Nobody waits for data that is left unstable for so long.
			if f.dirty && w.series == NoCause {
				w.series = Background
			}
			e.seal(f)
		}
		f = e.newFlush(h, v, w)
	}
	f.add(&h.Event)
	h.flush = w.flush
	return w.unstable
}

func (e *Engine) newFlush(h *held, v *view, w *writer) *flush {
	// Linux asks for a stable write only when a caller is waiting for it.
	if h.Start-w.lastEnd >= maxPatience || w.series == Background && h.Flags&decode.Stable != 0 {
		w.series = NoCause
	}
	row, f := e.flushes.New()
	w.flush, f.writer, f.start, f.patience = row, v.writer, h.Start, minPatience
	f.heldOpen = v.flags&(heldOpen|delegated) == heldOpen
	if h.Flags&decode.Stable == 0 {
		// If this is writeback, the next comes about as long after it as it came after the open.
		age := maxPatience
		if v.cache.Known() {
			age = v.cache.Age(h.Start)
			f.aged, f.prompt = age >= writebackAge, age < promptAge
		}
		f.patience = min(minPatience+2*age, maxPatience)
	}
	return f
}

// seriesCause is the cause of a flush that is followed by another after gap.
func seriesCause(f *flush, gap int64) Cause {
	// A caller that waits for data that fits one WRITE asks for a stable one.
	if f.stable || (gap < syncGap || f.prompt) && f.Bytes < syncBytes && f.rounds == 0 {
		return Sync
	}
	return Background
}

// stayedOpen takes a flush that nothing followed at once. If a close would have
// shown, this was none.
func (e *Engine) stayedOpen(f *flush) {
	if w := e.writers.At(f.writer); f.heldOpen && w.series == NoCause {
		w.series = seriesCause(f, syncGap)
	}
}

// seal gives a flush its cause. It takes no more calls after that.
func (e *Engine) seal(f *flush) {
	w := e.writers.At(f.writer)
	w.lastEnd = f.End
	switch {
	case e.options.Mount.Sync:
		f.cause = Sync
	case w.series != NoCause:
		f.cause = w.series
	case f.rounds > 1 || f.aged && f.Writes == 1:
		f.cause, w.series = Background, Background
	default:
		f.cause = Close
	}
}

// endSpell takes a reopen, SETATTR, RENAME, REMOVE or CLOSE of the file v.
func (e *Engine) endSpell(v *view, ev *Event) {
	if v.writer == 0 || e.isWriting(v) {
		return // with WRITEs in flight, it is another process's call
	}
	w := e.writers.At(v.writer)
	if w.flush != 0 {
		f := e.flushes.At(w.flush)
		closes := ev.Kind == decode.KindClose
		if f.cause == NoCause {
			if closes && ev.Start-f.End >= syncGap {
				e.stayedOpen(f)
			}
			if e.seal(f); closes && f.cause == Background && ev.Start-f.End < closeGap {
				f.cause = Close
			}
		}
		f.closeSeen = f.closeSeen || closes && f.cause == Close
	}
	w.series = NoCause
}

// flushSettled reports whether a flush's cause and extent are final, and makes
// them so if it has been silent for long enough, or if forced.
func (e *Engine) flushSettled(f *flush, forced bool) bool {
	if f.cause == NoCause {
		patience := f.patience
		if e.writers.At(f.writer).series != NoCause {
			patience = syncGap
		}
		if f.dirty {
			patience = max(patience, commitTime)
		}
		silent := f.inFlight == 0 && e.now-f.End >= patience
		endless := f.End-f.start >= longestFlush && f.rounds > 1
		if !silent && !endless && !forced {
			return false
		}
		if silent {
			e.stayedOpen(f)
		}
		e.seal(f)
	}
	// The wait lets the CLOSE that follows a SETATTR be seen.
	linger := closeGap
	if f.heldOpen && f.cause == Close && !f.closeSeen {
		linger = syncGap
	}
	return forced || f.inFlight == 0 && e.now-f.End >= linger
}

// leaveFlush copies a settled flush into one of its events.
func (e *Engine) leaveFlush(h *held) {
	f := e.flushes.At(h.flush)
	h.Cause = f.cause
	h.mark(CloseSeen, f.closeSeen)
	if !f.announced {
		h.Flush, f.announced = f.Flush, true
	}
	if f.events--; f.events == 0 {
		if w := e.writers.At(f.writer); w.flush == h.flush {
			w.flush = 0
		}
		e.flushes.Free(h.flush)
	}
}
