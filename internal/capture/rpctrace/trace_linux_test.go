//go:build amd64 || arm64

package rpctrace

import (
	"cmp"
	"encoding/json"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/cilium/ebpf"
	"golang.org/x/sys/unix"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

// loaded returns a trace that is on no tracepoint, so that the test can run its programs. That needs no NFS in the kernel.
func loaded(t *testing.T, ancestor int) *Trace {
	t.Helper()
	var at offsets
	types, err := loadTypes()
	if cmp.Or(err, checkRights()) != nil {
		sample.Lack(t, "root on a host with Linux 5.15 or later, BPF and BTF")
	}
	trace := new(Trace)
	t.Cleanup(func() { _ = trace.Close() })
	if err := cmp.Or(at.findKernel(types), trace.load(&at, ancestor)); err != nil {
		t.Fatal(err)
	}
	return trace
}

// play runs a program on this thread, for the task or request at address 0. Reading that gives zeros.
func play(t *testing.T, program *ebpf.Program) {
	t.Helper()
	if _, err := program.Run(&ebpf.RunOptions{Context: [2]uint64{}}); err != nil {
		t.Fatal(err)
	}
}

func drained(t *testing.T, trace *Trace) (callers []note.Caller) {
	t.Helper()
	trace.Drain(func(e Event) {
		callers = append(callers, note.Caller{})
		if err := json.Unmarshal([]byte(e.Caller), &callers[len(callers)-1]); err != nil {
			t.Fatal(err)
		}
	})
	return callers
}

func TestTheProgramsNameTheThreadThatBeganATask(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for ancestor, descends := range map[int]bool{0: false, os.Getpid(): false, os.Getppid(): true, 1: true} {
		trace := loaded(t, ancestor)
		play(t, trace.begin)
		done := make(chan bool)
		go func() { // Another thread gives the task its XID, as a kernel thread does.
			defer close(done)
			_, _ = trace.reserve.Run(&ebpf.RunOptions{Context: [2]uint64{}})
		}()
		<-done
		command, _ := os.ReadFile("/proc/thread-self/comm")
		want := note.Caller{Command: strings.TrimSpace(string(command)), PID: uint32(os.Getpid()), TID: uint32(unix.Gettid()), Syscall: nameOf(unix.SYS_BPF), InRun: descends}
		got := drained(t, trace)
		if len(got) != 1 {
			t.Fatalf("got %+v", got)
		}
		cgroups, _ := os.ReadFile("/proc/self/cgroup")
		if want.Cgroup = got[0].Cgroup; got[0] != want || want.Cgroup != "" && !strings.Contains(string(cgroups), "0::"+want.Cgroup+"\n") {
			t.Errorf("below %d: got %+v, want %+v in %s", ancestor, got[0], want, cgroups)
		}
	}
}

func TestLostEventsAreCounted(t *testing.T) {
	const events = bufferSize / int(recordSize)
	trace := loaded(t, 0)
	if play(t, trace.reserve); trace.Lost() != 1 {
		t.Errorf("a task that was not seen to begin counts as %d", trace.Lost())
	}
	play(t, trace.begin)
	for range events {
		play(t, trace.reserve)
	}
	got := 0
	trace.Drain(func(Event) { got++ })
	if lost := int(trace.Lost()) - 1; lost == 0 || got+lost != events {
		t.Errorf("of %d events, %d came and %d were lost", events, got, lost)
	}
}

func TestWhatAThreadWasDoing(t *testing.T) {
	thirtyTwoBits := map[string]uint32{"amd64": 0x23, "arm64": 0x10}[runtime.GOARCH]
	for want, records := range map[string][]record{
		`"syscall":"stat"`: {{syscall: unix.SYS_STATX}, {syscall: unix.SYS_NEWFSTATAT}},
		`"syscall":"open","cgroup":"/","read_only":true`: {{syscall: unix.SYS_OPENAT, argument: unix.O_RDONLY | unix.O_CLOEXEC}},
		`"syscall":"open","cgroup":"/"}`:                 {{syscall: unix.SYS_OPENAT, argument: unix.O_RDWR}, {syscall: unix.SYS_OPENAT2}},
		`"syscall":"exit"`:                               {{syscall: unix.SYS_READ, flags: exiting}},
		`"syscall":"io_uring"`:                           {{syscall: unix.SYS_READ, flags: ioWorker}},
		`"syscall":"fault"`:                              {{syscall: -1}},
		`"syscall":"nr9999"`:                             {{syscall: 9999}},
		`"tid":0,"cgroup":"/","kernel":true`:             {{flags: kernelThread}},
		`"tid":0,"cgroup":"/"}`:                          {{syscall: unix.SYS_READ, mode: thirtyTwoBits}},
		`"command":"caf\\xc3"`:                           {{command: [commandSize]byte{'c', 'a', 'f', 0xc3, 0, 'x'}}},
	} {
		for _, r := range records {
			r.cgroup = rootCgroup
			if got := new(callers).event(&r).Caller; !strings.Contains(string(got), want) {
				t.Errorf("%+v is %s, want %s", r, got, want)
			}
		}
	}
}

func TestOnlyTheCommandsCallsToNFSMustBeCaptured(t *testing.T) {
	for r, want := range map[record]bool{{descendant: 1, program: uint32(decode.NFS)}: true, {descendant: 1, program: uint32(decode.NLM)}: false, {program: uint32(decode.NFS)}: false} {
		if r.xid = [4]byte{1, 2, 3, 4}; new(callers).event(&r).OfCommand != want || new(callers).event(&r).XID != 0x01020304 {
			t.Errorf("%+v gives %+v", r, new(callers).event(&r))
		}
	}
}

func TestAFieldThatTheKernelLacksIsNamed(t *testing.T) {
	if err := new(offsets).findRPC(nil); err == nil || !strings.Contains(err.Error(), "rpc_rqst.rq_task") {
		t.Errorf("got %v", err)
	}
}
