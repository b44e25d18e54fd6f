package pipeline

import (
	"context"
	"fmt"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/filter"
	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/mount"
)

// ReportOptions say what a report needs.
type ReportOptions struct {
	View    summary.View
	Flushes bool // keep every flush
	Runs    runs.Options
	// Between, if set, is called after each batch: for a stream, about ten times
	// a second or more. The analysis waits until it returns.
	Between func(*Moment)
	// Observers make further sinks for the selected events.
	Observers []func(*model.Engine) model.Sink

	alternatives []mount.Options // replayed in place of those that the cures quote
}

// Report sums up and diagnoses the input. If ctx is cancelled, it returns the result so far.
func Report(ctx context.Context, job Job, options ReportOptions) (*Result, error) {
	byFile := job.Filter.ByFile()
	engineOptions := model.Options{WaitForNames: byFile, Alternatives: diagnose.Ladder(job.mountOptions())}
	if options.alternatives != nil {
		engineOptions.Alternatives = options.alternatives
	}
	files := filter.NewFileSet()
	if byFile && !job.Input.Stream {
		if err := survey(ctx, newPass(&job, engineOptions), files); err != nil {
			return nil, err
		}
	}

	p := newPass(&job, engineOptions)
	sinks := &reportSinks{
		runs:      runs.New(options.Runs),
		collector: summary.New(p.engine, summary.Options{Flushes: options.Flushes, Stories: byFile}),
		doctor:    diagnose.New(p.engine),
	}
	relay := startRelay(sinks)
	defer relay.stop()
	all := fanOut{relay}
	var splitter *summary.Splitter
	if options.View.By != "" {
		splitter = summary.NewSplitter(p.engine, options.View)
		all = append(all, splitter)
	}
	for _, observer := range options.Observers {
		all = append(all, observer(p.engine))
	}
	p.next = p.filtered(files, all)
	moment := &Moment{pass: p, doctor: sinks.doctor}
	err := p.run(ctx, func() {
		if options.Between != nil {
			relay.wait()
			options.Between(moment)
		}
	})
	if err != nil {
		return nil, err
	}
	if err := p.requireWork(); err != nil {
		return nil, err
	}
	relay.wait()
	r := p.result()
	r.Selected, r.Summary, r.Findings = sinks.calls, sinks.collector.Summarize(options.View), sinks.doctor.Findings()
	r.Ledger, r.ViewsOf = sinks.ledger, sinks.doctor.Views
	if splitter != nil {
		r.Breakdown = splitter.Breakdown()
	}
	r.Runs = sinks.runs.List(p.engine.Host)
	if files.Overflowed {
		r.warn("--file matches too many files to follow them all through renames")
	}
	return r, nil
}

// survey reads the input only to learn which files --file selects.
func survey(ctx context.Context, p *pass, files *filter.FileSet) error {
	sink := p.job.Filter.Survey(p.engine, files)
	p.next = sink
	if err := p.run(ctx, func() {}); err != nil {
		return err
	}
	if p.status.interrupted {
		return fmt.Errorf("%s: interrupted while looking for the files", p.job.Input)
	}
	sink.Finish()
	return nil
}
