package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/capture/local"
	"github.com/nfssniff/nfssniff/internal/capture/pulse"
	"github.com/nfssniff/nfssniff/internal/capture/ring"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/system/output"
	"github.com/nfssniff/nfssniff/internal/system/privilege"
)

// feed is an input that ends by itself, with nothing lost, once told to stop.
type feed struct {
	pipeline.Input
	title  string
	local  *local.Source // nil unless the packets are this host's
	opened chan struct{} // closed once there is something to watch
}

func (l *liveOptions) openFeed(ctx context.Context) (*feed, error) {
	if !l.capturing() {
		return l.openCaptures(ctx)
	}
	return l.openInterface(ctx, false)
}

// openInterface begins to capture. With run, that is about the command that this process is about to start.
func (l *liveOptions) openInterface(ctx context.Context, run bool) (*feed, error) {
	l.onInterface = true
	o := l.ringOptions()
	source, err := local.Open(run, func() (capture.Source, error) { return ring.Open(ctx, o) })
	if errors.Is(err, fs.ErrPermission) {
		return nil, failure{fmt.Errorf("%w; %s", err, permissionAdvice(os.Args))}
	} else if err != nil {
		return nil, failure{err}
	}
	in := &feed{title: o.String(), local: source, opened: make(chan struct{})}
	if elsewhere := source.Elsewhere(); len(elsewhere) > 0 && !source.HasMounts() {
		l.say("%s was mounted in another network namespace, so its packets may not pass here; start nfssniff in that one, with nsenter --net", elsewhere[0])
	} else if source.Untraced != nil {
		l.say("no process will be named: %v", source.Untraced)
	}
	in.Input = pipeline.Input{
		Names:  []string{in.title},
		Open:   func(*capture.Progress) (capture.Source, error) { return source, nil },
		Stream: true,
	}
	close(in.opened)
	return in, nil
}

func permissionAdvice(args []string) string {
	if privilege.IsRoot() {
		return "root lacks CAP_NET_RAW here, so grant it, as with docker run --cap-add NET_RAW"
	}
	// sudo has a PATH of its own, so name the program in full.
	program, err := os.Executable()
	if err != nil {
		program = args[0]
	}
	words := []string{safe.Shell(program)}
	for _, arg := range args[1:] {
		words = append(words, safe.Shell(arg))
	}
	return fmt.Sprintf("run `sudo %s`, or allow it once with `sudo setcap cap_net_raw+ep %s`", strings.Join(words, " "), words[0])
}

func (l *liveOptions) openCaptures(ctx context.Context) (*feed, error) {
	input, err := l.captures(nil)
	if err != nil {
		return nil, err
	}
	in := &feed{Input: input, title: input.String(), opened: make(chan struct{})}
	if !input.Stream {
		close(in.opened)
		return in, nil
	}
	in.Open = func(progress *capture.Progress) (capture.Source, error) {
		return pulse.Start(ctx, func() (capture.Source, error) {
			// Until it writes, the pipe's writer may be asking for a password on the terminal.
			defer close(in.opened)
			return input.Open(progress)
		}), nil
	}
	return in, nil
}

// openOutputs opens the files of -o and -w. The second is emptied, so it comes last.
// Without -o, the report goes to the stream. Trouble with -w is told to alert at once.
func (l *liveOptions) openOutputs(in *feed, stream io.Writer, alert func(error)) (target *output.Target, err error) {
	owner := privilege.SudoUser(l.getenv)
	if privilege.IsRoot() && (l.capturing() || owner != nil) {
		target, err = output.OpenHeld(l.output, stream, owner.Give)
	} else {
		target, err = output.Open(l.output, stream)
	}
	if err != nil || l.write == "" {
		return target, err
	}
	if err := l.save(in, owner, alert); err != nil {
		target.Discard()
		return nil, err
	}
	return target, nil
}
