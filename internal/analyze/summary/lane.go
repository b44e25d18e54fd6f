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

// Column is a lane during one step of time.
type Column struct {
	Active bool
	Glyph  Glyph   // what took the most wait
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
			waits[min(int(start), n-1)][s.Glyph] += s.Wait
			continue
		}
		for i := max(int(start), 0); i < n && float64(i) < end; i++ {
			overlap := min(end, float64(i+1)) - max(start, float64(i))
			waits[i][s.Glyph] += s.Wait * overlap / (end - start)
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
