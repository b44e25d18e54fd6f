package output

import (
	"io/fs"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// createUnnamed returns a file that vanishes with the process, however that
// ends, unless it is given a name. It returns nil where there are none, as on NFS.
func createUnnamed(directory string, perm fs.FileMode) *os.File {
	file, err := os.OpenFile(directory, os.O_WRONLY|unix.O_TMPFILE, perm)
	if err != nil {
		return nil
	}
	if _, err := os.Stat(inProc(file)); err != nil {
		_ = file.Close()
		return nil
	}
	return file
}

func giveName(file *os.File, path string) error {
	return unix.Linkat(unix.AT_FDCWD, inProc(file), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}

func inProc(file *os.File) string { return "/proc/self/fd/" + strconv.Itoa(int(file.Fd())) }
