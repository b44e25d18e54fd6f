package stream

import "math/bits"

const smallestBuffer = 9 // as a power of two

// buffers lends byte slices in powers of two, and knows how much is lent.
type buffers struct {
	free        [bits.UintSize][][]byte
	used, spare int
}

// append is the built-in append, for a nil slice or one that it returned.
func (p *buffers) append(b, more []byte) []byte {
	if need := len(b) + len(more); need > cap(b) {
		larger := append(p.get(need), b...)
		p.put(b)
		b = larger
	}
	return append(b, more...)
}

func (p *buffers) get(size int) []byte {
	class := max(bits.Len(uint(size-1)), smallestBuffer)
	p.used += 1 << class
	free := p.free[class]
	if len(free) == 0 {
		return make([]byte, 0, 1<<class)
	}
	last := len(free) - 1
	b := free[last]
	free[last], p.free[class] = nil, free[:last]
	p.spare -= cap(b)
	return b
}

func (p *buffers) put(b []byte) {
	p.used -= cap(b)
	if cap(b) > 0 && p.spare+cap(b) <= maxSpare {
		class := bits.Len(uint(cap(b) - 1))
		p.free[class] = append(p.free[class], b[:0])
		p.spare += cap(b)
	}
}
