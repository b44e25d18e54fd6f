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
		say("Not modelled", warning, strings.Join(p.NotModelled, ", ")+". Only the attribute and name caches are replayed.")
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
