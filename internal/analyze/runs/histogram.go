package runs

import "math/bits"

const (
	unitShift = 10 // latencies are counted in units of about 1 µs
	fineBits  = 3  // eight buckets for each doubling
	buckets   = 200
)

// histogram counts latencies of up to two minutes. A nil one is empty.
type histogram [buckets]uint32

func (h *histogram) add(nanos int64) {
	v := uint64(max(nanos, 0)) >> unitShift
	shift := max(bits.Len64(v)-fineBits-1, 0)
	h[min(shift<<fineBits+int(v>>shift), buckets-1)]++
}

func lowerBound(bucket int) int64 {
	shift := max(bucket>>fineBits-1, 0)
	return int64(bucket-shift<<fineBits) << (shift + unitShift)
}

// plus returns the sum in a new histogram, or h if there is nothing to add.
func (h *histogram) plus(other *histogram) *histogram {
	if other == nil {
		return h
	}
	sum := *other
	if h != nil {
		for i, n := range h {
			sum[i] += n
		}
	}
	return &sum
}

func (h *histogram) median() int64 {
	if h == nil {
		return 0
	}
	left := 0.0
	for _, n := range h {
		left += float64(n) / 2
	}
	for i, n := range h {
		if n > 0 && float64(n) >= left {
			return lowerBound(i) + int64(float64(lowerBound(i+1)-lowerBound(i))*left/float64(n))
		}
		left -= float64(n)
	}
	return 0
}
