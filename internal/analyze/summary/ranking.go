package summary

import (
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
)

// ranking picks the files and directories of one summary. It makes a path only
// for those that it picks.
type ranking struct {
	c     *Collector
	names event.Catalog
	view  View
	paths *namesakes
}

func newRanking(c *Collector, view View) *ranking {
	r := &ranking{c: c, names: c.catalog, view: view, paths: newNamesakes(c.catalog, view)}
	if r.paths != nil {
		for id := range r.active {
			r.paths.add(id)
		}
	}
	return r
}

type candidate struct {
	cost, calls uint64
	id          uint32
}

func costliestFirst(a, b candidate) int {
	return cmp.Or(cmp.Compare(b.cost, a.cost), cmp.Compare(b.calls, a.calls), cmp.Compare(a.id, b.id))
}

// shortlist keeps the costliest few of many candidates without sorting them all.
type shortlist struct {
	size int
	kept []candidate
	bar  candidate // the cheapest kept at the last trim
}

func (l *shortlist) offer(c candidate) {
	if c.cost < l.bar.cost || c.cost == l.bar.cost && c.calls <= l.bar.calls {
		return
	}
	l.kept = append(l.kept, c)
	if len(l.kept)/2 > l.size {
		l.bar = l.best()[l.size-1]
	}
}

func (l *shortlist) best() []candidate {
	slices.SortFunc(l.kept, costliestFirst)
	l.kept = l.kept[:min(len(l.kept), l.size)]
	return l.kept
}

// totals are a record's figures, with the files that they stand for.
func (r *ranking) totals(id event.FileID) (t Totals) {
	r.addTotals(&t, id)
	return t
}

// addTotals spares the loops over every file a copy.
func (r *ranking) addTotals(t *Totals, id event.FileID) {
	record := r.c.files.records.Peek(uint32(id))
	if id == 0 { // The calls with no file are not those of one.
		r.c.files.addFolded(t, record)
		return
	}
	r.c.files.addTo(t, record)
	files, directories := r.c.files.tally(record, r.names.IsDir(id))
	t.Files += uint64(files)
	t.Directories += uint64(directories)
}

// removedTotals are those of the removed files that have no row.
func (r *ranking) removedTotals() (t Totals) {
	for _, sum := range r.c.files.removedSums {
		r.c.files.addFolded(&t, sum)
	}
	return t
}

// active yields the files that had a call.
func (r *ranking) active(yield func(event.FileID) bool) {
	for id, last := event.FileID(1), r.names.Last(); id <= last; id++ {
		if r.c.files.records.Peek(uint32(id)).calls > 0 && !yield(id) {
			return
		}
	}
}

// row is the files that share a line of the list.
type row struct {
	Totals
	first     event.FileID
	namesakes uint64 // those that had a call
}

func (r *ranking) row(first event.FileID) row {
	w := row{first: first}
	for id := range r.paths.of(first) {
		if record := r.c.files.records.Peek(uint32(id)); record.calls > 0 {
			r.addTotals(&w.Totals, id)
			w.namesakes += 1 + uint64(r.c.files.detailsOf(record).namesakes)
		}
	}
	return w
}

// rows yields those that had a call.
func (r *ranking) rows(yield func(row) bool) {
	for id, last := event.FileID(1), r.names.Last(); id <= last; id++ {
		if r.paths.leader(id) != id {
			continue
		}
		if w := r.row(id); w.namesakes > 0 && !yield(w) {
			return
		}
	}
}

// paths counts the row's own path once, and each forgotten file that its figures include.
func (w *row) paths() uint64 { return w.Files + w.Directories + 1 - w.namesakes }

// moreThan reports whether more than so many paths had a call.
func (r *ranking) moreThan(limit uint64) bool {
	t := r.totals(0)
	t.Add(r.removedTotals())
	seen := t.Files + t.Directories
	for w := range r.rows {
		seen += w.paths()
		if seen > limit {
			break
		}
	}
	return seen > limit
}

// file returns a row with its path and its lane.
func (r *ranking) file(w row, from, to int64) File {
	files, file := &r.c.files, describe(r.names, w.first)
	file.Totals, file.Namesakes = w.Totals, w.namesakes
	for id := range r.paths.of(w.first) {
		record := files.records.Peek(uint32(id))
		file.GetAttrs.add(files.getAttrs(record))
		file.Folded += files.foldedInto(id)
		if !file.IsDir {
			file.Folded -= uint64(files.detailsOf(record).namesakes)
		}
		file.Lane = files.appendLane(file.Lane, record, from, to)
		if len(file.Lane) > maxLaneSlices {
			file.Lane = file.Lane.coarsened(from, to)
		}
	}
	for i := range file.Lane { // A span's times are rounded, and may fall just outside.
		slice := &file.Lane[i]
		slice.From, slice.To = min(max(slice.From, from), to), min(max(slice.To, from), to)
	}
	return file
}

// keptCalls gathers those of a row, and counts the calls of its files that found the table full.
func (r *ranking) keptCalls(first event.FileID) *keptCalls {
	all := new(keptCalls)
	for id := range r.paths.of(first) {
		if kept := r.c.stories.files[id]; kept != nil {
			all.calls = append(all.calls, kept.calls...)
			all.leftOut += kept.leftOut
		} else {
			all.leftOut += uint64(r.c.files.records.Peek(uint32(id)).calls)
		}
	}
	return all
}

func (r *ranking) listFiles(s *Summary) {
	top := shortlist{size: r.view.Top}
	all, listed := r.removedTotals(), Totals{}
	paths := all.Files + all.Directories
	for w := range r.rows {
		all.Add(w.Totals)
		paths += w.paths()
		top.offer(candidate{w.Cost(r.view.Sort), w.Calls, uint32(w.first)})
	}
	for _, pick := range top.best() {
		file := r.file(r.row(event.FileID(pick.id)), s.From, s.To)
		s.Files = append(s.Files, file)
		listed.Add(file.Totals)
		if paths > maxStories {
			continue
		}
		switch kept := r.keptCalls(event.FileID(pick.id)); {
		case len(kept.calls) == 0:
		case all.Files > 0 && file.IsDir && kept.onlyFailedLookups():
			s.UntoldLookups += file.Calls
		default:
			s.Stories = append(s.Stories, kept.tell(file, r.names))
		}
	}
	s.LeftOut = Totals{
		all.Files - listed.Files, all.Directories - listed.Directories, all.Wait - listed.Wait,
		all.Calls - listed.Calls, all.Read - listed.Read, all.Written - listed.Written,
	}
	s.NoFile = r.totals(0)
	s.Everything.Totals = all
	s.Everything.Add(s.NoFile)
}

func describe(c event.Catalog, id event.FileID) File {
	return File{Path: c.Path(id), Server: c.Host(c.Server(id)), Named: c.Named(id), Inode: c.Inode(id), IsDir: c.IsDir(id)}
}
