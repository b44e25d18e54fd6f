package diagnose

import (
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/mount"
)

// uncachedCalls is several walks of a path. Fewer cost nothing that is worth a remount.
const uncachedCalls = 50

// NoAC is the variant of getattr-uncached.
const NoAC Variant = "noac"

// GetAttrUncached is the evidence of getattr-uncached.
type GetAttrUncached struct {
	Directories uint64  `json:"directory_calls"`
	Changed     uint64  `json:"changed"`
	Database    bool    `json:"database"` // Many of the files are locked or synced, so no cache option is safe.
	Option      string  `json:"option"`   // noac or actimeo=0 if the mount was given, and otherwise ""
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
	switch s := d.mount(); {
	case s.NoAC:
		e.Option = "noac"
	case s.Uncached() && s.Doubt&mount.Writes == 0:
		e.Option = "actimeo=0"
	}
	if !e.Database {
		e.Remedy = d.mildest(oneSecond)
	}
	if e.Remedy != nil && e.Option == "" { // The wire does not show which of the two it is.
		e.Remedy.Last, e.Remedy.Remove = true, "noac"
	}
	return Diagnosis{Variant: NoAC, Evidence: e, Cure: e.Remedy.cure()}
}
