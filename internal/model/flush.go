package model

import (
	"time"

	"github.com/nfssniff/nfssniff/decode"
)

const (
	// commitTime is how long unstable data waits for more WRITEs or for its COMMIT.
	commitTime = int64(5 * time.Second)
	// burstGap is the longest pause within a burst that has nothing left to commit.
	burstGap = int64(100 * time.Millisecond)
)

// flush is a burst of WRITEs to one file, with its COMMITs.
type flush struct {
	Flush
	start     int64
	patience  int64  // the silence after which it is taken to have ended its spell
	low, high uint64 // the range written
	writer    uint32
	firstSize uint32
	inFlight  uint32
	events    uint32 // that are still held
	rounds    uint32 // WRITEs that followed a finished COMMIT
	cause     Cause  // set when it is sealed

	stable    bool // it is one WRITE that asked for stable storage
	dirty     bool // it has written data that no COMMIT covers
	committed bool // a COMMIT has finished since its last WRITE began
	tail      bool // it has a WRITE shorter than its first
	aged      bool // it began as long after the file's last use as writeback waits
	prompt    bool // it began sooner after the file's last use than any writeback timer fires
	heldOpen  bool // a close would show on the wire
	refused   bool // the server has turned one of its WRITEs away for now
	closeSeen bool
	announced bool // its first event has been released
}

// takes reports whether a WRITE belongs to this flush.
func (f *flush) takes(write *Event) bool {
	gap := write.Start - f.End
	switch {
	case f.cause != NoCause:
		return false
	case f.refused:
		return true
	case f.stable:
		return false
	case f.inFlight > 0:
		return true
	case write.Is(Rewritten) || f.dirty:
		return gap < commitTime
	case write.Flags&decode.Stable != 0 || gap >= burstGap:
		return false
	case f.Commits == 0:
		// The server makes every WRITE stable, so only a short one shows the end.
		return !f.tail
	}
	// The COMMIT overtook this WRITE if it fills a hole in a sequential burst.
	span := f.high - f.low
	return write.Offset > f.low && write.Offset < f.high && f.Bytes+uint64(write.Bytes) <= span && f.Bytes >= span/4*3
}

func (f *flush) add(ev *Event) {
	f.inFlight++
	f.events++
	f.End = max(f.End, ev.Start)
	if ev.Kind == decode.KindCommit {
		f.Commits++
		f.dirty = false
		return
	}
	if f.Writes == 0 {
		f.low, f.firstSize, f.stable = ev.Offset, ev.Bytes, ev.Flags&decode.Stable != 0
	}
	if f.committed && !ev.Is(Rewritten) {
		f.rounds++
	}
	f.Writes++
	f.Bytes += uint64(ev.Bytes)
	f.low, f.high = min(f.low, ev.Offset), max(f.high, ev.Offset+uint64(ev.Bytes))
	f.tail = f.tail || ev.Bytes < f.firstSize
	f.committed, f.refused = false, false
}

func (f *flush) callEnded(ev *Event) {
	f.inFlight--
	f.End = max(f.End, ev.End)
	switch {
	case ev.Kind == decode.KindCommit:
		f.committed = true
	case ev.Status == decode.OK && ev.Flags&decode.Committed == 0:
		f.dirty = true
	case Postponed(ev.Status):
		f.refused = true
	}
}
