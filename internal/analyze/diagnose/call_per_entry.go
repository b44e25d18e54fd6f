package diagnose

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// perEntryCalls is more than a program makes that lists a directory to pick a few files from it.
const perEntryCalls = 50

// The variants of call-per-entry, by what most of the calls are.
const (
	Lookups Variant = "lookups"
	ACLs    Variant = "acls"
	XAttrs  Variant = "xattrs"
)

// CallPerEntry is the evidence of call-per-entry.
type CallPerEntry struct {
	Mean    int64  `json:"mean_latency"`
	Names   uint64 `json:"names_listed"`
	Plus    uint64 `json:"names_with_attributes"`
	Lookups uint64 `json:"lookups"`
	ACLs    uint64 `json:"acl_calls"`
	XAttrs  uint64 `json:"xattr_calls"`
}

// callPerEntry finds listings that are followed by a call for each name.
type callPerEntry struct {
	tally
	CallPerEntry
}

func (d *callPerEntry) observe(c *event.Call) {
	d.Names += uint64(c.Names)
	d.Plus += uint64(c.Entries)
	if !c.Is(event.PerEntry) {
		return
	}
	d.add(c)
	switch c.Kind {
	case decode.KindLookup:
		d.Lookups++
	case decode.KindAccess:
		d.ACLs++
	default:
		d.XAttrs++
	}
}

func (d *callPerEntry) diagnose() Diagnosis {
	e, variant := d.CallPerEntry, Lookups
	e.Mean = d.mean()
	switch {
	case !d.reaches(d.calls, perEntryCalls) || 2*d.files < e.Names || !d.weighs():
		return Diagnosis{}
	case e.XAttrs > max(e.Lookups, e.ACLs):
		variant = XAttrs
	case e.ACLs > e.Lookups:
		variant = ACLs
	}
	return Diagnosis{Variant: variant, Evidence: e, Cure: d.spareAll()}
}
