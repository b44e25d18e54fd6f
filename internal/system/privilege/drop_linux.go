package privilege

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Drop turns root into the account, or nobody if that is nil, and gives up every
// capability, on all threads. If one step fails, it still takes the other.
func Drop(to *Account) error {
	var err error
	if IsRoot() {
		err = become(Successor(to))
	}
	// Running a program must not bring rights back. A build with cgo cannot ask for that.
	_, _, _ = syscall.AllThreadsSyscall6(unix.SYS_PRCTL, unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0, 0)
	return cmp.Or(dropCapabilities(), err)
}

func become(a *Account) error {
	// A user namespace may forbid the first step and allow the others.
	err := cmp.Or(syscall.Setgroups(nil), syscall.Setgid(a.GID), syscall.Setuid(a.UID))
	if err != nil {
		return fmt.Errorf("gave up all capabilities, but cannot become user %d: %w", a.UID, err)
	}
	return nil
}

func dropCapabilities() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var held, none [2]unix.CapUserData
	if err := unix.Capget(&header, &held[0]); err == nil && held == none {
		return nil
	}
	_, _, errno := syscall.AllThreadsSyscall(unix.SYS_CAPSET, uintptr(unsafe.Pointer(&header)), uintptr(unsafe.Pointer(&none[0])), 0)
	switch errno {
	case 0:
		return nil
	case syscall.ENOTSUP:
		return errors.New("cannot give up capabilities in a build with cgo; build with CGO_ENABLED=0")
	default:
		return fmt.Errorf("cannot give up capabilities: %w", errno)
	}
}

// CanWrite reports whether a directory's mode lets the account make files in it. A nil account is this process, which has only to try.
func (a *Account) CanWrite(directory fs.FileInfo) bool {
	const writeAndSearch = 0o3
	stat, known := directory.Sys().(*syscall.Stat_t)
	mode := directory.Mode().Perm()
	switch {
	case a == nil || !known:
		return true
	case int(stat.Uid) == a.UID:
		mode >>= 6
	case int(stat.Gid) == a.GID:
		mode >>= 3
	}
	return directory.IsDir() && mode&writeAndSearch == writeAndSearch
}
