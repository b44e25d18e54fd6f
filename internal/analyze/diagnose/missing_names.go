package diagnose

import (
	"fmt"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/tree"
)

const (
	missingLookups = 100
	// recentMisses is how many misses can still turn out to precede a create.
	recentMisses = 16
)

type miss struct {
	name     uint32
	wait     int64
	dir      tree.FileID
	repeated bool
}

// missingNames finds many searches for names that are not there.
type missingNames struct {
	tally
	repeated uint64
	recent   [recentMisses]miss
	next     int
}

func (d *missingNames) observe(ev *model.Event) {
	searches := ev.Kind == decode.KindLookup || ev.Kind == decode.KindOpen && ev.Flags&decode.Creates == 0
	switch {
	case searches && ev.Status == decode.NoEnt:
		d.add(ev)
		d.recent[d.next%recentMisses] = miss{ev.NameHash, ev.Wait, ev.Dir, ev.Is(model.Repeated)}
		d.next++
		if ev.Is(model.Repeated) {
			d.repeated++
		}
	case !searches && d.calls > 0:
		d.excuse(ev)
	}
}

// excuse takes back the misses that only made sure that a new name was free. An
// event does not hold the new name of a rename or link, so the last miss stands in.
func (d *missingNames) excuse(ev *model.Event) {
	for i := range d.recent {
		m := &d.recent[i]
		named := m.dir == ev.Dir && m.name == ev.NameHash
		moved := (ev.Kind == decode.KindRename || ev.Kind == decode.KindLink) && i == (d.next-1)%recentMisses
		if m.dir != 0 && (named || moved) {
			d.calls--
			d.cost -= m.wait
			if m.repeated {
				d.repeated--
			}
			*m = miss{}
		}
	}
}

func (d *missingNames) explain(f *Finding) bool {
	if d.calls < missingLookups || !d.standsOut() {
		return false
	}
	f.Title = fmt.Sprintf("Searching for names that are not there costs %s in %s", units.Duration(d.cost), units.Plural(d.files, "directory"))
	f.Seen = fmt.Sprintf("%s failed with NOENT, %s of them for a name already found missing",
		units.Plural(d.calls, "look-up"), units.Percent(d.repeated, d.calls))
	f.Likely = "A search path (PATH, PYTHONPATH, include or library directories) has directories on NFS"
	f.Do = "Shorten the search path, or put the right directory first"
	f.Risk = "A file that was found only in a dropped directory is no longer found"
	if cure, ok := d.smallestCure(lookupRungs); ok && d.repeated*2 >= d.calls {
		f.Likely += ", and the mount has lookupcache=positive or none"
		f.Do += ". Or mount with lookupcache=all: " + cure.gain()
		f.Risk = "With lookupcache=all, another client's new file shows only once the directory's attributes expire"
	}
	return true
}
