//go:build unix

package output

import (
	"os"

	"golang.org/x/sys/unix"
)

// IsForeground reports whether a stream is a terminal that this process may take
// over. A background job that tried would be stopped.
func IsForeground(stream any) bool {
	file, ok := stream.(*os.File)
	if !ok || !IsTerminal(file) {
		return false
	}
	owner, err := unix.IoctlGetInt(int(file.Fd()), unix.TIOCGPGRP)
	if err != nil {
		return true // It is not the controlling terminal, so there is no job control.
	}
	own, err := unix.Getpgid(0)
	return err != nil || owner == own
}
