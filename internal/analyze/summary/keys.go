package summary

import (
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
)

// Key is what a breakdown divides the calls by. The empty key asks for none.
type Key string

// The keys, as --by spells them.
const (
	PerClient  Key = "client"
	PerUID     Key = "uid"
	PerDir     Key = "dir"
	PerFile    Key = "file"
	PerProc    Key = "proc"
	PerProcess Key = "process"
	PerSyscall Key = "syscall"
	PerCgroup  Key = "cgroup"
	PerServer  Key = "server"
	PerExport  Key = "export"
)

// KeyNames are all the keys.
var KeyNames = []string{"client", "uid", "dir", "file", "proc", "process", "syscall", "cgroup", "server", "export"}

// NeedsCallers reports whether only a capture with processes has the key.
func (k Key) NeedsCallers() bool { return k == PerProcess || k == PerSyscall || k == PerCgroup }

// callerKey is the part of a caller that a key goes by, which is zero if that is unknown.
func callerKey(by Key, c *note.Caller) note.Caller {
	switch by {
	case PerProcess:
		return note.Caller{Command: c.Command, PID: c.PID, Kernel: c.Kernel, Cgroup: c.Cgroup}
	case PerCgroup:
		return note.Caller{Cgroup: c.Cgroup}
	default:
		return note.Caller{Syscall: c.Syscall, Kernel: c.Syscall == "" && (c.Kernel || c.Inferred)}
	}
}

// sparseKey is a key that has no small number to index by.
type sparseKey struct {
	procKey
	uid    uint32
	caller note.Caller // only the key's own fields
	share  event.Share
}
