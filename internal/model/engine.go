// Package model turns paired calls into events on files. It learns names,
// groups writes into flushes, models each client's attribute cache, and shares
// each client's wall-time wait among its calls. It never looks at the NFS
// version, and gives no advice.
//
// A call passes through three places:
//
//	start   its file is found, and its flush or its GETATTR cause (calls.go)
//	answer  its reply teaches names and attributes (replies.go)
//	release in the order sent, once hindsight has settled it (release.go), it
//	        gets its share of the wait (waits.go) and goes to the Sink
package model

import (
	"cmp"
	"hash/maphash"
	"math"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/table"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// Options configure an Engine.
type Options struct {
	// Mount is what every client is taken to be mounted with.
	Mount mount.Options
	// Alternatives are other options to replay the calls under: see Event.Saved.
	// Those past MaxAlternatives are ignored.
	Alternatives []mount.Options
	// WaitForNames holds an event back briefly until its path is known.
	WaitForNames bool
	// ListOps keeps each compound's list of operations: see Engine.Operations.
	ListOps bool
	// MaxFiles is DefaultMaxFiles if zero.
	MaxFiles int
	// MaxIdle, unless zero, also folds files that have not been used for so long.
	MaxIdle time.Duration
}

// Engine holds what is known of every client and file.
type Engine struct {
	options Options
	sink    Sink
	stats   Stats
	tree    *tree.Tree
	hosts   hosts
	caches  caches
	opLists opLists
	fetches fetches
	listed  [listedAtOnce]listed
	spare   decode.Call // see decodedSlots

	pending table.Rows[pending] // by exchange slot
	held    table.Pool[held]
	files   table.Rows[fileState]
	views   table.Pool[view]
	reads   table.Rows[reads] // by view; apart, so that a view fits one cache line
	writers table.Pool[writer]
	flushes table.Pool[flush]

	laterViews table.Index // every view but a file's first
	missing    map[uint64]uint16
	verifiers  map[verifierKey]uint64
	retries    map[retryKey]uint32 // the held calls that wait to be tried again or granted
	locks      map[tree.FileID][]lockRange
	exports    []Export
	seed       maphash.Seed

	active    []*client // those with held events
	now       int64
	lastTick  int64
	sinceTick int
	forced    uint64 // events forced out in this tick
	horizon   int64
	folding   folding
}

// New returns an engine that sends its events to sink.
func New(options Options, sink Sink) *Engine {
	options.MaxFiles = cmp.Or(options.MaxFiles, DefaultMaxFiles)
	options.Alternatives = options.Alternatives[:min(len(options.Alternatives), MaxAlternatives)]
	return &Engine{
		options:   options,
		sink:      sink,
		tree:      tree.New(),
		hosts:     newHosts(),
		caches:    newCaches(options),
		missing:   map[uint64]uint16{},
		verifiers: map[verifierKey]uint64{},
		retries:   map[retryKey]uint32{},
		locks:     map[tree.FileID][]lockRange{},
		seed:      maphash.MakeSeed(),
		horizon:   math.MinInt64,
	}
}

// Apply takes one message that is already decoded. Only a Call or a Reply needs call.
func (e *Engine) Apply(m *exchange.Message, call *decode.Call) {
	e.advanceClock(m.Time)
	switch m.Kind {
	case exchange.Call:
		e.start(m, call)
	case exchange.Reply:
		e.answer(m, call)
	case exchange.NoReply:
		e.abandon(e.pending.At(m.Slot), m.Outcome, m.Time)
	case exchange.Resend:
		e.resend(m)
	case exchange.Reconnected:
		e.stall(m)
	case exchange.Tick:
	}
}

// Finish releases everything that is still held back. Call it once, at the end.
func (e *Engine) Finish() {
	for _, c := range e.active {
		e.release(c, c.queue.len())
		e.sweep(c, math.MaxInt64)
		c.active = false
	}
	e.active, e.horizon = nil, math.MaxInt64
}

// Now is the latest packet time.
func (e *Engine) Now() int64 { return e.now }

// Horizon is a time before which no further event starts, bar the odd call that
// took many seconds to send.
func (e *Engine) Horizon() int64 { return e.horizon }

// Options returns the options in force.
func (e *Engine) Options() Options { return e.options }

// Tree returns the files and their names.
func (e *Engine) Tree() *tree.Tree { return e.tree }

// Stats returns the counts so far.
func (e *Engine) Stats() Stats {
	stats := e.stats
	stats.RefusedNames, stats.MaxFiles = e.tree.Refused, e.options.MaxFiles
	return stats
}

// EntryName returns the directory entry that the call names, if any. Like
// AppendPath, it works only during Sink.Event.
func (e *Engine) EntryName(ev *Event) []byte { return e.tree.Text(ev.name) }

// AppendPath appends the path that the call's file had when the call was sent.
func (e *Engine) AppendPath(dst []byte, ev *Event) []byte {
	switch name := e.EntryName(ev); {
	case len(name) == 0:
		return e.tree.AppendPathAt(dst, ev.File, ev.Seq)
	case ev.Kind == decode.KindMount:
		return append(dst, name...)
	case ev.Dir == 0:
		return tree.Join(append(dst, "<unknown>"...), name)
	default:
		return tree.Join(e.tree.AppendPathAt(dst, ev.Dir, ev.Seq), name)
	}
}
