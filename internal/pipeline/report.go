package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/filter"
	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/report"
)

// ReportOptions say what a report needs.
type ReportOptions struct {
	View    summary.View
	Flushes bool // Keep every flush.
	Runs    runs.Options
	// Between, if set, is called after each batch: for a stream, about ten times
	// a second or more. The analysis waits until it returns.
	Between func(*analyze.Moment)
	// Observers make further sinks for the selected events.
	Observers []event.Observer
}

// Report sums up and diagnoses the input. If ctx is cancelled, it returns the result so far.
func Report(ctx context.Context, job Job, options ReportOptions) (*analyze.Result, error) {
	return analyzeUnder(ctx, &job, options, diagnose.Remedies)
}

// WhatIf replays the input under a change to the options of the job's mounts, unless that is "", and across
// another round trip unless that is nil.
// It lists up to top stale files, or ten for 0. The result has no findings.
func WhatIf(ctx context.Context, job Job, change string, roundTrip *time.Duration, top int) (*analyze.Result, *diagnose.Prediction, error) {
	var predictor *diagnose.Predictor
	observe := func(catalog event.Catalog, _ event.Clock) event.Sink {
		predictor = diagnose.NewPredictor(catalog, roundTrip)
		return predictor
	}
	r, err := analyzeUnder(ctx, &job, ReportOptions{Observers: []event.Observer{observe}}, diagnose.Alternatives(change))
	if err != nil {
		return nil, nil, err
	}
	r.Findings = nil // Their cures need the remedies, which were not replayed.
	prediction, err := predictor.Predict(r.Mounts, change, cmp.Or(top, 10))
	return r, prediction, err
}

func analyzeUnder(ctx context.Context, job *Job, options ReportOptions, alternatives func(*mount.Setting) []mount.Options) (*analyze.Result, error) {
	modelOptions, files := model.Options{Paths: job.Filter.ByFile(), Alternatives: alternatives, OnlyCommand: true}, filter.NewFileSet()
	surveyed := job.Filter.ByFile() && !job.Input.Stream
	if surveyed {
		if err := survey(ctx, job, modelOptions, files); err != nil {
			return nil, err
		}
	}
	modelOptions.Mounts = mount.NewSettings(job.Mounts)
	sinks := reportSinks{mounts: modelOptions.Mounts}
	// A survey has no costs to rank by, and a list of flushes has a line for every file.
	if !surveyed && !options.Flushes {
		modelOptions.Ranking = sinks.ranking(options.View)
	}
	var untold present
	p, err := newPass(job, modelOptions, func(catalog event.Catalog, clock event.Clock) event.Sink {
		untold.filter = job.Filter.Sink(catalog, clock, files.ReadOnly(), &untold)
		return job.Filter.Sink(catalog, clock, files, sinks.start(job, options, catalog, clock))
	})
	if err != nil {
		return nil, err
	}
	defer sinks.relay.batches.Close()
	sinks.syscalls.model, untold.model = p.model, p.model
	err = p.run(ctx, func() {
		if options.Between != nil {
			options.Between(sinks.moment(p.reading(), &untold))
		}
	})
	if err != nil {
		return nil, err
	}
	if c := &p.census; !c.work && !c.fault && p.totals.Command == nil {
		return nil, NoWorkError{fmt.Errorf("%s: %s", job.Input, report.NoWork(&p.status.Reading, c.version2, c.null, c.other))}
	}
	sinks.relay.wait()
	r := p.result()
	sinks.analysis.Fill(r, options.View)
	if sinks.splitter != nil {
		r.Breakdown = sinks.splitter.Breakdown()
	}
	if p.model.OnCommand() {
		r.Syscalls = sinks.syscalls.Breakdown()
	}
	if p.model.OnCommand() && r.Command == nil {
		warn(r, "%s ends before the command that nfssniff run was running; the report is on that command so far", job.Input)
	}
	if files.Overflowed {
		warn(r, "--file matches too many files to follow them all through renames")
	}
	return r, nil
}

// reportSinks are what a report is made from.
type reportSinks struct {
	mounts   *mount.Settings
	clock    event.Clock
	analysis *analyze.Analysis
	window   *analyze.Window // nil unless the analysis is watched
	relay    *relay
	splitter *summary.Splitter // nil unless the view has a key
	syscalls commandSplitter
}

// commandSplitter divides a command's calls by system call. Any other capture pays nothing for it.
type commandSplitter struct {
	*summary.Splitter
	model *model.Model
}

func (s *commandSplitter) Call(c *event.Call) {
	if s.model.OnCommand() {
		s.Splitter.Call(c)
	}
}

// start makes the sinks, and returns one that feeds them all.
func (s *reportSinks) start(job *Job, options ReportOptions, catalog event.Catalog, clock event.Clock) event.Sink {
	kept := summary.Options{Stories: job.Filter.ByFile()}
	if options.Flushes {
		kept.Flushes = summary.MaxFlushes
	}
	s.analysis = analyze.New(catalog, analyze.Options{Mounts: s.mounts, Summary: kept, Runs: options.Runs})
	var relayed event.Sink = s.analysis
	if options.Between != nil {
		s.clock, s.window = clock, analyze.NewWindow(catalog, s.mounts)
		relayed = event.Sinks{s.analysis, s.window}
	}
	s.relay = startRelay(relayed)
	const everySyscall = 100
	s.syscalls.Splitter = summary.NewSplitter(catalog, summary.View{By: summary.PerSyscall, Top: everySyscall})
	all := event.Sinks{s.relay, &s.syscalls}
	if options.View.By != "" {
		s.splitter = summary.NewSplitter(catalog, options.View)
		all = append(all, s.splitter)
	}
	for _, observe := range options.Observers {
		all = append(all, observe(catalog, clock))
	}
	return all
}

// ranking lets the model keep the removed files that a view may list.
func (s *reportSinks) ranking(view summary.View) *model.Ranking {
	return &model.Ranking{Top: view.Rows(), ByPath: view.ByPath, Cost: func(file event.FileID) uint64 {
		s.relay.wait()
		return s.analysis.Cost(file, view.Sort)
	}}
}

// moment lets the sinks catch up, and returns how the analysis stands.
func (s *reportSinks) moment(reading analyze.Reading, untold *present) *analyze.Moment {
	s.relay.wait()
	s.window.Advance(s.clock.Now())
	return &analyze.Moment{
		Reading: reading, Now: s.clock.Now(), Catalog: untold.model.Catalog(), Held: untold.held, Outages: untold.outages(),
		Recent: func() analyze.Recent { return s.window.Recent(s.clock, s.analysis.Findings()) },
	}
}

// survey reads the input only to learn which files --file selects.
func survey(ctx context.Context, job *Job, options model.Options, files *filter.FileSet) error {
	var sink *filter.Survey
	p, err := newPass(job, options, func(catalog event.Catalog, _ event.Clock) event.Sink {
		sink = job.Filter.Survey(catalog, files)
		return sink
	})
	if err != nil {
		return err
	}
	if err := p.run(ctx, func() {}); err != nil {
		return err
	}
	if p.status.interrupted {
		return fmt.Errorf("%s: interrupted while looking for the files that --file matches", job.Input)
	}
	sink.Finish()
	return nil
}
