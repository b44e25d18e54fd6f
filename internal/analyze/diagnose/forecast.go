package diagnose

import "github.com/nfssniff/nfssniff/internal/event"

// maxOverhead is the most client time, in multiples of a call's latency, that is
// put down to making the call. A longer pause before it was other work.
const maxOverhead = 10

// Saving is what one set of mount options would have changed.
type Saving struct {
	Calls uint64 `json:"calls_saved"`
	// Least is the wait for those calls. Most adds the client's own time just
	// before each, of which the wire cannot tell how much went into the call.
	Least int64  `json:"least_seconds_saved"`
	Most  int64  `json:"most_seconds_saved"`
	Stale uint64 `json:"stale_answers"` // from the cache, that would have been out of date
}

// forecast adds up one client's savings under each of the model's alternatives.
type forecast struct {
	savings [event.MaxAlternatives]Saving
	lastEnd int64
}

// pause takes the client's next span, and returns its own time before that.
func (f *forecast) pause(s *event.Span) int64 {
	pause := max(s.Start-f.lastEnd, 0)
	f.lastEnd = max(f.lastEnd, s.Until)
	return pause
}

func (f *forecast) add(c *event.Call) {
	pause := f.pause(&c.Span)
	if pause > maxOverhead*c.Latency() {
		pause = 0
	}
	for i := range c.Saved.All {
		s := &f.savings[i]
		s.Calls++
		s.Least += c.Wait
		s.Most += c.Wait + pause
		s.Stale += uint64(c.Stale >> i & 1)
	}
}
