package rpctrace

import (
	"golang.org/x/sys/unix"

	"github.com/nfssniff/nfssniff/internal/capture/note"
)

// These are members of pt_regs. The first is -1 if the thread came in by a fault.
const (
	syscallRegister                = "orig_ax"
	argumentRegister, argumentPast = "dx", 0
	modeRegister                   = "cs"
)

// is32Bit looks for __USER32_CS (arch/x86/include/asm/segment.h).
func is32Bit(mode uint32) bool { return uint16(mode) == 0x23 }

// olderSyscalls are the forms that later architectures have dropped.
var olderSyscalls = map[string][]int32{
	note.Open:   {unix.SYS_OPEN, unix.SYS_CREAT},
	note.Close:  {unix.SYS_DUP2},
	note.Stat:   {unix.SYS_STAT, unix.SYS_LSTAT},
	"access":    {unix.SYS_ACCESS},
	"readdir":   {unix.SYS_GETDENTS},
	note.Rename: {unix.SYS_RENAME},
	"mkdir":     {unix.SYS_MKDIR},
	"mknod":     {unix.SYS_MKNOD},
	"unlink":    {unix.SYS_UNLINK, unix.SYS_RMDIR},
	"link":      {unix.SYS_LINK},
	"symlink":   {unix.SYS_SYMLINK},
	"readlink":  {unix.SYS_READLINK},
	note.Chmod:  {unix.SYS_CHMOD},
	note.Chown:  {unix.SYS_CHOWN, unix.SYS_LCHOWN},
	note.Utime:  {unix.SYS_UTIME, unix.SYS_UTIMES, unix.SYS_FUTIMESAT},
}
