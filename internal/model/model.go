// Package model turns paired calls into events on files. It learns names, groups
// writes into flushes, follows each client's attribute cache, and shares each
// client's wait among its calls. It gives no advice, and the NFS version decides nothing.
//
// A call passes three points:
//
//	start    Its file is found, and its flush or its cause (calls.go).
//	answer   Its reply teaches names and attributes (learner.go), and a failure is judged (faults.go).
//	release  Once hindsight has settled it (backlog.go), it gets its share of the
//	         wait (waits.go), which is divided by its link (links.go), and goes to the sink.
//
// A live view does not wait for the release: preview.go shows the calls that are held.
//
// Model only routes the messages. Each kind of state belongs to a small type of its own.
package model

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/table"
	"github.com/nfssniff/nfssniff/internal/wire"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// Options configure a Model.
type Options struct {
	// Mounts are those that every client is taken to have, or nil for the defaults. The model adds to them.
	Mounts *mount.Settings
	// Alternatives, if set, gives other options to replay a setting's calls under: see event.Call.Saved.
	// It gives the same number for every setting.
	Alternatives func(*mount.Setting) []mount.Options
	// Listing, if set, makes the source of the names that the wire does not show.
	Listing func(event.Catalog) tree.Listing
	// Paths keeps each call's Entry, and holds a call back briefly until its path is known.
	Paths bool
	// LocalPaths gives paths below a client's mount points, where it has told of those, and labels unnamed files.
	LocalPaths bool
	// Focus, if set, makes every caller that it refuses a bystander. The wait is then that of the others alone.
	Focus func(*note.Caller) bool
	// OnlyCommand does the same for all but the command, in a capture that `run` took. Focus overrules it.
	OnlyCommand bool
	// ListOps keeps each COMPOUND's list of operations.
	ListOps bool
	// MaxFiles is DefaultMaxFiles if it is zero.
	MaxFiles int
	// MaxIdle, unless it is zero, also folds files that have not been used for so long.
	MaxIdle time.Duration
	// Ranking, if set, also folds the cheaper of many removed files. Two reads of an input then number the files alike only if they rank them alike.
	Ranking *Ranking
}

// Model holds what is known of every client and file.
type Model struct {
	options Options
	sink    event.Sink
	losses  event.Losses
	clock   clock
	decoder wire.Decoder
	pending table.Rows[pending] // by the messages' slots

	notes       note.Reader
	callers     callers
	machines    machines
	hosts       hosts
	connections connections
	trunks      trunks
	layouts     layouts
	files       files
	opLists     opLists
	exports     exports
	settings    settings
	caches      caches
	flushes     flushes
	verifiers   verifiers
	locks       locks
	retries     retries
	deferrals   []deferral // oldest first
	faults      faults
	recoveries  recoveries
	outages     outages
	allowances  sideTable[route, allowance]
	links       links
	streams     streams
	learner     learner
	backlog     backlog
	folder      folder
	removals    removals
	folding     event.Folding // lent to the sink
}

// New returns a model whose events go to the sink that observe makes.
func New(options Options, observe event.Observer) (*Model, error) {
	if options.Mounts == nil {
		options.Mounts = mount.NewSettings(mount.Table{})
	}
	if options.Alternatives == nil {
		options.Alternatives = func(*mount.Setting) []mount.Options { return nil }
	}
	if n := len(options.Alternatives(options.Mounts.At(0))); n > event.MaxAlternatives {
		return nil, fmt.Errorf("cannot replay %d sets of mount options at once; the most is %d", n, event.MaxAlternatives)
	}
	m := &Model{options: options, clock: clock{horizon: math.MinInt64}}
	m.losses.MaxFiles = cmp.Or(options.MaxFiles, DefaultMaxFiles)
	m.hosts = newHosts()
	m.files = files{tree: tree.New(), clock: &m.clock}
	m.files.points.Tree, m.files.shown = m.files.tree, m.files.tree
	if options.LocalPaths {
		m.files.shown = &m.files.points
	}
	m.machines = machines{hosts: &m.hosts}
	m.trunks = trunks{hosts: &m.hosts, files: &m.files, verifiers: &m.verifiers}
	m.connections = connections{hosts: &m.hosts, trunks: &m.trunks}
	m.layouts = layouts{tree: m.files.tree}
	m.exports = exports{tree: m.files.tree}
	m.settings = settings{Settings: options.Mounts, tree: m.files.tree, hosts: &m.hosts, exports: &m.exports, machines: &m.machines, volumes: map[*mount.Mount]tree.Volume{}}
	m.flushes = flushes{clock: &m.clock, mounts: options.Mounts}
	m.caches = newCaches(options, &m.files, &m.flushes, m.backlog.latest)
	m.retries = retries{clock: &m.clock, waiting: map[retryKey]*held{}}
	m.faults = faults{clock: &m.clock, files: &m.files}
	m.outages = outages{clock: &m.clock, files: &m.files}
	m.links = links{clock: &m.clock}
	m.learner = learner{files: &m.files, caches: &m.caches, flushes: &m.flushes, locks: &m.locks, exports: &m.exports, layouts: &m.layouts, removals: &m.removals}
	m.backlog = backlog{clock: &m.clock, judge: m}
	m.folder = folder{files: &m.files, limit: m.losses.MaxFiles, maxIdle: int64(options.MaxIdle), fold: m.fold}
	if r := options.Ranking; r != nil {
		m.removals = removals{files: &m.files, ranking: r, quarter: max(m.losses.MaxFiles/removedShare/4, r.Top), fold: m.fold}
	}
	if options.Listing != nil {
		m.files.tree.UseListing(options.Listing(m.Catalog()))
	}
	m.sink = observe(m.Catalog(), &m.clock)
	return m, nil
}

// Consume decodes and applies a batch of messages.
func (m *Model) Consume(batch *exchange.Batch) {
	m.clock.origin = batch.Origin
	for i := range batch.Messages {
		msg := &batch.Messages[i]
		if record := batch.Record(msg); msg.Kind == exchange.Notes {
			m.notes.Read(record, noteSink{m})
		} else {
			m.Apply(msg, m.decoder.Decode(msg, record))
		}
	}
}

// Apply takes one message that is already decoded. Only a Call or a Reply needs call.
func (m *Model) Apply(msg *exchange.Message, call *decode.Call) {
	m.clock.now = max(m.clock.now, msg.Time)
	// No file is in use between two messages, so now is the time to release and to fold.
	if m.backlog.advance() {
		m.folder.foldIdle()
		if m.removals.due() {
			m.removals.foldCheapest()
		}
		m.expireDeferrals(false)
	}
	m.folder.foldColdest()

	switch msg.Kind {
	case exchange.Call:
		m.start(msg, call)
	case exchange.Reply:
		m.answer(msg, call)
	case exchange.NoReply:
		m.abandon(m.pending.At(msg.Slot), msg.Outcome, msg.Time)
	case exchange.Resend:
		m.resend(msg)
	case exchange.Outage:
		m.silence(msg)
	case exchange.Hangup:
		m.faults.leave(m.connections.at(msg))
	}
}

// Finish releases all that is still held back. Call it once, at the end.
func (m *Model) Finish() {
	for _, o := range m.outages.present {
		if o.goesOn() {
			m.endOutage(o)
		}
	}
	for slot := range m.pending.Len() {
		m.abandon(m.pending.At(slot), exchange.Evicted, m.clock.now)
	}
	m.expireDeferrals(true)
	m.backlog.finish()
}

// Losses returns the counts so far.
func (m *Model) Losses() event.Losses {
	losses := m.losses
	losses.RefusedNames = m.files.tree.Refused
	losses.DecidedEarly = m.backlog.decidedEarly
	losses.UnreadNotes = m.notes.Unread
	return losses
}

// fold forgets a file, once it has filled in the directory and the views.
func (m *Model) fold(f event.Folding) {
	file, views := f.File, m.files.appendViews(m.folding.Views[:0], f.File)
	f.Dir, f.Views = m.files.tree.Parent(file), views
	m.folding = f
	m.sink.Fold(&m.folding)
	for _, id := range views {
		m.flushes.forget(m.files.view(id))
		m.caches.forget(id)
		m.streams.forget(id)
		delete(m.callers.users, id)
	}
	m.locks.forget(file)
	m.settings.forget(file)
	m.files.forget(file, views)
	if f.Removed {
		m.losses.FoldedRemoved++
	} else {
		m.losses.FoldedFiles++
	}
}

// clock implements event.Clock.
type clock struct{ origin, now, horizon int64 }

func (c *clock) Origin() int64  { return c.origin }
func (c *clock) Now() int64     { return c.now }
func (c *clock) Horizon() int64 { return c.horizon }
