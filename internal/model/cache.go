package model

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/model/attrcache"
	"github.com/nfssniff/nfssniff/internal/model/mount"
)

// habit is how many opens in a row suggest that the next GETATTR is one too.
const habit = 2

// model is the attribute cache under one set of options.
type model struct {
	mount.Options
	files, directories attrcache.Policy
}

func newModel(options mount.Options) model {
	m := model{Options: options}
	m.files, m.directories = attrcache.Policies(options)
	return m
}

func (m *model) policy(directory bool) *attrcache.Policy {
	if directory {
		return &m.directories
	}
	return &m.files
}

// caches are the model that explains the wire, and those that replay it.
type caches struct {
	actual model

	// Of Options.Alternatives, in their order.
	files, directories      []attrcache.Policy
	spareOpens, spareChecks uint8 // those that can spare the GETATTR of an open, and any other
}

func (c *caches) alternativePolicies(directory bool) []attrcache.Policy {
	if directory {
		return c.directories
	}
	return c.files
}

func newCaches(options Options) caches {
	c := caches{actual: newModel(options.Mount)}
	for i, alternative := range options.Alternatives {
		files, directories := attrcache.Policies(alternative)
		c.files, c.directories = append(c.files, files), append(c.directories, directories)
		if !alternative.CTO {
			c.spareOpens |= 1 << i
		}
		if alternative.Stated&mount.Timeouts != 0 {
			c.spareChecks |= 1 << i
		}
	}
	return c
}

// explainGetAttr gives a GETATTR its cause from the state of the client's cache.
func (e *Engine) explainGetAttr(h *held, v *view) {
	actual, directory := &e.caches.actual, e.tree.IsDir(h.File)
	if v.cache.Known() {
		h.Age = v.cache.Age(h.Start)
	}
	switch {
	case v.flags&obliged != 0:
		v.flags &^= obliged
		return
	case actual.Uncached() || e.looksUncached(h, v, directory):
		h.Cause = Uncached
	case !v.cache.Known():
		h.Cause = Expired
		h.Marks |= Likely
	case !actual.policy(directory).Fresh(v.cache, h.Start):
		h.Cause = Expired
		h.mark(Reopened, v.opens == habit && !directory)
		v.opens = 0
	case actual.CTO && v.flags&(opensSeen|accessed) == 0:
		h.Cause = Open
		v.opens = min(v.opens+1, habit)
	}
	if (h.Cause == Open || h.Cause == Expired) && v.flags&heldOpen == 0 {
		e.endSpell(v, &h.Event)
	}
	if v.flags&accessed == 0 {
		e.replayGetAttr(h, v, directory)
	}
}

// refresh applies attributes from a reply. With own set, a difference is the
// client's own work.
func (e *Engine) refresh(h *held, v *view, attr *decode.Attr, own bool) {
	if !attr.Valid {
		if own && h.Status == decode.OK {
			v.change = 0
			v.epoch++
		}
		return
	}
	e.tree.Describe(v.file, attr)
	if h.Kind != decode.KindClose && h.Kind != decode.KindAccess { // those ask only whether it has changed
		v.flags &^= accessed
	}
	changed, known := e.compare(v, attr.Change, own)
	subject := v.file == h.File
	if subject && known && !h.Is(Changed) {
		h.Marks &^= Unchanged
		h.mark(Changed, changed)
		h.mark(Unchanged, !changed)
	}
	if changed {
		id, _ := e.viewOf(v.client, v.file)
		e.reads.At(uint32(id)).invalidate()
	}
	if !v.cache.Known() && !subject && h.Saved == 0 { // every cache meets the file for the first time
		v.cache = e.caches.actual.files.Refresh(0, h.Start, false)
		for i := range v.alternatives {
			v.alternatives[i] = v.cache
		}
		return
	}
	directory := e.tree.IsDir(v.file)
	if subject && h.Is(Likely) {
		v.cache = attrcache.Revalidated(h.Start)
	} else {
		v.cache = e.caches.actual.policy(directory).Refresh(v.cache, h.Start, changed)
	}
	e.replayRefresh(h, v, directory, changed)
}

// compare updates what the client knows of a file's change attribute, and tells
// whether another client changed the file, if that can be told.
func (e *Engine) compare(v *view, change uint64, own bool) (changed, known bool) {
	previous := v.change
	if change == 0 {
		return false, false
	}
	if change != previous {
		v.epoch++
	}
	if own || e.isWriting(v) {
		v.change = max(change, previous) // replies to parallel writes come in any order
		return false, false
	}
	v.change = change
	return previous != 0 && change != previous, previous != 0
}
