package jsonreport

import (
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/report"
)

func commandJSON(r *report.Report) any {
	c := r.Command
	if c == nil {
		return nil
	}
	var syscalls []summary.Consumer
	if r.Syscalls != nil {
		syscalls = r.Syscalls.Rows
	}
	row := func(c summary.Consumer) object {
		return append(consumerJSON(summary.PerSyscall, c), totalsJSON(c.Totals)...)
	}
	return object{
		{"name", c.Name}, {"pid", c.PID}, {"seconds", seconds(c.Wall)}, {"status", c.Status}, {"signal", textOrNull(c.Signal)}, {"traced", c.Traced},
		{"other_calls", r.Bystanders}, {"syscalls", each(syscalls, row)},
	}
}

func cgroupJSON(cgroup string) object {
	container, pod := note.Container(cgroup)
	return object{{"cgroup", textOrNull(cgroup)}, {"container", textOrNull(container)}, {"pod", textOrNull(pod)}}
}

func processJSON(p diagnose.Process) object {
	return append(object{
		{"command", p.Command}, {"pid", orNull(p.PID != 0, p.PID)}, {"kernel", p.Kernel}, {"syscall", textOrNull(p.Syscall)},
		{"calls", p.Calls}, {"inferred_calls", p.Inferred}, {"seconds", seconds(p.Cost)},
	}, cgroupJSON(p.Cgroup)...)
}

func queueJSON(q note.Queue) object {
	return object{{"directory", q.Dir}, {"calls", q.Calls}, {"queue_seconds", seconds(q.Queued)}, {"rtt_seconds", seconds(q.OnWire)}}
}
