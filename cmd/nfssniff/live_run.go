package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture/ring"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/system/interrupt"
	"github.com/nfssniff/nfssniff/internal/system/output"
	"github.com/nfssniff/nfssniff/internal/system/privilege"
)

// These keep memory flat over days. A folded file still counts in its directory.
const (
	liveMaxIdle  = time.Hour
	liveMaxFiles = 250_000
)

// errTimeIsUp tells the end of --duration from an interrupt.
var errTimeIsUp = errors.New("the time is up")

func (l *liveOptions) capturing() bool { return len(l.read) == 0 }

// liveJob checks the flags of a command that captures, before anything is opened.
func (l *liveOptions) liveJob() (pipeline.Job, error) {
	job, err := l.job()
	job.MaxIdle = liveMaxIdle
	if err == nil {
		err = spareOriginals(l.output)
	}
	return job, err
}

func (l *liveOptions) dropPrivileges() {
	if err := privilege.Drop(privilege.SudoUser(l.getenv)); err != nil {
		l.say("warning: %v", err)
	}
}

// run opens all that may need root, gives root up, and analyses until stopped.
func (l *liveOptions) run() error {
	job, err := l.liveJob()
	if err != nil {
		return err
	}
	signalled, release := interrupt.Context(l.command.Context())
	defer release()
	interrupt.OutliveReaders()
	running, stopFor := context.WithCancelCause(signalled)
	stop := func() { stopFor(nil) }
	defer stop()

	in, err := l.openFeed(running)
	if err != nil {
		return err
	}
	watch, err := l.newWatch(in, stop)
	if err != nil {
		return failure{err}
	}
	defer watch.close()
	l.recording.job, l.recording.keeping = job, watch.keeping
	target, err := l.openOutputs(in, l.stdout, watch.alert)
	if err != nil {
		return failure{err}
	}
	defer target.Discard()
	defer l.endRecording()
	l.rescueOnceStopped(running, target)
	if l.capturing() {
		l.dropPrivileges()
	}
	if in.Stream {
		_, _ = fmt.Fprintln(l.stderr, "listening on", safe.Text(in.title))
	}
	if l.duration > 0 {
		defer time.AfterFunc(l.duration, func() { stopFor(errTimeIsUp) }).Stop()
	}
	job.Input, job.Reading = in.Input, freeBetweenReads(watch.reading)
	err = l.report(running, job, watch, target)
	switch {
	case err == nil:
		return nil
	case l.isService() && wasStopped(running) && sawNoWork(err):
		return exitStatus{exitResult, err}
	}
	return failure{err}
}

// isService reports whether the metrics are all that was asked for. They are a result even if no NFS came.
func (l *liveOptions) isService() bool { return l.metrics != "" && l.output == "" }

// wasStopped reports whether a signal or a key ended the capture.
func wasStopped(ctx context.Context) bool {
	return ctx.Err() != nil && !errors.Is(context.Cause(ctx), errTimeIsUp)
}

// sawNoWork reports whether an error says only that the input held nothing to report on.
func sawNoWork(err error) bool {
	return errors.As(err, new(pipeline.NoNFSError)) || errors.As(err, new(pipeline.NoWorkError))
}

func (l *liveOptions) report(ctx context.Context, job pipeline.Job, watch *watch, target *output.Target) error {
	if job.Input.Stream {
		ctx = context.WithoutCancel(ctx) // The feed drains first.
	}
	s := reportScreen
	s.observers, s.between = watch.observers, watch.between
	result, err := l.show(s)(ctx, job, target)
	if wasStopped(ctx) && (err != nil || result.Interrupted) && target.Replaces() {
		return notWritten(l.output)
	}
	if _, empty := errors.AsType[pipeline.NoNFSError](err); empty && l.capturing() {
		return fmt.Errorf("saw no NFS on %w; %s", err, l.noNFSHints())
	} else if err != nil {
		return err
	}
	watch.finish(result)
	if host := watch.feed.local; host != nil && host.Untraced == nil && result.Attributed == 0 {
		l.say("no process is named: this host's kernel made none of the calls, so capture on their client")
	}
	l.warn(job.Input, result)
	return target.Commit()
}

func (l *liveOptions) noNFSHints() string {
	hints := []string{"use the mount while nfssniff listens (what the client has cached sends nothing)"}
	if l.iface != ring.Any {
		hints = append(hints, "leave out -i to listen on every interface")
	}
	if l.command.Flags().Changed("port") {
		hints = append(hints, "leave out --port to find the mount's port")
	}
	if !l.allPorts {
		hints = append(hints, "try --all-ports if NFS is inside a tunnel")
	}
	return strings.Join(append(hints, "a mount with proto=rdma cannot be captured"), "; ")
}
