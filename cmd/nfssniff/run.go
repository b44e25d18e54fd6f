package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/system/child"
	"github.com/nfssniff/nfssniff/internal/system/interrupt"
	"github.com/nfssniff/nfssniff/internal/system/oserror"
	"github.com/nfssniff/nfssniff/internal/system/output"
	"github.com/nfssniff/nfssniff/internal/system/privilege"
)

// These are the statuses of env, nice and timeout, which a command's own are unlikely to be.
const (
	exitNotRun      = 125
	exitNotRunnable = 126
	exitNotFound    = 127
)

// linger lets the CLOSEs that a command has left behind reach the capture.
const linger = 100 * time.Millisecond

func newRunCommand(p *process) *cobra.Command {
	command := &cobra.Command{
		Use:   "run [flags] -- COMMAND [ARGUMENT...]",
		Short: "Run a command on a client, and say why it waited for NFS",
		Long: `Run a command on an NFS client, and capture the traffic while it runs. Then say
how long it and its child processes took, how long they waited for NFS in each
system call, and why.

Under sudo, the command runs as the user who ran sudo. It keeps its terminal,
input and signals, and the report goes to standard error or to -o.

The exit status is the command's own. It is 125 if nfssniff itself failed, 126 if the command
could not be run, 127 if it was not found, and 2 for wrong usage.`,
		Example: `  sudo nfssniff run -- tar xf linux.tar
  sudo nfssniff run --by process -- make -j8
  sudo nfssniff run -o report.html -w du.pcapng -- du -s /mnt/src`,
	}
	l := newLiveOptions(p, command)
	l.addAnalysisFlags()
	command.Flags().SetInterspersed(false) // The command's flags are its own, even without the two dashes.
	command.RunE = func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return errors.New("name a command, as in: nfssniff run -- tar xf linux.tar")
		}
		if err := l.check(nil); err != nil {
			return err
		}
		err := l.runCommand(args)
		if errors.As(err, new(failure)) {
			return exitStatus{exitNotRun, err}
		}
		return err
	}
	return command
}

// runCommand is run for a capture that lasts as long as a command.
func (l *liveOptions) runCommand(args []string) error {
	job, err := l.liveJob()
	if err != nil {
		return err
	}
	if uid := l.getenv("SUDO_UID"); privilege.IsRoot() && uid != "" && uid != "0" && privilege.SudoUser(l.getenv) == nil {
		return failure{errors.New("SUDO_UID and SUDO_GID do not name a user, so the command would run as root; unset SUDO_UID if it should")}
	}
	cmd := exec.Command(args[0], args[1:]...)
	if cmd.Err != nil { // A mistyped name must not cost an old file of -w.
		return l.notStarted(args[0], cmd.Err)
	}
	interrupt.OutliveReaders()
	capturing, stop := context.WithCancel(l.command.Context())
	defer stop()
	in, err := l.openInterface(capturing, true)
	if err != nil {
		return err
	}
	stream := l.stdout
	if l.output == "" {
		stream = l.stderr
	}
	target, err := l.openOutputs(in, stream, func(error) {}) // The report has that warning, and the terminal is the command's.
	if err != nil {
		return failure{err}
	}
	defer target.Discard()
	running, err := l.start(cmd)
	if err != nil {
		return l.notStarted(args[0], err)
	}
	l.dropPrivileges()

	ended := make(chan int, 1)
	go func() {
		end := running.Wait()
		// From now on, signals are this process's own. The first changes nothing, as the report is on its way.
		_, _ = interrupt.Context(context.Background())
		running.Release()
		name := safe.UTF8(filepath.Base(args[0]))
		in.local.EndCommand(note.Command{Name: name, PID: end.PID, Wall: int64(end.Wall), Status: end.Status, Signal: end.Signal})
		ended <- end.Status
		time.AfterFunc(linger, stop)
	}()
	job.Input = in.Input
	err = l.reportOnCommand(job, target)
	if status := <-ended; status != 0 || err != nil {
		return exitStatus{cmp.Or(status, exitNotRun), err}
	}
	return nil
}

func (l *liveOptions) start(cmd *exec.Cmd) (*child.Process, error) {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = l.stdin, l.stdout, l.stderr
	if user := privilege.SudoUser(l.getenv); user != nil {
		if err := child.RunAs(cmd, user); err != nil {
			l.say("warning: the command runs without that user's other groups: %v", err)
		}
	}
	return child.Start(cmd)
}

func (l *liveOptions) notStarted(name string, err error) error {
	switch {
	case errors.Is(err, exec.ErrNotFound) && l.getenv("SUDO_UID") != "":
		return exitStatus{exitNotFound, fmt.Errorf("cannot run %s: it is not in sudo's PATH, so give its whole path", name)}
	case errors.Is(err, exec.ErrNotFound):
		return exitStatus{exitNotFound, fmt.Errorf("cannot run %s: it is not in PATH", name)}
	}
	err = oserror.Cause(err)
	if errors.Is(err, fs.ErrNotExist) {
		return exitStatus{exitNotFound, fmt.Errorf("cannot run %s: %w", name, err)}
	}
	return exitStatus{exitNotRunnable, fmt.Errorf("cannot run %s: %w", name, err)}
}

func (l *liveOptions) reportOnCommand(job pipeline.Job, target *output.Target) error {
	result, err := l.show(reportScreen)(context.Background(), job, target)
	if err != nil {
		return err
	}
	l.warn(job.Input, result)
	return target.Commit()
}
