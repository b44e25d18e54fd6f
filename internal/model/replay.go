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
	policies []attrcache.Policies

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
		r.policies = append(r.policies, attrcache.NewPolicies(options))
		add(&r.spareOpens, !options.CTO)
		add(&r.spareChecks, options.Stated&mount.Timeouts != 0)
		add(&r.spareLookups, options.Stated&mount.Lookups != 0 && options.Lookup != mount.LookupNone)
		add(&r.spareMisses, options.Stated&mount.Lookups != 0 && options.Lookup == mount.LookupAll)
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
func (r *replay) foundAgain(h *held, v *view, directory bool) {
	r.spareIfFresh(r.spareLookups, h, v, directory)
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
	if v.alternatives[0] == 0 && h.Saved == 0 { // No option decides anything about a file's first attributes.
		for i := range v.alternatives {
			v.alternatives[i] = attrcache.First(h.Start)
		}
		return
	}
	// A client that missed a change has no reason to fetch the data or its rights again.
	followsChange := h.Is(event.Reread) || h.Kind == decode.KindAccess
	policies, saved, now := r.policies, h.Saved, h.Start
	for i := range v.alternatives[:len(policies)] {
		entry, policy, bit := &v.alternatives[i], policies[i].For(directory), event.Alternatives(1)<<i
		switch {
		case followsChange && entry.Outdated() && policy.Fresh(*entry, now):
			h.Saved |= bit
		case saved&bit == 0:
			*entry = policy.Refresh(*entry, now, changed)
		case changed || entry.Outdated():
			*entry = entry.Missed()
			if v.file == h.File {
				h.Stale |= bit
			}
		}
	}
}
