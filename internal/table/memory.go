package table

import (
	"unsafe"

	"github.com/nfssniff/nfssniff/internal/system/pages"
)

const (
	hugePage = 2 << 20
	slabSize = 4 * hugePage
)

// slab hands out zeroed chunks. Once a table is large they are cut from memory in
// huge pages, which spares most page faults and address translations.
type slab[C any] struct {
	spare []C
	made  uintptr // bytes
}

func (s *slab[C]) chunk() *C {
	size := unsafe.Sizeof(s.spare[0])
	s.made += size
	if s.made < hugePage {
		return &ready[C](1)[0]
	}
	if len(s.spare) == 0 {
		s.spare = large[C](int(slabSize/size) + 1)
	}
	if s.made%(hugePage/2) < size { // Another core clears the next page meanwhile.
		ahead := bytesOf(s.spare)
		go pages.Advise(ahead[:min(len(ahead), hugePage*3/4)], pages.WillWrite)
	}
	c := &s.spare[0]
	s.spare = s.spare[1:]
	return c
}

// large makes a slice, in huge pages if it is big enough and the system has them.
func large[T any](n int) []T {
	s := make([]T, n)
	if memory := bytesOf(s); len(memory) >= 2*hugePage {
		pages.Advise(memory, pages.PreferHuge)
	}
	return s
}

// ready is large for memory that is needed at once. Taking its faults together is
// cheaper, most of all where a page would be read first and then fault again.
func ready[T any](n int) []T {
	s := large[T](n)
	pages.Advise(bytesOf(s), pages.WillWrite)
	return s
}

func bytesOf[T any](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), uintptr(len(s))*unsafe.Sizeof(s[0]))
}

// Prefetch starts to bring a row into the processor's cache, and does not wait for it.
func Prefetch[T any](row *T) { prefetch(uintptr(unsafe.Pointer(row)), unsafe.Sizeof(*row)) }

// PrefetchAll is Prefetch for a run of bytes.
func PrefetchAll(b []byte) { prefetch(uintptr(unsafe.Pointer(unsafe.SliceData(b))), uintptr(len(b))) }
