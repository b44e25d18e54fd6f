package main

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/render/htmlreport"
	"github.com/nfssniff/nfssniff/internal/render/terminal"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/system/output"
)

// screen is a way to show a whole result.
type screen struct {
	text        func(io.Writer, *report.Report, terminal.Style) error
	json        func(io.Writer, *report.Report) error
	top         int  // how many files it lists unless told; 0 for the summary's default
	jsonFlushes bool // the JSON lists every flush
	inputs      int  // how many share an HTML page; 0 for one

	// These let live watch the analysis.
	observers []event.Observer
	between   func(*analyze.Moment)
}

// show returns the producer of a screen.
func (o *options) show(s screen) producer {
	if o.outputFormat() == formatHTML {
		return o.showPage(s)
	}
	return func(ctx context.Context, job pipeline.Job, target *output.Target) (*analyze.Result, error) {
		view, err := o.view()
		if err != nil {
			return nil, err
		}
		view.Top = cmp.Or(view.Top, s.top)
		asJSON := o.outputFormat() == formatJSON
		result, err := pipeline.Report(ctx, job, pipeline.ReportOptions{
			View: view, Flushes: asJSON && s.jsonFlushes, Observers: s.observers, Between: s.between,
		})
		if err != nil {
			return nil, err
		}
		out := bufio.NewWriterSize(target, 64<<10)
		if asJSON {
			err = s.json(out, report.New(result))
		} else if result.Selected > 0 { // a verdict on no calls would mislead
			err = s.text(out, report.New(result), o.style(target))
		}
		if err != nil {
			return nil, err
		}
		return result, out.Flush()
	}
}

// showPage returns the producer of an HTML report, which it writes after the last input.
func (o *options) showPage(s screen) producer {
	view, err := o.view()
	page := htmlreport.NewPage(max(s.inputs, 1), view)
	options := pipeline.ReportOptions{View: view, Observers: append(slices.Clone(s.observers), page.Observe), Between: s.between}
	return func(ctx context.Context, job pipeline.Job, target *output.Target) (*analyze.Result, error) {
		if err != nil {
			return nil, err
		}
		result, err := pipeline.Report(ctx, job, options)
		if err == nil && page.Add(report.New(result)) {
			err = page.WriteReport(target)
		}
		return result, err
	}
}
