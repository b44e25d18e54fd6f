// Package diagnose turns events into findings: what was slow, why, and what to
// change. Each kind of finding is one file with one detector. It also predicts
// what other mount options would save. It never prints.
package diagnose

import (
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/table"
)

// detector looks for one kind of finding in one client's events. It embeds a
// tally, which supplies the figures and evidence that all findings share.
type detector interface {
	counts() *tally
	observe(ev *model.Event)
	// explain writes the sentences, or reports that there is too little to matter.
	explain(f *Finding) bool
}

// kind registers a detector.
type kind struct {
	name    string
	calls   []decode.Kind // it sees every call of these kinds
	trouble bool          // and every call that failed, was resent or met a network fault
	new     func() detector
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

const troubleMarks = model.Stall | model.TCPResent | model.ZeroWindow | model.Reconnected

// client is what is known of one client apart from its findings.
type client struct {
	id        model.HostID
	calls     uint64
	wait      int64
	ledger    model.Ledger
	lastBulk  int64      // when its latest READ, WRITE or COMMIT ended
	detectors []detector // by kind; nil until it has something to look at
	forecast  forecast
}

// viewNotes is what the detectors remember of one client's use of one file.
type viewNotes struct {
	counted  uint32 // a bit for each kind whose tally has counted the file
	opens    uint8
	reopened bool // by an OPEN that getattrReopen counts, and not yet closed
	openWait float32
}

// Doctor is the model.Sink that makes findings.
type Doctor struct {
	engine  *model.Engine
	clients []*client // by HostID
	notes   table.Rows[viewNotes]
	paces   table.Rows[*pace] // by the server's HostID
	// watchers lists the kinds to tell of a call, by whether it had trouble and by its kind.
	watchers [2][256][]uint8
}

// New returns a doctor for the events of engine, which should have been given
// Ladder as its alternatives.
func New(engine *model.Engine) *Doctor {
	d := &Doctor{engine: engine}
	for i, k := range kinds {
		for call := range d.watchers[0] {
			always := slices.Contains(k.calls, decode.Kind(call))
			if always {
				d.watchers[0][call] = append(d.watchers[0][call], uint8(i))
			}
			if always || k.trouble {
				d.watchers[1][call] = append(d.watchers[1][call], uint8(i))
			}
		}
	}
	return d
}

// Prefetch starts to fetch what Event will need for ev.
func (d *Doctor) Prefetch(ev *model.Event) { table.Prefetch(d.notes.Peek(uint32(ev.View))) }

// Event implements model.Sink.
func (d *Doctor) Event(ev *model.Event) {
	c := d.client(ev.Client)
	c.calls++
	c.wait += ev.Wait
	if ev.Bytes > 0 || ev.Kind == decode.KindCommit {
		c.ledger.Add(ev)
		c.lastBulk = max(c.lastBulk, ev.End)
	}
	c.forecast.add(ev)
	watchers := &d.watchers[0]
	if ev.Status != decode.OK || ev.Resends > 0 || ev.Is(troubleMarks) {
		watchers = &d.watchers[1]
	}
	for _, i := range watchers[ev.Kind] {
		if c.detectors[i] == nil {
			c.detectors[i] = kinds[i].new()
			t := c.detectors[i].counts()
			t.doctor, t.client, t.bit = d, c, 1<<i
		}
		c.detectors[i].observe(ev)
	}
}

func (d *Doctor) client(id model.HostID) *client {
	for int(id) >= len(d.clients) {
		d.clients = append(d.clients, nil)
	}
	if d.clients[id] == nil {
		d.clients[id] = &client{id: id, detectors: make([]detector, len(kinds))}
	}
	return d.clients[id]
}

// Fold implements model.Sink.
func (d *Doctor) Fold(file, _ tree.FileID, views []model.ViewID) {
	for _, view := range views {
		notes := d.notes.At(uint32(view))
		if notes.counted != 0 {
			for _, each := range d.client(d.engine.ClientOf(view)).detectors {
				if each != nil {
					each.counts().examples.fold(file, d.engine.Tree())
				}
			}
		}
		*notes = viewNotes{}
	}
}

// Findings returns the findings so far: those that lose data, then the costliest.
func (d *Doctor) Findings() []Finding {
	var findings []Finding
	for _, c := range d.clients {
		if c == nil {
			continue
		}
		for i, each := range c.detectors {
			if each == nil || each.counts().to == 0 {
				continue
			}
			if f := each.counts().finding(kinds[i].name); each.explain(&f) {
				findings = append(findings, f)
			}
		}
	}
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(lossFirst(a.LosesData, b.LosesData), cmp.Compare(b.Cost, a.Cost))
	})
	return findings
}

func (d *Doctor) address(host model.HostID) string {
	if addr := d.engine.Host(host); addr.IsValid() {
		return addr.String()
	}
	return ""
}
