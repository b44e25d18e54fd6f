package diagnose

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	// missingLookups is more than the start of one ordinary program searches for.
	missingLookups = 100
	// maxMisses is how many missing names, over all clients, can still turn out to be made. rsync checks
	// for a whole tree before it makes the first file.
	maxMisses = 1 << 17
	// excusedMisses is how often a program checks for one name before it makes it. More is a search or a poll.
	excusedMisses = 4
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

// misses holds, by client and NameHash, the searches for each missing name.
type misses map[uint64]miss

type miss struct {
	wait            int64
	calls, repeated uint32
	step            event.Step
}

// missingNames finds many searches for names that are not there.
type missingNames struct {
	tally
	repeated uint64
}

func (d *missingNames) observe(c *event.Call) {
	searches := c.Kind == decode.KindLookup || c.Kind == decode.KindOpen && c.Flags&decode.Creates == 0
	key := uint64(c.Client)<<32 | uint64(c.NameHash)
	switch {
	case searches && c.Status == decode.NoEnt:
		d.missed(c, key)
	case !searches && d.calls > 0:
		d.excuse(key)
	}
}

func (d *missingNames) missed(c *event.Call, key uint64) {
	if d.doctor.misses == nil || len(d.doctor.misses) >= maxMisses {
		d.doctor.misses = misses{}
	}
	d.add(c)
	m := d.doctor.misses[key]
	if m.calls == excusedMisses || m.calls > 0 && m.step != c.Step { // Only the latest can have been checks.
		m = miss{}
	}
	m.step = c.Step
	m.wait += c.Wait
	m.calls++
	if c.Is(event.Repeated) {
		d.repeated++
		m.repeated++
	}
	d.doctor.misses[key] = m
}

// excuse takes back the misses that only made sure that a name was free, before it was made.
func (d *missingNames) excuse(key uint64) {
	if m, ok := d.doctor.misses[key]; ok {
		d.adjust(m.step, -int64(m.calls), -m.wait)
		d.repeated -= uint64(m.repeated)
		delete(d.doctor.misses, key)
	}
}

func (d *missingNames) diagnose() Diagnosis {
	switch remedy := d.mildest(allLookups); {
	case !d.reaches(d.calls, missingLookups) || !d.standsOut():
		return Diagnosis{}
	case remedy != nil && d.repeated*2 >= d.calls:
		return Diagnosis{Variant: UncachedMisses, Evidence: MissingNames{d.repeated, remedy}, Cure: remedy.cure()}
	}
	return Diagnosis{Variant: SearchPath, Evidence: MissingNames{Repeated: d.repeated}, Cure: d.spareAll()}
}
