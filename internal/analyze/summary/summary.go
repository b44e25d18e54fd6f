package summary

import (
	"cmp"
	"iter"
	"maps"
	"net/netip"
	"slices"
	"sync"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	defaultTop = 10
	fewFiles   = 24 // with more files than this, directories get lanes too
)

// Order is what makes a file or directory rank first.
type Order uint8

// The orders.
const (
	ByWait Order = iota
	ByCalls
	ByBytes
)

// OrderNames are the orders as --sort spells them.
var OrderNames = []string{"wait", "calls", "bytes"}

func (o Order) String() string { return OrderNames[o] }

// View says which files a summary lists.
type View struct {
	Top  int // how many; 0 means 10
	Sort Order
	By   Key // for a Splitter
	// ByPath gives one row to all the files that have had one path.
	ByPath bool
}

// Rows is how many files or other keys the view lists.
func (v View) Rows() int { return cmp.Or(v.Top, defaultTop) }

// Totals are the figures of a file or a group of files.
type Totals struct {
	Files, Directories uint64
	Wait               int64 // wall time in nanoseconds, summed over clients
	Calls              uint64
	Read, Written      uint64
}

// TotalsOf returns what one call adds to its file's totals.
func TotalsOf(e *event.Call) Totals {
	t := Totals{Wait: e.Wait, Calls: 1}
	if e.Kind == decode.KindRead {
		t.Read = e.Moved()
	}
	if e.Kind == decode.KindWrite {
		t.Written = e.Moved()
	}
	return t
}

// Add adds u to t.
func (t *Totals) Add(u Totals) {
	t.Files += u.Files
	t.Directories += u.Directories
	t.Wait += u.Wait
	t.Calls += u.Calls
	t.Read += u.Read
	t.Written += u.Written
}

// Cost is the figure that an order ranks by.
func (t *Totals) Cost(o Order) uint64 {
	switch o {
	case ByCalls:
		return t.Calls
	case ByBytes:
		return t.Read + t.Written
	}
	return uint64(max(t.Wait, 0))
}

// Group is some files taken together.
type Group struct {
	Totals
	Lane Lane
}

// File is one file, or in Summary.Directories a directory with all below it.
type File struct {
	Group
	Path     string // raw bytes: escape it
	Server   netip.Addr
	Named    bool   // Path is complete
	Inode    uint64 // 0 if unknown
	IsDir    bool
	Folded   uint64 // forgotten files that the figures include
	GetAttrs GetAttrs
	// Namesakes is how many files with this path the figures are of. Only View.ByPath takes it past 1.
	Namesakes uint64
}

// Host is a client or a server.
type Host struct {
	event.Client              // Of a server, only the address is set.
	Addresses    []netip.Addr // all of them, the main one first
	Calls        uint64
}

// Summary is every figure of a report. Times are nanoseconds since the Unix epoch.
type Summary struct {
	From, To         int64  // the first call and the last reply
	Clients, Servers []Host // busiest first
	Exports          []string
	MountPoints      []event.MountPoint // see event.Catalog
	Links            []Link             // busiest first
	UnlinkedCalls    uint64             // of links past the limit on Links

	NFS           Tally
	Failures      []Failure // commonest first
	SideFailures  []Failure // the same for MOUNT, NLM and the other programs
	Procedures    []Procedure
	UnlistedCalls uint64 // of procedures past the limit on Procedures

	Everything  Group
	Directories []File // the costliest, none inside another; empty with few files
	Rest        Group  // all outside Directories
	ManyFiles   bool   // too many for a lane each

	Sort    Order
	Files   []File // the top ones
	LeftOut Totals // the other files
	NoFile  Totals // outages that held no call up, and calls on no file or on a forgotten one

	Stories       []Story
	UntoldLookups uint64 // failed ones, in directories that have no other story
	StoriesWanted bool   // with no Stories: too many files matched

	Histories iter.Seq[*History] // see Collector.Histories
}

// Versions lists the versions of NFS that had calls, oldest first. NFSv4's NULL
// names no minor version, so it does not count beside calls that do.
func (s *Summary) Versions() []event.Version {
	var versions []event.Version
	for _, p := range s.Procedures {
		if p.Program != decode.NFS {
			continue
		}
		n := len(versions)
		if n == 0 || versions[n-1].Major != p.Version.Major || versions[n-1] != p.Version && p.Proc.String() != "NULL" {
			versions = append(versions, p.Version)
		}
	}
	return versions
}

// Summarize returns the figures so far. It may be called again after more events.
func (c *Collector) Summarize(view View) *Summary {
	view.Top = view.Rows()
	s := &Summary{
		From: c.from, To: c.to,
		MountPoints:   c.catalog.MountPoints(),
		NFS:           c.procs.nfs,
		Failures:      c.procs.failures.ranked(),
		SideFailures:  c.procs.side.ranked(),
		Procedures:    c.procs.list(),
		UnlistedCalls: c.procs.unlisted,
		Links:         c.links.list(c.catalog),
		UnlinkedCalls: c.links.unlisted,
		Sort:          view.Sort,
		StoriesWanted: c.options.Stories,
		Histories:     c.Histories(),
	}
	c.listHosts(s)
	s.Everything.Lane = c.overall.appendTo(nil, c.from, c.to)

	r := newRanking(c, view)
	var directories sync.WaitGroup
	s.ManyFiles = r.moreThan(uint64(min(view.Top, fewFiles)))
	if s.ManyFiles {
		directories.Go(func() { r.listDirectories(s) })
	}
	r.listFiles(s)
	directories.Wait()
	return s
}

// hostList adds up the calls of the numbers that stand for one host.
type hostList map[event.Client]Host

func (l hostList) add(who event.Client, addresses []netip.Addr, calls uint64) {
	l[who] = Host{who, addresses, l[who].Calls + calls}
}

func (l hostList) busiestFirst() []Host {
	return slices.SortedFunc(maps.Values(l), func(a, b Host) int { return cmp.Or(cmp.Compare(b.Calls, a.Calls), a.Compare(b.Client)) })
}

func (c *Collector) listHosts(s *Summary) {
	clients, servers := hostList{}, hostList{}
	for id := range event.HostID(c.hosts.Len()) {
		calls := c.hosts.At(uint32(id))
		if calls.made > 0 || calls.tried {
			clients.add(c.catalog.Client(id), c.catalog.ClientAddresses(id), calls.made)
		}
		if calls.served > 0 || calls.awaited {
			addresses := c.catalog.ServerAddresses(id)
			servers.add(event.Client{Addr: addresses[0]}, addresses, calls.served)
		}
	}
	s.Clients, s.Servers = clients.busiestFirst(), servers.busiestFirst()
	for _, export := range c.catalog.Exports() {
		if c.hosts.At(uint32(export.Client)).made > 0 && c.hosts.At(uint32(export.Server)).served > 0 {
			s.Exports = append(s.Exports, export.Path)
		}
	}
	slices.Sort(s.Exports)
	s.Exports = slices.Compact(s.Exports)
}
