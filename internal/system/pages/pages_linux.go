// Package pages tells the kernel how memory will be used. Where advice fails or
// does not exist, only speed is lost.
package pages

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// The kinds of advice.
const (
	PreferHuge = unix.MADV_HUGEPAGE
	WillRead   = unix.MADV_POPULATE_READ  // Take the page faults of a mapped file now, all at once.
	WillWrite  = unix.MADV_POPULATE_WRITE // Do the same for ordinary memory, and change none of it.
	Release    = unix.MADV_DONTNEED       // A mapped file can still be read, but ordinary memory loses what it holds.
)

// Advise covers the whole pages in memory. It makes a raw call because, like a page
// fault, that is too short to be worth handing the processor to another goroutine.
func Advise(memory []byte, advice uintptr) {
	page, start := uintptr(os.Getpagesize()), unsafe.Pointer(unsafe.SliceData(memory)) //nolint:gosec // only for the kernel
	if skip := -uintptr(start) % page; skip+page <= uintptr(len(memory)) {
		_, _, _ = unix.RawSyscall(unix.SYS_MADVISE, uintptr(start)+skip, (uintptr(len(memory))-skip)/page*page, advice)
	}
	runtime.KeepAlive(memory) // Otherwise Release could clear memory that the collector has given to another.
}

// Map shows the first size bytes of a file as memory, to be read in order.
func Map(file *os.File, size int) ([]byte, error) {
	data, err := unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ, unix.MAP_SHARED)
	Advise(data, unix.MADV_SEQUENTIAL)
	return data, err
}

// Unmap ends what Map returned.
func Unmap(data []byte) { _ = unix.Munmap(data) } // it fails only for what is not a mapping
