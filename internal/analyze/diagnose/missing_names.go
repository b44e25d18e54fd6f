package diagnose

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	// missingLookups is more than the start of one ordinary program searches for.
	missingLookups = 100
	// recentMisses is how many misses can still turn out to precede a create.
	recentMisses = 16
)

// The variants of missing-names.
const (
	SearchPath     Variant = "search-path"
	UncachedMisses Variant = "uncached" // Most of the names were already known to be missing.
)

// MissingNames is the evidence of missing-names.
type MissingNames struct {
	Repeated uint64  `json:"repeated_calls"`
	Remedy   *Remedy `json:"remedy"`
}

type miss struct {
	name     uint32
	wait     int64
	dir      event.FileID
	repeated bool
}

// missingNames finds many searches for names that are not there.
type missingNames struct {
	tally
	repeated uint64
	recent   [recentMisses]miss
	next     int
}

func (d *missingNames) observe(c *event.Call) {
	searches := c.Kind == decode.KindLookup || c.Kind == decode.KindOpen && c.Flags&decode.Creates == 0
	switch {
	case searches && c.Status == decode.NoEnt:
		d.add(c)
		d.recent[d.next%recentMisses] = miss{c.EntryHash, c.Wait, c.Dir, c.Is(event.Repeated)}
		d.next++
		if c.Is(event.Repeated) {
			d.repeated++
		}
	case !searches && d.calls > 0:
		d.excuse(c)
	}
}

// excuse takes back the misses that only made sure that a new name was free. A
// call does not hold the new name of a rename or link, so the last miss stands in.
func (d *missingNames) excuse(c *event.Call) {
	for i := range d.recent {
		m := &d.recent[i]
		named := m.dir == c.Dir && m.name == c.EntryHash
		moved := (c.Kind == decode.KindRename || c.Kind == decode.KindLink) && i == (d.next-1)%recentMisses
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

func (d *missingNames) diagnose() Diagnosis {
	switch remedy := d.mildest(allLookups); {
	case d.calls < missingLookups || !d.standsOut():
		return Diagnosis{}
	case remedy != nil && d.repeated*2 >= d.calls:
		return Diagnosis{Variant: UncachedMisses, Evidence: MissingNames{d.repeated, remedy}}
	}
	return Diagnosis{Variant: SearchPath, Evidence: MissingNames{Repeated: d.repeated}}
}
