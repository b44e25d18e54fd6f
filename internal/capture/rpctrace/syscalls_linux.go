//go:build amd64 || arm64

package rpctrace

import (
	"fmt"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/nfssniff/nfssniff/internal/capture/note"
)

const ioURing = "io_uring"

// syscalls fold the forms of a system call, such as stat, lstat, fstat and statx, into one name. These are
// the ones that every architecture has.
var syscalls = map[string][]int32{
	note.Read:  {unix.SYS_READ, unix.SYS_PREAD64, unix.SYS_READV, unix.SYS_PREADV, unix.SYS_PREADV2},
	note.Write: {unix.SYS_WRITE, unix.SYS_PWRITE64, unix.SYS_WRITEV, unix.SYS_PWRITEV, unix.SYS_PWRITEV2, unix.SYS_SENDFILE, unix.SYS_COPY_FILE_RANGE},
	note.Open:  {unix.SYS_OPENAT, unix.SYS_OPENAT2},
	note.Close: {unix.SYS_CLOSE, unix.SYS_DUP3, unix.SYS_CLOSE_RANGE},
	note.Stat:  {unix.SYS_FSTAT, unix.SYS_NEWFSTATAT, unix.SYS_STATX},
	note.Fsync: {unix.SYS_FSYNC, unix.SYS_FDATASYNC, unix.SYS_MSYNC},
	note.Lock:  {unix.SYS_FCNTL, unix.SYS_FLOCK},
	note.Exit:  {unix.SYS_EXIT, unix.SYS_EXIT_GROUP},
	note.Exec:  {unix.SYS_EXECVE, unix.SYS_EXECVEAT},
	ioURing:    {unix.SYS_IO_URING_ENTER},

	"access":      {unix.SYS_FACCESSAT, unix.SYS_FACCESSAT2},
	"sync":        {unix.SYS_SYNC, unix.SYS_SYNCFS},
	note.Truncate: {unix.SYS_TRUNCATE, unix.SYS_FTRUNCATE},
	"readdir":     {unix.SYS_GETDENTS64},
	"chdir":       {unix.SYS_CHDIR, unix.SYS_FCHDIR},
	note.Rename:   {unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2},
	"mkdir":       {unix.SYS_MKDIRAT},
	"mknod":       {unix.SYS_MKNODAT},
	"unlink":      {unix.SYS_UNLINKAT},
	"link":        {unix.SYS_LINKAT},
	"symlink":     {unix.SYS_SYMLINKAT},
	"readlink":    {unix.SYS_READLINKAT},
	note.Chmod:    {unix.SYS_FCHMOD, unix.SYS_FCHMODAT, unix.SYS_FCHMODAT2},
	note.Chown:    {unix.SYS_FCHOWN, unix.SYS_FCHOWNAT},
	note.Utime:    {unix.SYS_UTIMENSAT},
	"statfs":      {unix.SYS_STATFS, unix.SYS_FSTATFS},
	"mount":       {unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_FSCONFIG},
	"mmap":        {unix.SYS_MMAP, unix.SYS_MUNMAP},
	"seek":        {unix.SYS_LSEEK},
	"ioctl":       {unix.SYS_IOCTL},
	"splice":      {unix.SYS_SPLICE},
	"fallocate":   {unix.SYS_FALLOCATE},
	"fadvise":     {unix.SYS_FADVISE64, unix.SYS_MADVISE, unix.SYS_READAHEAD, unix.SYS_SYNC_FILE_RANGE},
	"io_submit":   {unix.SYS_IO_SUBMIT},
	"xattr": {
		unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_GETXATTR, unix.SYS_LGETXATTR, unix.SYS_FGETXATTR,
		unix.SYS_LISTXATTR, unix.SYS_LLISTXATTR, unix.SYS_FLISTXATTR, unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR,
	},
}

// nameOf returns a system call's name, or else its number, as in nr161.
func nameOf(number int32) string {
	for name, numbers := range syscalls {
		if slices.Contains(numbers, number) || slices.Contains(olderSyscalls[name], number) {
			return name
		}
	}
	return fmt.Sprint("nr", number)
}
