package diagnose

import (
	"github.com/nfssniff/nfssniff/internal/event"
)

// NotEmpty is the variant of silly-rename.
const NotEmpty Variant = "not-empty"

// SillyRename is the evidence of silly-rename. It describes the first directory.
type SillyRename struct {
	Directory string       `json:"directory"`
	Name      string       `json:"name"`
	Former    string       `json:"former_name"` // "" if the rename was not seen
	OpenOn    event.Client `json:"open_on"`     // the client that renamed it
}

// sillyRename finds directories that cannot be removed, because a removed file in them is still open.
type sillyRename struct {
	tally
	first *event.Details
}

func (d *sillyRename) observe(c *event.Call) {
	if c.Fault != event.SillyRename {
		return
	}
	d.add(c)
	if d.first == nil {
		d.first = c.Details
	}
}

func (d *sillyRename) diagnose() Diagnosis {
	return Diagnosis{Variant: NotEmpty, Evidence: SillyRename{d.first.Path, d.first.SillyName, d.first.FormerName, d.doctor.catalog.Client(d.first.Opener)}}
}
