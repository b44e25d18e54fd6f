package main

import (
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

// The checks here take a file that nfssniff saved on a client: one of the samples, or a new one from the lab.

func TestSavedFilesFromTheLab(t *testing.T) {
	for name, check := range map[string]func(*testing.T, string){
		"processes-v3": checkSharedMount, "processes-v42": checkSharedMount, "run-untar": checkUntar, "run-du": checkDu,
	} {
		t.Run(name, func(t *testing.T) {
			checkCallers(t, sample.Saved(name))
			check(t, sample.Saved(name))
		})
	}
}

type callRow struct {
	XID, Proc, Path, Cause, Command, Syscall, Cgroup, Container string
	PID, TID                                                    uint32
	Frame                                                       int
	Wait, Seconds                                               float64
	Inferred                                                    bool `json:"process_inferred"`
}

func callRows(t *testing.T, line string) (rows []callRow) {
	t.Helper()
	for text := range strings.Lines(succeed(t, "calls --format json "+line)) {
		rows = append(rows, decoded[callRow](t, text))
	}
	return rows
}

// checkCallers holds each call to the kernel's own trace of system calls.
func checkCallers(t *testing.T, saved string) {
	t.Helper()
	rows := map[uint32]callRow{}
	for _, row := range callRows(t, saved) {
		xid, _ := strconv.ParseUint(row.XID, 0, 32)
		rows[uint32(xid)] = row
	}
	right, all := 0, 0
	for xid, want := range sample.TruthOf(t, saved) {
		if want.Syscall == "none" || !slices.Contains([]string{"tar", "du", "python3"}, want.Command) || !strings.HasPrefix(want.Program, "nfs") {
			continue
		}
		all++
		if got := rows[xid]; got.TID == want.TID && got.Command == want.Command && got.Syscall == want.Syscall && !got.Inferred {
			right++
		}
	}
	t.Logf("%s: %d of %d calls have the right thread, command and system call", filepath.Base(saved), right, all)
	if all < 300 || right*100 < all*99 {
		t.Error("that is too few")
	}
}

type clientReport struct {
	Wait    float64
	Command *struct {
		Name       string
		Seconds    float64
		Status     int
		OtherCalls int `json:"other_calls"`
		Syscalls   []struct {
			Syscall string
			Wait    float64
			Calls   int
		}
	}
	Mount struct {
		Options string
		Assumed bool
		Queues  []struct {
			Directory string
			Calls     int
		}
	}
	Findings []struct {
		Kind, Change, Likely string
		CauseSeen            bool `json:"cause_seen"`
		Processes            []struct{ Command, Syscall, Container string }
	}
	TopFiles []struct{ Path string } `json:"top_files"`
}

// culprit describes the first process of a kind of finding, and how its cure is typed.
func (r clientReport) culprit(kind string) (who, change string) {
	for _, f := range r.Findings {
		if f.Kind == kind && f.CauseSeen {
			return f.Processes[0].Command + " " + f.Processes[0].Syscall, f.Change
		}
	}
	return "", ""
}

func checkSharedMount(t *testing.T, saved string) {
	t.Helper()
	r := decoded[clientReport](t, succeed(t, "--format json "+saved))
	if r.Mount.Assumed || r.Mount.Options != "actimeo=2,cto" || len(r.Mount.Queues) != 1 || r.Mount.Queues[0].Calls < 400 || r.Command != nil {
		t.Errorf("the mount is %+v, and the command %+v", r.Mount, r.Command)
	}
	if who, change := r.culprit("getattr-sweep"); who != "du stat" || !strings.Contains(change, "acregmin=") || !strings.Contains(change, " /mnt/a") {
		t.Errorf("the sweep is by %q, and its cure is %q", who, change)
	}
	// The mount is older than the capture, so only the client's word can name its files.
	if path := r.TopFiles[0].Path; !strings.HasPrefix(path, "/export/vol") {
		t.Errorf("JSON has the path %s", path)
	}
	causes := map[string]string{}
	for _, row := range callRows(t, saved) {
		if inContainer := strings.HasPrefix(row.Container, "feeb00"); inContainer != (row.Command == "du") {
			t.Errorf("%+v is in the wrong cgroup", row)
		}
		if name := filepath.Base(row.Path); row.Command == "python3" && row.Proc == "WRITE" {
			causes[name+" "+row.Syscall+" "+strconv.FormatBool(row.Inferred)] += row.Cause[:1]
		}
	}
	for write, want := range map[string]string{"audit.log fsync false": strings.Repeat("s", 20), "journal write false": "sssss", "lazy.log  true": "b", "lazy.log close false": "c"} {
		if causes[write] != want {
			t.Errorf("the WRITEs of %q have the causes %q, want %q", write, causes[write], want)
		}
	}
}

func checkUntar(t *testing.T, saved string) {
	t.Helper()
	r := decoded[clientReport](t, succeed(t, "--format json "+saved))
	if who, _ := r.culprit("close-flush"); who != "tar utime" || r.Command.Name != "tar" || r.Command.OtherCalls == 0 {
		t.Errorf("the flushes are by %q, and the command is %+v", who, r.Command)
	}
	// The kernel's trace has the length of each of tar's system calls. Their waits for NFS are most of that, and never more.
	lengths, counted := map[string]float64{}, map[int64]bool{}
	for _, call := range sample.TruthOf(t, saved) {
		if call.Command == "tar" && !counted[call.Start] {
			lengths[call.Syscall] += call.Duration.Seconds()
			counted[call.Start] = true
		}
	}
	sum := 0.0
	for i, row := range r.Command.Syscalls {
		if sum += row.Wait; row.Wait > lengths[row.Syscall] || i < 2 && row.Wait < lengths[row.Syscall]/2 {
			t.Errorf("%s waited %.3f s, and took %.3f s", row.Syscall, row.Wait, lengths[row.Syscall])
		}
	}
	if math.Abs(sum-r.Wait) > 1e-5 || r.Wait > r.Command.Seconds {
		t.Errorf("the system calls add up to %v s, the wait is %v s, and the command took %v s", sum, r.Wait, r.Command.Seconds)
	}
	// tar was started in a directory that the capture never sees looked up.
	expectAll(t, succeed(t, "timeline --width 200 "+saved), "/mnt/a/home/src/")
}

func checkDu(t *testing.T, saved string) {
	t.Helper()
	r := decoded[clientReport](t, succeed(t, "--format json "+saved))
	who, change := r.culprit("getattr-sweep")
	if who != "du stat" || !strings.HasPrefix(change, "umount /mnt/a && mount -t nfs -o 'vers=3,nolock,acregmin=") {
		t.Errorf("the sweep is by %q, and its cure is %q", who, change)
	}
	// Two sweeps ask about each of the 300 files, and the second of those is by an orphan.
	if top := r.Command.Syscalls[0]; top.Syscall != "stat" || top.Calls < 600 || r.Command.OtherCalls != 0 || r.Command.Status != 3 {
		t.Errorf("the command is %+v", r.Command)
	}
}

func TestAProcessThatIsAskedAboutHasAllOfItsWait(t *testing.T) {
	saved := sample.Saved("processes-v3")
	var shared, took float64
	var pid uint32
	for _, row := range callRows(t, saved) {
		if row.Command == "tar" {
			shared, took, pid = shared+row.Wait, took+row.Seconds, row.PID
		}
	}
	for _, filter := range []string{"--command tar", "--command /usr/bin/tar", "--pid " + strconv.Itoa(int(pid))} {
		// tar sends one call at a time, so it has waited for all of each.
		if wait := decoded[clientReport](t, succeed(t, "--format json "+filter+" "+saved)).Wait; wait < took || shared >= took {
			t.Errorf("%s waited %v s; its calls took %v s, of which its share was %v s", filter, wait, took, shared)
		}
		if rows := callRows(t, filter+" "+saved); slices.ContainsFunc(rows, func(r callRow) bool { return r.Command != "tar" }) {
			t.Errorf("%s lists other processes", filter)
		}
	}
}

func TestAFileOfRunCanBeAskedAboutOtherProcesses(t *testing.T) {
	saved := sample.Saved("run-untar")
	if r := decoded[clientReport](t, succeed(t, "--format json --command ls "+saved)); r.Command != nil || r.Wait == 0 {
		t.Errorf("the report on ls has the command %+v and %v s of wait", r.Command, r.Wait)
	}
	if !slices.ContainsFunc(callRows(t, saved), func(r callRow) bool { return r.Command == "ls" }) {
		t.Error("calls leaves ls out")
	}
}

func TestAskingForProcessesThatACaptureLacks(t *testing.T) {
	for _, flags := range []string{"--by process", "--by syscall", "--by cgroup", "--pid 7", "calls --command tar"} {
		if got := execute(t, nil, flags+" @healthy"); got.code != exitResult || strings.Count(got.stderr, "\n") != 1 || !strings.Contains(got.stderr, "no call has a process") {
			t.Errorf("%s: got %d and %q", flags, got.code, got.stderr)
		}
	}
	expectAll(t, execute(t, nil, "--command vi "+sample.Saved("processes-v3")).stderr, "no call matches --command vi")
}

func TestFileMatchesEitherPathInEveryFormat(t *testing.T) {
	saved := sample.Saved("processes-v3")
	all := callRows(t, "--file audit.log "+saved)
	for _, pattern := range []string{"/mnt/a/audit.log", all[0].Path, "*.log --file !/mnt/a/lazy.log"} {
		text := succeed(t, "calls --file "+pattern+" "+saved)
		if rows := callRows(t, "--file "+pattern+" "+saved); len(rows) != len(all) || strings.Count(text, " /mnt/a/audit.log ") != len(all) {
			t.Errorf("--file %s has %d rows, want %d, and the text\n%s", pattern, len(rows), len(all), text)
		}
	}
}

func TestGivenMountsOverruleTheClients(t *testing.T) {
	out := succeed(t, "--mounted-with actimeo=1 "+sample.Saved("processes-v3"))
	expectAll(t, out, "actimeo=1,cto", "These options were given with --mounted-with", "/mnt/a/audit.log")
	if strings.Contains(out, "/etc/fstab") {
		t.Errorf("the cure quotes a line that does not have the options given:\n%s", out)
	}
}

func TestExportsWithAndWithoutTheirPaths(t *testing.T) {
	expectAll(t, succeed(t, "--by export @two-clients"), "\n192.0.2.1:/export/vol")
	expectAll(t, succeed(t, "--by export --max-files 100 "+sample.Saved("processes-v3")), "\n192.0.2.1:/export/vol")
	expectAll(t, succeed(t, "--by export @du-warm"), "\n192.0.2.1 (file system ")
	expectAll(t, succeed(t, "--by server @two-clients"), "SERVER", "\n192.0.2.1  ")
}

func TestSavingAgainKeepsTheProcesses(t *testing.T) {
	again := filepath.Join(t.TempDir(), "again.pcapng")
	if got := execute(t, nil, "live -r "+sample.Saved("run-du")+" -w "+again); got.code != exitResult || got.stdout != succeed(t, again) {
		t.Errorf("got %+v", got)
	}
	if succeed(t, again) != succeed(t, sample.Saved("run-du")) {
		t.Error("the copy gives another report")
	}
}

func TestWiresharkShowsTheProcessInTheFrameOfItsCall(t *testing.T) {
	saved := sample.Saved("processes-v42")
	out, err := exec.Command(sample.Need(t, "tshark"), "-r", saved, "-Y", `rpc.msgtyp == 0 && frame.comment contains "\"du\""`, "-T", "fields", "-e", "frame.number").Output()
	if err != nil {
		t.Fatal(err)
	}
	var want []string
	for _, row := range callRows(t, "--command du "+saved) {
		want = append(want, strconv.Itoa(row.Frame))
	}
	if got := strings.Fields(string(out)); !slices.Equal(got, want) {
		t.Errorf("tshark has the frames %v, and calls %v", got, want)
	}
}
