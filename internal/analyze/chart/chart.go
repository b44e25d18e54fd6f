package chart

import (
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
)

// maxFormerPaths is how many of its former paths a row keeps.
const maxFormerPaths = 8

// Kind is what a row stands for.
type Kind uint8

// The kinds of row. A Group has rows inside it, and no marks.
const (
	Group          Kind = iota // a directory with all below it; row 0 is everything
	File                       // anything but a directory
	EmptyDirectory             // a directory with no row inside it
	Itself                     // the calls on its Group's directory
	Others                     // the files in its Group that have no row
	NoFile                     // calls on no known file, and outages that held up no other
)

// Row is one line of a Chart. Its totals are exact, whatever was merged.
type Row struct {
	summary.Totals
	Kind   Kind
	Parent int
	Name   string       // raw bytes; inside row 0 a whole path; "" unless it is a file or directory
	File   event.FileID // 0 unless it has a Name
	Former []string     // the whole paths that it had before it was renamed, the oldest first
	Server event.HostID // only inside row 0
	Marks  []Mark       // by time
}

// Chart is a tree of rows, and what was given up to keep it within its limits.
type Chart struct {
	Rows   []Row // each Group directly before all that is inside it
	Actors []Actor

	Step    int64          // marks were merged within so many nanoseconds; 0 if each is one call
	Summed  summary.Totals // of the Others
	Partial int            // files with a row, some of whose earlier marks went to Others
	Pooled  bool           // Some clients or processes are not told apart.

	rowAt map[place]int
}

// RowOf returns the row with a file's own calls, if there is one.
func (c *Chart) RowOf(file event.FileID) (int, bool) {
	row, ok := c.rowAt[place{file: file}]
	return row, ok
}

// Chart ends the recording. The pinned files get rows before any other.
func (r *Recorder) Chart(pinned []event.FileID) *Chart {
	kept := r.reduce(r.limits, pinned)
	b := builder{
		Chart: &Chart{Actors: r.actors.list, Pooled: r.actors.pooled, Step: r.step, rowAt: map[place]int{}}, files: r.files,
		totals: r.totalsByPlace(kept), marks: map[place][]Mark{}, inside: map[event.FileID][]event.FileID{},
	}
	for _, file := range kept {
		dir := r.files.Parent(file)
		b.inside[dir] = append(b.inside[dir], file)
	}
	slices.SortFunc(r.marks, func(a, b Mark) int {
		return cmp.Or(cmp.Compare(a.number(), b.number()), cmp.Compare(a.From, b.From), cmp.Compare(a.Frame, b.Frame))
	})
	for i := range r.marks {
		p := r.marks[i].place
		b.marks[p] = r.marks[i-len(b.marks[p]) : i+1]
	}
	b.addFile(0, 0)
	return b.Chart
}

func (r *Recorder) totalsByPlace(kept []event.FileID) map[place]summary.Totals {
	totals, home := map[place]summary.Totals{}, r.homes(kept)
	add := func(p place, t summary.Totals) {
		if t != (summary.Totals{}) {
			p = home(p)
			t.Add(totals[p])
			totals[p] = t
		}
	}
	for file := range r.files.Last() + 1 {
		add(place{file: file}, r.own(file))
	}
	for dir, t := range r.folded {
		add(place{dir, true}, t)
	}
	return totals
}

// builder lays the rows of a Chart out.
type builder struct {
	*Chart
	files  event.Files
	totals map[place]summary.Totals
	marks  map[place][]Mark
	inside map[event.FileID][]event.FileID
}

func (b *builder) used(p place) bool { return b.totals[p] != summary.Totals{} || len(b.marks[p]) > 0 }

// addFile adds a file's row, and for a directory all the rows inside it.
func (b *builder) addFile(file event.FileID, parent int) {
	row := Row{Parent: parent, File: file, Name: string(b.files.Name(file)), Former: b.formerPaths(file)}
	if file != 0 && parent == 0 {
		row.Name, row.Server = b.files.Path(file), b.files.Server(file)
	}
	own, others := place{file, false}, place{file, true}
	if file != 0 && len(b.inside[file]) == 0 && !b.used(others) {
		row.Kind = File
		if b.files.IsDir(file) {
			row.Kind = EmptyDirectory
		}
		b.addLeaf(row, own)
		return
	}
	at := len(b.Rows)
	b.Rows = append(b.Rows, row)
	if file == 0 {
		b.addLeaf(Row{Kind: NoFile}, own)
	} else {
		b.addLeaf(Row{Kind: Itself, Parent: at}, own)
	}
	for _, child := range b.inside[file] {
		b.addFile(child, at)
	}
	b.addLeaf(Row{Kind: Others, Parent: at}, others)
	if at != 0 {
		b.Rows[parent].Add(b.Rows[at].Totals)
	}
}

func (b *builder) formerPaths(file event.FileID) (paths []string) {
	for _, seq := range b.files.RenamedAt(file) {
		path := string(b.files.AppendPathAt(nil, file, seq))
		if path != b.files.Path(file) && !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
		if len(paths) == maxFormerPaths {
			break
		}
	}
	return paths
}

func (b *builder) addLeaf(row Row, p place) {
	if !b.used(p) {
		return
	}
	row.Totals, row.Marks = b.totals[p], b.marks[p]
	var drawn uint64
	for i := range row.Marks {
		drawn += uint64(row.Marks[i].Calls)
	}
	if p.others {
		b.Summed.Add(row.Totals)
	} else if drawn < row.Calls {
		b.Partial++
	}
	b.rowAt[p] = len(b.Rows)
	b.Rows = append(b.Rows, row)
	b.Rows[row.Parent].Add(row.Totals)
}
