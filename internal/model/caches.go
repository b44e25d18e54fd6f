package model

import (
	"hash/maphash"
	"math"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/linux"
	"github.com/nfssniff/nfssniff/internal/model/attrcache"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/table"
)

// opensInARow is how many opens suggest that the next GETATTR is one too, even if it
// has expired. One is no pattern yet.
const opensInARow = 2

// caches follows the clients' caches of attributes, names and data, to say why each call was sent.
type caches struct {
	files   *files
	flushes *flushes
	mounts  *mount.Settings
	others  func(*mount.Setting) []mount.Options // see Options.Alternatives
	byMount []*cacheRules
	latest  func(client event.HostID, n int) []timed // see backlog.latest
	noac    noacDetector

	reads   table.Rows[reads]         // by ViewID
	missing sideTable[uint64, uint16] // the epoch of a directory in which a client found a name missing
}

func newCaches(options Options, f *files, writes *flushes, latest func(event.HostID, int) []timed) caches {
	return caches{
		files: f, flushes: writes, latest: latest, mounts: options.Mounts, others: options.Alternatives,
		noac: noacDetector{tree: f.tree, latest: latest},
	}
}

// cacheRules are how the caches work under one setting.
type cacheRules struct {
	mount.Options
	actual attrcache.Policies
	replay replay
}

// rulesOf returns the rules of the mount that a call went through.
func (c *caches) rulesOf(h *held) *cacheRules {
	if int(h.Mount) >= len(c.byMount) {
		c.addRules()
	}
	return c.byMount[h.Mount]
}

func (c *caches) addRules() {
	for _, s := range c.mounts.All()[len(c.byMount):] {
		c.byMount = append(c.byMount, &cacheRules{s.Options, attrcache.NewPolicies(s.Options), newReplay(c.others(s))})
	}
}

// explainGetAttr gives a GETATTR its cause from the state of the client's cache.
func (c *caches) explainGetAttr(h *held, v *view, inCompound bool) {
	rules, directory := c.rulesOf(h), c.files.tree.IsDir(h.File)
	if inCompound && !directory { // A protocol with COMPOUND has an OPEN too.
		v.flags |= opensSeen
	}
	if v.cache.Known() {
		h.Age = v.cache.Age(h.Start)
	}
	switch {
	case v.has(revalForced):
		v.flags &^= revalForced
	case rules.Uncached(), rules.Stated&mount.Timeouts == 0 && c.noac.weighGetAttr(h, v, directory):
		h.Cause = event.Uncached
	case v.has(invalid), v.has(lockedLocally) && rules.actual.For(directory).Fresh(v.cache, h.Start):
		h.Cause = event.Invalidated
	case !v.cache.Known():
		h.Cause = event.Expired
		h.Marks |= event.Likely
	case !rules.actual.For(directory).Fresh(v.cache, h.Start):
		h.Cause = event.Expired
		h.mark(event.Reopened, v.opens == opensInARow && !directory)
		v.opens = 0
	case rules.CTO && !v.has(opensSeen):
		h.Cause = event.Open
		v.opens = min(v.opens+1, opensInARow)
	}
	if syscallOf(h) != "" {
		c.seeGetAttr(h, rules, directory)
	}
	if h.Cause != event.Invalidated && !v.has(invalid) { // No option spares those.
		rules.replay.getAttr(h, v, directory)
	}
}

// mayBeOpen reports whether a GETATTR's cause would change if an ACCESS followed it.
func (c *caches) mayBeOpen(h *held) bool {
	return c.openWouldSend(h) && !h.view.has(locked) && syscallOf(h) == ""
}

// accessDue is the time by which the ACCESS of the same open follows a GETATTR.
func (h *held) accessDue() int64 { return h.End + settleTime + h.client.Trip.Nanos() }

// weighAccess takes an ACCESS. A stat needs no right to the file, so a GETATTR of it just before was that of an open.
func (c *caches) weighAccess(h *held, op *decode.Op) {
	before := c.latest(h.Client, 2)[0].held
	if before.view == h.view && before.finished && c.mayBeOpen(before) && h.Start < before.accessDue() && op.Proc.String() == "ACCESS" {
		c.makeOpen(before)
	}
}

// makeOpen takes a GETATTR that has turned out to be that of an open.
func (c *caches) makeOpen(h *held) {
	h.Cause = event.Open
	h.Marks &^= event.Likely | event.Reopened
	h.Saved &= c.rulesOf(h).replay.spareOpens
	h.Stale &= h.Saved
}

// refresh applies the attributes in a reply. With own set, a difference is the client's own work.
func (c *caches) refresh(h *held, v *view, attr *decode.Attr, own bool) {
	if own && h.Status == decode.OK {
		c.files.changed(v)
	}
	if !attr.Valid {
		if own && h.Status == decode.OK { // The next attributes must not pass for another client's work.
			v.change = 0
			v.epoch++
			v.flags |= invalid
		}
		return
	}
	c.files.describe(v.file, attr)
	switch {
	case attr.Type != 0: // Only a full set of attributes has the type.
		v.flags &^= invalid
	case own && h.Status == decode.OK:
		v.flags |= invalid
	}
	changed, known := c.compare(v, attr.Change, own)
	subject := v.file == h.File
	if subject && known && !h.Is(event.Changed) {
		h.Marks &^= event.Unchanged
		h.mark(event.Changed, changed)
		h.mark(event.Unchanged, !changed)
	}
	if changed {
		v.flags |= changedElsewhere | outdone
		id, _ := c.files.viewOf(v.client, v.file)
		c.reads.At(uint32(id)).invalidate()
	}
	rules, directory := c.rulesOf(h), c.files.tree.IsDir(v.file)
	if subject && h.Is(event.Likely) {
		v.cache = attrcache.Revalidated(h.Start)
	} else {
		v.cache = rules.actual.For(directory).Refresh(v.cache, h.Start, changed)
	}
	rules.replay.refresh(h, v, directory, changed)
}

// compare updates what the client knows of a file's change attribute. It tells whether
// another client changed the file, if that can be told.
func (c *caches) compare(v *view, change uint64, own bool) (changed, known bool) {
	previous := v.change
	if change == 0 {
		return false, false
	}
	if change != previous {
		v.epoch++
	}
	if own || c.flushes.isWriting(v) {
		v.change = max(change, previous) // The replies to parallel writes come in any order.
		return false, false
	}
	v.change = change
	return previous != 0 && change != previous, previous != 0
}

// foundAgain takes a LOOKUP of a name that the client knew, in a directory that has not changed.
func (c *caches) foundAgain(h *held, v *view) {
	h.Marks |= event.Repeated
	h.Age = v.cache.Age(h.Start)
	c.rulesOf(h).replay.foundAgain(c.caching(h), h, v, c.files.tree.IsDir(v.file))
}

// caching returns the alternatives under which the call's mount caches attributes. Where the
// wire shows that it caches none, those are the ones that set a timeout.
func (c *caches) caching(h *held) event.Alternatives {
	replay := &c.rulesOf(h).replay
	if c.noac.covers(h) {
		return replay.spareChecks
	}
	return replay.all
}

// foundMissing notes a name that is not in dir, and whether the client knew that.
func (c *caches) foundMissing(h *held, dir *view, name []byte) {
	key := maphash.Bytes(nameSeed, name) ^ (c.files.tree.Serial(dir.file)<<20+uint64(h.Client))*0x9e3779b97f4a7c15
	if epoch, ok := c.missing[key]; ok && epoch == dir.epoch {
		h.Marks |= event.Repeated
		h.Saved |= c.rulesOf(h).replay.spareMisses & c.caching(h)
	}
	c.missing.put(key, dir.epoch)
}

// read takes a successful READ.
func (c *caches) read(h *held, id event.ViewID, op *decode.Op) {
	if c.reads.At(uint32(id)).again(op.Offset, op.Count) {
		h.Marks |= event.Reread
		h.Writer = c.files.writer(c.files.view(id))
	}
}

func (c *caches) forget(id event.ViewID) { c.reads.Clear(uint32(id)) }

// reads is how much of a file a client has read, in whole pages from the start.
type reads struct {
	cached  uint32 // one more than the pages read, or 0 if it has read nothing
	dropped uint32 // the same for what another client's change took from its cache
}

func (r *reads) invalidate() { r.cached, r.dropped = 0, max(r.cached, r.dropped) }

// again notes a READ, and reports whether it fetches what the client had before
// a change. Reading on at the end of a growing file does not.
func (r *reads) again(offset, count uint64) bool {
	pages := func(bytes uint64) uint32 { return uint32(min(bytes>>linux.PageShift, math.MaxUint32-1)) + 1 }
	again := r.dropped > 0 && (offset == 0 || pages(offset) < r.dropped)
	r.cached = max(r.cached, pages(offset+count))
	if r.cached >= r.dropped {
		r.dropped = 0
	}
	return again
}
