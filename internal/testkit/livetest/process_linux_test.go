package livetest

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"
)

// patience bounds every wait. It runs out only in a test that fails.
const patience = 60 * time.Second

// transcript is a process's output, which can be read while it grows.
type transcript struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return t.text.String()
}

// process is a running program, which is killed when its test ends.
type process struct {
	tb             testing.TB
	cmd            *exec.Cmd
	stdout, stderr transcript
	exited         chan struct{}
}

func start(tb testing.TB, cmd *exec.Cmd) *process {
	tb.Helper()
	p := &process{tb: tb, cmd: cmd, exited: make(chan struct{})}
	cmd.Stdout, cmd.Stderr = cmp.Or[io.Writer](cmd.Stdout, &p.stdout), cmp.Or[io.Writer](cmd.Stderr, &p.stderr)
	cmd.WaitDelay = time.Second // a child may hold the pipes
	if err := cmd.Start(); err != nil {
		tb.Fatal(err)
	}
	go func() {
		_ = cmd.Wait() // the outcome is in cmd.ProcessState
		close(p.exited)
	}()
	tb.Cleanup(func() {
		_ = cmd.Process.Kill() // fails if it has exited
		<-p.exited
	})
	return p
}

func (p *process) fail(problem string) {
	p.tb.Helper()
	p.tb.Fatalf("%s: %s; its standard error:\n%s", p.cmd, problem, &p.stderr)
}

// until waits for the running process to bring something about.
func (p *process) until(what string, happened func() bool) {
	p.tb.Helper()
	timeout := time.After(patience)
	for !happened() {
		select {
		case <-p.exited:
			if !happened() {
				p.fail("exited without " + what)
			}
		case <-timeout:
			p.fail("timed out without " + what)
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func (p *process) untilItSays(text string) {
	p.tb.Helper()
	p.until("saying "+text, func() bool { return strings.Contains(p.stderr.String(), text) })
}

func (p *process) signal(signal os.Signal) {
	p.tb.Helper()
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.fail(err.Error())
	}
}

// wait returns the exit code.
func (p *process) wait() int {
	p.tb.Helper()
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.fail("did not exit")
	}
	return p.cmd.ProcessState.ExitCode()
}

// output waits for success and returns the standard output.
func (p *process) output() string {
	p.tb.Helper()
	if p.wait() != 0 {
		p.fail(p.cmd.ProcessState.String())
	}
	return p.stdout.String()
}

func (p *process) cpuTime() time.Duration {
	p.wait()
	return p.cmd.ProcessState.UserTime() + p.cmd.ProcessState.SystemTime()
}
