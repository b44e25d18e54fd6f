package diagnose

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/mount"
)

// repeatedLookups is more than a client with a name cache repeats, which it does after it drops a name.
const repeatedLookups = 100

// KnownNames is the variant of lookup-repeat.
const KnownNames Variant = "known-names"

// LookupRepeat is the evidence of lookup-repeat.
type LookupRepeat struct {
	Mean   int64   `json:"mean_latency"`
	Cached bool    `json:"names_cached"` // The mount is known to keep the names that it finds.
	Remedy *Remedy `json:"remedy"`
}

// lookupRepeat finds LOOKUPs of names that the client knew, in unchanged directories.
type lookupRepeat struct{ tally }

func (d *lookupRepeat) observe(c *event.Call) {
	if c.Status == decode.OK && c.Is(event.Repeated) {
		d.add(c)
	}
}

func (d *lookupRepeat) diagnose() Diagnosis {
	if !d.reaches(d.calls, repeatedLookups) || !d.standsOut() {
		return Diagnosis{}
	}
	s := d.mount()
	e := LookupRepeat{Mean: d.mean(), Cached: s.Known&mount.Lookups != 0 && s.Lookup != mount.LookupNone}
	if !e.Cached {
		e.Remedy = d.mildest(allLookups)
	}
	return Diagnosis{Variant: KnownNames, Evidence: e, Cure: e.Remedy.cure()}
}
