package diagnose

import (
	"cmp"

	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	// A sweep is of more files and calls than an ordinary command checks.
	sweepFiles = 50
	sweepCalls = 100
	// changedShare is how many checks must find no change for each that finds one. With
	// fewer they are not wasted, and caching for longer would give wrong answers.
	changedShare = 5
	// opensShare is how many later opens there may be for each check. With more, the files
	// are mostly opened, so the checks were probably opens too, which no timeout spares.
	opensShare = 2
)

// The variants of getattr-sweep.
const (
	Expired   Variant = "expired"
	NoHistory Variant = "no-history" // No file had been seen before, so expiry is a guess.
)

// GetAttrSweep is the evidence of getattr-sweep.
type GetAttrSweep struct {
	Mean      int64   `json:"mean_latency"`
	Changed   uint64  `json:"changed"` // further checks, which found a change or failed
	Unchanged uint64  `json:"unchanged"`
	Unseen    uint64  `json:"no_history"` // checks of files that the capture had not shown before
	MinAge    int64   `json:"least_age"`  // of the cached attributes
	MaxAge    int64   `json:"most_age"`
	RegMin    uint32  `json:"acregmin"` // in seconds, as the mount is taken to have it
	Database  bool    `json:"database"` // Many of the files are locked or synced, so no cache option is safe.
	Remedy    *Remedy `json:"remedy"`
}

// getattrSweep finds many files revalidated because their attributes expired.
type getattrSweep struct {
	tally
	GetAttrSweep
	opens uint64 // later opens of the same files
}

func (d *getattrSweep) observe(c *event.Call) {
	switch {
	case c.Cause == event.Open && !c.Is(event.OnDirectory) && d.hasCounted(c):
		d.opens++
	case c.Cause != event.Expired || c.Is(event.Reopened):
	case c.Is(event.Changed) || c.Status.Failed():
		d.Changed++
	case c.Is(event.Likely):
		d.Unseen++
		d.add(c)
	default:
		d.MinAge, d.MaxAge = min(cmp.Or(d.MinAge, c.Age), c.Age), max(d.MaxAge, c.Age)
		if c.Is(event.Unchanged) {
			d.Unchanged++
		}
		d.add(c)
	}
}

func (d *getattrSweep) diagnose() Diagnosis {
	if !d.reaches(d.files, sweepFiles) || !d.reaches(d.calls, sweepCalls) ||
		d.opens > opensShare*d.calls || d.Changed*changedShare > d.calls || !d.standsOut() {
		return Diagnosis{}
	}
	e := d.GetAttrSweep
	e.Mean, e.RegMin, e.Database = d.mean(), d.mount().RegMin, d.onDatabase()
	if !e.Database {
		e.Remedy = d.mildest(tenSeconds, halfAMinute, oneMinute, tenMinutes)
	}
	if e.Unseen == d.calls {
		return Diagnosis{Variant: NoHistory, Evidence: e, Cure: e.Remedy.cure()}
	}
	return Diagnosis{Variant: Expired, Evidence: e, Cure: e.Remedy.cure()}
}
