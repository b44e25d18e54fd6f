package diagnose

import "github.com/nfssniff/nfssniff/internal/event"

// uncachedCalls is several walks of a path. Fewer cost nothing that is worth a remount.
const uncachedCalls = 50

// NoAC is the variant of getattr-uncached.
const NoAC Variant = "noac"

// GetAttrUncached is the evidence of getattr-uncached.
type GetAttrUncached struct {
	Directories uint64  `json:"directory_calls"`
	Changed     uint64  `json:"changed"`
	Database    bool    `json:"database"` // Many of the files are locked or synced, so no cache option is safe.
	Remedy      *Remedy `json:"remedy"`
}

// getattrUncached finds a mount with attribute caching off.
type getattrUncached struct {
	tally
	directories, changed uint64
}

func (d *getattrUncached) observe(c *event.Call) {
	if c.Cause != event.Uncached {
		return
	}
	d.add(c)
	if c.Is(event.OnDirectory) {
		d.directories++
	}
	if c.Is(event.Changed) {
		d.changed++
	}
}

func (d *getattrUncached) diagnose() Diagnosis {
	if !d.reaches(d.calls, uncachedCalls) || !d.standsOut() {
		return Diagnosis{}
	}
	e := GetAttrUncached{Directories: d.directories, Changed: d.changed, Database: d.onDatabase()}
	if !e.Database {
		e.Remedy = d.mildest(oneSecond)
	}
	return Diagnosis{Variant: NoAC, Evidence: e, Cure: e.Remedy.cure()}
}
