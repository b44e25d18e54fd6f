package local

import (
	"encoding/binary"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// awaitChange waits until something is mounted or unmounted, or for at most so long.
func awaitChange(mountinfo *os.File, most time.Duration) {
	_, _ = unix.Poll([]unix.PollFd{{Fd: int32(mountinfo.Fd()), Events: unix.POLLPRI}}, int(most.Milliseconds())) // To return early does no harm.
}

// serverHandle returns the handle by which the server knows a directory, or nil, and the ID of its mount.
// The empty path is the working directory.
func serverHandle(path string) (handle []byte, mount int) {
	wrapped, mount, err := unix.NameToHandleAt(unix.AT_FDCWD, path, unix.AT_EMPTY_PATH)
	if err != nil {
		return nil, 0
	}
	return unwrapHandle(wrapped.Bytes()), mount
}

// unwrapHandle takes the struct nfs_fh that follows the file's ID and type (nfs_encode_fh in fs/nfs/export.c).
func unwrapHandle(wrapped []byte) []byte {
	const size, data = 12, 14
	if len(wrapped) <= data || len(wrapped) < data+int(binary.NativeEndian.Uint16(wrapped[size:])) {
		return nil
	}
	return wrapped[data:][:binary.NativeEndian.Uint16(wrapped[size:])]
}
