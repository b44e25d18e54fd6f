//go:build amd64 || arm64

package rpctrace

import (
	"bytes"
	"encoding/binary"

	"golang.org/x/sys/unix"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/format/safe"
)

// These are flags of a task_struct (include/linux/sched.h).
const (
	exiting      = 0x4
	ioWorker     = 0x10
	kernelThread = 0x200000
)

// maxLabels is how many callers are remembered, so that they need not be spelled again.
const maxLabels = 1 << 14

// callers turns records into events.
type callers struct {
	labels  map[record]note.Label // by all that a label depends on
	cgroups cgroups
}

func (c *callers) event(r *record) Event {
	key := *r
	key.xid, key.program, key.argument = [4]byte{}, 0, 0
	key.flags &= exiting | ioWorker | kernelThread
	if r.syscall == unix.SYS_OPENAT {
		key.argument = r.argument & unix.O_ACCMODE
	}
	label, known := c.labels[key]
	if !known {
		if c.labels == nil || len(c.labels) == maxLabels {
			c.labels = map[record]note.Label{}
		}
		label = c.describe(&key).Label()
		c.labels[key] = label
	}
	return Event{XID: binary.BigEndian.Uint32(r.xid[:]), Caller: label, OfCommand: r.descendant != 0 && decode.Program(r.program) == decode.NFS}
}

func (c *callers) describe(r *record) *note.Caller {
	command, _, _ := bytes.Cut(r.command[:], []byte{0})
	caller := &note.Caller{
		Command: safe.UTF8(string(command)), PID: r.pid, TID: r.tid, Syscall: r.syscallName(),
		Cgroup: safe.UTF8(c.cgroups.path(r.cgroup)), Kernel: r.flags&kernelThread != 0, InRun: r.descendant != 0,
	}
	caller.ReadOnly = caller.Syscall == note.Open && r.syscall == unix.SYS_OPENAT && r.argument == unix.O_RDONLY
	return caller
}

// syscallName says what the thread came into the kernel for, or is "" if that is unknown.
func (r *record) syscallName() string {
	switch {
	case r.flags&kernelThread != 0:
		return ""
	case r.flags&exiting != 0: // A signal ends a thread in whatever it was doing.
		return note.Exit
	case r.flags&ioWorker != 0: // It has the registers of the thread that started it.
		return ioURing
	case r.syscall < 0:
		return note.Fault
	case is32Bit(r.mode): // Those programs have other numbers.
		return ""
	}
	return nameOf(r.syscall)
}
