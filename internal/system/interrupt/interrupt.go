// Package interrupt turns the signals that would end the program into a request to finish.
package interrupt

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// echoTime is how long further signals count as the same request. One request often comes twice:
// timeout signals its child and then its whole group, and sudo passes on what the group has had.
// Those copies take milliseconds, and a person who finds that Ctrl-C did nothing takes longer than this.
const echoTime = time.Second

// Context is cancelled by SIGINT, SIGTERM or SIGHUP. A later SIGINT or SIGTERM kills.
// Once a signal has come, release changes nothing, since its copy may still be on the way.
func Context(parent context.Context) (ctx context.Context, release context.CancelFunc) {
	requests, hangups := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(requests, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // To catch it would undo nohup.
		signal.Notify(hangups, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancel(parent)
	released, release := context.WithCancel(context.Background())
	go func() {
		defer signal.Stop(requests)
		select {
		case <-requests:
		case <-hangups:
		case <-released.Done():
			cancel()
			signal.Stop(hangups)
			return
		}
		// SIGHUP stays caught. It says that the terminal has gone, and never that someone has lost patience.
		cancel()
		time.Sleep(echoTime)
	}()
	return ctx, release
}

// OutliveReaders makes a write to standard output or standard error fail if nobody reads it any more.
// Otherwise that kills the program with SIGPIPE. Commands that it starts are not affected.
func OutliveReaders() { signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) }
