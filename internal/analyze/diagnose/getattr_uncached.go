package diagnose

import (
	"fmt"

	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
)

const uncachedCalls = 50

// getattrUncached finds a mount with attribute caching off.
type getattrUncached struct {
	tally
	directories, changed uint64
}

func (d *getattrUncached) observe(ev *model.Event) {
	if ev.Cause != model.Uncached {
		return
	}
	d.add(ev)
	if ev.Is(model.OnDirectory) {
		d.directories++
	}
	if ev.Is(model.Changed) {
		d.changed++
	}
}

func (d *getattrUncached) explain(f *Finding) bool {
	if d.calls < uncachedCalls || !d.standsOut() {
		return false
	}
	changes := "none"
	if d.changed > 0 {
		changes = units.Count(d.changed)
	}
	f.Title = fmt.Sprintf("Attributes are not cached: %s cost %s", units.Plural(d.calls, "GETATTR"), units.Duration(d.cost))
	f.Seen = fmt.Sprintf("%s asked about again and again, %s of the calls for directories on the way; %s found a change",
		units.Plural(d.files, "file"), units.Percent(d.directories, d.calls), changes)
	f.Likely = "The mount has noac or actimeo=0"
	f.Do = "Replace noac or actimeo=0 by a short timeout, such as actimeo=1"
	f.Risk = "Other clients' changes show that much later"
	if cure, ok := d.smallestCure(shortRungs); ok {
		f.Do = fmt.Sprintf("Replace noac or actimeo=0 by %s: %s", cure.options, cure.gain())
		f.Risk = cure.risk()
	}
	return true
}
