package livetest

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	nfsclient "github.com/vmware/go-nfs-client/nfs"
	"github.com/vmware/go-nfs-client/nfs/rpc"
	"golang.org/x/sys/unix"
)

const reportFile = "/run/report.json"

// startWith runs a program whose streams the test has chosen, in a session of its own. A nil stream is recorded as usual.
func (h *host) startWith(stdout, stderr *os.File, command ...string) *process {
	h.tb.Helper()
	cmd := exec.Command("nsenter", slices.Concat([]string{"--target", h.pid, "--net", "--mount"}, command)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setsid: true}
	if stdout != nil {
		cmd.Stdout = stdout
	}
	if stderr != nil {
		cmd.Stderr = stderr
	}
	return start(h.tb, cmd)
}

func pipe(tb testing.TB) (reader, writer *os.File) {
	tb.Helper()
	reader, writer, err := os.Pipe()
	must(tb, err)
	tb.Cleanup(func() {
		reader.Close()
		writer.Close()
	})
	return reader, writer
}

func brokenPipe(tb testing.TB) *os.File {
	tb.Helper()
	reader, writer := pipe(tb)
	must(tb, reader.Close())
	return writer
}

// fullPipe keeps its writer waiting.
func fullPipe(tb testing.TB) (reader, writer *os.File) {
	tb.Helper()
	reader, writer = pipe(tb)
	size, err := unix.FcntlInt(writer.Fd(), unix.F_GETPIPE_SZ, 0)
	must(tb, err)
	_, err = writer.WriteString(strings.Repeat(" ", size))
	must(tb, err)
	return reader, writer
}

// untilCapturing waits for a program that cannot be heard. It gives up root once all is open.
func (p *process) untilCapturing() {
	p.tb.Helper()
	p.until("giving up root", func() bool {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
		return !privilege.Match(status)
	})
}

// untilKilled presses Ctrl-C again and again.
func (p *process) untilKilled() {
	p.tb.Helper()
	p.until("ending", func() bool { return p.cmd.Process.Signal(os.Interrupt) != nil })
	if p.wait() != -1 {
		p.fail("was not killed")
	}
}

func TestAClosedTerminalLeavesTheReport(t *testing.T) {
	t.Run("with -o", func(t *testing.T) { closeTerminal(t, reportFile, "-o", reportFile) })
	t.Run("without", func(t *testing.T) { closeTerminal(t, "/run/nfssniff-*.json") })
}

// closeTerminal expects the report in the one file that matches a pattern.
func closeTerminal(t *testing.T, pattern string, args ...string) {
	t.Helper()
	client, _, m := mountedPair(t)
	master, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK, 0)
	must(t, err)
	defer master.Close()
	var number uint32
	raw, err := master.SyscallConn() // Fd would make a read outlast Close.
	must(t, err)
	must(t, raw.Control(func(fd uintptr) {
		must(t, unix.IoctlSetPointerInt(int(fd), unix.TIOCSPTLCK, 0))
		number, err = unix.IoctlGetUint32(int(fd), unix.TIOCGPTN)
	}))
	must(t, err)
	var screen transcript
	go func() { _, _ = io.Copy(&screen, master) }() // It fails once the terminal is closed.
	terminal := fmt.Sprint("/dev/pts/", number)
	held, err := os.OpenFile(terminal, os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	defer held.Close()

	// A session's leader takes the first terminal that it opens for its own.
	shell := []string{"sh", "-c", `cd / && TMPDIR=/run TERM=xterm exec "$@" <>"$0" >&0 2>&0`, terminal}
	p := client.startWith(nil, nil, slices.Concat(shell, liveCommand(t, args...))...)
	const alternateScreen = "\x1b[?1049h"
	p.until("showing the screen", func() bool { return strings.Contains(screen.String(), alternateScreen) })
	want := m.work(2)
	must(t, master.Close())
	p.output()
	parseReport(t, client.run("sh", "-c", "cat "+pattern)).expectCalls(t, want)
}

func TestUnderNohupTheCaptureGoesOn(t *testing.T) {
	client, _, m := mountedPair(t)
	p := client.start(slices.Concat([]string{"nohup"}, liveCommand(t))...)
	p.untilItSays("listening on")
	p.signal(syscall.SIGHUP)
	time.Sleep(300 * time.Millisecond) // A capture that took the signal would have stopped by now.
	want := m.work(2)
	p.interrupt().expectCalls(t, want)
}

func TestNobodyNeedReadStandardError(t *testing.T) {
	client, _, m := mountedPair(t)
	live := client.startWith(nil, brokenPipe(t), liveCommand(t)...)
	// The filter matches nothing, so there is a warning before the file is written.
	run := client.startWith(nil, brokenPipe(t), runCommand(t, "--client 192.0.2.99 -o "+reportFile, "sleep", "300")...)
	live.untilCapturing()
	run.untilCapturing()
	want := m.work(2)
	live.interrupt().expectCalls(t, want)
	run.signal(syscall.SIGHUP)
	if run.wait() != 128+int(syscall.SIGHUP) || !strings.Contains(client.run("cat", reportFile), "SIGHUP") {
		run.fail("did not end with the command's status and the report")
	}
}

func TestAReportWhoseReaderHasGoneIsOnStandardError(t *testing.T) {
	client, _, m := mountedPair(t)
	heard := client.startWith(brokenPipe(t), nil, liveCommand(t)...)
	// With no reader of standard error either, and no directory for a file, the report has nowhere to go.
	unheard := client.startWith(brokenPipe(t), brokenPipe(t), append([]string{"env", "--chdir=/", "TMPDIR=/"}, liveCommand(t)...)...)
	heard.untilCapturing()
	unheard.untilCapturing()
	want := m.work(2)
	heard.signal(os.Interrupt)
	unheard.signal(os.Interrupt)
	heard.output()
	_, after, _ := strings.Cut(heard.stderr.String(), "follows here\n")
	parseReport(t, after[:strings.LastIndex(after, "}")+1]).expectCalls(t, want)
	if unheard.wait() != 1 {
		unheard.fail("lost its report, and did not fail")
	}
}

func TestASignalsCopyIsNotASecondRequest(t *testing.T) {
	client, _, m := mountedPair(t)
	reader, writer := fullPipe(t)
	patient := client.startWith(writer, nil, liveCommand(t)...)
	must(t, writer.Close())
	_, stuck := fullPipe(t)
	impatient := client.startWith(stuck, nil, liveCommand(t)...)
	patient.untilCapturing()
	impatient.untilCapturing()
	want := m.work(2)

	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGTERM, syscall.SIGINT} {
		patient.signal(signal)
		time.Sleep(20 * time.Millisecond) // Signals that come together are delivered as one.
	}
	impatient.untilKilled() // That takes until copies are no longer expected.
	patient.signal(syscall.SIGHUP)
	text, err := io.ReadAll(reader)
	must(t, err)
	patient.output()
	parseReport(t, string(text)).expectCalls(t, want)
}

func TestRunCanBeKilledOnceItsCommandHasEnded(t *testing.T) {
	_, stuck := fullPipe(t)
	p := newHost(t).startWith(stuck, nil, runCommand(t, "-o -", "true")...)
	p.untilCapturing()
	p.untilKilled()
}

func TestOnlyAServiceThatIsStoppedSucceedsWithoutNFS(t *testing.T) {
	stop := func(_ *host, p *process, _ mounted) { p.signal(syscall.SIGTERM) }
	service := "--metrics " + metricsAddress
	for name, c := range map[string]struct {
		flags  string
		end    func(*host, *process, mounted)
		status int
	}{
		"stopped":        {service, stop, 0},
		"no metrics":     {"", stop, 1},
		"a report asked": {service + " -o " + reportFile, stop, 1},
		"time is up":     {service + " --duration 100ms", func(*host, *process, mounted) {}, 1},
		"interface gone": {service + " -i eth0", func(h *host, _ *process, _ mounted) { h.ip("link delete eth0") }, 1},
		"only pinged": {service, func(h *host, p *process, m mounted) {
			_, err := m.Call(&rpc.Header{Rpcvers: 2, Prog: nfsclient.Nfs3Prog, Vers: nfsclient.Nfs3Vers, Cred: rpc.AuthNull, Verf: rpc.AuthNull})
			must(h.tb, err)
			stop(h, p, m)
		}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			client, _, m := mountedPair(t)
			p := client.live(strings.Fields(c.flags)...)
			c.end(client, p, m)
			if p.wait() != c.status || !strings.Contains(p.stderr.String(), "no NFS") {
				p.fail(p.cmd.ProcessState.String())
			}
		})
	}
}

func TestAServiceThatCannotWriteItsReportFails(t *testing.T) {
	client, _, m := mountedPair(t)
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	must(t, err)
	defer full.Close()
	p := client.startWith(full, nil, liveCommand(t, "--metrics", metricsAddress)...)
	p.untilItSays("listening on")
	m.work(1)
	p.signal(syscall.SIGTERM)
	p.expectRefusal("no space left")
}
