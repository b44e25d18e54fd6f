// Package pipeline starts the stages and passes batches between them. It is the one
// way from packets to results, for files, pipes and live sources alike.
package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/filter"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/names/namelist"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// Job is what every kind of analysis is given.
type Job struct {
	Input  Input
	Filter filter.Filter
	Mounts mount.Table      // empty for the defaults
	Names  []*namelist.List // for files that the wire does not name
	// LocalPaths asks for paths below the client's mount points, as a screen has them.
	LocalPaths bool
	// MaxIdle, unless zero, folds files that have not been used for so long.
	MaxIdle time.Duration
	// MaxFiles, unless zero, replaces model.DefaultMaxFiles.
	MaxFiles int
	// Reading, if set, is called before each read of the input, and the
	// function that it returns after it. It is for showing progress.
	Reading func(*capture.Progress) (done func())

	batchMessages int // Tests change it, to show that it does not matter.
}

// pass is one read of the input.
type pass struct {
	job     *Job
	mounts  *mount.Settings
	model   *model.Model
	census  census
	status  status
	totals  note.Totals       // once the input has ended
	command bool              // The result is about the command of `run` if there is one, even if that made no call.
	names   *namelist.Matcher // nil without lists
}

// newPass returns a pass whose events go to the sink that observe makes.
func newPass(job *Job, options model.Options, observe event.Observer) (*pass, error) {
	if options.Mounts == nil {
		options.Mounts = mount.NewSettings(job.Mounts)
	}
	p := &pass{job: job, mounts: options.Mounts, command: options.OnlyCommand && job.Filter.Focus() == nil}
	options.MaxIdle, options.MaxFiles = job.MaxIdle, job.MaxFiles
	options.LocalPaths, options.Focus = job.LocalPaths, job.Filter.Focus()
	if len(job.Names) > 0 {
		options.Listing = func(catalog event.Catalog) tree.Listing {
			p.names = namelist.NewMatcher(job.Names, catalog.Host)
			return p.names
		}
	}
	var err error
	p.model, err = model.New(options, func(catalog event.Catalog, clock event.Clock) event.Sink {
		p.census.Sink = observe(catalog, clock)
		return &p.census
	})
	return p, err
}

// run feeds the input to the model until it ends or ctx is cancelled, and
// calls between after each batch. It fails unless there was an NFS call, or a fault that kept one from being made.
func (p *pass) run(ctx context.Context, between func()) error {
	progress := new(capture.Progress)
	if p.job.Reading != nil {
		defer p.job.Reading(progress)()
	}
	loads := startReader(ctx, p.job.Input, progress, cmp.Or(p.job.batchMessages, batchMessages))
	for l := range loads.Full() {
		p.status = l.status
		if l.status.err == nil {
			p.model.Consume(&l.Batch)
		}
		loads.Return(l)
		between()
	}
	if p.status.err != nil {
		return p.status.err
	}
	p.model.Finish()
	p.totals = note.ReadTotals(p.status.Capture.Notes)
	if !p.command {
		p.totals.Command = nil
	}
	if p.census.nfs == 0 && !p.census.fault && p.totals.Command == nil {
		return NoNFSError{fmt.Errorf("%s: %s", p.job.Input, report.NoNFS(&p.status.Reading, p.status.interrupted, p.census.other))}
	}
	return nil
}

// NoNFSError says that an input was read, but held no NFS call.
type NoNFSError struct{ error }

// NoWorkError says that an input held NFS calls, but only such as leave a report with nothing to say.
type NoWorkError struct{ error }

func (p *pass) reading() analyze.Reading {
	reading := p.status.Reading
	reading.Losses = p.model.Losses()
	return reading
}

// result describes the input so far.
func (p *pass) result() *analyze.Result {
	r := &analyze.Result{
		Reading: p.reading(), Inputs: p.job.Input.Names, Interrupted: p.status.interrupted && !p.job.Input.Stream,
		Mounts: p.mounts, Filter: p.job.Filter.String(), Partial: p.job.Filter.Partial(),
		Totals: p.totals, Attributed: p.census.attributed, Bystanders: p.census.bystanders,
	}
	r.Capture.Warnings = slices.Clone(r.Capture.Warnings)
	if p.names != nil {
		r.Capture.Warnings = append(r.Capture.Warnings, p.names.Warnings()...)
	}
	if r.Interrupted {
		warn(r, "%s: interrupted, so the rest was not read", p.job.Input)
	} else { // Only then is the capture's end known.
		r.TimeWarning = p.job.Filter.TimeWarning(r.Origin, r.Health.Last)
	}
	return r
}

func warn(r *analyze.Result, format string, args ...any) {
	r.Capture.Warnings = append(r.Capture.Warnings, fmt.Sprintf(format, args...))
}

// census counts the calls on their way to the next sink, before any filter. It keeps back what is a bystander's.
type census struct {
	event.Sink
	nfs, other             uint64
	attributed, bystanders uint64
	// These count the NFS calls from which no report can be made, until there is another.
	null, version2 uint64
	work           bool
	fault          bool // There was an outage or a refused mount, which has a report with no work at all.
}

func (c *census) Outage(o *event.Outage) {
	c.fault = c.fault || o.Kind() != exchange.Reconnecting
	if !o.Bystander {
		c.Sink.Outage(o)
	}
}

func (c *census) Call(call *event.Call) {
	c.fault = c.fault || call.Fault == event.MountRefused
	if !call.IsNFS() {
		c.other++
	} else {
		c.nfs++
	}
	switch {
	case c.work || !call.IsNFS():
	case call.Version.Major == 2:
		c.version2++
	case call.Proc.String() == "NULL":
		c.null++
	default:
		c.work = true
	}
	if call.Caller != nil {
		c.attributed++
	}
	if !call.Bystander {
		c.Sink.Call(call)
	} else if call.Kind != decode.KindSession { // A lease is renewed for no process.
		c.bystanders++
	}
}
