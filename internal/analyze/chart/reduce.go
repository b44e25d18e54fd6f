package chart

import (
	"math"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	finestStep = 125_000 // nanoseconds; its doublings are round
	// The whole time keeps a step for so many marks of the limit, so that on a
	// page an unzoomed lane looks no coarser for merging.
	marksPerStep = 200
)

// cell is what the marks that merge have in common.
type cell struct {
	step  int64
	kind  uint64 // the place and the work
	actor uint32
}

// reduce brings the marks within limits, and returns the files that still have
// their own, each after its directory. It gives up time's detail first,
// then the names of all but a few clients and processes if that helps, and then files.
func (r *Recorder) reduce(limits Limits, pinned []event.FileID) []event.FileID {
	for i := range r.marks {
		r.loads.At(uint32(r.marks[i].file)).latest = 0
	}
	kept, span := r.rank(limits.Files, pinned), r.span()
	coarsest := span / int64(limits.Marks/marksPerStep+1)
	r.gather(kept)
	named := maxActors
	r.actors.keep(named, r.marks)
	// With no name and one step left, there is nothing more to give up.
	for r.merge(); len(r.marks) > limits.Marks && named > 0; r.merge() {
		next := max(2*r.step, finestStep)
		switch {
		case next <= coarsest:
			r.step = next
		case min(named, len(r.actors.list)) > fewActors && r.crowded():
			named = max(min(named, len(r.actors.list))/2, fewActors)
			r.actors.keep(named, r.marks)
		case len(kept) > 0:
			kept = kept[:len(kept)*2/3]
			r.gather(kept)
		case r.step <= span:
			r.step = next
		default:
			named /= 2
			r.actors.keep(named, r.marks)
		}
	}
	for i := range r.marks {
		l := r.loads.At(uint32(r.marks[i].file))
		r.marks[i].previous, l.latest = l.latest, uint32(i+1)
	}
	return kept
}

func (r *Recorder) span() int64 {
	if len(r.marks) == 0 {
		return 0
	}
	from, to := r.marks[0].From, r.marks[0].To
	for i := range r.marks {
		from, to = min(from, r.marks[i].From), max(to, r.marks[i].To)
	}
	return to - from
}

// homes returns the function that finds where a place's calls are drawn: there if
// its file is kept, or else among the others of the nearest directory that is.
func (r *Recorder) homes(kept []event.FileID) func(place) place {
	isKept := make([]bool, r.files.Last()+1)
	isKept[0] = true
	for _, file := range kept {
		isKept[file] = true
	}
	return func(p place) place {
		for !isKept[p.file] {
			p = place{r.files.Parent(p.file), true}
		}
		return p
	}
}

func (r *Recorder) gather(kept []event.FileID) {
	home := r.homes(kept)
	for i := range r.marks {
		r.marks[i].place = home(r.marks[i].place)
	}
}

func (m *Mark) cell(step int64) cell {
	return cell{m.From / step, m.number()<<8 | uint64(m.Glyph), m.Actor}
}

// crowded reports whether a quarter of the marks are apart only because of their actors.
// If not, pooling those would lose their names and make little room.
func (r *Recorder) crowded() bool {
	clear(r.cells)
	for i := range r.marks {
		c := r.marks[i].cell(max(r.step, finestStep))
		c.actor = 0
		r.cells[c] = i
	}
	return 4*len(r.cells) <= 3*len(r.marks)
}

// merge joins the marks of each cell.
func (r *Recorder) merge() {
	if r.step == 0 {
		return
	}
	clear(r.cells)
	n := 0
	for i := range r.marks {
		m := &r.marks[i]
		c := m.cell(r.step)
		if at, ok := r.cells[c]; ok {
			r.marks[at].add(m)
		} else {
			r.cells[c], r.marks[n] = n, *m
			n++
		}
	}
	r.marks = r.marks[:n]
}

func (m *Mark) add(other *Mark) {
	if other.Slowest > m.Slowest || m.Calls == 0 {
		m.Slowest, m.Frame, m.Call = other.Slowest, other.Frame, other.Call
	}
	m.From, m.To = min(m.From, other.From), max(m.To, other.To)
	m.Wait += other.Wait
	m.Latency += other.Latency
	m.Bytes += other.Bytes
	m.Read += other.Read
	m.Calls += other.Calls
	m.Timed += other.Timed
}

// rank lists up to limit files, those most worth a row first, and each after its
// directory. After the pinned ones it takes turns between the costliest files and
// the costliest directories, as either list alone would crowd the other out.
func (r *Recorder) rank(limit int, pinned []event.FileID) []event.FileID {
	var ranked []event.FileID
	taken := make([]bool, r.files.Last()+1)
	take := func(file event.FileID) {
		from := len(ranked)
		for ; file != 0 && !taken[file]; file = r.files.Parent(file) {
			ranked, taken[file] = append(ranked, file), true
		}
		slices.Reverse(ranked[from:])
	}
	for _, file := range pinned {
		take(file)
	}
	files, directories := r.contenders()
	for i := 0; len(ranked) < limit && i < max(len(files), len(directories)); i++ {
		for _, list := range [][]contender{files, directories} {
			if i < len(list) {
				take(list[i].file())
			}
		}
	}
	return ranked[:min(len(ranked), limit)]
}

// contender is a file under its cost, packed so that the costliest sorts first.
type contender uint64

func newContender(file event.FileID, cost uint64) contender {
	return contender(^math.Float32bits(float32(cost)))<<32 | contender(file)
}

func (c contender) file() event.FileID { return event.FileID(c) }

// contenders ranks files by their own cost, and directories by that of all below them.
func (r *Recorder) contenders() (files, directories []contender) {
	files = make([]contender, 0, r.files.Last())
	inside := map[event.FileID]uint64{}
	for file := event.FileID(1); file <= r.files.Last(); file++ {
		if own := r.loads.Peek(uint32(file)).Totals; own.Calls > 0 || own.Wait > 0 {
			files = append(files, newContender(file, own.Cost(r.order)))
			inside[r.files.Parent(file)] += own.Cost(r.order)
		}
	}
	for dir, totals := range r.folded {
		inside[dir] += totals.Cost(r.order)
	}
	below := map[event.FileID]uint64{}
	for dir, cost := range inside {
		for ; dir != 0; dir = r.files.Parent(dir) {
			below[dir] += cost
		}
	}
	for dir, cost := range below {
		directories = append(directories, newContender(dir, cost))
	}
	slices.Sort(files)
	slices.Sort(directories)
	return files, directories
}
