// Package diagnose turns events into findings: what was slow, why, and what another
// mount option would save. Each kind of finding is one file with one detector. It
// yields figures and never words.
package diagnose

import (
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/table"
)

// detector looks for one kind of finding in one client's events. It embeds a tally,
// which supplies the figures that all findings share.
type detector interface {
	counts() *tally
	observe(c *event.Call)
	observeOutage(o *event.Outage)
	diagnose() Diagnosis
}

// kind registers a detector.
type kind struct {
	name    string
	calls   []decode.Kind // It sees every call of these kinds.
	trouble bool          // It also sees the outages, and every call that failed, was resent or met a network fault.
	new     func() detector

	index   int
	counted table.Bits // the views that its tallies have counted
}

var kinds = []kind{
	{name: "close-flush", calls: writes, new: func() detector { return new(closeFlush) }},
	{name: "sync-writes", calls: writes, new: func() detector { return new(syncWrites) }},
	{name: "getattr-sweep", calls: getattrs, new: func() detector { return new(getattrSweep) }},
	{name: "getattr-reopen", calls: opens, new: func() detector { return new(getattrReopen) }},
	{name: "getattr-uncached", calls: getattrs, new: func() detector { return new(getattrUncached) }},
	{name: "lookup-repeat", calls: []decode.Kind{decode.KindLookup}, new: func() detector { return new(lookupRepeat) }},
	{name: "missing-names", calls: namings, new: func() detector { return new(missingNames) }},
	{name: "cache-invalidation", calls: []decode.Kind{decode.KindRead, decode.KindRecall}, new: func() detector { return new(cacheInvalidation) }},
	{name: "lock-wait", calls: []decode.Kind{decode.KindLock}, new: func() detector { return new(lockWait) }},
	{name: "server-restart", calls: writes, trouble: true, new: func() detector { return new(serverRestart) }},
	{name: "retransmits", trouble: true, new: func() detector { return new(retransmits) }},
	{name: "packet-loss", trouble: true, new: func() detector { return new(packetLoss) }},
	{name: "stale-handle", trouble: true, new: func() detector { return new(staleHandle) }},
	{name: "write-error", trouble: true, new: func() detector { return new(writeError) }},
	{name: "slow-server", calls: []decode.Kind{decode.KindGetAttr, decode.KindAccess}, new: func() detector { return new(slowServer) }},
}

var (
	writes   = []decode.Kind{decode.KindWrite, decode.KindCommit}
	getattrs = []decode.Kind{decode.KindGetAttr}
	opens    = []decode.Kind{decode.KindGetAttr, decode.KindOpen, decode.KindClose}
	namings  = []decode.Kind{decode.KindLookup, decode.KindOpen, decode.KindCreate, decode.KindRename, decode.KindLink}
)

func hadTrouble(c *event.Call) bool {
	return c.Status != decode.OK || c.Resends > 0 || c.Is(event.TCPResent|event.ZeroWindow)
}

// client is what is known of one client apart from its findings.
type client struct {
	id        event.HostID
	calls     uint64 // to NFS
	wait      int64
	ledger    Ledger
	lastBulk  int64      // when its latest READ, WRITE or COMMIT ended
	detectors []detector // by kind; each is nil until it has something to look at
	forecast  forecast
}

// Doctor is the event.Sink that makes findings. It takes calls and outages without asking the catalog.
type Doctor struct {
	catalog event.Catalog
	mount   mount.Options
	kinds   []kind
	clients []*client // by HostID

	// These are the kinds to tell of a call by its own kind, and those to tell of any trouble.
	watchers        [256][]*kind
	troubleWatchers []*kind

	// The detectors of all clients share these.
	reopens table.Rows[reopens] // by ViewID
	paces   table.Rows[*pace]   // by the server's HostID
}

// New returns a doctor for a model that takes clients to be mounted with options, and replays their Remedies.
func New(catalog event.Catalog, options mount.Options) *Doctor {
	d := &Doctor{catalog: catalog, mount: options, kinds: slices.Clone(kinds)}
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
	c := d.client(call.Client)
	c.wait += call.Wait
	if call.IsNFS() {
		c.calls++
	}
	if call.Bytes > 0 || call.Kind == decode.KindCommit {
		c.ledger.Add(call)
		c.lastBulk = max(c.lastBulk, call.End)
	}
	c.forecast.add(call)
	for _, k := range d.watchers[call.Kind] {
		d.detector(c, k).observe(call)
	}
	if hadTrouble(call) {
		for _, k := range d.troubleWatchers {
			if !slices.Contains(k.calls, call.Kind) {
				d.detector(c, k).observe(call)
			}
		}
	}
}

// Outage implements event.Sink.
func (d *Doctor) Outage(o *event.Outage) {
	c := d.client(o.Client)
	c.wait += o.Wait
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
func (d *Doctor) Fold(file, _ event.FileID, views []event.ViewID) {
	for _, view := range views {
		client, _ := d.catalog.View(view)
		for i := range d.kinds {
			if d.kinds[i].counted.Remove(uint32(view)) {
				d.clients[client].detectors[i].counts().examples.fold(file, d.catalog)
			}
		}
		*d.reopens.At(uint32(view)) = reopens{}
	}
}

// Findings returns the findings so far: those that lose data, and then the costliest.
// The cost of doing so grows with the clients, and not with the files.
func (d *Doctor) Findings() []Finding {
	var findings []Finding
	for _, c := range d.clients {
		for _, each := range c.detectors {
			if each == nil || each.counts().to == 0 {
				continue
			}
			if diagnosis := each.diagnose(); diagnosis.Variant != "" {
				findings = append(findings, each.counts().finding(diagnosis))
			}
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int { return worstFirst(a.LosesData, b.LosesData, a.Cost, b.Cost) })
	return findings
}

// Files returns the files that a group's findings count, but for those that were folded since.
func (d *Doctor) Files(g Group) map[event.FileID]bool {
	clients, files := map[event.HostID]bool{}, map[event.FileID]bool{}
	for _, f := range g.Findings {
		clients[f.client] = true
	}
	for view := range g.Findings[0].kind.counted.All {
		if client, file := d.catalog.View(event.ViewID(view)); clients[client] {
			files[file] = true
		}
	}
	return files
}
