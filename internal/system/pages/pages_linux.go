package pages

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	huge          = unix.MADV_HUGEPAGE
	populateRead  = unix.MADV_POPULATE_READ
	populateWrite = unix.MADV_POPULATE_WRITE
	release       = unix.MADV_DONTNEED
	sequential    = unix.MADV_SEQUENTIAL
)

// advise is a raw call because, like a page fault, it is too short to be worth
// handing the processor to another goroutine.
func advise(memory []byte, advice uintptr) {
	page, start := uintptr(os.Getpagesize()), unsafe.Pointer(unsafe.SliceData(memory)) //nolint:gosec // only for the kernel
	if skip := -uintptr(start) % page; skip+page <= uintptr(len(memory)) {
		_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, uintptr(start)+skip, (uintptr(len(memory))-skip)/page*page, advice)
	}
	runtime.KeepAlive(memory) // Otherwise Release could clear memory that the collector has given to another.
}

// Map shows the first size bytes of a file as memory, to be read in order.
func Map(file *os.File, size int) ([]byte, error) {
	data, err := unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
	advise(data, sequential)
	return data, err
}

// Unmap ends what Map returned.
func Unmap(data []byte) { _ = unix.Munmap(data) } // it fails only for what is not a mapping
