package diagnose

import (
	"fmt"

	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
)

const (
	sweepFiles = 50
	sweepCalls = 100
	// Revalidations are not wasted if more than one finds a change for every changedShare that do not.
	changedShare = 5
)

// getattrSweep finds many files revalidated because their attributes expired.
type getattrSweep struct {
	tally
	changed, unchanged uint64
	unseen             uint64 // calls on files that the capture had not shown before
	opens              uint64 // later opens of the same files
	minAge, maxAge     int64
}

func (d *getattrSweep) observe(ev *model.Event) {
	switch {
	case ev.Cause == model.Open && !ev.Is(model.OnDirectory) && d.notes(ev).counted&d.bit != 0:
		d.opens++
	case ev.Cause != model.Expired || ev.Is(model.Reopened):
	case ev.Is(model.Changed) || ev.Status.Failed():
		d.changed++
	case ev.Is(model.Likely):
		d.unseen++
		d.add(ev)
	default:
		if d.maxAge == 0 || ev.Age < d.minAge {
			d.minAge = ev.Age
		}
		d.maxAge = max(d.maxAge, ev.Age)
		if ev.Is(model.Unchanged) {
			d.unchanged++
		}
		d.add(ev)
	}
}

func (d *getattrSweep) explain(f *Finding) bool {
	// Files that are mostly opened were probably opened this time too.
	if d.files < sweepFiles || d.calls < sweepCalls || d.opens > 2*d.calls || d.changed*changedShare > d.calls || !d.standsOut() {
		return false
	}
	f.Title = fmt.Sprintf("GETATTR storm: %s checked one by one cost %s", units.Plural(d.files, "file"), units.Duration(d.cost))
	f.Seen = fmt.Sprintf("%s of %s on average%s", units.Plural(d.calls, "GETATTR"), d.mean(), d.history())
	options := d.doctor.engine.Options().Mount
	f.Likely = fmt.Sprintf("Names stay cached while attributes expire (acregmin, %d s), so a walk such as du or find asks about every file", options.RegMin)
	if cure, ok := d.smallestCure(timeoutRungs); ok {
		f.Do = fmt.Sprintf("Mount with %s: %s. Or walk on the server. Not lookupcache=none", cure.options, cure.gain())
		f.Risk = cure.risk()
	} else {
		f.Do = "Raise acregmin or actimeo above the time between walks, or walk on the server. Not lookupcache=none"
		f.Risk = "Other clients' changes go unseen for up to that long"
	}
	return true
}

// history says what is known of the files before the calls.
func (d *getattrSweep) history() string {
	if d.unseen == d.calls {
		return ", one for each file. The capture shows nothing of these files before, so expiry is a guess"
	}
	age := units.Duration(d.minAge)
	if most := units.Duration(d.maxAge); most != age {
		age += " to " + most
	}
	text := ", " + age + " after the attributes were last fetched"
	switch {
	case d.changed > 0:
		text += fmt.Sprintf("; %s more found a change", units.Count(d.changed))
	case d.unchanged > 0:
		text += "; none found a change"
	}
	if d.unseen > 0 {
		text += fmt.Sprintf(". For %s the capture shows nothing before", units.Count(d.unseen))
	}
	return text
}
