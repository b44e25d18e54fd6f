package model

import (
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/linux"
)

// What forces a flush apart from close, fsync and O_SYNC, and what lets a close go on without waiting for one.

// justDone returns the flush of v if it is complete and has no cause yet, and ended less than gap before h.
func (t *flushes) justDone(h *held, v *view, gap int64) *flush {
	f := t.all.At(t.writers.At(v.writer).flush)
	if f.Writes == 0 || f.cause != event.NoCause || f.inFlight > 0 || f.is(uncommitted) || h.Start-f.End >= gap {
		return nil
	}
	return f
}

// locking takes a lock or an unlock, before each of which Linux flushes the file (do_setlk and do_unlk in
// fs/nfs/file.c). If something else flushed it a little earlier, curing that would only move the flush here.
func (t *flushes) locking(h *held, v *view) {
	if f := t.justDone(h, v, syncGap); f != nil {
		f.Forced |= event.ByLock
		f.note(heldUp, h.Start-f.End < closeGap)
	}
}

// stat takes a GETATTR that is no reopen. A stat flushes the file, so that the server sets its times
// (nfs_getattr in fs/nfs/inode.c). With no cache any use of the file sends one, and so does a lock.
func (t *flushes) stat(h *held, v *view) {
	if syscall := syscallOf(h); syscall != "" && syscall != note.Stat {
		return
	}
	if f := t.justDone(h, v, closeGap); f != nil && f.Forced&event.ByLock == 0 && h.Cause != event.Uncached && !v.has(lockedLocally) {
		f.Forced |= event.ByStat
		f.facts |= heldUp
	}
}

// answered takes a call on a file that succeeded.
func (t *flushes) answered(h *held, call *decode.Call) {
	op, v := call.Main(), h.view
	if op.Kind == decode.KindOpen || op.Kind == decode.KindOther {
		t.pNFS = t.pNFS || slices.ContainsFunc(call.Ops, func(op decode.Op) bool { return strings.HasPrefix(op.Proc.String(), "LAYOUT") })
	}
	switch {
	case op.Flags&decode.Delegated != 0:
		if op.Count > 0 || v.writer != 0 {
			w, _ := t.writerOf(v)
			w.room = op.Count >> linux.PageShift
		}
	case op.Kind == decode.KindWrite && v.has(heldOpen) && !v.has(delegated) && !t.pNFS && !h.Is(event.Undecoded):
		// Linux asks for attributes with an NFSv4 WRITE, but for pNFS, a delegation and O_DIRECT
		// (nfs4_write_need_cache_consistency_data in fs/nfs/nfs4proc.c). Only the OPEN shows that there is no delegation.
		asks := slices.ContainsFunc(call.Ops, func(op decode.Op) bool { return op.Kind == decode.KindGetAttr })
		t.all.At(h.flush).force(event.ByDirectIO, !asks)
	}
}

// leftBehind reports whether a close would only have started the flush. That holds under a write delegation, while
// the dirty pages are fewer than its space limit (nfs4_file_flush in fs/nfs/nfs4file.c, and nfs4_delegation_flush_on_close).
func (f *flush) leftBehind() bool {
	pages := (f.Bytes + 1<<linux.PageShift - 1) >> linux.PageShift
	return pages < f.room && !f.is(heldUp)
}
