package child

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/nfssniff/nfssniff/internal/system/output"
)

// passedOn are the signals that are meant for the command when they are sent to this process.
var passedOn = []os.Signal{unix.SIGINT, unix.SIGQUIT, unix.SIGTERM, unix.SIGHUP, unix.SIGUSR1, unix.SIGUSR2}

// Process is a command that has been started.
type Process struct {
	pid      int
	began    time.Time
	signals  chan os.Signal
	doorbell doorbell
}

// Start starts a command, whose streams must be files. Call it before privileges are dropped. This process then
// adopts the command's orphans, so that they remain its descendants, and no longer ends on the signals that it passes on.
func Start(cmd *exec.Cmd) (*Process, error) {
	p := &Process{signals: make(chan os.Signal, len(passedOn))}
	if err := errors.Join(unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), unix.Pipe2(p.doorbell[:], unix.O_CLOEXEC)); err != nil {
		return nil, err
	}
	for _, s := range passedOn {
		if !signal.Ignored(s) { // Under nohup, the command must ignore it too.
			signal.Notify(p.signals, s)
		}
	}
	p.began = time.Now()
	if err := cmd.Start(); err != nil {
		signal.Stop(p.signals)
		return nil, err
	}
	p.pid = cmd.Process.Pid
	p.doorbell.wire(p.pid)
	go p.passOn()
	return p, nil
}

func (p *Process) passOn() {
	for s := range p.signals {
		if fromKeys := s == unix.SIGINT || s == unix.SIGQUIT; !fromKeys || !hasTerminal() { // A terminal has told the command already.
			p.doorbell.ring(s.(syscall.Signal))
		}
	}
}

// hasTerminal reports whether this process is in the job that gets a terminal's Ctrl-C.
func hasTerminal() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer terminal.Close()
	return output.IsForeground(terminal)
}

// Wait waits for the command, and reaps the orphans that end before it.
func (p *Process) Wait() Outcome {
	const signalled = 128
	var status unix.WaitStatus
	for {
		if pid, err := unix.Wait4(-1, &status, 0, nil); pid == p.pid || errors.Is(err, unix.ECHILD) {
			break
		}
	}
	outcome := Outcome{PID: p.pid, Wall: time.Since(p.began), Status: status.ExitStatus()}
	if status.Signaled() {
		outcome.Status, outcome.Signal = signalled+int(status.Signal()), unix.SignalName(status.Signal())
	}
	return outcome
}

// Release stops passing signals on. Call it once the command has ended.
func (p *Process) Release() { signal.Stop(p.signals) }

// doorbell is a pipe that signals one process. The kernel goes by the rights of whoever wired it (F_SETOWN in fcntl(2)).
// So it still works once this process is nobody and the command is root, where kill would not, and it reaches no other.
type doorbell [2]int

func (d doorbell) wire(pid int) { d.set(unix.F_SETOWN, pid) }

func (d doorbell) ring(s syscall.Signal) {
	d.set(unix.F_SETSIG, int(s))
	d.set(unix.F_SETFL, unix.O_ASYNC)
	_, _ = unix.Write(d[1], []byte{0}) // The pipe is empty, and both its ends are open.
	d.set(unix.F_SETFL, 0)             // Otherwise the end of this process would ring it too.
	_, _ = unix.Read(d[0], []byte{0})
}

// set can fail only if the command has ended, and then there is nobody to tell.
func (d doorbell) set(command, value int) { _, _ = unix.FcntlInt(uintptr(d[0]), command, value) }
