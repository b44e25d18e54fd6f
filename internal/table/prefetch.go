package table

import "unsafe"

// Prefetch starts to bring a row into the processor's cache, and does not wait for it.
func Prefetch[T any](row *T) { prefetch(unsafe.Pointer(row), unsafe.Sizeof(*row)) } //nolint:gosec // only a hint

// PrefetchAll is Prefetch for a run of bytes.
func PrefetchAll(bytes []byte) {
	prefetch(unsafe.Pointer(unsafe.SliceData(bytes)), uintptr(len(bytes)))
} //nolint:gosec // only a hint

// Delay holds values back for as long as a prefetch takes. The zero value holds zeros.
type Delay[T any] struct {
	values [4]T
	next   uint8
}

// Swap takes a value, and returns the one that it took a few calls ago.
func (d *Delay[T]) Swap(value T) T {
	at := &d.values[int(d.next)%len(d.values)]
	d.next++
	value, *at = *at, value
	return value
}
