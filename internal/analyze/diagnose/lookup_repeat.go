package diagnose

import (
	"fmt"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
)

const repeatedLookups = 100

// lookupRepeat finds LOOKUPs of names that the client knew, in unchanged directories.
type lookupRepeat struct{ tally }

func (d *lookupRepeat) observe(ev *model.Event) {
	if ev.Status == decode.OK && ev.Is(model.Repeated) {
		d.add(ev)
	}
}

func (d *lookupRepeat) explain(f *Finding) bool {
	if d.calls < repeatedLookups || !d.standsOut() {
		return false
	}
	f.Title = fmt.Sprintf("Looking up known names again costs %s over %s", units.Duration(d.cost), d.where())
	f.Seen = fmt.Sprintf("%s of %s on average, for names that the client had been given, in directories that had not changed",
		units.Plural(d.calls, "LOOKUP"), d.mean())
	f.Likely = "The mount has lookupcache=none, or the client is so short of memory that it drops names"
	f.Do = "Mount with lookupcache=all or positive"
	if cure, ok := d.smallestCure(lookupRungs); ok {
		f.Do += ": " + cure.gain()
	}
	f.Risk = "Another client's rename or removal shows only once the directory's attributes expire"
	return true
}
