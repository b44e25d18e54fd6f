package terminal

import (
	"cmp"
	"fmt"
	"io"

	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/report"
)

// Report writes the verdict, the timelines, the procedures and the capture's health.
func Report(w io.Writer, r *report.Report, style Style) error {
	s := newScreen(style)
	s.command(r)
	if r.Command != nil && r.Empty() { // A verdict on no calls would mislead.
		return s.writeTo(w)
	}
	s.header(r)
	s.prose(text{}, r.Headline.Text, inks[r.Headline.Tone])
	s.bar("", r.Bar)
	s.gap()
	overview(s, r)
	s.findings(r.Entries, r.Grouping)
	s.breakdown(r)
	s.lanes(r)
	s.gap()
	if len(r.RunTable.Rows) > 0 {
		s.figureTable(r.RunTable.Rows)
		s.endTable(r.RunTable)
	}
	for _, remark := range r.Conclusion {
		s.prose(text{}, remark.Text, inks[remark.Tone])
	}
	s.gap()
	s.procedures(r.ProcedureTable)
	if len(r.ErrorTable.Rows) > 0 {
		s.figureTable(r.ErrorTable.Rows)
		s.endTable(r.ErrorTable)
	}
	s.remarks(r.LinkRemarks)
	s.remarks(r.TransferRemarks)
	s.remarks(r.DataRemarks)
	s.remarks(r.HealthRemarks)
	s.remarks(r.MountRemarks)
	return s.writeTo(w)
}

// Timeline writes the story of each file if the summary has any, and otherwise lanes.
func Timeline(w io.Writer, r *report.Report, style Style) error {
	s, sum := newScreen(style), r.Summary
	s.header(r)
	s.prose(text{}, r.NoTimeline(), plain)
	if len(sum.Stories) != 1 || sum.LeftOut.Calls > 0 {
		s.lanes(r)
	}
	for i := range sum.Stories {
		storyteller{s, r.Origin}.story(&sum.Stories[i])
	}
	switch {
	case sum.UntoldLookups > 0:
		s.note(fmt.Sprintf("%s and %s of a name that did not exist at the time (nfssniff calls lists them)", s.ellipsis, units.Plural(sum.UntoldLookups, "lookup")))
	case len(sum.Stories) > 0 || len(sum.Files) == 0:
	case sum.StoriesWanted:
		s.note("Too many files match to follow each one call by call. Give --file a narrower pattern.")
	default:
		s.note("To follow one file call by call, add --file NAME.")
	}
	if len(r.Shortcomings) > 0 {
		s.gap()
		s.remarks(r.HealthRemarks)
	}
	return s.writeTo(w)
}

// header says who talked to whom, and warns if the picture is incomplete.
func (s *screen) header(r *report.Report) {
	var items [][]text
	for _, fact := range r.Header {
		items = append(items, []text{{s.clean(s.withSymbols(fact.Text)), inks[fact.Tone]}})
	}
	s.flow(items)
	s.prose(text{"Only: ", strong}, r.Filter, plain)
	s.prose(text{s.alert + " ", warning}, r.Warning, warning)
	s.gap()
}

func (s *screen) findings(entries []report.Entry, note string) {
	for i, e := range entries {
		s.prose(text{fmt.Sprintf("%d. ", i+1), titleInk(e)}, e.Title, titleInk(e))
		s.details(e.Details)
		s.gap()
	}
	s.note(note)
	s.gap()
}

func titleInk(e report.Entry) ink {
	if e.LosesData || e.Findings[0].IsFault() {
		return bad
	}
	return strong
}

// details writes the lines under a title. Only a label takes a colour.
func (s *screen) details(details []report.Remark) {
	for _, d := range details {
		if d.Tone == report.Verbatim && !s.redrawn {
			s.out.WriteString(spaces(detailIndent).s + s.clean(d.Text) + "\n") // A terminal wraps it, and copies it as one line.
			continue
		}
		in := plain
		if d.Tone == report.Faint {
			in = faint
		}
		s.prose(text{padRight("   "+d.Label, detailIndent), cmp.Or(inks[d.Tone], faint)}, d.Text, in)
	}
}
