package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/capture/pulse"
	"github.com/nfssniff/nfssniff/internal/capture/savefile"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/scrub"
	"github.com/nfssniff/nfssniff/internal/scrub/pseudonym"
)

// Scrub writes what may stay of the job's input to a file, until the input ends or ctx is cancelled. The key may be nil.
func Scrub(ctx context.Context, job Job, key *pseudonym.Key, file *savefile.File) (*report.ScrubOutcome, error) {
	progress := new(capture.Progress)
	defer job.Reading(progress)()
	open := func() (capture.Source, error) { return job.Input.Open(progress) }
	var source capture.Source
	var err error
	if job.Input.Stream { // It may keep a reader waiting past an interrupt.
		source, ctx = pulse.Start(ctx, open), context.WithoutCancel(ctx)
	} else {
		source, err = open()
	}
	if err != nil {
		return nil, err
	}
	scrubber := scrub.New(scrub.Options{Key: key}, savefile.Pace(file, source.Stats))
	err = capture.Guard(job.Input.String(), func() error {
		for p := new(capture.Packet); ; {
			if err := cmp.Or(source.Next(p), file.Err(), key.Err(), ctx.Err()); err != nil {
				return err
			}
			if p.Data != nil { // The pauses of a pipe are not those of its capture.
				scrubber.Packet(p)
			}
		}
	})
	stats := source.Stats()
	if errors.Is(err, io.EOF) {
		scrubber.Finish(stats)
		err = cmp.Or(file.Err(), key.Err())
	}
	if err := errors.Join(err, source.Close()); err != nil {
		return nil, err
	}
	outcome := &report.ScrubOutcome{Counts: scrubber.Counts(), Reading: analyze.Reading{Capture: stats, Health: scrubber.Health()}}
	if outcome.Kept == 0 {
		return nil, NoNFSError{fmt.Errorf("%s: %s", job.Input, report.NoNFS(&outcome.Reading, false, 0))}
	}
	return outcome, nil
}
