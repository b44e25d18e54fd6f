package livetest

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

// These tests need no NFS in the kernel, so they name no process. The lab's tests do.

func runCommand(tb testing.TB, flags string, command ...string) []string {
	tb.Helper()
	return nfssniff(tb, slices.Concat([]string{"run"}, strings.Fields(flags), command)...)
}

func TestRunReportsOnWhatItsCommandDid(t *testing.T) {
	const size = 1 << 20
	client, server := newPair(t)
	server.serveGanesha()
	must(t, os.WriteFile(client.file("/run/source"), make([]byte, size), 0o644))
	p := client.start(runCommand(t, "-w /run/saved.pcapng --", sample.Need(t, "nfs-cp"), "/run/source", "nfs://"+serverAddress+exportPath+"/copy")...)
	if out, said := p.output(), p.stderr.String(); !strings.Contains(out, "copied") || strings.Contains(out, "WRITE") || !strings.Contains(said, "nfs-cp (pid ") {
		t.Errorf("the output is\n%s\nand standard error\n%s", out, said)
	}
	if saved := client.run(nfssniff(t, "/run/saved.pcapng")...); !strings.HasSuffix(p.stderr.String(), saved) {
		t.Errorf("the report was\n%s\nand the saved file gives\n%s", &p.stderr, saved)
	}
	if written := client.analyse("/run/saved.pcapng").dataBytes("WRITE"); written != size {
		t.Errorf("%d bytes were written, want %d", written, size)
	}
}

func TestRunPassesTheStatusOn(t *testing.T) {
	h := newHost(t)
	must(t, os.WriteFile(h.file("/run/old"), []byte("old"), 0o644))
	for _, c := range []struct {
		flags, script, says string
		status              int
	}{
		{"", "true", "sh (pid ", 0},
		{"-o /run/report.json", "exit 3", "", 3},
		{"", "kill -SEGV $$", "ended by SIGSEGV", 139},
		{"", "(sleep 0.05 &); sleep 0.2; exit 4", "", 4}, // An orphan's end is not the command's.
		{"-o /dev/full", "true", "no space left", 125},
		{"-o /dev/full", "exit 3", "no space left", 3},
		{"-o /nowhere/report", "echo ran >&2", "cannot write", 125},
		{"-i nothing0", "echo ran >&2", "no interface", 125},
		{"-w /run/old no-such-program", "", "not in PATH", 127},
		{"/run/no-such-program", "", "no such file", 127},
		{"/run/old", "", "permission denied", 126},
	} {
		p := h.start(runCommand(t, c.flags, "sh", "-c", c.script)...)
		if status, said := p.wait(), p.stderr.String(); status != c.status || !strings.Contains(said, c.says) || strings.Contains(said, "ran\n") {
			t.Errorf("%s %s: status %d and\n%s", c.flags, c.script, status, said)
		}
	}
	if old, report := h.run("cat", "/run/old"), h.run("cat", "/run/report.json"); old != "old" || !strings.Contains(report, `"status": 3`) {
		t.Errorf("the old file is %q, and the report %s", old, report)
	}
}

func TestACommandIsNotLeftAsRootByABrokenSudo(t *testing.T) {
	p := newHost(t).start(slices.Concat([]string{"env", "-u", "SUDO_GID", "SUDO_UID=4321"}, runCommand(t, "", "id"))...)
	if p.wait() != 125 || p.stdout.String() != "" || !strings.Contains(p.stderr.String(), "SUDO_GID") {
		p.fail("ran the command")
	}
}

func TestTheCommandIsTheUsersAndInheritsNothingOfOurs(t *testing.T) {
	const script = `cat; id -u; id -G; echo "$HOME"; grep NoNewPrivs /proc/self/status; ls -l /proc/$$/fd | grep -c -e socket -e bpf -e mountstats -e /run/`
	h := newHost(t)
	line := slices.Concat([]string{"sh", "-c", `echo input | "$@"`, "-", "env", "SUDO_UID=1", "SUDO_GID=1"}, runCommand(t, "-w /run/saved -o /run/report", "sh", "-c", script+"; true"))
	want := "input\n1\n" + h.run("sh", "-c", "id -G $(id -nu 1); getent passwd 1 | cut -d: -f6; grep NoNewPrivs /proc/self/status") + "0\n"
	if got := h.run(line...); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestSignalsReachACommandOfRootFromAProcessOfNobody(t *testing.T) {
	h := newHost(t)
	script := `for s in INT QUIT HUP USR1; do trap "echo got $s >&2" $s; done; echo "ready as $(id -u)" >&2; for i in $(seq 600); do sleep 0.1; done`
	p := h.start(slices.Concat([]string{"setsid"}, runCommand(t, "", "sh", "-c", script))...) // It has no terminal.
	p.untilItSays("ready as 0")
	p.untilCapturing()
	for name, signal := range map[string]syscall.Signal{"INT": syscall.SIGINT, "QUIT": syscall.SIGQUIT, "HUP": syscall.SIGHUP, "USR1": syscall.SIGUSR1} {
		p.signal(signal)
		p.untilItSays("got " + name)
	}
	p.expectNoPrivilege()
	if p.signal(syscall.SIGTERM); p.wait() != 128+int(syscall.SIGTERM) || !strings.Contains(p.stderr.String(), "sh (pid ") {
		p.fail("did not end with the command's status and the report")
	}
}

func TestAKillOfRunLeavesTheCommandAlone(t *testing.T) {
	h := newHost(t)
	script := `trap "echo got it >&2" USR1; echo ready >&2; for i in $(seq 600); do [ -e /run/killed ] && break; sleep 0.1; done; touch /run/finished`
	p := h.start(runCommand(t, "", "sh", "-c", script)...)
	p.untilItSays("ready")
	p.signal(syscall.SIGUSR1)
	p.untilItSays("got it")
	p.signal(syscall.SIGKILL)
	p.wait()
	h.run("timeout", fmt.Sprint(patience.Seconds()), "sh", "-c", "touch /run/killed; until [ -e /run/finished ]; do sleep 0.05; done")
}
