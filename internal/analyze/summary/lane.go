package summary

// Lane is activity over time, at no particular resolution. Its slices may
// overlap and are in no order.
type Lane []Slice

// Slice is some waiting, spread evenly from From until To.
type Slice struct {
	From, To int64
	Wait     float64 // nanoseconds; a call that nobody waits for counts as one
	Glyph    Glyph
}

// maxLaneSlices is twice as many as a file's grid can make.
const maxLaneSlices = 2 * fileCells * int(Glyphs)

// coarsened returns the lane at the resolution of a file's grid.
func (l Lane) coarsened(from, to int64) Lane {
	g := newGrid(fileCells, make([]cell, fileCells))
	for _, s := range l {
		g.add(s.From, s.To, s.Glyph, float32(s.Wait))
	}
	return g.appendTo(l[:0], from, to)
}

// Column is a lane during one step of time.
type Column struct {
	Active bool
	Glyph  Glyph   // the family that took the most wait
	Share  float64 // of the step spent waiting; several clients can take it past 1
}

// Columns cuts the time from from to to into n equal steps.
func (l Lane) Columns(from, to int64, n int) []Column {
	step := float64(max(to-from, 1)) / float64(n)
	waits := make([][Glyphs]float64, n)
	for _, s := range l {
		if s.To < from || s.From > to {
			continue
		}
		start, end := float64(s.From-from)/step, float64(s.To-from)/step
		if end <= start || start >= float64(n) {
			waits[min(int(start), n-1)][s.Glyph.Family()] += s.Wait
			continue
		}
		for i := max(int(start), 0); i < n && float64(i) < end; i++ {
			overlap := min(end, float64(i+1)) - max(start, float64(i))
			waits[i][s.Glyph.Family()] += s.Wait * overlap / (end - start)
		}
	}
	columns := make([]Column, n)
	for i := range waits {
		for glyph, wait := range waits[i] {
			columns[i].Share += wait / step
			if wait > waits[i][columns[i].Glyph] {
				columns[i].Glyph = Glyph(glyph)
			}
		}
		columns[i].Active = columns[i].Share > 0
	}
	return columns
}

// profile is when anything happened at all. A file's span may have been merged
// from distant calls, so sums spread its wait in proportion to the profile, and
// never into a time when nothing happened.
type profile struct {
	overall *grid
	before  []float64 // the wait before each cell, and then all of it
}

func newProfile(overall *grid) *profile {
	p := &profile{overall: overall, before: []float64{0}}
	sum := 0.0
	for n := overall.lo; n <= overall.hi; n++ {
		for _, wait := range overall.at(n) {
			sum += float64(wait)
		}
		p.before = append(p.before, sum)
	}
	return p
}

func (p *profile) cellAt(time int64) int {
	g := p.overall
	return int(min(max(time>>g.shift, g.lo), g.hi) - g.lo)
}

// edge is how a sum changes at one cell.
type edge struct {
	share  float64 // of the profile
	slices int32   // tells no share from a rounding error
}

// laneSum adds up slices in constant time each, by noting only their edges.
type laneSum [Glyphs][]edge

func (l *laneSum) add(p *profile, s Slice) {
	first, past := p.cellAt(s.From), p.cellAt(max(s.From, s.To-1))+1
	within := p.before[past] - p.before[first]
	if within <= 0 {
		return
	}
	if l[s.Glyph] == nil {
		l[s.Glyph] = make([]edge, len(p.before))
	}
	edges, share := l[s.Glyph], s.Wait/within
	edges[first].share += share
	edges[first].slices++
	edges[past].share -= share
	edges[past].slices--
}

func (l *laneSum) lane(p *profile, from, to int64) Lane {
	g := *p.overall
	g.cells = make([]cell, len(g.cells))
	for glyph, edges := range l {
		var sum edge
		for i := range len(edges) - 1 {
			sum.share += edges[i].share
			sum.slices += edges[i].slices
			if sum.slices > 0 {
				g.at(g.lo + int64(i))[glyph] = float32(sum.share * (p.before[i+1] - p.before[i]))
			}
		}
	}
	return g.appendTo(nil, from, to)
}
