package output

import "golang.org/x/sys/unix"

// FreeSpace returns how many bytes a user other than root can still write in a directory, if that is known.
func FreeSpace(directory string) (bytes int64, known bool) {
	var fs unix.Statfs_t
	err := unix.Statfs(directory, &fs)
	return int64(fs.Bavail) * int64(fs.Bsize), err == nil && fs.Blocks > 0 //nolint:unconvert // The type differs by machine.
}
