package terminal

import (
	"fmt"
	"io"
	"strings"

	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/report"
)

// WhatIf writes a prediction: the gain, the price, and what it leaves out.
func WhatIf(w io.Writer, r *report.Report, p *report.WhatIf, style Style) error {
	s := newScreen(style)
	s.header(r)
	s.prose(text{}, p.Title, strong)
	if p.Text != "" {
		s.prose(text{}, p.Moved, strong)
	}
	say := func(label string, in ink, sentences ...string) {
		for _, sentence := range sentences {
			s.prose(text{"   " + padRight(label, 14), in}, sentence, plain)
			label = ""
		}
	}
	say("Outage", warning, p.Outage)
	say("Price", warning, p.Price)
	say("Still sent", faint, p.Remaining...)
	say("Not judged", warning, p.Unjudged...)
	if len(p.NotModelled) > 0 {
		say("Not modelled", warning, strings.Join(p.NotModelled, ", ")+". The prediction covers only the options that govern the caches of attributes and names.")
	}
	s.gap()
	if p.Text == "" || p.NoCalls {
		s.remarks(r.LinkRemarks)
		return s.writeTo(w)
	}
	s.savedCalls(p)
	s.staleFiles(p)
	s.notes(p.Changes)
	s.notes(p.Inferred)
	s.notes(report.MountDoubts(r.Mounts))
	return s.writeTo(w)
}

func (s *screen) savedCalls(p *report.WhatIf) {
	if len(p.Parts) == 0 {
		return
	}
	rows := [][]string{{"SAVED", "CALLS", "WAIT"}}
	for _, part := range p.Parts {
		rows = append(rows, []string{strings.TrimSpace(part.Proc + " " + part.Cause.String()), units.Count(part.Calls), units.Duration(part.Wait)})
	}
	s.table(newTable(rows, faint))
	s.note("The lower estimate of the time saved is this wait. The higher one adds the time that the client itself spent just before each of these calls.")
	s.gap()
}

func (s *screen) staleFiles(p *report.WhatIf) {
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
