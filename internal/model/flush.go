package model

import (
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/linux"
)

const (
	// commitTime is how long unstable data waits for more WRITEs or for its COMMIT.
	// By then, Linux's next round of writeback has come.
	commitTime = linux.DirtyWriteback
	// burstGap is the longest pause within a burst that has nothing left to commit. The
	// kernel sends a burst as fast as it can, so only the scheduler makes pauses in one.
	burstGap = int64(100 * time.Millisecond)
)

// flush is a burst of WRITEs to one file, with its COMMITs.
type flush struct {
	event.Flush
	caller    *note.Caller // the process that the client's kernel shows to have sent it, or nil
	seen      seenFlush
	start     int64
	patience  int64  // the silence after which the file is taken to be closed
	low, high uint64 // the range written
	room      uint64 // see writer.room
	writer    uint32
	firstSize uint32
	inFlight  uint32
	held      uint32      // its calls that have not been released
	rounds    uint32      // WRITEs that followed a finished COMMIT
	cause     event.Cause // It is set when the flush is sealed.
	facts     flushFacts
}

type flushFacts uint16

const (
	stable      flushFacts = 1 << iota // It is one WRITE that asked for stable storage.
	uncommitted                        // It has written data that no COMMIT covers.
	committed                          // A COMMIT has finished since its last WRITE began.
	shortWrite                         // It has a WRITE that is shorter than its first.
	postponed                          // The server has turned its latest WRITE away for now.
	aged                               // It began as long after the file's last use as writeback waits.
	prompt                             // It began sooner after the file's last use than any writeback timer fires.
	closeShows                         // A close of the file would show on the wire.
	closeSeen                          // A CLOSE has ended it.
	heldUp                             // A call that has to wait for a flush came as soon as it ended.
	announced                          // Its first call has been released.
)

// is reports whether any of the facts holds.
func (f *flush) is(facts flushFacts) bool { return f.facts&facts != 0 }

// note sets some facts if they hold.
func (f *flush) note(facts flushFacts, hold bool) {
	if hold {
		f.facts |= facts
	}
}

// force notes something that forces the flush, if it holds.
func (f *flush) force(by event.Forces, holds bool) {
	if holds {
		f.Forced |= by
	}
}

// takes reports whether a WRITE belongs to this flush, which has no cause yet.
func (f *flush) takes(write *held) bool {
	gap := write.Start - f.End
	switch {
	case f.is(postponed):
		return true
	case f.is(stable), f.Forced&(event.ByLock|event.ByStat) != 0:
		return false
	case f.inFlight > 0:
		return true
	case write.Is(event.Rewritten) || f.is(uncommitted):
		return gap < commitTime
	case write.Flags&decode.Stable != 0 || gap >= burstGap:
		return false
	case f.Commits == 0:
		return !f.is(shortWrite) // The server makes every WRITE stable, so only a short one shows the end.
	}
	return f.hasHoleFor(write)
}

// hasHoleFor reports whether the COMMIT overtook a WRITE of a sequential burst. The few
// WRITEs that can be overtaken leave the range nearly full, while random writes leave it
// nearly empty. Three quarters lies well between the two.
func (f *flush) hasHoleFor(write *held) bool {
	span := f.high - f.low
	return write.Offset > f.low && write.Offset < f.high && f.Bytes+uint64(write.Bytes) <= span && f.Bytes >= span/4*3
}

func (f *flush) add(h *held) {
	f.see(h)
	f.inFlight++
	f.held++
	f.End = max(f.End, h.Start)
	if h.Kind == decode.KindCommit {
		f.Commits++
		f.facts &^= uncommitted
		return
	}
	if f.Writes == 0 {
		f.low, f.firstSize = h.Offset, h.Bytes
		f.note(stable, h.Flags&decode.Stable != 0)
	}
	if f.is(committed) && !h.Is(event.Rewritten) {
		f.rounds++
	}
	f.Writes++
	f.Bytes += uint64(h.Bytes)
	f.low, f.high = min(f.low, h.Offset), max(f.high, h.Offset+uint64(h.Bytes))
	f.note(shortWrite, h.Bytes < f.firstSize)
	f.facts &^= committed | postponed
}

func (f *flush) callEnded(h *held) {
	f.inFlight--
	f.End = max(f.End, h.End)
	switch {
	case h.Kind == decode.KindCommit:
		f.facts |= committed
	case h.Status == decode.OK && h.Flags&decode.Committed == 0:
		f.facts |= uncommitted
	case h.Postponed():
		f.facts |= postponed
	}
}
