package model

import (
	"math/bits"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/model/mount"
)

// This file replays the calls under Options.Alternatives. An alternative spares
// a call only through options that it states: the others are only assumed, and
// the wire may show that the client was mounted otherwise.

func (e *Engine) replayGetAttr(h *held, v *view, directory bool) {
	var spare uint8
	switch {
	case h.Cause == Open || h.Is(Reopened):
		spare = e.caches.spareOpens
	case h.Cause != NoCause:
		spare = e.caches.spareChecks
	}
	policies := e.caches.alternativePolicies(directory)
	for ; spare != 0; spare &= spare - 1 {
		if i := bits.TrailingZeros8(spare); policies[i].Fresh(v.alternatives[i], h.Start) {
			h.Saved |= spare & -spare
		}
	}
}

// replayLookup takes a repeated LOOKUP of the file v, or with nil of a missing name.
func (e *Engine) replayLookup(h *held, v *view) {
	if v != nil {
		h.Age = v.cache.Age(h.Start)
	}
	for i := range e.options.Alternatives {
		m := &e.options.Alternatives[i]
		if m.Stated&mount.Lookups == 0 {
			continue
		}
		// With a cached name and expired attributes, a GETATTR takes the LOOKUP's place.
		if v == nil && m.Lookup == mount.LookupAll ||
			v != nil && m.Lookup != mount.LookupNone && e.caches.alternativePolicies(e.tree.IsDir(v.file))[i].Fresh(v.alternatives[i], h.Start) {
			h.Saved |= 1 << i
		}
	}
}

// replayRefresh gives a reply's attributes to the caches that would have sent the call.
func (e *Engine) replayRefresh(h *held, v *view, directory, changed bool) {
	// A client that missed a change has no reason to fetch the data or its rights again.
	followsChange := h.Is(Reread) || h.Kind == decode.KindAccess
	policies, now, saved := e.caches.alternativePolicies(directory), h.Start, h.Saved
	entries := v.alternatives[:len(policies)]
	for i := range policies {
		entry, policy, bit := entries[i], &policies[i], uint8(1)<<(i&7)
		switch {
		case followsChange && entry.Outdated() && policy.Fresh(entry, now):
			h.Saved |= bit
		case saved&bit == 0:
			entries[i] = policy.Refresh(entry, now, changed)
		case changed || entry.Outdated():
			if entries[i] = entry.Missed(); v.file == h.File {
				h.Stale |= bit
			}
		}
	}
}
