//go:build amd64 || arm64

package rpctrace

import (
	"slices"
	"unsafe"

	"github.com/cilium/ebpf"
	"github.com/cilium/ebpf/asm"
	"golang.org/x/sys/unix"
)

// The programs are assembled as the trace starts, with the offsets of the running kernel.
// So neither the build nor the user needs a C compiler.

// commandSize is TASK_COMM_LEN.
const commandSize = 16

// record is what the programs tell of one call.
type record struct {
	tid, pid uint32 // as bpf_get_current_pid_tgid packs them
	cgroup   uint64
	command  [commandSize]byte
	flags    uint32 // of the task_struct

	// These are from the registers that the thread entered the kernel with.
	syscall  int32
	argument uint32 // the third
	mode     uint32

	descendant uint32
	program    uint32
	xid        [4]byte // as on the wire
	_          uint32
}

// These are places on a program's stack.
const (
	recordSize = int16(unsafe.Sizeof(record{}))
	onRecord   = -recordSize
	onTask     = onRecord - 8 // the address of the rpc_task
	onScratch  = onTask - 8
)

// maxAncestors is how deep a process can lie below the command of `run`. Recursive make takes two levels for each directory.
const maxAncestors = 128

type maps struct {
	tasks  *ebpf.Map // a record for each rpc_task, by its address
	events *ebpf.Map
	lost   *ebpf.Map
}

func field(offset uintptr) int16 { return onRecord + int16(offset) }

// pointTo sets a register to a place on the stack.
func pointTo(r asm.Register, place int16) asm.Instructions {
	return asm.Instructions{asm.Mov.Reg(r, asm.RFP), asm.Add.Imm(r, int32(place))}
}

// read copies kernel memory, from so far past the address in a register, to the stack. A bad address gives zeros.
func read(to int16, size int32, base asm.Register, offset int32) asm.Instructions {
	return append(pointTo(asm.R1, to), asm.Mov.Imm(asm.R2, size), asm.Mov.Reg(asm.R3, base), asm.Add.Imm(asm.R3, offset), asm.FnProbeReadKernel.Call())
}

// follow replaces the address of a structure in a register by a pointer in that structure.
func follow(r asm.Register, offset int32) asm.Instructions {
	return append(read(onScratch, 8, r, offset), asm.LoadMem(r, asm.RFP, onScratch, asm.DWord))
}

func do(code ...asm.Instruction) asm.Instructions { return code }

var end = do(asm.Mov.Imm(asm.R0, 0).WithSymbol("end"), asm.Return())

// onBegin runs on rpc_task_begin(task). That is the one point at which every call is still on the thread
// that wants it (rpc_execute in net/sunrpc/sched.c). It has no XID yet, so the thread is kept by task.
func onBegin(at *offsets, m *maps, ancestor int) asm.Instructions {
	var r record
	code := do(asm.LoadMem(asm.R0, asm.R1, 0, asm.DWord), asm.StoreMem(asm.RFP, onTask, asm.R0, asm.DWord), asm.Mov.Imm(asm.R0, 0))
	for place := onRecord; place < 0; place += 8 {
		code = append(code, asm.StoreMem(asm.RFP, place, asm.R0, asm.DWord))
	}
	return slices.Concat(code,
		do(asm.FnGetCurrentPidTgid.Call(), asm.StoreMem(asm.RFP, field(unsafe.Offsetof(r.tid)), asm.R0, asm.DWord)),
		do(asm.FnGetCurrentCgroupId.Call(), asm.StoreMem(asm.RFP, field(unsafe.Offsetof(r.cgroup)), asm.R0, asm.DWord)),
		pointTo(asm.R1, field(unsafe.Offsetof(r.command))),
		do(asm.Mov.Imm(asm.R2, commandSize), asm.FnGetCurrentComm.Call()),

		do(asm.FnGetCurrentTaskBtf.Call(), asm.Mov.Reg(asm.R1, asm.R0), asm.FnTaskPtRegs.Call(), asm.Mov.Reg(asm.R6, asm.R0)),
		read(field(unsafe.Offsetof(r.syscall)), 4, asm.R6, at.syscall),
		read(field(unsafe.Offsetof(r.argument)), 4, asm.R6, at.argument),
		read(field(unsafe.Offsetof(r.mode)), 4, asm.R6, at.mode),

		do(asm.FnGetCurrentTask.Call(), asm.Mov.Reg(asm.R6, asm.R0)),
		read(field(unsafe.Offsetof(r.flags)), 4, asm.R6, at.flags),
		findAncestor(at, ancestor),

		do(asm.LoadMapPtr(asm.R1, m.tasks.FD()).WithSymbol("store")), pointTo(asm.R2, onTask), pointTo(asm.R3, onRecord),
		do(asm.Mov.Imm(asm.R4, unix.BPF_ANY), asm.FnMapUpdateElem.Call()),
		end,
	)
}

// findAncestor walks up from the task_struct in R6, and marks the record if it meets a process. It does nothing for 0.
func findAncestor(at *offsets, pid int) asm.Instructions {
	if pid == 0 {
		return nil
	}
	return slices.Concat(
		do(asm.Mov.Imm(asm.R7, 0)),
		do(asm.JGE.Imm(asm.R7, maxAncestors, "store").WithSymbol("up"), asm.Add.Imm(asm.R7, 1)),
		follow(asm.R6, at.parent),
		read(onScratch, 4, asm.R6, at.pid),
		do(
			asm.LoadMem(asm.R0, asm.RFP, onScratch, asm.Word),
			asm.JEq.Imm(asm.R0, 0, "store"), // That is the parent of init.
			asm.JNE.Imm(asm.R0, int32(pid), "up"),
			asm.StoreImm(asm.RFP, field(unsafe.Offsetof(record{}.descendant)), 1, asm.Word),
		),
	)
}

// onReserve runs on xprt_reserve(request), on any thread, when a task gets an XID (xprt_request_init in
// net/sunrpc/xprt.c). A task that starts again gets another, so its record stays until the next task has its address.
func onReserve(at *offsets, m *maps) asm.Instructions {
	var r record
	code := slices.Concat(
		do(asm.LoadMem(asm.R6, asm.R1, 0, asm.DWord)),
		read(onTask, 8, asm.R6, at.task),
		do(asm.LoadMapPtr(asm.R1, m.tasks.FD())), pointTo(asm.R2, onTask),
		do(asm.FnMapLookupElem.Call(), asm.JEq.Imm(asm.R0, 0, "lost")),
	)
	for offset := int16(0); offset < recordSize; offset += 8 {
		code = append(code, asm.LoadMem(asm.R1, asm.R0, offset, asm.DWord), asm.StoreMem(asm.RFP, onRecord+offset, asm.R1, asm.DWord))
	}
	return slices.Concat(code,
		read(field(unsafe.Offsetof(r.xid)), 4, asm.R6, at.xid),
		do(asm.LoadMem(asm.R6, asm.RFP, onTask, asm.DWord)), follow(asm.R6, at.client),
		read(field(unsafe.Offsetof(r.program)), 4, asm.R6, at.program),

		// Nobody needs waking, since the reader looks whenever it has a packet.
		do(asm.LoadMapPtr(asm.R1, m.events.FD())), pointTo(asm.R2, onRecord),
		do(asm.Mov.Imm(asm.R3, int32(recordSize)), asm.Mov.Imm(asm.R4, unix.BPF_RB_NO_WAKEUP), asm.FnRingbufOutput.Call(), asm.JEq.Imm(asm.R0, 0, "end")),

		do(asm.LoadMapValue(asm.R1, m.lost.FD(), 0).WithSymbol("lost"), asm.Mov.Imm(asm.R2, 1), asm.StoreXAdd(asm.R1, asm.R2, asm.DWord)),
		end,
	)
}
