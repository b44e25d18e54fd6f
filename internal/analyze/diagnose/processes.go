package diagnose

import (
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
)

// maxCommands is how many commands a tally follows. One with over a sixteenth of the cost is always among them.
const maxCommands = 16

// Process is the part of a finding that one command caused. A build runs its compiler
// thousands of times, so the processes of one command count together.
type Process struct {
	Command  string
	PID      uint32 // 0 if there were several
	Cgroup   string // "" if there were several
	Kernel   bool
	Calls    uint64
	Inferred uint64 // of Calls
	Cost     int64

	// Syscall has the most of the cost, and SyscallCost is how much. It is "" if the kernel shows none.
	Syscall     string
	SyscallCost int64
}

// processes finds the costliest commands of a tally as examples finds its files. The zero value is empty.
type processes []command

type command struct {
	Process
	score    int64
	syscalls []syscallCost
}

type syscallCost struct {
	name string
	cost int64
}

func (ps *processes) add(caller *note.Caller, cost int64) {
	c := ps.place(&Process{Command: caller.Command, PID: caller.PID, Cgroup: caller.Cgroup, Kernel: caller.Kernel})
	c.Calls, c.Cost, c.score = c.Calls+1, c.Cost+cost, c.score+cost+1
	if caller.Inferred {
		c.Inferred++
	}
	c.charge(caller.Syscall, cost)
}

// heldUpBy shares an outage among the callers of the calls that it lists.
func heldUpBy(o *event.Outage) (ps processes) {
	for i := range o.HeldUp {
		if caller := o.HeldUp[i].Caller; caller != nil {
			ps.add(caller, o.Wait/int64(len(o.HeldUp)))
		}
	}
	return ps
}

// place returns the entry of a command, which takes over from the lowest if there is no room.
func (ps *processes) place(p *Process) *command {
	lowest := 0
	for i := range *ps {
		c := &(*ps)[i]
		if c.score < (*ps)[lowest].score {
			lowest = i
		}
		if c.Command != p.Command {
			continue
		}
		if c.PID != p.PID {
			c.PID = 0
		}
		if c.Cgroup != p.Cgroup {
			c.Cgroup = ""
		}
		return c
	}
	if len(*ps) < maxCommands {
		lowest, *ps = len(*ps), append(*ps, command{})
	}
	c := &(*ps)[lowest]
	*c = command{Process: Process{Command: p.Command, PID: p.PID, Cgroup: p.Cgroup, Kernel: p.Kernel}, score: c.score}
	return c
}

func (c *command) charge(syscall string, cost int64) {
	const maxSyscalls = 64 // That is more than a kernel's trace has names for.
	if at := slices.IndexFunc(c.syscalls, func(s syscallCost) bool { return s.name == syscall }); at >= 0 {
		c.syscalls[at].cost += cost
	} else if syscall != "" && len(c.syscalls) < maxSyscalls {
		c.syscalls = append(c.syscalls, syscallCost{syscall, cost})
	}
}

// merge adds a part of some others, or takes it away if the part is negative.
func (ps *processes) merge(others processes, part float64) {
	scaled := func(all, some int64) int64 { return max(all+int64(part*float64(some)), 0) }
	for _, other := range others {
		c := ps.place(&other.Process)
		c.Calls, c.Inferred = uint64(scaled(int64(c.Calls), int64(other.Calls))), uint64(scaled(int64(c.Inferred), int64(other.Inferred)))
		c.Cost, c.score = scaled(c.Cost, other.Cost), scaled(c.score, other.score)
		for _, s := range other.syscalls {
			c.charge(s.name, int64(part*float64(s.cost)))
		}
	}
}

func (ps *processes) clone() (twin processes) {
	twin.merge(*ps, 1)
	return twin
}

// list returns the commands, the costliest first.
func (ps *processes) list() (list []Process) {
	for _, c := range *ps {
		if len(c.syscalls) > 0 {
			most := slices.MaxFunc(c.syscalls, func(a, b syscallCost) int { return cmp.Compare(a.cost, b.cost) })
			c.Syscall, c.SyscallCost = most.name, most.cost
		}
		if c.Calls > 0 {
			list = append(list, c.Process)
		}
	}
	slices.SortStableFunc(list, func(a, b Process) int { return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.Calls, a.Calls)) })
	return list
}
