package jsonreport

import (
	"io"

	"github.com/nfssniff/nfssniff/internal/analyze/compare"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/report"
)

// Diff writes a comparison as one object.
func Diff(w io.Writer, c *report.Diff) error {
	side := func(s *compare.Side) object {
		return append(object{
			{"input", s.Input}, {"run", orNull(s.Run > 0, s.Run)}, {"runs", s.Runs}, {"files", s.Files},
			{"full_versions", listOf(s.Versions.Names())}, {"encrypted_calls", s.Encrypted},
		}, workJSON(&s.Work)...)
	}
	step := func(s runs.Step) object {
		return object{{"wait", seconds(s.Wait)}, {"calls", s.Calls}, {"median", orNull(s.Median() > 0, seconds(s.Median()))}}
	}
	return write(w, object{
		{"schema", schema},
		{"verdict", string(c.Verdict)},
		{"same_work", len(c.WorkDifferences) == 0},
		{"work_differences", listOf(c.WorkDifferences)},
		{"title", c.Title},
		{"seen", c.Seen},
		{"version_change", textOrNull(c.Protocol)},
		{"likely", textOrNull(c.Likely)},
		{"extra", units.Seconds(c.Extra)},
		{"extra_from_count", units.Seconds(c.FromCount)},
		{"extra_from_latency", units.Seconds(c.FromLatency)},
		{"extra_from_client", units.Seconds(c.FromClient)},
		{"a", side(&c.A)},
		{"b", side(&c.B)},
		{"steps", each(c.Rows, func(r compare.Row) object {
			return object{{"step", r.Step.String()}, {"extra", units.Seconds(r.Extra)}, {"a", step(r.A)}, {"b", step(r.B)}}
		})},
	})
}

// WhatIf writes a prediction as one object.
func WhatIf(w io.Writer, r *report.Report, p *report.WhatIf) error {
	part := func(c diagnose.SavedCalls) object {
		cause := orNull(c.Cause != event.NoCause, c.Cause.String())
		return object{{"proc", c.Proc}, {"cause", cause}, {"calls", c.Calls}, {"wait", seconds(c.Wait)}}
	}
	file := func(f diagnose.StaleFile) object { return object{{"path", f.Path}, {"stale_answers", f.Answers}} }
	return write(w, object{
		{"schema", schema},
		{"filter", textOrNull(r.Filter)},
		{"mount", changedMountJSON(r, p)},
		{"nfs_calls", p.Seen.Calls},
		{"wait", object{{"before", seconds(p.Distance.Before)}, {"after", orNull(p.WaitJudged(), seconds(p.Distance.After))}, {"outage", seconds(p.OutageWait)}}},
		{"round_trip", object{
			{"before", orNull(p.Distance.Judged(), seconds(p.Distance.Was()))}, {"after", orNull(p.Distance.Moved, seconds(p.Distance.RoundTrip))},
		}},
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
