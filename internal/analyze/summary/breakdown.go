package summary

import (
	"cmp"
	"net/netip"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/dialect"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/table"
)

const maxKeys = 1 << 16 // users or procedures

// Key is what a breakdown divides the calls by. The empty key asks for none.
type Key string

// The keys, as --by spells them.
const (
	PerClient Key = "client"
	PerUID    Key = "uid"
	PerDir    Key = "dir"
	PerFile   Key = "file"
	PerProc   Key = "proc"
)

// Load is what some calls asked of the server.
type Load struct {
	Totals
	Errors uint64
}

func (l *Load) add(m Load) {
	l.Add(m.Totals)
	l.Errors += m.Errors
}

// Consumer is one row of a breakdown. Only the key's own fields name it.
type Consumer struct {
	Load
	Known   bool // false for the row of all that has no such key
	Client  netip.Addr
	UID     uint32
	File    File
	Program decode.Program
	Version dialect.Version
	Proc    decode.Proc

	Mostly      Work    // the largest part, by the figure that ranks the rows
	MostlyShare float64 // from 0 to 1
}

// Breakdown ranks who or what caused the load.
type Breakdown struct {
	Key          Key
	Sort         Order
	Rows         []Consumer
	All, LeftOut Load
	RowsLeftOut  uint64
	PastLimit    uint64 // calls in LeftOut whose key found the table full
}

// account is a row while it is being counted.
type account struct {
	wait                         int64
	calls, errors, read, written uint64
	works                        [Works]uint64
	folded                       uint64
}

func (a *account) used() bool { return a.calls > 0 || a.wait > 0 }

func (a *account) load() Load {
	return Load{Totals{Wait: a.wait, Calls: a.calls, Read: a.read, Written: a.written}, a.errors}
}

func (a *account) add(b *account) {
	a.wait += b.wait
	a.calls += b.calls
	a.errors += b.errors
	a.read += b.read
	a.written += b.written
	for work, weight := range b.works {
		a.works[work] += weight
	}
}

// sparseKey is a user or a procedure: their numbers are too large to index by.
type sparseKey struct {
	procKey
	uid uint32
}

// Splitter is an model.Sink that accumulates a Breakdown.
type Splitter struct {
	view      View
	names     func() (fileNames, hostNames)
	accounts  table.Rows[account] // by HostID, FileID or place in keys; 0 has no key
	keys      []sparseKey
	places    map[sparseKey]uint32
	pastLimit account
}

// NewSplitter returns a splitter of e's events by view.By.
func NewSplitter(e *model.Engine, view View) *Splitter {
	return newSplitter(func() (fileNames, hostNames) { return e.Tree(), e }, view)
}

func newSplitter(names func() (fileNames, hostNames), view View) *Splitter {
	view.Top = cmp.Or(view.Top, defaultTop)
	return &Splitter{view: view, names: names, keys: make([]sparseKey, 1), places: map[sparseKey]uint32{}}
}

// Event adds one event.
func (s *Splitter) Event(e *model.Event) {
	a, t := s.accountOf(e), TotalsOf(e)
	a.wait += t.Wait
	a.calls += t.Calls
	a.read += t.Read
	a.written += t.Written
	if t.Calls > 0 && e.Status.Failed() {
		a.errors++
	}
	work := WorkOf(e)
	switch work { // a flush's WRITEs and its COMMIT are one piece of work
	case CloseCommit:
		work = CloseWrite
	case BackgroundCommit:
		work = BackgroundWrite
	default:
	}
	a.works[work] += max(t.Cost(s.view.Sort), 1)
}

func (s *Splitter) accountOf(e *model.Event) *account {
	switch by := s.view.By; {
	case by == PerClient:
		return s.accounts.At(uint32(e.Client))
	case by == PerFile:
		return s.accounts.At(uint32(e.File))
	case by == PerDir: // a file's directory may be learned later, so it is looked up last
		return s.accounts.At(uint32(cmp.Or(e.Dir, e.File)))
	case by == PerUID && e.Is(model.HasUID):
		return s.keyed(sparseKey{uid: e.UID})
	case by == PerProc && !e.Is(model.Stall):
		return s.keyed(sparseKey{procKey: procKey{e.Program, e.Proc, dialect.Of(e)}})
	}
	return s.accounts.At(0)
}

func (s *Splitter) keyed(key sparseKey) *account {
	place, known := s.places[key]
	if !known {
		if len(s.places) == maxKeys {
			return &s.pastLimit
		}
		place = uint32(len(s.keys))
		s.places[key], s.keys = place, append(s.keys, key)
	}
	return s.accounts.At(place)
}

// Fold moves a forgotten file's figures to its directory.
func (s *Splitter) Fold(file, into tree.FileID, _ []model.ViewID) {
	if s.view.By != PerFile && s.view.By != PerDir {
		return
	}
	old := *s.accounts.At(uint32(file))
	*s.accounts.At(uint32(file)) = account{}
	dir := s.accounts.At(uint32(into))
	dir.add(&old)
	if s.view.By == PerFile && old.used() {
		dir.folded += old.folded + 1
	}
}

// Breakdown returns the figures so far.
func (s *Splitter) Breakdown() *Breakdown {
	accounts := &s.accounts
	if s.view.By == PerDir {
		accounts = s.directories()
	}
	b := &Breakdown{Key: s.view.By, Sort: s.view.Sort, LeftOut: s.pastLimit.load(), PastLimit: s.pastLimit.calls}
	top := shortlist{size: s.view.Top}
	for id := range accounts.Len() {
		if a := accounts.At(id); a.used() {
			load := a.load()
			top.offer(candidate{load.Cost(b.Sort), load.Calls + 1, id}) // a stall alone has no call
		}
	}
	listed := map[uint32]bool{}
	for _, pick := range top.best() {
		row := s.consumer(pick.id, accounts.At(pick.id))
		b.Rows, listed[pick.id] = append(b.Rows, row), true
		b.All.add(row.Load)
	}
	for id := range accounts.Len() {
		if a := accounts.At(id); a.used() && !listed[id] {
			b.LeftOut.add(a.load())
			b.RowsLeftOut++
		}
	}
	b.All.add(b.LeftOut)
	return b
}

// directories adds each file's account to that of the directory that holds it.
func (s *Splitter) directories() *table.Rows[account] {
	names, _ := s.names()
	var dirs table.Rows[account]
	for id := range s.accounts.Len() {
		if a, dir := s.accounts.At(id), tree.FileID(id); a.used() {
			if dir != 0 && !names.IsDir(dir) {
				dir = names.Parent(dir)
			}
			dirs.At(uint32(dir)).add(a)
		}
	}
	return &dirs
}

func (s *Splitter) consumer(id uint32, a *account) Consumer {
	c := Consumer{Load: a.load(), Known: id != 0}
	total := uint64(0)
	for work, weight := range a.works {
		if total += weight; weight > a.works[c.Mostly] {
			c.Mostly = Work(work)
		}
	}
	c.MostlyShare = float64(a.works[c.Mostly]) / float64(total)
	if !c.Known {
		return c
	}
	names, hosts := s.names()
	switch s.view.By {
	case PerClient:
		c.Client = hosts.Host(model.HostID(id))
	case PerUID:
		c.UID = s.keys[id].uid
	case PerProc:
		key := s.keys[id]
		c.Program, c.Version, c.Proc = key.program, key.version, key.proc
	case PerDir, PerFile:
		c.File = (&ranking{names: names, hosts: hosts}).describe(tree.FileID(id))
		c.File.Folded = a.folded
	}
	return c
}
