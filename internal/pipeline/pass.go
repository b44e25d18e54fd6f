package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze/filter"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/names/namelist"
)

// Job is what every kind of analysis is given.
type Job struct {
	Input  Input
	Filter filter.Filter
	Mount  *mount.Options   // nil for the defaults
	Names  []*namelist.List // for files that the wire does not name
	// MaxIdle, unless zero, folds files that have not been used for so long.
	MaxIdle time.Duration
	// MaxFiles, unless zero, replaces model.DefaultMaxFiles.
	MaxFiles int
	// Reading, if set, is called before each read of the input, and the
	// function that it returns after it. It is for showing progress.
	Reading func(*capture.Progress) (done func())

	batchMessages int // tests change it to show that it does not matter
}

func (j *Job) mountOptions() mount.Options {
	if j.Mount == nil {
		return mount.Default()
	}
	return *j.Mount
}

// pass is one read of the input. It is its engine's sink, and counts the calls
// on their way to the next.
type pass struct {
	job    *Job
	engine *model.Engine
	next   model.Sink
	status status
	names  *namelist.Matcher // nil without lists

	nfsCalls, otherCalls uint64
	idle                 idleCalls
}

// newPass returns a pass whose next sink is still to be set, as sinks need its engine.
func newPass(job *Job, options model.Options) *pass {
	p := &pass{job: job}
	options.Mount, options.MaxIdle, options.MaxFiles = job.mountOptions(), job.MaxIdle, job.MaxFiles
	p.engine = model.New(options, p)
	if len(job.Names) > 0 {
		p.names = namelist.NewMatcher(job.Names, func(server uint32) netip.Addr { return p.engine.Host(model.HostID(server)) })
		p.engine.Tree().UseListing(p.names)
	}
	return p
}

func (p *pass) Event(ev *model.Event) {
	switch {
	case ev.Is(model.Stall):
	case ev.IsNFS():
		p.nfsCalls++
		p.idle.add(ev)
	default:
		p.otherCalls++
	}
	p.next.Event(ev)
}

func (p *pass) Fold(file, into tree.FileID, views []model.ViewID) { p.next.Fold(file, into, views) }

func (p *pass) origin() int64 { return p.status.origin }

// filtered puts the job's filter in front of a sink.
func (p *pass) filtered(files *filter.FileSet, sink model.Sink) model.Sink {
	return p.job.Filter.Sink(filter.Scope{Engine: p.engine, Origin: p.origin, Files: files}, sink)
}

// run feeds the input to the engine until it ends or ctx is cancelled, and
// calls between after each batch. It fails unless there was an NFS call.
func (p *pass) run(ctx context.Context, between func()) error {
	progress := new(capture.Progress)
	if p.job.Reading != nil {
		defer p.job.Reading(progress)()
	}
	r := startReader(ctx, p.job.Input, progress, cmp.Or(p.job.batchMessages, batchMessages))
	for l := range r.full {
		p.status = l.status
		if l.status.err == nil {
			p.engine.Consume(&l.Batch)
		}
		r.free <- l
		between()
	}
	if p.status.err != nil {
		return p.status.err
	}
	p.engine.Finish()
	if p.nfsCalls == 0 {
		return NoNFSError{fmt.Errorf("%s: %s", p.job.Input, describeNoNFS(&p.status, p.otherCalls))}
	}
	return nil
}

// result describes the input so far.
func (p *pass) result() *Result {
	r := &Result{
		Inputs:      p.job.Input.Names,
		Origin:      p.status.origin,
		Capture:     p.status.capture,
		Health:      p.status.health,
		Engine:      p.engine.Stats(),
		Mount:       p.job.mountOptions(),
		MountGiven:  p.job.Mount != nil,
		Filter:      p.job.Filter.String(),
		Interrupted: p.status.interrupted && !p.job.Input.Stream,
	}
	r.Capture.Warnings = slices.Clone(r.Capture.Warnings)
	if p.names != nil {
		r.Capture.Warnings = append(r.Capture.Warnings, p.names.Warnings()...)
	}
	if r.Interrupted {
		r.warn("%s: interrupted, so the rest was not read", p.job.Input)
	}
	return r
}
