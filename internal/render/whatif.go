package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/pipeline"
)

// WhatIf writes a prediction: the gain, the price, and what it leaves out.
func WhatIf(w io.Writer, r *pipeline.Result, p *diagnose.Prediction, style Style) error {
	s := newScreen(style)
	s.header(r)
	s.prose(text{}, predictionTitle(p), strong)
	say := func(label string, in ink, sentences ...string) {
		for _, sentence := range sentences {
			s.prose(text{"   " + padRight(label, 14), in}, sentence, plain)
			label = ""
		}
	}
	if p.Calls > 0 {
		say("Price", warning, predictionPrice(p))
	}
	say("Still sent", faint, p.Remaining...)
	say("Not judged", warning, p.Unjudged...)
	if len(p.NotModelled) > 0 {
		say("Not modelled", warning, strings.Join(p.NotModelled, ", ")+". Only the attribute and name caches are replayed.")
	}
	s.gap()
	s.savedCalls(p)
	s.staleFiles(p)
	if r.MountGiven {
		s.note("From " + p.From.String() + ".")
	} else {
		s.note("From " + p.From.String() + " (assumed; --mounted-with gives the real options).")
	}
	s.note("To " + p.To.String() + ".")
	for _, sentence := range p.Inferred {
		s.note(sentence)
	}
	return s.writeTo(w)
}

func predictionTitle(p *diagnose.Prediction) string {
	partly := ""
	if len(p.Unjudged)+len(p.NotModelled) > 0 {
		partly = ", as far as can be judged"
	}
	switch {
	case !p.Judged:
		return "This capture cannot tell what " + p.Text + " would change"
	case p.Calls == 0:
		return p.Text + " would save no calls" + partly
	}
	return fmt.Sprintf("%s would save about %s of %s (%s) and %s%s", p.Text,
		units.Count(p.Calls), units.Plural(p.NFSCalls, "call"), units.Percent(p.Calls, p.NFSCalls), p.TimeRange(), partly)
}

func predictionPrice(p *diagnose.Prediction) string {
	price := "No answer in this capture would have been stale."
	if p.Stale > 0 {
		price = units.Plural(p.Stale, "answer") + " in this capture would have been stale."
	}
	price += fmt.Sprintf(" Other clients' changes can go unseen for up to %d s", max(p.To.RegMax, p.To.DirMax))
	if !p.To.CTO {
		price += ", even by a new open"
	}
	return price + "."
}

func (s *screen) savedCalls(p *diagnose.Prediction) {
	if len(p.Parts) == 0 {
		return
	}
	row := func(name, calls, wait string, in ink) {
		s.line(text{padRight(name, 18) + padLeft(calls, 11) + padLeft(wait, 11), in})
	}
	row("SAVED", "CALLS", "WAIT", faint)
	for _, part := range p.Parts {
		row(part.Proc+" "+part.Cause.String(), units.Count(part.Calls), units.Duration(part.Wait), plain)
	}
	s.note("The least time saved is this wait. The most adds the client's own time just before each call.")
	s.gap()
}

func (s *screen) staleFiles(p *diagnose.Prediction) {
	if p.Stale == 0 {
		return
	}
	const column = 7
	s.line(text{padLeft("STALE", column) + "  FILE", faint})
	for _, file := range p.StaleFiles {
		s.line(text{padLeft(units.Count(file.Answers), column), bad}, spaces(2), text{s: s.shorten(s.clean(file.Path), s.Width-column-2)})
	}
	if p.StaleUnlisted > 0 {
		s.note(fmt.Sprintf("%s and %s for other files (--top lists more)", s.ellipsis, units.Plural(p.StaleUnlisted, "stale answer")))
	}
	s.gap()
}

// WhatIfJSON writes a prediction as one object.
func WhatIfJSON(w io.Writer, r *pipeline.Result, p *diagnose.Prediction) error {
	part := func(c diagnose.SavedCalls) object {
		cause := orNull(c.Cause != model.NoCause, c.Cause.String())
		return object{{"proc", c.Proc}, {"cause", cause}, {"calls", c.Calls}, {"wait", seconds(c.Wait)}}
	}
	file := func(f diagnose.StaleFile) object { return object{{"path", f.Path}, {"stale_answers", f.Answers}} }
	return writeJSON(w, object{
		{"schema", schema},
		{"filter", orNull(r.Filter != "", r.Filter)},
		{"mount", object{{"options", p.From.String()}, {"assumed", !r.MountGiven}, {"change", p.Text}, {"changed", p.To.String()}}},
		{"nfs_calls", p.NFSCalls},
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
