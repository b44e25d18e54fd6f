package main

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/render/metrics"
	"github.com/nfssniff/nfssniff/internal/render/top"
	"github.com/nfssniff/nfssniff/internal/system/output"
)

// watch shows an analysis while it runs: on the screen or else in lines, and as metrics.
type watch struct {
	*options
	feed      *feed
	quit      func()
	observers []event.Observer
	recording *recording

	board     *top.Board  // nil off a terminal
	onScreen  atomic.Bool // false also if the screen could not start
	announcer *top.Announcer
	server    *metrics.Server // nil without --metrics
}

func (l *liveOptions) newWatch(in *feed, quit func()) (w *watch, err error) {
	w = &watch{options: l.options, feed: in, quit: quit, recording: &l.recording}
	w.announcer = top.NewAnnouncer(func(line string) { l.say("%s", line) })
	if output.IsForeground(l.stderr) && l.getenv("TERM") != "dumb" {
		w.board = top.NewBoard()
		w.observers = append(w.observers, w.board.Observer)
		w.onScreen.Store(true)
	}
	if l.metrics != "" {
		w.server, err = metrics.Listen(l.metrics)
		if err != nil {
			return nil, err
		}
		w.observers = append(w.observers, w.server.Observer)
		l.say("metrics at http://%s/metrics", w.server.Addr())
	}
	return w, nil
}

// reading shows the screen until done, which comes before the report is written.
func (w *watch) reading(*capture.Progress) (done func()) {
	if !w.onScreen.Load() {
		return func() {}
	}
	ctx, cancel := context.WithCancel(context.Background())
	var showing sync.WaitGroup
	showing.Go(func() {
		select {
		case <-ctx.Done():
		case <-w.feed.opened:
			w.runScreen(ctx)
		}
	})
	return func() {
		cancel()
		showing.Wait()
	}
}

func (w *watch) runScreen(ctx context.Context) {
	terminal, _ := output.Open("", w.stderr) // Opening a stream cannot fail.
	options := top.Options{Title: w.feed.title, Color: w.style(terminal).Color, ASCII: w.ascii, Output: w.stderr}
	if output.IsTerminal(w.stdin) {
		options.Input = w.stdin
	}
	switch err := top.Run(ctx, w.board, options); {
	case ctx.Err() != nil:
	case err != nil:
		w.say("warning: cannot show the live screen: %v", err)
		w.onScreen.Store(false)
	default:
		w.quit()
	}
}

func (w *watch) between(m *analyze.Moment) {
	if w.onScreen.Load() {
		w.board.Update(m)
	} else {
		w.announcer.Update(m)
	}
	if w.server != nil {
		w.server.Update(m)
	}
	w.recording.update(m)
}

// alert tells of trouble at once. The screen has the capture's warnings for that.
func (w *watch) alert(err error) {
	if !w.onScreen.Load() {
		w.say("%v", err)
	}
}

// keeping tells of a file that the recorder has begun for a fault. After the screen, they are counted.
func (w *watch) keeping(path string) {
	if !w.onScreen.Load() {
		w.say("keeping the packets around it in %s", path)
	}
}

func (w *watch) finish(result *analyze.Result) {
	if !w.onScreen.Load() {
		w.announcer.Finish(result.Findings)
	}
	w.recording.finish(result)
}

func (w *watch) close() {
	if w.server != nil {
		_ = w.server.Close() // The process is about to end.
	}
}
