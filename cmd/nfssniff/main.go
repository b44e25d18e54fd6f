// Nfssniff answers "why is NFS slow?" from a packet capture. Run
// `nfssniff --help` for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"github.com/nfssniff/nfssniff/internal/format/safe"
)

func main() {
	os.Exit(run(context.Background(), os.Args[1:], &process{os.Stdin, os.Stdout, os.Stderr, os.Getenv}))
}

const (
	exitResult   = 0
	exitNoResult = 1
	exitUsage    = 2
)

// process is the program's surroundings, which tests replace.
type process struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	getenv         func(string) string
}

// failure is an error that is not the command line's fault.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// exitStatus ends the program with a status of its own choosing. Its error may be nil.
type exitStatus struct {
	status int
	err    error
}

func (e exitStatus) Error() string { return fmt.Sprint(e.err) }

// run is the whole program. It returns the exit code.
func run(ctx context.Context, args []string, p *process) int {
	root := newRootCommand(p)
	root.SetArgs(append([]string{}, withImpliedLive(root, args, p)...)) // For nil, cobra would read os.Args.
	root.SetOut(p.stdout)
	root.SetErr(p.stderr)
	command, err := root.ExecuteContextC(ctx)
	if exit, chosen := errors.AsType[exitStatus](err); chosen {
		if exit.err != nil {
			p.say("%v", exit.err)
		}
		return exit.status
	}
	if err == nil || errors.Is(err, syscall.EPIPE) { // The reader has all that it wanted.
		return exitResult
	}
	p.say("%v", err)
	if errors.As(err, new(failure)) {
		return exitNoResult
	}
	_, _ = fmt.Fprintf(p.stderr, "Run '%s --help' for usage and examples.\n", command.CommandPath())
	return exitUsage
}

// say writes one line to standard error. There is nowhere to report its failure.
func (p *process) say(format string, args ...any) {
	_, _ = fmt.Fprintln(p.stderr, "nfssniff:", safe.Text(strings.TrimSpace(fmt.Sprintf(format, args...))))
}
