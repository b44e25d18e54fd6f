package model

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/attrcache"
	"github.com/nfssniff/nfssniff/internal/model/mount"
)

// replay runs the attribute cache under other mount options, and marks the calls that
// those would have spared. An alternative spares a call only through options that it
// states. The others are only assumed, and the wire may show that they are wrong.
type replay struct {
	policies [event.MaxAlternatives]attrcache.Policies
	all      event.Alternatives

	// These can spare the GETATTR of an open, any other GETATTR, the LOOKUP of a
	// known file, and that of a name known to be missing.
	spareOpens, spareChecks, spareLookups, spareMisses event.Alternatives
}

func newReplay(alternatives []mount.Options) (r replay) {
	for i, options := range alternatives {
		add := func(to *event.Alternatives, spares bool) {
			if spares {
				*to |= 1 << i
			}
		}
		r.policies[i] = attrcache.NewPolicies(options)
		add(&r.all, true)
		add(&r.spareOpens, !options.CTO)
		add(&r.spareChecks, options.Stated&mount.Timeouts != 0)
		add(&r.spareLookups, options.Stated&mount.Lookups != 0 && options.Lookup != mount.LookupNone)
		// With no attributes cached, a GETATTR of the directory takes the place of each LOOKUP.
		add(&r.spareMisses, options.Stated&mount.Lookups != 0 && options.Lookup == mount.LookupAll && !options.Uncached())
	}
	return r
}

func (r *replay) getAttr(h *held, v *view, directory bool) {
	switch {
	case h.Cause == event.Open || h.Is(event.Reopened):
		r.spareIfFresh(r.spareOpens, h, v, directory)
	case h.Cause != event.NoCause:
		r.spareIfFresh(r.spareChecks, h, v, directory)
	}
}

// foundAgain spares a LOOKUP only while the attributes are fresh, or a GETATTR would take its place.
func (r *replay) foundAgain(among event.Alternatives, h *held, v *view, directory bool) {
	r.spareIfFresh(among&r.spareLookups, h, v, directory)
}

func (r *replay) spareIfFresh(among event.Alternatives, h *held, v *view, directory bool) {
	for i := range among.All {
		if r.policies[i].For(directory).Fresh(v.alternatives[i], h.Start) {
			h.Saved |= 1 << i
		}
	}
}

// refresh gives a reply's attributes to the caches that would have sent the call.
func (r *replay) refresh(h *held, v *view, directory, changed bool) {
	saved, now := h.Saved, h.Start
	var unasked event.Alternatives
	// A client that missed a change has no reason to fetch the data or its rights again.
	if h.Is(event.Reread) || h.Kind == decode.KindAccess {
		for i, entry := range v.alternatives {
			if entry.Outdated() && r.policies[i].For(directory).Fresh(entry, now) {
				unasked |= 1 << i
			}
		}
		h.Saved |= unasked
	}
	for i := range (r.all &^ h.Saved).All {
		v.alternatives[i] = r.policies[i].For(directory).Refresh(v.alternatives[i], now, changed)
	}
	for i := range (saved &^ unasked).All {
		if entry := v.alternatives[i]; changed || entry.Outdated() {
			v.alternatives[i] = entry.Missed()
			if v.file == h.File {
				h.Stale |= 1 << i
			}
		}
	}
}
