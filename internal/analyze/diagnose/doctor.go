// Package diagnose turns events into findings: what was slow, why, and what another
// mount option would save. Each kind of finding is one file with one detector. It
// yields figures and never words.
package diagnose

import (
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/table"
)

// Doctor is the event.Sink that makes findings. It takes calls and outages without asking the catalog.
type Doctor struct {
	catalog event.Catalog
	mounts  *mount.Settings
	kinds   []kind
	clients []*client // by HostID

	// These are the kinds to tell of a call by its own kind, and those to tell of any trouble.
	watchers        [256][]*kind
	troubleWatchers []*kind

	// The detectors of all clients share these.
	reopens  table.Rows[reopens]  // by ViewID
	paces    table.Rows[*pace]    // by the server's HostID
	turns    table.Rows[uint32]   // by ViewID: see slotLimit
	changers table.Rows[changers] // by the directory's FileID
	listings map[event.ViewID]listings
	misses   misses
	loads    loads
	guarded  table.Bits // the views that are locked or synced

	pauses   pauses
	discount uint64 // on the wait that matters: see weighFleet
}

// New returns a doctor for a model that has these mounts, and replays their Remedies.
func New(catalog event.Catalog, mounts *mount.Settings) *Doctor {
	d := &Doctor{catalog: catalog, mounts: mounts, kinds: slices.Clone(kinds), listings: map[event.ViewID]listings{}, discount: 1}
	for i := range d.kinds {
		k := &d.kinds[i]
		k.index = i
		for _, call := range k.calls {
			d.watchers[call] = append(d.watchers[call], k)
		}
		if k.trouble {
			d.troubleWatchers = append(d.troubleWatchers, k)
		}
	}
	return d
}

// Call implements event.Sink.
func (d *Doctor) Call(call *event.Call) {
	call = asWork(call)
	c := d.client(call.Client)
	c.add(call)
	if call.Is(event.Guarded) || call.Cause == event.Sync && !d.mounts.At(call.Mount).Sync { // On a sync mount, every file is synced.
		if call.BeginsFlush() {
			c.syncs++
		}
		if call.Is(event.Guarded) || c.syncs >= fewSyncFlushes {
			c.database = true
		}
		d.guarded.Add(uint32(call.View))
	}
	if call.Dir != 0 && call.Modifies() {
		d.changers.At(uint32(call.Dir)).add(call.Client)
	}
	broken := isBroken(call)
	if call.Served.Nanos() >= slowCall && !broken {
		d.loads.add(call)
	}
	if call.Wait > 0 {
		d.detector(c, &d.kinds[firstStep+int(call.Step)]).observe(call)
	}
	for _, k := range d.watchers[call.Kind] {
		if k.sees(broken) {
			d.detector(c, k).observe(call)
		}
	}
	if hadTrouble(call) {
		for _, k := range d.troubleWatchers {
			if k.sees(broken) && !slices.Contains(k.calls, call.Kind) {
				d.detector(c, k).observe(call)
			}
		}
	}
}

// Outage implements event.Sink.
func (d *Doctor) Outage(o *event.Outage) {
	c := d.client(o.Client)
	if o.Step() == event.StepOutage { // The client's other findings are weighed as if it had not been.
		c.skip(&o.Span)
		d.pauses.add(o)
	} else {
		c.burden.add(&o.Span)
		d.detector(c, &d.kinds[firstStep+int(event.StepReconnect)]).observeOutage(o)
	}
	c.forecast.pause(&o.Span)
	for _, k := range d.troubleWatchers {
		d.detector(c, k).observeOutage(o)
	}
}

func (d *Doctor) client(id event.HostID) *client {
	for int(id) >= len(d.clients) {
		d.clients = append(d.clients, &client{id: event.HostID(len(d.clients)), detectors: make([]detector, len(d.kinds))})
	}
	return d.clients[id]
}

func (d *Doctor) detector(c *client, k *kind) detector {
	if c.detectors[k.index] == nil {
		c.detectors[k.index] = k.new()
		t := c.detectors[k.index].counts()
		t.doctor, t.client, t.kind = d, c, k
	}
	return c.detectors[k.index]
}

// Fold implements event.Sink.
func (d *Doctor) Fold(f *event.Folding) {
	for _, view := range f.Views {
		client, _ := d.catalog.View(view)
		for i := range d.kinds {
			if d.kinds[i].counted.Remove(uint32(view)) {
				d.clients[client].detectors[i].counts().examples.fold(f.File, d.catalog)
			}
		}
		d.reopens.Clear(uint32(view))
		d.turns.Clear(uint32(view))
		delete(d.listings, view)
		d.guarded.Remove(uint32(view))
	}
	d.changers.Clear(uint32(f.File))
	d.pauses.fold(f.File)
}

// Findings returns the findings so far, ranked. The cost of doing so grows with the clients, and not with the files.
func (d *Doctor) Findings() []Finding {
	d.weighFleet()
	findings := d.pauses.findings(d.catalog)
	for _, c := range d.clients {
		findings = append(findings, c.findings(d.discount)...)
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return a.rank().compare(b.rank()) })
	return findings
}

// WaitMatters reports whether any client's wait is enough to be why its work was slow.
// A fleet's is weighed as Findings last weighed it.
func (d *Doctor) WaitMatters() bool {
	return len(d.pauses.list) > 0 || slices.ContainsFunc(d.clients, func(c *client) bool { return c.matters(d.discount) })
}

// Files returns the files that a group's findings count, but for those that were folded since.
func (d *Doctor) Files(g Group) map[event.FileID]bool {
	clients, files := map[event.HostID]bool{}, map[event.FileID]bool{}
	for _, f := range g.Findings {
		clients[f.client] = true
		for _, example := range f.Examples {
			if example.File != 0 { // An outage has only these.
				files[example.File] = true
			}
		}
	}
	for view := range g.Findings[0].kind.counted.All {
		if client, file := d.catalog.View(event.ViewID(view)); clients[client] {
			files[file] = true
		}
	}
	return files
}
