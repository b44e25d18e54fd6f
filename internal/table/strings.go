package table

import "encoding/binary"

// MaxString is the longest string that Strings holds. Longer ones are cut.
const MaxString = 1024

const (
	grain      = 8 // cells are multiples of this, so that freed ones fit later strings
	pageGrains = 1 << 13
	lengthSize = 2
)

// Ref names a string in Strings. Zero is the empty string.
type Ref uint32

// Strings stores short byte strings in pages. The zero value is empty.
type Strings struct {
	pages []*[pageGrains * grain]byte
	slab  slab[[pageGrains * grain]byte]
	next  Ref
	free  [(MaxString+lengthSize)/grain + 2][]Ref // by size in grains
}

func grains(length int) Ref { return Ref((length + lengthSize + grain - 1) / grain) }

func (s *Strings) cell(r Ref) []byte { return s.pages[r/pageGrains][r%pageGrains*grain:] }

// Add stores a copy of b.
func (s *Strings) Add(b []byte) Ref {
	if len(b) == 0 {
		return 0
	}
	b = b[:min(len(b), MaxString)]
	size := grains(len(b))
	var r Ref
	if free := s.free[size]; len(free) > 0 {
		r, s.free[size] = free[len(free)-1], free[:len(free)-1]
	} else {
		if end := Ref(len(s.pages)) * pageGrains; s.next+size > end {
			s.pages = append(s.pages, s.slab.chunk())
			s.next = max(end, 1)
		}
		r = s.next
		s.next += size
	}
	cell := s.cell(r)
	binary.LittleEndian.PutUint16(cell, uint16(len(b)))
	copy(cell[lengthSize:], b)
	return r
}

// Get returns the string, which is valid until it is freed.
func (s *Strings) Get(r Ref) []byte {
	if r == 0 {
		return nil
	}
	cell := s.cell(r)
	return cell[lengthSize : lengthSize+binary.LittleEndian.Uint16(cell)]
}

// Prefetch starts to fetch as much of a string as most handles take.
func (s *Strings) Prefetch(r Ref) {
	if r != 0 {
		PrefetchAll(s.cell(r)[:min(32, len(s.cell(r)))])
	}
}

// Free lets Add use the string's space again.
func (s *Strings) Free(r Ref) {
	if r != 0 {
		size := grains(len(s.Get(r)))
		s.free[size] = append(s.free[size], r)
	}
}
