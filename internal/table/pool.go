package table

// Pool is an array that hands out its own row numbers, from 1, and takes them
// back. Rows never move. The zero value is empty.
type Pool[T any] struct {
	chunks []*[chunkRows]T
	slab   slab[[chunkRows]T]
	free   []uint32
	last   uint32
	none   T
}

// At returns row i, which New must have handed out at some time. Row 0 is a
// spare that reads as zero, so that "no row" needs no test.
func (p *Pool[T]) At(i uint32) *T {
	// With no call in it, this is small enough to be inlined.
	if int(i>>chunkBits) >= len(p.chunks) {
		return &p.none
	}
	return &p.chunks[i>>chunkBits][i%chunkRows]
}

// New returns a zero row and its number.
func (p *Pool[T]) New() (uint32, *T) {
	if n := len(p.free); n > 0 {
		i := p.free[n-1]
		p.free = p.free[:n-1]
		return i, p.At(i)
	}
	if p.last++; int(p.last>>chunkBits) >= len(p.chunks) {
		p.chunks = append(p.chunks, p.slab.chunk())
	}
	return p.last, p.At(p.last)
}

// Free clears row i and lets New use it again.
func (p *Pool[T]) Free(i uint32) {
	var zero T
	*p.At(i) = zero
	p.free = append(p.free, i)
}

// Live is the number of rows in use.
func (p *Pool[T]) Live() int { return int(p.last) - len(p.free) }

// Last is the highest number handed out so far.
func (p *Pool[T]) Last() uint32 { return p.last }
