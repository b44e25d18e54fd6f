package diagnose

import (
	"math/bits"

	"github.com/nfssniff/nfssniff/internal/model"
)

// maxOverhead is the most client time, in multiples of a call's latency, that is
// put down to making the call. A longer pause before it was other work.
const maxOverhead = 10

// Saving is what one set of mount options would have changed.
type Saving struct {
	Calls uint64
	// Least is the wait for those calls. Most adds the client's own time just
	// before each, of which the wire cannot tell how much went into the call.
	Least, Most int64
	Stale       uint64 // answers from the cache that would have been out of date
}

// forecast adds up one client's savings under each of the engine's alternatives.
type forecast struct {
	savings [model.MaxAlternatives]Saving
	lastEnd int64
}

func (f *forecast) add(ev *model.Event) {
	pause := max(ev.Start-f.lastEnd, 0)
	f.lastEnd = max(f.lastEnd, ev.Until)
	if ev.Saved == 0 {
		return
	}
	if pause > maxOverhead*ev.Latency() {
		pause = 0
	}
	for rest := ev.Saved; rest != 0; rest &= rest - 1 {
		i := bits.TrailingZeros8(rest)
		s := &f.savings[i]
		s.Calls++
		s.Least += ev.Wait
		s.Most += ev.Wait + pause
		s.Stale += uint64(ev.Stale >> i & 1)
	}
}
