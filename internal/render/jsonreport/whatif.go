package jsonreport

import (
	"io"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/report"
)

// WhatIf writes a prediction as one object.
func WhatIf(w io.Writer, r *report.Report, p *report.WhatIf) error {
	part := func(c diagnose.SavedCalls) object {
		cause := orNull(c.Cause != event.NoCause, c.Cause.String())
		return object{{"proc", c.Proc}, {"cause", cause}, {"calls", c.Calls}, {"wait", seconds(c.Wait)}}
	}
	file := func(f diagnose.StaleFile) object { return object{{"path", f.Path}, {"stale_answers", f.Answers}} }
	return write(w, object{
		{"schema", schema},
		{"filter", orNull(r.Filter != "", r.Filter)},
		{"mount", object{{"options", p.From.String()}, {"assumed", !r.MountGiven}, {"change", p.Text}, {"changed", p.To.String()}}},
		{"nfs_calls", p.Seen.Calls},
		{"calls_saved", orNull(p.Judged, p.Calls)},
		{"seconds_saved", orNull(p.Judged, object{{"least", seconds(p.Least)}, {"most", seconds(p.Most)}})},
		{"saved", each(p.Parts, part)},
		{"stale_answers", orNull(p.Judged, p.Stale)},
		{"stale_files", each(p.StaleFiles, file)},
		{"stale_answers_left_out", p.StaleUnlisted},
		{"still_sent", listOf(p.Remaining)},
		{"not_judged", listOf(p.Unjudged)},
		{"not_modelled", listOf(p.NotModelled)},
		{"health", healthJSON(r)},
	})
}
