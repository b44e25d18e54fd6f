package summary

import (
	"cmp"
	"net/netip"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

const maxKeys = 1 << 16 // of the kinds that sparseKey has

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
	Client  event.Client
	UID     uint32
	File    File
	Program decode.Program
	Version event.Version
	Proc    decode.Proc
	Caller  note.Caller
	Share   event.Share // of a server too

	Mostly      Glyph   // the largest part, by the figure that ranks the rows
	MostlyShare float64 // from 0 to 1
}

// Breakdown ranks who or what caused the load.
type Breakdown struct {
	Key          Key
	Sort         Order
	Rows         []Consumer
	All, LeftOut Load
	RowsLeftOut  uint64 // The files that share a row count one each.
	PastLimit    uint64 // calls in LeftOut whose key found the table full
}

// account is a row while it is being counted.
type account struct {
	Load
	glyphs [Glyphs]uint64
	folded uint64
	files  uint64 // that share the row: see View.ByPath. Until rows are joined, only the forgotten ones.
}

func (a *account) used() bool { return a.Calls > 0 || a.Wait > 0 }

func (a *account) charge(t Totals, glyph Glyph, order Order) {
	a.Add(t)
	a.glyphs[glyph] += max(t.Cost(order), 1)
}

func (a *account) add(b *account) {
	a.Load.add(b.Load)
	for glyph, weight := range b.glyphs {
		a.glyphs[glyph] += weight
	}
}

// Splitter is an event.Sink that accumulates a Breakdown.
type Splitter struct {
	roles        Roles
	view         View
	catalog      event.Catalog
	accounts     table.Rows[account] // by HostID, FileID or place in keys; 0 has no key
	keys         []sparseKey
	places       map[sparseKey]uint32
	pastLimit    account
	removed      Load // of the folded removed files that would have had rows
	removedFiles uint64
	byFile       table.Rows[account] // under PerExport, until each file's export is looked up
}

// NewSplitter returns a splitter by view.By.
func NewSplitter(catalog event.Catalog, view View) *Splitter {
	view.Top = view.Rows()
	return &Splitter{view: view, catalog: catalog, keys: make([]sparseKey, 1), places: map[sparseKey]uint32{}}
}

// Call implements event.Sink.
func (s *Splitter) Call(e *event.Call) {
	a, glyph := s.accountOf(e), GlyphOf(e)
	if e.Status.Failed() {
		a.Errors++
	}
	switch glyph { // A flush's WRITEs and its COMMIT are one piece of work.
	case CloseCommit:
		glyph = CloseWrite
	case BackgroundCommit:
		glyph = BackgroundWrite
	default:
	}
	a.charge(TotalsOf(e), glyph, s.view.Sort)
}

// Outage implements event.Sink. An outage goes to the keys of the calls that it held up.
func (s *Splitter) Outage(o *event.Outage) {
	for call, share := range o.Shares {
		a := s.accounts.At(0)
		switch {
		case len(o.HeldUp) > 0:
			a = s.accountOf(call)
		case s.view.By == PerClient:
			a = s.accounts.At(uint32(o.Client))
		case s.view.By == PerServer:
			a = s.accounts.At(uint32(o.Server))
		}
		a.charge(Totals{Wait: share.Wait}, Outage, s.view.Sort)
	}
}

func (s *Splitter) accountOf(e *event.Call) *account {
	switch by := s.view.By; {
	case by == PerClient:
		return s.accounts.At(uint32(s.roles.ClientOf(e)))
	case by == PerFile:
		return s.accounts.At(uint32(e.File))
	case by == PerDir: // A file's directory may be learned later, so it is looked up last.
		return s.accounts.At(uint32(cmp.Or(e.Dir, e.File)))
	case by == PerUID && e.Is(event.HasUID):
		return s.keyed(sparseKey{uid: e.UID})
	case by == PerProc:
		return s.keyed(sparseKey{procKey: procKey{e.Program, e.Proc, e.Version}})
	case by == PerServer:
		return s.accounts.At(uint32(e.Server))
	case by == PerExport: // That too may be learned later.
		return s.byFile.At(uint32(e.File))
	case by.NeedsCallers() && e.Caller != nil:
		if key := callerKey(by, e.Caller); key != (note.Caller{}) {
			return s.keyed(sparseKey{caller: key})
		}
	}
	return s.accounts.At(0)
}

// moveToExport empties a file's account into that of its export.
func (s *Splitter) moveToExport(file event.FileID) {
	old := s.byFile.At(uint32(file))
	if !old.used() {
		return
	}
	to := s.accounts.At(0)
	if share := s.catalog.ExportOf(file); share.Path != "" || share.HasFSID {
		to = s.keyed(sparseKey{share: share})
	}
	to.add(old)
	*old = account{}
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

// Fold moves a forgotten file's figures to its namesake or its directory. A removed one that has no namesake is left out.
func (s *Splitter) Fold(f *event.Folding) {
	if s.view.By == PerExport {
		s.moveToExport(f.File)
	}
	if s.view.By != PerFile && s.view.By != PerDir || !s.accounts.Peek(uint32(f.File)).used() {
		return
	}
	old, isDir := *s.accounts.At(uint32(f.File)), s.catalog.IsDir(f.File)
	s.accounts.Clear(uint32(f.File))
	if f.Removed && f.Namesake == 0 && (s.view.By == PerFile || isDir) {
		s.removed.add(old.Load)
		s.removedFiles += old.files + 1
		return
	}
	heir := s.accounts.At(uint32(cmp.Or(f.Namesake, f.Dir)))
	heir.add(&old)
	heir.folded += old.folded
	switch {
	case f.Namesake != 0:
		heir.files += old.files + 1
	case s.view.By == PerFile && !isDir:
		heir.folded++
	}
}

// Breakdown returns the figures so far.
func (s *Splitter) Breakdown() *Breakdown {
	accounts := &s.accounts
	switch s.view.By {
	case PerDir:
		accounts = s.byPath(s.directories())
	case PerFile:
		accounts = s.byPath(accounts)
	case PerServer:
		accounts = s.servers()
	default:
	}
	for file := range s.byFile.Len() {
		s.moveToExport(event.FileID(file))
	}
	b := &Breakdown{Key: s.view.By, Sort: s.view.Sort, LeftOut: s.pastLimit.Load, PastLimit: s.pastLimit.Calls, RowsLeftOut: s.removedFiles}
	b.LeftOut.add(s.removed)
	top := shortlist{size: s.view.Top}
	for id := range accounts.Len() {
		if a := accounts.At(id); a.used() {
			top.offer(candidate{a.Cost(b.Sort), a.Calls + 1, id}) // An outage alone has no call.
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
			b.LeftOut.add(a.Load)
			b.RowsLeftOut += max(a.files, 1)
		}
	}
	b.All.add(b.LeftOut)
	return b
}

// directories adds each file's account to that of the directory that holds it.
func (s *Splitter) directories() *table.Rows[account] {
	var dirs table.Rows[account]
	for id := range s.accounts.Len() {
		if a, dir := s.accounts.At(id), event.FileID(id); a.used() {
			if dir != 0 && !s.catalog.IsDir(dir) {
				dir = s.catalog.Parent(dir)
			} else {
				dirs.At(id).files = a.files
			}
			dirs.At(uint32(dir)).add(a)
		}
	}
	return &dirs
}

// byPath adds up the accounts of the files that have had one path, if the view asks for that.
func (s *Splitter) byPath(files *table.Rows[account]) *table.Rows[account] {
	paths := newNamesakes(s.catalog, s.view)
	if paths == nil {
		return files
	}
	var rows table.Rows[account]
	for id := range files.Len() {
		if a := files.At(id); a.used() {
			row := rows.At(uint32(paths.add(event.FileID(id))))
			row.add(a)
			row.folded += a.folded
			row.files += a.files + 1
		}
	}
	return &rows
}

// servers adds up the accounts of the addresses that are one server.
func (s *Splitter) servers() *table.Rows[account] {
	var servers table.Rows[account]
	first := map[netip.Addr]uint32{}
	for id := range s.accounts.Len() {
		if a := s.accounts.At(id); a.used() {
			main := s.catalog.ServerAddresses(event.HostID(id))[0]
			first[main] = cmp.Or(first[main], id)
			servers.At(first[main]).add(a)
		}
	}
	return &servers
}

func (s *Splitter) consumer(id uint32, a *account) Consumer {
	c := Consumer{Load: a.Load, Known: id != 0}
	total := uint64(0)
	for glyph, weight := range a.glyphs {
		total += weight
		if weight > a.glyphs[c.Mostly] {
			c.Mostly = Glyph(glyph)
		}
	}
	c.MostlyShare = float64(a.glyphs[c.Mostly]) / float64(total)
	if !c.Known {
		return c
	}
	switch s.view.By {
	case PerClient:
		c.Client = s.catalog.Client(event.HostID(id))
	case PerUID:
		c.UID = s.keys[id].uid
	case PerProc:
		key := s.keys[id]
		c.Program, c.Version, c.Proc = key.program, key.version, key.proc
	case PerProcess, PerSyscall, PerCgroup, PerExport:
		c.Caller, c.Share = s.keys[id].caller, s.keys[id].share
	case PerServer:
		c.Share.Server = s.catalog.ServerAddresses(event.HostID(id))[0]
	case PerDir, PerFile:
		c.File = describe(s.catalog, event.FileID(id))
		c.File.Folded, c.File.Namesakes = a.folded, a.files
	}
	return c
}
