package main

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/system/interrupt"
	"github.com/nfssniff/nfssniff/internal/system/output"
)

// producer analyses one input and writes the outcome.
type producer func(ctx context.Context, job pipeline.Job, target *output.Target) (*analyze.Result, error)

// deliverCaptures is deliver for the captures on the command line.
func (o *options) deliverCaptures(args []string, produce producer) error {
	input, err := o.captures(args)
	if err != nil {
		return err
	}
	return o.deliver(produce, input)
}

// deliver does what every command does around its own work: it checks the
// flags, opens the output, and warns of what the user should know.
func (o *options) deliver(produce producer, inputs ...pipeline.Input) error {
	job, err := o.job()
	if err != nil {
		return err
	}
	if err := spareOriginals(o.output); err != nil {
		return err
	}
	job.Reading = freeBetweenReads(o.showProgress)
	target, err := output.Open(o.output, o.stdout)
	if err != nil {
		return failure{err}
	}
	defer target.Discard()
	ctx, stop := interrupt.Context(o.command.Context())
	defer stop()
	if target.Replaces() { // A warning that nobody reads must not cost the file.
		interrupt.OutliveReaders()
	}
	for _, job.Input = range inputs {
		if job.Input.Stream && o.outputFormat() != formatParquet { // Standard error is no place for Parquet.
			o.rescueOnceStopped(ctx, target)
		}
		result, err := produce(ctx, job, target)
		if ctx.Err() != nil && !job.Input.Stream && target.Replaces() { // A stream has no other end.
			return failure{notWritten(o.output)}
		}
		if err != nil {
			return failure{err}
		}
		o.warn(job.Input, result)
	}
	if err := target.Commit(); err != nil {
		return failure{err}
	}
	return nil
}

// spareOriginals refuses a capture or a key of scrub as the file of -o. They cannot be made again, and "-o *.pcap" is an easy slip.
func spareOriginals(path string) error {
	switch {
	case path == "-":
	case capture.IsFile(path):
		return fmt.Errorf("-o %s would overwrite a capture; name another file, or remove that one first", path)
	case isKey(path):
		return fmt.Errorf("-o %s would overwrite the key of a scrubbed capture; name another file", path)
	}
	return nil
}

func notWritten(path string) error {
	return errors.New("interrupted, so " + path + " was not written")
}

// freeBetweenReads gives back the tables of one read before the next builds its
// own. Left to itself, the collector would let both stand for a while.
func freeBetweenReads(reading func(*capture.Progress) func()) func(*capture.Progress) func() {
	again := false
	return func(progress *capture.Progress) func() {
		if again {
			debug.FreeOSMemory()
		}
		again = true
		return reading(progress)
	}
}

func (o *options) warn(input pipeline.Input, result *analyze.Result) {
	for _, warning := range result.Capture.Warnings {
		o.say("warning: %s", warning)
	}
	if result.TimeWarning != "" {
		o.say("warning: %s: %s", input, result.TimeWarning)
	}
	if !result.Mounts.Own { // Otherwise the user can do nothing about them, and the report has them.
		for _, doubt := range report.MountDoubts(result.Mounts) {
			o.say("warning: --mounted-with: %s", doubt)
		}
	}
	if o.asksForProcesses() && result.Attributed == 0 && result.Command == nil && !o.onInterface {
		o.say("%s: no call has a process; only nfssniff live and run record them, as root on a Linux client", input)
		return
	}
	if !result.Empty() || result.Filter == "" {
		return
	}
	var hint string
	switch {
	case o.filter.From != "" || o.filter.To != "":
		hint = fmt.Sprintf(" (the capture lasts %s)", units.Duration(result.Health.Last-result.Origin))
	case len(o.filter.Files) > 0:
		hint = " (a file's name is known only if the capture shows it being looked up, listed or created, or if --names lists it)"
	}
	o.say("%s: no call matches %s%s", input, result.Filter, hint)
}
