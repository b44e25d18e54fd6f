package top

import (
	"cmp"
	"hash/maphash"
	"net/netip"
	"slices"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/latency"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/render/terminal"
)

const shortTicks = 10 // in the first row of rates

// snapshot is the last minute. It shares nothing with the analysis and never
// changes, so a paused screen can still sort and filter it.
type snapshot struct {
	status    terminal.LiveStatus
	nodes     []node // parents first; node 0 stands for no file
	names     []byte
	entries   []entry
	addresses map[event.HostID]netip.Addr // of the servers
	exports   []string
	points    []event.MountPoint
	actors    [terminal.Lists][]terminal.ActorLane // for each list but that of files
}

// node is a file, or a directory above one. Of those with one path, the first stands for all: only it has entries and children.
type node struct {
	serial, inode    uint64
	parent, first    uint32
	namesakes        uint32 // on the first: those with work of their own
	nameFrom, nameTo uint32
	server           event.HostID
	isDir, named     bool
	counted          bool // among the namesakes
}

// pathKey tells the paths of a snapshot apart.
type pathKey struct {
	name   uint64 // a hash
	parent uint32
	server event.HostID
	isDir  bool
}

// entry is a cell with its time and node.
type entry struct {
	cell
	start int64
	node  uint32
}

// builder makes a snapshot.
type builder struct {
	snapshot
	files  event.Files
	nodeOf map[event.FileID]uint32
	firsts map[pathKey]uint32
	seed   maphash.Seed
}

func (b *Board) publish(m *analyze.Moment) {
	unanswered := b.takeUntold(m)
	s := b.snapshot()
	s.status.Origin, s.status.Unanswered, s.status.Findings = m.Origin, unanswered, m.Recent()
	s.status.Outages, s.status.Early = diagnose.Present(m.Outages, m.Catalog), diagnose.Present(untoldOutages(m), m.Catalog)
	s.status.Dropped, s.status.DropsKnown = m.Capture.Dropped, m.Capture.DropsKnown
	s.status.Holes, s.status.Warnings = m.Health.Holes, slices.Clone(m.Capture.Warnings)
	b.latest.Store(s)
}

func (b *Board) snapshot() *snapshot {
	now, cells := b.clock.Now(), 0
	ticks := b.ticksUpTo(now, windowTicks)
	for _, t := range ticks {
		cells += len(t.cells)
	}
	s := builder{files: b.catalog, nodeOf: make(map[event.FileID]uint32, cells), firsts: make(map[pathKey]uint32, cells), seed: maphash.MakeSeed()}
	s.nodes, s.entries = make([]node, 1, cells+1), make([]entry, 0, cells)
	for _, t := range ticks {
		for _, c := range t.cells {
			e := entry{cell: c, start: t.number * tickLength}
			if c.file != 0 && s.files.Serial(c.file) == c.serial {
				e.node = s.nodeFor(&c)
			}
			s.entries = append(s.entries, e)
		}
	}
	s.addActors(ticks, b.catalog)
	s.nameServers(b.catalog)
	s.status = terminal.LiveStatus{
		Now: now, Calls: b.told.calls + b.untold.calls, Encrypted: b.told.encrypted + b.untold.encrypted, Others: b.told.others + b.untold.others,
		Clients: len(s.actors[terminal.ClientList]), Rates: []terminal.Rates{b.rates(now, shortTicks), b.rates(now, windowTicks)},
	}
	result := s.snapshot
	return &result
}

// ticksUpTo returns those of the last n ticks of both histories in which something happened, in time order.
func (b *Board) ticksUpTo(now, n int64) []*tick {
	var ticks []*tick
	for number := now/tickLength - n + 1; number <= now/tickLength; number++ {
		for _, h := range []*history{b.told, b.untold} {
			if t := &h.ticks[uint64(number)%windowTicks]; t.number == number && len(t.cells) > 0 {
				ticks = append(ticks, t)
			}
		}
	}
	return ticks
}

func (b *Board) rates(now, n int64) terminal.Rates {
	r := terminal.Rates{Period: n * tickLength, Since: (now/tickLength - n + 1) * tickLength}
	var all latency.Sketch
	for _, t := range b.ticksUpTo(now, n) {
		for i := range t.cells {
			r.Add(t.cells[i].Totals)
		}
		r.Errors += t.errors
		r.Budget.Add(&t.budget)
		all.Merge(&t.latency)
	}
	r.Timed, r.P50, r.P99 = all.Count() > 0, all.Percentile(50), all.Percentile(99)
	return r
}

// nodeFor returns the node that stands for the path of a cell's file, and counts that file there.
func (s *builder) nodeFor(c *cell) uint32 {
	at := s.node(c.file)
	n := &s.nodes[at]
	if !c.pooled && !n.counted {
		n.counted = true
		s.nodes[n.first].namesakes++
	}
	return n.first
}

// node returns a file's node, which it adds after those of its directories.
func (s *builder) node(file event.FileID) uint32 {
	if at, known := s.nodeOf[file]; known {
		return at
	}
	s.nodeOf[file] = 0 // This ends the walk if the directories form a cycle.
	n := node{
		serial: s.files.Serial(file), inode: s.files.Inode(file),
		server: s.files.Server(file), isDir: s.files.IsDir(file),
	}
	if dir := s.files.Parent(file); dir != 0 {
		at := s.node(dir)
		n.parent = s.nodes[at].first
	}
	n.nameFrom = uint32(len(s.names))
	if n.parent == 0 {
		s.names, n.named = s.files.AppendPath(s.names, file), s.files.Named(file)
	} else {
		s.names, n.named = append(s.names, s.files.Name(file)...), s.nodes[n.parent].named
	}
	n.nameTo = uint32(len(s.names))
	s.nodeOf[file] = uint32(len(s.nodes))
	key := pathKey{maphash.Bytes(s.seed, s.names[n.nameFrom:]), n.parent, n.server, n.isDir}
	n.first = cmp.Or(s.firsts[key], s.nodeOf[file])
	s.firsts[key] = n.first
	s.nodes = append(s.nodes, n)
	return s.nodeOf[file]
}

func (s *builder) nameServers(e event.Catalog) {
	s.addresses = map[event.HostID]netip.Addr{}
	for _, n := range s.nodes[1:] {
		if n.parent == 0 {
			s.addresses[n.server] = e.Host(n.server)
		}
	}
	for _, export := range e.Exports() {
		s.exports = append(s.exports, export.Path)
	}
	slices.Sort(s.exports)
	s.exports, s.points = slices.Compact(s.exports), e.MountPoints()
}

func (s *snapshot) appendPath(dst []byte, at uint32) []byte {
	n := &s.nodes[at]
	name := s.names[n.nameFrom:n.nameTo]
	if n.parent == 0 {
		return append(dst, name...)
	}
	return event.Join(s.appendPath(dst, n.parent), name)
}

func (s *snapshot) describe(at uint32) summary.File {
	n := &s.nodes[at]
	return summary.File{Path: string(s.appendPath(nil, at)), Server: s.addresses[n.server], Named: n.named, Inode: n.inode, IsDir: n.isDir}
}

// serialsAt returns those of all the files that have had the path of a row.
func (s *snapshot) serialsAt(row summary.File) map[uint64]bool {
	serials := map[uint64]bool{}
	var path []byte
	for at, n := range s.nodes {
		path = s.appendPath(path[:0], uint32(at))
		if at > 0 && string(path) == row.Path && n.isDir == row.IsDir && s.addresses[n.server] == row.Server {
			serials[n.serial] = true
		}
	}
	return serials
}
