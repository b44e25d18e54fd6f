//go:build amd64 || arm64

package rpctrace

import (
	"fmt"

	"github.com/cilium/ebpf/btf"
)

// offsets say where the running kernel keeps the fields that the programs read.
type offsets struct {
	flags, parent, pid      int32 // in task_struct
	syscall, argument, mode int32 // in pt_regs
	task, xid               int32 // in rpc_rqst
	client                  int32 // in rpc_task
	program                 int32 // in rpc_clnt
}

// wanted is a field to look up.
type wanted struct {
	to              *int32
	structure, name string
}

func (at *offsets) findKernel(types []*btf.Spec) error {
	err := find(types,
		wanted{&at.flags, "task_struct", "flags"}, wanted{&at.parent, "task_struct", "real_parent"}, wanted{&at.pid, "task_struct", "tgid"},
		wanted{&at.syscall, "pt_regs", syscallRegister}, wanted{&at.argument, "pt_regs", argumentRegister}, wanted{&at.mode, "pt_regs", modeRegister},
	)
	at.argument += argumentPast
	return err
}

func (at *offsets) findRPC(types []*btf.Spec) error {
	return find(types,
		wanted{&at.task, "rpc_rqst", "rq_task"}, wanted{&at.xid, "rpc_rqst", "rq_xid"},
		wanted{&at.client, "rpc_task", "tk_client"}, wanted{&at.program, "rpc_clnt", "cl_prog"},
	)
}

func find(types []*btf.Spec, fields ...wanted) error {
	for _, f := range fields {
		var candidates []btf.Type
		for _, spec := range types {
			more, _ := spec.AnyTypesByName(f.structure) // With none, the field is not found.
			candidates = append(candidates, more...)
		}
		found := false
		for i := 0; i < len(candidates) && !found; i++ {
			*f.to, found = offsetOf(candidates[i], f.name)
		}
		if !found {
			return fmt.Errorf("the kernel does not describe %s.%s in /sys/kernel/btf", f.structure, f.name)
		}
	}
	return nil
}

// offsetOf finds a member, as C does, inside anonymous structures and unions too.
func offsetOf(t btf.Type, name string) (offset int32, found bool) {
	var members []btf.Member
	switch t := t.(type) {
	case *btf.Struct:
		members = t.Members
	case *btf.Union:
		members = t.Members
	}
	for _, m := range members {
		if m.Name == name {
			return int32(m.Offset.Bytes()), true
		}
		if inner, found := offsetOf(m.Type, name); found && m.Name == "" {
			return int32(m.Offset.Bytes()) + inner, true
		}
	}
	return 0, false
}
