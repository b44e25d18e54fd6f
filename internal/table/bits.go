package table

// Bits is a set of small numbers. The zero value is empty.
type Bits struct{ words Rows[uint64] }

// Has reports whether n is in the set.
func (b *Bits) Has(n uint32) bool { return *b.words.Peek(n / 64)>>(n%64)&1 != 0 }

// Add puts n in the set, and reports whether it is new.
func (b *Bits) Add(n uint32) bool {
	had := b.Has(n)
	*b.words.At(n / 64) |= 1 << (n % 64)
	return !had
}

// Remove takes n out of the set, and reports whether it was there.
func (b *Bits) Remove(n uint32) bool {
	had := b.Has(n)
	*b.words.At(n / 64) &^= 1 << (n % 64)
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
