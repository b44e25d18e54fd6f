//go:build amd64 || arm64

package rpctrace

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"
	"unsafe"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/asm"
	"github.com/cilium/ebpf/btf"
	"github.com/cilium/ebpf/features"
	"github.com/cilium/ebpf/link"
	"github.com/cilium/ebpf/ringbuf"
	"golang.org/x/sys/unix"
)

const (
	// bufferSize holds about as many events as the default packet ring holds small calls.
	bufferSize = 8 << 20
	// maxTasks is how many RPC tasks can wait for an XID at once. A large flush queues one for each WRITE.
	maxTasks = 1 << 15
	// hostPIDs is the inode number of the first PID namespace (PROC_PID_INIT_INO in include/linux/proc_ns.h).
	hostPIDs = 0xeffffffc
)

// Trace is a running trace. Use it from one goroutine at a time.
type Trace struct {
	begin, reserve *ebpf.Program
	events         *ringbuf.Reader
	lost           *ebpf.Memory // It is mapped, since a process without privileges may have no bpf system call.
	opened         []io.Closer

	sample  ringbuf.Record
	callers callers
}

// Start begins to trace. With descendants, it marks the callers that descend from this process.
// An error says why there can be no trace, in a clause.
func Start(descendants bool) (*Trace, error) {
	if err := check(); err != nil {
		return nil, err
	}
	types, err := loadTypes()
	if err != nil {
		return nil, err
	}
	var at offsets
	if err := cmp.Or(at.findKernel(types), at.findRPC(types)); err != nil {
		return nil, err
	}
	t, ancestor := new(Trace), 0
	if descendants {
		ancestor = os.Getpid()
	}
	err = t.load(&at, ancestor)
	if err == nil {
		err = t.attach()
	}
	if err != nil {
		_ = t.Close() // The first error says more.
		return nil, fmt.Errorf("the kernel refused the trace: %w", err)
	}
	return t, nil
}

// check looks for the usual reasons, the one that the user can do least about first.
func check() error {
	if _, err := os.Stat("/proc/net/rpc"); errors.Is(err, fs.ErrNotExist) {
		return errors.New("this host's kernel has not loaded its NFS client")
	}
	return checkRights()
}

func checkRights() error {
	var namespace unix.Stat_t
	if err := unix.Stat("/proc/self/ns/pid", &namespace); err == nil && namespace.Ino != hostPIDs {
		return errors.New("this is a container with process IDs of its own; run on the host, or with docker's --pid=host")
	}
	switch err := features.HaveProgramHelper(ebpf.RawTracepoint, asm.FnTaskPtRegs); {
	case errors.Is(err, unix.EPERM):
		return errors.New("that needs root, or CAP_BPF and CAP_PERFMON")
	case err != nil:
		return errors.New("that needs Linux 5.15 or later, with BPF")
	}
	return nil
}

// loadTypes returns the kernel's own description of its structures, which takes the place of its headers.
func loadTypes() ([]*btf.Spec, error) {
	cache := btf.NewCache()
	kernel, err := cache.Kernel()
	if err != nil {
		return nil, errors.New("the kernel does not describe its types in /sys/kernel/btf (CONFIG_DEBUG_INFO_BTF)")
	}
	if module, err := cache.Module("sunrpc"); err == nil { // It has only those that the kernel lacks, and may be built in.
		return []*btf.Spec{module, kernel}, nil
	}
	return []*btf.Spec{kernel}, nil
}

func (t *Trace) load(at *offsets, ancestor int) error {
	var m maps
	for to, spec := range map[**ebpf.Map]*ebpf.MapSpec{
		&m.tasks:  {Name: "nfssniff_tasks", Type: ebpf.LRUHash, KeySize: 8, ValueSize: uint32(recordSize), MaxEntries: maxTasks},
		&m.events: {Name: "nfssniff_events", Type: ebpf.RingBuf, MaxEntries: bufferSize},
		&m.lost:   {Name: "nfssniff_lost", Type: ebpf.Array, KeySize: 4, ValueSize: 8, MaxEntries: 1, Flags: unix.BPF_F_MMAPABLE},
	} {
		if err := keep(t, to)(ebpf.NewMap(spec)); err != nil {
			return err
		}
	}
	var err error
	t.lost, err = m.lost.Memory()
	if err != nil {
		return err
	}
	if err := keep(t, &t.events)(ringbuf.NewReader(m.events)); err != nil {
		return err
	}
	t.events.SetDeadline(time.Unix(1, 0)) // A read never waits.
	if err := keep(t, &t.begin)(newProgram("nfssniff_begin", onBegin(at, &m, ancestor))); err != nil {
		return err
	}
	return keep(t, &t.reserve)(newProgram("nfssniff_xid", onReserve(at, &m)))
}

func newProgram(name string, code asm.Instructions) (*ebpf.Program, error) {
	// The kernel lets only a program that may be used under the GPL read its memory.
	return ebpf.NewProgram(&ebpf.ProgramSpec{Name: name, Type: ebpf.RawTracepoint, Instructions: code, License: "Dual MIT/GPL"})
}

func (t *Trace) attach() error {
	for _, on := range []link.RawTracepointOptions{{Name: "rpc_task_begin", Program: t.begin}, {Name: "xprt_reserve", Program: t.reserve}} {
		if err := keep(t, new(link.Link))(link.AttachRawTracepoint(on)); err != nil {
			return fmt.Errorf("%s: %w", on.Name, err)
		}
	}
	return nil
}

// keep returns a function that stores what was opened, and leaves it for Close.
func keep[C io.Closer](t *Trace, to *C) func(C, error) error {
	return func(opened C, err error) error {
		if err == nil {
			*to, t.opened = opened, append(t.opened, opened)
		}
		return err
	}
}

// Drain passes on the events so far, and does not wait for more.
func (t *Trace) Drain(take func(Event)) {
	for t.events.AvailableBytes() > 0 {
		err := t.events.ReadInto(&t.sample)
		if err == nil {
			take(t.callers.event((*record)(unsafe.Pointer(&t.sample.RawSample[0]))))
		} else if !errors.Is(err, os.ErrDeadlineExceeded) {
			return
		}
	}
}

// Lost counts the events that found the buffer full, and those of tasks that were not seen to begin.
func (t *Trace) Lost() uint64 {
	var count [8]byte
	_, _ = t.lost.ReadAt(count[:], 0) // The map is that large.
	return binary.NativeEndian.Uint64(count[:])
}

// Close ends the trace.
func (t *Trace) Close() (err error) {
	for _, c := range slices.Backward(t.opened) {
		err = errors.Join(err, c.Close())
	}
	t.opened = nil
	return err
}
