package summary

const inlineSpans = 4

// span is a stretch of one file's activity. Times are seconds from the
// collector's base, and wait is in nanoseconds.
type span struct {
	start, end, wait float32
	glyph            Glyph
}

// spans is the small lane that every file has. Its fields are kept apart to
// avoid padding. A span with no wait is free, and the free ones come last.
type spans struct {
	start, end, wait [inlineSpans]float32
	glyph            [inlineSpans]Glyph
}

func (s *spans) get(i int) span { return span{s.start[i], s.end[i], s.wait[i], s.glyph[i]} }

func (s *spans) set(i int, v span) {
	s.start[i], s.end[i], s.wait[i], s.glyph[i] = v.start, v.end, v.wait, v.glyph
}

func (s *spans) len() int {
	n := 0
	for n < inlineSpans && s.wait[n] > 0 {
		n++
	}
	return n
}

// squeeze adds v to a full lane by merging the two neighbours that make the
// shortest span together. Spans arrive almost in time order.
func (s *spans) squeeze(v span) {
	last := s.get(inlineSpans - 1)
	best, shortest := inlineSpans-1, max(last.end, v.end)-min(last.start, v.start)
	for i := range inlineSpans - 1 {
		if length := max(s.end[i], s.end[i+1]) - min(s.start[i], s.start[i+1]); length < shortest {
			best, shortest = i, length
		}
	}
	if best == inlineSpans-1 {
		s.set(best, last.join(v))
		return
	}
	s.set(best, s.get(best).join(s.get(best+1)))
	for i := best + 1; i < inlineSpans-1; i++ {
		s.set(i, s.get(i+1))
	}
	s.set(inlineSpans-1, v)
}

func (a span) join(b span) span {
	glyph := a.glyph
	if b.wait > a.wait {
		glyph = b.glyph
	}
	return span{min(a.start, b.start), max(a.end, b.end), a.wait + b.wait, glyph}
}
