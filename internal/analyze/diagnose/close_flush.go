package diagnose

import (
	"fmt"

	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
)

const (
	manyCloseFlushes = 50
	largeFlush       = 1 << 20
)

// closeFlush finds time spent waiting for dirty data to be flushed at close.
type closeFlush struct {
	flushTally
	seen uint64 // flushes followed by a CLOSE on the wire
}

func (d *closeFlush) observe(ev *model.Event) {
	if ev.Cause != model.Close {
		return
	}
	d.addFlush(ev)
	if ev.BeginsFlush() && ev.Is(model.CloseSeen) {
		d.seen++
	}
}

func (d *closeFlush) explain(f *Finding) bool {
	if d.flushes == 0 || d.flushes < manyCloseFlushes && d.cost < noticeable || !d.standsOut() {
		return false
	}
	ending := "no more writes followed"
	f.Likely = "The client holds writes back, and close() waits until the server has them all"
	switch {
	case d.seen == 1 && d.flushes == 1:
		ending = "a CLOSE was seen after it"
	case d.seen == d.flushes:
		ending = "a CLOSE was seen after each"
	case d.seen > 0:
		ending = "a CLOSE was seen after " + units.Count(d.seen) + " of them"
	}
	if d.bytes/d.flushes >= largeFlush {
		d.explainLarge(f, ending)
	} else {
		d.explainSmall(f, ending)
	}
	f.Risk = "An async export loses data if the server crashes"
	return true
}

func (d *closeFlush) explainSmall(f *Finding, ending string) {
	f.Title = fmt.Sprintf("Write bursts at close cost %s over %s", units.Duration(d.cost), d.where())
	f.Seen = fmt.Sprintf("%s of %s and %s on average; %s. %s were one WRITE and no COMMIT",
		units.Plural(d.flushes, "flush"), units.Bytes(d.bytes/d.flushes), units.Duration(d.span/int64(d.flushes)),
		ending, units.Percent(d.single, d.flushes))
	f.Do = "Write several files at once, or do the work on the server. Faster stable storage or an async export shortens each flush; nocto does not"
	if d.span > 2*d.cost { // the flushes already overlap
		f.Do = "Write fewer, larger files, or do the work on the server. Faster stable storage or an async export shortens each flush; nocto does not"
	}
}

func (d *closeFlush) explainLarge(f *Finding, ending string) {
	f.Title = fmt.Sprintf("Large write bursts at close cost %s in %s", units.Duration(d.cost), d.where())
	if d.flushes == 1 {
		f.Title = fmt.Sprintf("%s waits %s for a write burst at close", d.where(), units.Duration(d.cost))
	}
	f.Seen = fmt.Sprintf("%s in %s and %s, at %s/s; %s", units.Bytes(d.bytes), units.Plural(d.writes, "WRITE"),
		units.Plural(d.commits, "COMMIT"), units.Bytes(uint64(float64(d.bytes)/units.Seconds(max(d.span, 1)))), ending)
	f.Do = "Start writeback sooner (a lower vm.dirty_background_bytes), or write on the server. A faster link, faster storage or an async export shortens the burst; nocto does not"
}
