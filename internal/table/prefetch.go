package table

import "unsafe"

// Prefetch starts to bring a row into the processor's cache, and does not wait for it.
func Prefetch[T any](row *T) { prefetch(unsafe.Pointer(row), unsafe.Sizeof(*row)) } //nolint:gosec // only a hint

// PrefetchAll is Prefetch for a run of bytes.
func PrefetchAll(bytes []byte) {
	prefetch(unsafe.Pointer(unsafe.SliceData(bytes)), uintptr(len(bytes)))
} //nolint:gosec // only a hint
