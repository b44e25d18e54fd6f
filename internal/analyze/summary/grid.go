package summary

const finestShift = 14 // a cell is at least 16 µs wide

// cell is the wait in one step of time, in nanoseconds.
type cell [Glyphs]float32

// grid is a lane of a fixed number of cells, whose width doubles as time grows.
// Cell number n starts at time n<<shift and is stored in a ring, so time may
// grow in either direction.
type grid struct {
	cells   []cell // a power of two of them
	scratch []cell // at least as long; grids share it
	shift   uint
	lo, hi  int64 // the cells in use; none if hi < lo
}

func newGrid(cells int, scratch []cell) *grid {
	return &grid{cells: make([]cell, cells), scratch: scratch, shift: finestShift, hi: -1}
}

func (g *grid) at(n int64) *cell { return &g.cells[n&int64(len(g.cells)-1)] }

func (g *grid) reset() {
	clear(g.cells)
	g.shift, g.lo, g.hi = finestShift, 0, -1
}

// add spreads wait over the time from from to to.
func (g *grid) add(from, to int64, glyph Glyph, wait float32) {
	first, last := from>>g.shift, to>>g.shift
	if first < g.lo || last > g.hi {
		g.cover(from, to)
		first, last = from>>g.shift, to>>g.shift
	}
	if first == last {
		g.at(first)[glyph] += wait
		return
	}
	rate := wait / float32(to-from)
	for n := first; n <= last; n++ {
		g.at(n)[glyph] += rate * float32(min(to, (n+1)<<g.shift)-max(from, n<<g.shift))
	}
}

// cover widens the cells until they reach from from to to.
func (g *grid) cover(from, to int64) {
	lo, hi := from>>g.shift, to>>g.shift
	if g.lo <= g.hi {
		lo, hi = min(lo, g.lo), max(hi, g.hi)
	}
	doublings := uint(0)
	for hi>>doublings-lo>>doublings >= int64(len(g.cells)) {
		doublings++
	}
	if doublings > 0 {
		old := grid{cells: g.scratch[:len(g.cells)]}
		copy(old.cells, g.cells)
		clear(g.cells)
		for n := g.lo; n <= g.hi; n++ {
			into := g.at(n >> doublings)
			for glyph, wait := range old.at(n) {
				into[glyph] += wait
			}
		}
	}
	g.shift, g.lo, g.hi = g.shift+doublings, lo>>doublings, hi>>doublings
}

// appendTo appends the grid's slices, cut to the time from from to to.
func (g *grid) appendTo(lane Lane, from, to int64) Lane {
	for n := g.lo; n <= g.hi; n++ {
		start := min(max(n<<g.shift, from), to)
		end := max(min((n+1)<<g.shift, to), start)
		for glyph, wait := range g.at(n) {
			if wait > 0 {
				lane = append(lane, Slice{start, end, float64(wait), Glyph(glyph)})
			}
		}
	}
	return lane
}
