package summary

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
