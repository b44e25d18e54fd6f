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
	format := o.outputFormat()
	options := pipeline.ReportOptions{View: o.view(), Flushes: format == formatJSON && s.jsonFlushes, Observers: s.observers, Between: s.between}
	options.View.Top = cmp.Or(options.View.Top, s.top)
	page := htmlreport.NewPage(max(s.inputs, 1), options.View)
	if format == formatHTML {
		options.Observers = append(slices.Clone(s.observers), page.Observe)
	}
	return func(ctx context.Context, job pipeline.Job, target *output.Target) (*analyze.Result, error) {
		result, err := pipeline.Report(ctx, job, options)
		if err != nil {
			return nil, err
		}
		out := bufio.NewWriterSize(target, 64<<10)
		switch r := report.New(result); {
		case format == formatJSON:
			err = s.json(out, r)
		case format == formatHTML:
			if page.Add(r) { // The page is written after the last input.
				err = page.WriteReport(out)
			}
		case !r.Empty() || r.Command != nil: // A verdict on no calls would mislead.
			err = s.text(out, r, o.style(target))
		}
		return result, cmp.Or(err, out.Flush())
	}
}
