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
	r.c.files.addTo(t, record)
	d := r.c.files.detailsOf(record)
	files, directories := d.foldedFiles, d.foldedDirectories
	if id != 0 { // The calls with no file are not those of one.
		files, directories = r.c.files.tally(record, r.names.IsDir(id))
	}
	t.Files += uint64(files)
	t.Directories += uint64(directories)
}

// active yields the files that had a call.
func (r *ranking) active(yield func(event.FileID) bool) {
	for id, last := event.FileID(1), r.names.Last(); id <= last; id++ {
		if r.c.files.records.Peek(uint32(id)).calls > 0 && !yield(id) {
			return
		}
	}
}

// moreThan reports whether more than so many files and directories had a call.
func (r *ranking) moreThan(limit uint64) bool {
	var seen uint64
	for id := range r.active {
		t := r.totals(id)
		seen += t.Files + t.Directories
		if seen > limit {
			break
		}
	}
	t := r.totals(0)
	return seen+t.Files+t.Directories > limit
}

func (r *ranking) listFiles(s *Summary) {
	top := shortlist{size: r.view.Top}
	var all Totals
	for id := range r.active {
		r.addTotals(&all, id)
		record := r.c.files.records.Peek(uint32(id))
		top.offer(candidate{r.c.files.cost(record, r.view.Sort), uint64(record.calls), uint32(id)})
	}
	var listed Totals
	for _, pick := range top.best() {
		id := event.FileID(pick.id)
		file, record := describe(r.names, id), r.c.files.records.At(pick.id)
		file.Totals, file.GetAttrs, file.Folded = r.totals(id), r.c.files.getAttrs(record), r.c.files.foldedInto(id)
		file.Lane = r.c.files.appendLane(nil, record, s.From, s.To)
		for i := range file.Lane { // A span's times are rounded, and may fall just outside.
			slice := &file.Lane[i]
			slice.From, slice.To = min(max(slice.From, s.From), s.To), min(max(slice.To, s.From), s.To)
		}
		s.Files = append(s.Files, file)
		listed.Add(file.Totals)
		if kept := r.c.stories.files[id]; kept != nil && all.Files+all.Directories <= maxStories {
			if all.Files > 0 && file.IsDir && kept.onlyFailedLookups() {
				s.UntoldLookups += file.Calls
			} else {
				s.Stories = append(s.Stories, kept.tell(file, r.names))
			}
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
