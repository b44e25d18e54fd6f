package report

import (
	"fmt"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

const (
	// namedProcesses is how many commands a finding names. Each but the first needs one part in minorShare of it.
	namedProcesses, minorShare = 3, 20
	// shortID is how much of a container's ID docker and crictl show.
	shortID = 12
	// shortPodID is the first group of a pod's UID, which is enough to search for.
	shortPodID = 8
)

// processName is like "tar (pid 4121)". The pid is 0 for several processes of a command.
func processName(command string, pid uint32, kernel bool) string {
	switch {
	case kernel:
		return command + " (kernel thread)"
	case pid == 0:
		return command + " (several processes)"
	}
	return fmt.Sprintf("%s (pid %d)", command, pid)
}

// ProcessIn is processName with the container that a cgroup is in, if any.
func ProcessIn(command string, pid uint32, kernel bool, cgroup string) string {
	if container := containerName(cgroup); container != "" {
		return processName(command, pid, kernel) + " in " + container
	}
	return processName(command, pid, kernel)
}

// containerName is like "container 3f2a9c1b04de of pod 1b0c6f3e", or "" outside one.
func containerName(cgroup string) string {
	var names phrases
	container, pod := note.Container(cgroup)
	names.add(container != "", "container "+container[:min(len(container), shortID)])
	names.add(pod != "", "pod "+pod[:min(len(pod), shortPodID)])
	return strings.Join(names, " of ")
}

// syscallName is like "close()".
func syscallName(name string) string {
	switch name {
	case note.Fault:
		return "page faults"
	case note.Lock:
		return "flock() or fcntl()"
	}
	return name + "()"
}

// culprits names the processes of a finding, or is "" if the capture has none.
func culprits(f *diagnose.Finding) string {
	var names phrases
	for i, p := range f.Processes[:min(len(f.Processes), namedProcesses)] {
		part, whole := p.Cost, f.Cost
		if whole <= 0 {
			part, whole = int64(p.Calls), int64(f.Calls)
		}
		if i > 0 && part*minorShare < whole {
			break
		}
		facts := phrases{ProcessIn(p.Command, p.PID, p.Kernel, p.Cgroup)}
		switch {
		case p.Syscall == "":
		case (p.Cost-p.SyscallCost)*minorShare <= p.Cost:
			facts.add(true, "in "+syscallName(p.Syscall))
		case 2*p.SyscallCost > p.Cost:
			facts.add(true, "mostly in "+syscallName(p.Syscall))
		}
		facts.add(2*p.Inferred > p.Calls, "judging by its use of the files")
		name := strings.Join(facts, ", ")
		if (whole-part)*minorShare > whole {
			name += ": " + units.Percent(part, whole)
		}
		names = append(names, name)
	}
	return strings.Join(names, "; ")
}

// ByWhom is a sentence to append to a line of news, or "" if the finding has no process.
func ByWhom(f *diagnose.Finding) string {
	if who := culprits(f); who != "" {
		return ". Process: " + who
	}
	return ""
}

// SyscallRow is one row of the table by system call.
type SyscallRow struct {
	Name, Wait, Calls string
	Share             float64 // of the longest wait, from 0 to 1
}

// addCommand says how long the command of `run` took, and in which system calls it waited.
func (r *Report) addCommand() {
	if r.Command == nil {
		return
	}
	r.Opening = opening(r.Result)
	if r.Syscalls == nil {
		return
	}
	for _, c := range r.Syscalls.Rows {
		row := SyscallRow{Name: consumerName(r.Result, r.Syscalls.Key, c), Wait: units.OrDash(c.Wait > 0, units.Duration(c.Wait)), Calls: units.Count(c.Calls)}
		row.Share = float64(c.Wait) / float64(max(r.Syscalls.Rows[0].Wait, 1))
		r.SyscallRows = append(r.SyscallRows, row)
	}
}

func opening(r *analyze.Result) (remarks []Remark) {
	c, wait := r.Command, units.Duration(r.Summary.Everything.Wait)
	text := fmt.Sprintf("%s ran %s", processName(c.Name, uint32(c.PID), false), units.Duration(c.Wall))
	switch {
	case r.Filter != "":
		text += ". The calls that match " + r.Filter + " waited " + wait
	case r.Empty() && c.Traced && r.Trace == note.Trace{}:
		text += " and made no NFS call"
	case r.Empty():
		text += ", and the capture shows no NFS call of it"
	case r.MuchUncaptured() && r.Summary.Everything.Wait == 0:
		text += ", and the capture cannot show how long it waited for NFS"
	case !c.Traced:
		text += ". Its calls cannot be told from any others, and together they waited " + wait + " for NFS" + onMounts(r)
	case r.MuchUncaptured(), r.Unsure() > 0:
		text += " and waited at least " + wait + " for NFS" + onMounts(r)
	default:
		text += " and waited " + wait + " for NFS" + onMounts(r)
	}
	remarks = append(remarks, Remark{"", text, Strong})
	if c.Signal != "" {
		remarks = append(remarks, Remark{"", "It was ended by " + c.Signal + ".", Warning})
	} else if c.Status != 0 {
		remarks = append(remarks, Remark{"", fmt.Sprintf("Its exit status was %d.", c.Status), Warning})
	}
	if r.Unsure() > 0 && !r.MuchUncaptured() {
		remarks = append(remarks, Remark{"", "The kernel was also writing its data in the background for " + units.Duration(r.Runs.Total.Writeback) +
			". It may have waited for that as well, in write() or sync(), which the table cannot show.", Warning})
	}
	if r.MuchUncaptured() {
		y := uncaptured(r)
		remarks = append(remarks, Remark{"", units.Plural(y.Count, y.noun) + " " + y.what + ": " + y.advice + ".", Warning})
	}
	if r.Bystanders > 0 {
		remarks = append(remarks, Remark{"", fmt.Sprintf("%s of other processes %s left out.", units.Plural(r.Bystanders, "call"), byNumber(r.Bystanders, "is", "are")), Faint})
	}
	return remarks
}

// onMounts is like " on /mnt/src", or "" if the client has not told of its mounts.
func onMounts(r *analyze.Result) string {
	var dirs phrases
	for _, use := range r.MountUses() {
		if m := use.Sole(); m != nil {
			dirs.addNew(true, m.Dir)
		} else if use.Given() { // The calls went through one of several, so to name the others would mislead.
			return ""
		}
	}
	if len(dirs) == 0 {
		return ""
	}
	return " on " + some(dirs, "and")
}

func uncaptured(r *analyze.Result) Symptom {
	return Symptom{
		"uncaptured_calls", r.Trace.Uncaptured, "NFS call", "that the kernel made for the command, and that the capture lacks",
		"the mount may be hung, so that they never left this host. Or it uses TLS, RDMA, or an interface, port or network namespace that was not captured", true,
	}
}

func processSymptoms(r *analyze.Result) []Symptom {
	return []Symptom{
		{"lost_kernel_events", r.Trace.Lost, "event", "lost from the kernel's trace", "the report cannot name the process behind their calls", true},
		uncaptured(r),
		{"unread_notes", r.Losses.UnreadNotes + r.Unread, "note", "on processes or mounts that cannot be read", "the file is damaged, or needs a later nfssniff", true},
	}
}
