package model

import (
	"cmp"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/linux"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/table"
)

const (
	// minPatience and maxPatience bound the silence after which a file is taken to be
	// closed. If it were still being written, writeback would have sent more by then.
	minPatience = linux.DirtyWriteback
	maxPatience = linux.DirtyExpire + 3*linux.DirtyWriteback
	// writebackAge is the least age at which writeback starts by its timer. A second is
	// allowed for a write that came before the attributes from which the age is counted.
	writebackAge = linux.DirtyExpire - int64(time.Second)

	// Writeback is started by a timer or by a large amount of dirty data. So flushes that
	// are smaller than syncBytes were asked for if they come within syncGap of each other,
	// or within promptAge of the open.
	syncGap   = int64(500 * time.Millisecond)
	promptAge = int64(100 * time.Millisecond)
	syncBytes = 16 << 20

	// closeGap is how soon after a flush a CLOSE shows that the caller waited for it.
	closeGap = int64(50 * time.Millisecond)
	// longestFlush is when a flush that never pauses is reported in parts.
	longestFlush = int64(2 * time.Minute)
)

// flushes groups WRITEs and COMMITs into flushes, and finds the cause of each.
//
// NFSv3 shows neither open nor close, so a flush's cause comes from what follows it.
// Another flush with no reopen between makes a series, which is either Sync or
// Background. Anything else makes it a Close. forces.go has the exceptions, and
// syscalls.go what a client's own kernel shows.
type flushes struct {
	clock   *clock
	mounts  *mount.Settings
	pNFS    bool // Some client uses layouts.
	writers table.Pool[writer]
	all     table.Pool[flush] // Row 0 stands for none, and must not be written.
}

// writer is the state of one client's writing to one file.
type writer struct {
	flush     uint32      // the latest, while any of its calls is held
	series    event.Cause // Sync or Background once the file has had two flushes since its open
	lastEnd   int64
	lastWrite uint64 // one more than the offset of the latest flush, if that was one WRITE of whole pages
	room      uint64 // the pages that the latest delegation lets a close leave unwritten
	copied    uint64 // the bytes of the latest COPY or CLONE, until a WRITE follows
	unstableData
}

// writerOf returns the writer of v, and its flush if that has no cause yet.
func (t *flushes) writerOf(v *view) (*writer, *flush) {
	if v.writer == 0 {
		v.writer, _ = t.writers.New()
	}
	w := t.writers.At(v.writer)
	if f := t.all.At(w.flush); w.flush != 0 && f.cause == event.NoCause {
		return w, f
	}
	return w, nil
}

func (t *flushes) isWriting(v *view) bool {
	return t.all.At(t.writers.At(v.writer).flush).inFlight > 0
}

// write puts a WRITE into the open flush of v, or else into a new one.
func (t *flushes) write(h *held, v *view) {
	w, f := t.writerOf(v)
	w.copied = 0
	h.mark(event.Rewritten, w.rewrites(h.Offset, uint64(h.Bytes)))
	if f != nil && (!f.takes(h) || f.changesHands(h)) {
		if gap := h.Start - f.End; gap < f.patience || f.is(closeShows) {
			w.continues(seriesCause(f, gap))
		}
		t.seal(f)
	}
	t.join(h, v)
}

// copy takes a COPY or a CLONE to v, and returns the most bytes that it moves. A count of 0 means the whole file.
func (t *flushes) copy(v *view, count uint64) uint64 {
	w, _ := t.writerOf(v)
	w.copied = cmp.Or(count, mostCovered)
	return w.copied
}

// commit puts a COMMIT into a flush, and returns the unstable bytes that it covers. One that makes
// a copy stable belongs to the copy, and to no flush (process_copy_commit in fs/nfs/nfs42proc.c).
func (t *flushes) commit(h *held, v *view) uint64 {
	w, f := t.writerOf(v)
	if w.copied > 0 {
		h.endsCopy = true
		return w.copied
	}
	if f != nil && f.inFlight == 0 && h.Start-f.End >= commitTime {
		if f.is(uncommitted) { // Nobody waits for data that is left unstable for so long.
			w.continues(event.Background)
		}
		t.seal(f)
	} else if f != nil && f.changesHands(h) {
		t.seal(f)
	}
	t.join(h, v)
	return w.unstable
}

// read takes a READ. A client keeps what it has just written, unless it takes a lock. So a
// READ of that, with no lock on the wire, shows a local lock. From then on, a GETATTR of
// the file is taken for the next lock's, and no longer for a reopen.
func (t *flushes) read(h *held, v *view) {
	w := t.writers.At(v.writer)
	if w.lastWrite == h.Offset+1 && h.Start-w.lastEnd < syncGap && v.opens > 0 && !v.has(locked|changedElsewhere) {
		v.flags |= locked | lockedLocally
	}
}

// continues notes that the file stayed open after a flush. A series keeps its first cause.
func (w *writer) continues(cause event.Cause) { w.series = cmp.Or(w.series, cause) }

func (t *flushes) join(h *held, v *view) {
	w, f := t.writerOf(v)
	if f == nil {
		f = t.begin(h, v, w)
	}
	f.add(h)
	h.flush = w.flush
}

func (t *flushes) begin(h *held, v *view, w *writer) (f *flush) {
	// Linux asks for a stable write only when a caller is waiting for it.
	awaited := h.Flags&decode.Stable != 0
	if h.Start-w.lastEnd >= maxPatience || w.series == event.Background && awaited {
		w.series = event.NoCause
	}
	w.flush, f = t.all.New()
	f.writer, f.start, f.patience = v.writer, h.Start, maxPatience
	f.force(event.ByMount, t.mounts.At(h.Mount).Sync)
	if v.has(delegated) {
		f.Forced |= event.ByHiddenClose
		f.room = w.room
	}
	f.note(closeShows, v.has(heldOpen) && !v.has(delegated))
	switch {
	case awaited:
		f.patience = minPatience
	case v.cache.Known():
		// If this is writeback, the next comes about as long after it as it came after the open.
		age := v.cache.Age(h.Start)
		f.patience = min(minPatience+2*age, maxPatience)
		f.note(aged, age >= writebackAge)
		f.note(prompt, age < promptAge)
	}
	return f
}

// seriesCause is the cause of a flush that another follows after gap.
func seriesCause(f *flush, gap int64) event.Cause {
	if f.is(stable) || (gap < syncGap || f.is(prompt)) && f.Bytes < syncBytes && f.rounds == 0 {
		return event.Sync
	}
	return event.Background
}

// stayedOpen takes a flush that nothing followed at once. If a close would have shown, this was none.
func (t *flushes) stayedOpen(f *flush) {
	if f.is(closeShows) {
		t.writers.At(f.writer).continues(seriesCause(f, syncGap))
	}
}

// seal gives a flush its cause. It takes no more calls after that.
func (t *flushes) seal(f *flush) { f.seal(t.writers.At(f.writer)) }

func (f *flush) seal(w *writer) {
	w.lastEnd, w.lastWrite = f.End, 0
	if f.Writes == 1 && f.Bytes >= 1<<linux.PageShift {
		w.lastWrite = f.low + 1
	}
	// A close has one round of WRITEs and COMMIT, or two if the COMMIT overtook a WRITE.
	// It would also have sent a lone WRITE as a stable one.
	if f.rounds > 1 || f.is(aged) && f.Writes == 1 {
		w.continues(event.Background)
	}
	f.cause = cmp.Or(f.seen.cause, w.series, event.Close)
	switch {
	case f.Forced&event.ByMount != 0, f.cause == event.Background && f.is(heldUp) && f.rounds <= 1:
		f.cause = event.Sync
	case f.cause == event.Close && f.leftBehind():
		f.cause = event.Background
	}
}

// endWriting takes a reopen, SETATTR, RENAME, REMOVE or CLOSE of the file v.
func (t *flushes) endWriting(v *view, h *held) {
	if v.writer == 0 || t.isWriting(v) { // With WRITEs in flight, it is another process's call.
		return
	}
	w, open := t.writerOf(v)
	closes := h.Kind == decode.KindClose
	if open != nil {
		gap := h.Start - open.End
		if closes && gap >= syncGap {
			t.stayedOpen(open)
		}
		t.seal(open)
		if closes && gap < closeGap && open.cause == event.Background && !open.leftBehind() {
			open.cause = event.Close
		}
	}
	last := t.all.At(w.flush)
	// These two wait for whatever a close has left behind (nfs_sync_inode in fs/nfs/inode.c).
	if (h.Kind == decode.KindSetAttr || h.Kind == decode.KindRename) && last.leftBehind() && last.cause == event.Background && h.Start-last.End < closeGap {
		last.cause = event.Close
	}
	last.note(closeSeen, closes && last.cause == event.Close)
	w.series = event.NoCause
}

// moved takes the count in the reply to a WRITE, which is news if the call was cut before its own.
func (t *flushes) moved(h *held, count uint32) {
	if h.flush != 0 && h.Bytes == 0 {
		t.all.At(h.flush).Bytes += uint64(count)
	}
}

// secure takes a successful reply to a WRITE or to a COMMIT that covers so many bytes.
func (t *flushes) secure(h *held, op *decode.Op, covers uint64) {
	h.Secured = t.writers.At(t.all.At(h.flush).writer).secure(h, op, covers)
}

func (t *flushes) callEnded(h *held) {
	if h.flush != 0 {
		t.all.At(h.flush).callEnded(h)
	}
}

// inFlight reports whether h belongs to a flush that still has calls without a reply.
func (t *flushes) inFlight(h *held) bool { return t.all.At(h.flush).inFlight > 0 }

// causeOf returns the cause of the flush of h, which must have one.
func (t *flushes) causeOf(h *held) event.Cause { return t.all.At(h.flush).cause }

// undecided reports whether h belongs to a flush that has no cause yet.
func (t *flushes) undecided(h *held) bool {
	return h.flush != 0 && t.all.At(h.flush).cause == event.NoCause
}

// settle seals the flush of h if it has been silent for long enough, or if forced. It
// reports whether no more will be learned of it.
func (t *flushes) settle(h *held, forced bool) bool {
	if h.flush == 0 {
		return true
	}
	f := t.all.At(h.flush)
	if f.cause == event.NoCause {
		patience := f.patience
		if cmp.Or(f.seen.cause, t.writers.At(f.writer).series) != event.NoCause { // Only the flush's extent is still in doubt.
			patience = syncGap
		}
		if f.is(uncommitted) {
			patience = max(patience, commitTime)
		}
		switch {
		case t.silentFor(f, patience):
			t.stayedOpen(f)
		case !forced && (f.End-f.start < longestFlush || f.rounds <= 1):
			return false
		}
		t.seal(f)
	}
	// A SETATTR may have sealed the flush, and the CLOSE is yet to come.
	if f.is(closeShows) && f.cause == event.Close && !f.is(closeSeen) {
		return t.silentFor(f, syncGap)
	}
	return t.silentFor(f, closeGap)
}

func (t *flushes) silentFor(f *flush, time int64) bool {
	return f.inFlight == 0 && t.clock.now-f.End >= time
}

// leave copies a settled flush into one of its calls, and frees it after the last.
func (t *flushes) leave(h *held) {
	if h.flush == 0 {
		return
	}
	f := t.all.At(h.flush)
	f.describe(h)
	f.held--
	if f.held > 0 {
		return
	}
	if w := t.writers.At(f.writer); w.flush == h.flush {
		w.flush = 0
	}
	t.all.Free(h.flush)
}

// describe copies a sealed flush into one of its calls.
func (f *flush) describe(h *held) {
	h.Cause = f.cause
	h.mark(event.Seen, f.cause == f.seen.cause)
	h.mark(event.CloseSeen, f.is(closeSeen))
	if !f.is(announced) {
		h.Flush = f.Flush
		f.facts |= announced
	}
}

func (t *flushes) forget(v *view) {
	if v.writer != 0 {
		t.writers.Free(v.writer)
	}
}
