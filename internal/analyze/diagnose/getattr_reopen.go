package diagnose

import (
	"fmt"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
)

const (
	reopenCalls = 100
	// A file counts from its third open. Every walk opens each directory, so
	// directories take more.
	fileReopens      = 3
	directoryReopens = 10
)

// getattrReopen finds the same unchanged files opened again and again.
type getattrReopen struct {
	tally
	explicit  uint64 // the opens that are OPEN calls
	delegated uint64 // those of them that were given a delegation
}

func (d *getattrReopen) observe(ev *model.Event) {
	if ev.Kind == decode.KindClose {
		d.observeClose(ev)
		return
	}
	explicit := ev.Kind == decode.KindOpen && ev.Status == decode.OK
	if !ev.Is(model.Unchanged) || !explicit && ev.Cause != model.Open && !ev.Is(model.Reopened) {
		return
	}
	least := uint8(fileReopens)
	if ev.Is(model.OnDirectory) {
		least = directoryReopens
	}
	notes, before := d.notes(ev), d.calls
	notes.reopened = explicit
	if notes.counted&d.bit == 0 {
		if notes.opens+1 < least {
			notes.opens++
			notes.openWait += float32(ev.Wait)
			return
		}
		d.calls += uint64(notes.opens)
		d.cost += int64(notes.openWait)
	}
	d.add(ev)
	if explicit {
		d.explicit += d.calls - before
	}
	if ev.Flags&decode.Delegated != 0 {
		d.delegated++
	}
}

// observeClose adds the cost of the CLOSE that a reopen makes necessary.
func (d *getattrReopen) observeClose(ev *model.Event) {
	switch notes := d.notes(ev); {
	case !notes.reopened:
	case notes.counted&d.bit == 0:
		notes.reopened = false
		notes.openWait += float32(ev.Wait)
	default:
		notes.reopened = false
		d.cost += ev.Wait
	}
}

func (d *getattrReopen) explainOpens(f *Finding) {
	f.Seen = fmt.Sprintf("%s of %s on average, about %s for each file; none found a change. The cost includes their CLOSEs",
		units.Plural(d.calls, "open"), d.mean(), units.Count(d.calls/d.files))
	f.Likely = "Without a delegation, every open() and close() goes to the server, and it granted none"
	f.Do = "Keep the files open, or let the server grant read delegations (on Linux, fs.leases-enable=1; NFSv4.0 also needs a way to call the client back)"
	if d.delegated > 0 {
		f.Likely = fmt.Sprintf("Without a delegation, every open() and close() goes to the server. It granted %s, which did not last", units.Count(d.delegated))
		f.Do = "Keep the files open, or find out why the delegations are recalled or returned"
	}
	f.Do += ". Neither nocto nor actimeo spares an OPEN"
	f.Risk = "With delegations, another client's write waits for a recall"
}

func (d *getattrReopen) explain(f *Finding) bool {
	if d.calls < reopenCalls || !d.standsOut() {
		return false
	}
	f.Title = fmt.Sprintf("Reopening unchanged files costs %s in %s", units.Duration(d.cost), d.where())
	if d.explicit*2 > d.calls {
		d.explainOpens(f)
		return true
	}
	f.Seen = fmt.Sprintf("%s of %s on average, about %s for each file, while the cached attributes were fresh; none found a change",
		units.Plural(d.calls, "GETATTR"), d.mean(), units.Count(d.calls/d.files))
	f.Likely = "Close-to-open: every open() checks with the server"
	f.Do = "Keep the files open, or mount with nocto if no other client changes them"
	f.Risk = "With nocto, an open can return data that another client has since changed"
	if cure, ok := d.smallestCure(noctoRungs); ok {
		f.Do += ": " + cure.gain()
		f.Risk += cure.staleness()
	}
	f.Do += ". actimeo alone does not help"
	return true
}
