// Package table holds the containers behind every large table. They keep no
// pointer per row, so the garbage collector has nothing to scan, and they grow
// in chunks, so growing never copies or doubles them.
package table

const (
	chunkBits = 10
	chunkRows = 1 << chunkBits
)

// Rows is an array indexed by small numbers that grows as it is used. Rows never
// move. The zero value is empty.
type Rows[T any] struct {
	chunks []*[chunkRows]T
	slab   slab[[chunkRows]T]
	none   T
}

// At returns row i, which is zero until it is first written.
func (r *Rows[T]) At(i uint32) *T {
	if row := r.Peek(i); row != &r.none {
		return row
	}
	return r.grow(i)
}

// Peek is At without growing, which makes it small enough to be inlined. A row
// that At has not reached reads as zero, and must not be written.
func (r *Rows[T]) Peek(i uint32) *T {
	// No chunk is nil. Go's own check of that would read the chunk's start, and miss the cache.
	if chunks, n := r.chunks, uint(i>>chunkBits); n < uint(len(chunks)) && chunks[n] != nil {
		return &chunks[n][i%chunkRows]
	}
	return &r.none
}

//go:noinline
func (r *Rows[T]) grow(i uint32) *T {
	for int(i>>chunkBits) >= len(r.chunks) {
		r.chunks = append(r.chunks, r.slab.chunk())
	}
	return r.Peek(i)
}

// Clear makes row i zero, without growing.
func (r *Rows[T]) Clear(i uint32) {
	if row := r.Peek(i); row != &r.none {
		var zero T
		*row = zero
	}
}

// Len is more than any index used so far.
func (r *Rows[T]) Len() uint32 { return uint32(len(r.chunks)) << chunkBits }

// Pool is an array that hands out its own row numbers, from 1, and takes them
// back. Rows never move. The zero value is empty.
type Pool[T any] struct {
	rows Rows[T]
	free []uint32
	last uint32
}

// At returns row i, which New must have handed out at some time. Row 0 is a
// spare that reads as zero, so that "no row" needs no test.
func (p *Pool[T]) At(i uint32) *T { return p.rows.Peek(i) }

// New returns a zero row and its number.
func (p *Pool[T]) New() (uint32, *T) {
	if n := len(p.free); n > 0 {
		i := p.free[n-1]
		Prefetch(p.At(p.free[max(n-3, 0)])) // It will be handed out soon.
		p.free = p.free[:n-1]
		return i, p.At(i)
	}
	p.last++
	return p.last, p.rows.At(p.last)
}

// Free clears row i and lets New use it again.
func (p *Pool[T]) Free(i uint32) {
	p.rows.Clear(i)
	p.free = append(p.free, i)
}

// Live is the number of rows in use.
func (p *Pool[T]) Live() int { return int(p.last) - len(p.free) }

// Last is the highest number handed out so far.
func (p *Pool[T]) Last() uint32 { return p.last }

// Bits is a set of small numbers. The zero value is empty.
type Bits struct{ words Rows[uint64] }

// Has reports whether n is in the set.
func (b *Bits) Has(n uint32) bool { return *b.words.Peek(n / 64)>>(n%64)&1 != 0 }

// Add puts n in the set, and reports whether it is new.
func (b *Bits) Add(n uint32) bool {
	word, bit := b.words.At(n/64), uint64(1)<<(n%64)
	isNew := *word&bit == 0
	*word |= bit
	return isNew
}

// Remove takes n out of the set, and reports whether it was there.
func (b *Bits) Remove(n uint32) bool {
	had := b.Has(n)
	if had {
		*b.words.Peek(n / 64) &^= 1 << (n % 64)
	}
	return had
}

// All yields the numbers in order.
func (b *Bits) All(yield func(uint32) bool) {
	for n := range b.words.Len() * 64 {
		if b.Has(n) && !yield(n) {
			return
		}
	}
}
