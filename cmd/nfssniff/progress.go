package main

import (
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/system/output"
)

const (
	progressAfter = time.Second // a shorter read shows no bar
	progressEvery = 100 * time.Millisecond
)

// showProgress draws a bar on standard error until done, if that is a terminal.
// A pipe has no known size and gets none: its writer may be using the terminal.
func (p *process) showProgress(progress *capture.Progress) (done func()) {
	if !output.IsTerminal(p.stderr) || p.getenv("TERM") == "dumb" {
		return func() {}
	}
	stop := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		select {
		case <-stop:
		case <-time.After(progressAfter):
			p.drawProgress(progress, stop)
		}
	})
	return func() {
		close(stop)
		drawing.Wait()
	}
}

// drawProgress ignores errors, as a bar that cannot be drawn is no loss.
func (p *process) drawProgress(progress *capture.Progress, stop <-chan struct{}) {
	total := progress.Total.Load()
	if total <= 0 {
		return
	}
	bar := progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(p.stderr),
		progressbar.OptionSetDescription("reading"),
		progressbar.OptionSetTheme(progressbar.ThemeASCII),
		progressbar.OptionSetWidth(20),
		progressbar.OptionShowBytes(true),
		progressbar.OptionSetPredictTime(true),
		progressbar.OptionClearOnFinish(),
	)
	ticker := time.NewTicker(progressEvery)
	defer ticker.Stop()
	for {
		_ = bar.Set64(min(progress.Done.Load(), total))
		select {
		case <-ticker.C:
		case <-stop:
			_ = bar.Finish()
			return
		}
	}
}
