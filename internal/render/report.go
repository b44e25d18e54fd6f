package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/pipeline"
)

// Report writes the verdict, the timelines, the procedures and the capture's health.
func Report(w io.Writer, r *pipeline.Result, style Style) error {
	s := newScreen(style)
	s.header(r)
	s.verdict(r)
	s.gap()
	s.runs(r)
	s.breakdown(r)
	s.lanes(r)
	s.procedures(r.Summary)
	s.dataSafety(r)
	s.health(r)
	s.mountOptions(r)
	return s.writeTo(w)
}

// Timeline writes the story of each file if the summary has any, and otherwise lanes.
func Timeline(w io.Writer, r *pipeline.Result, style Style) error {
	s, sum := newScreen(style), r.Summary
	s.header(r)
	if len(sum.Stories) != 1 || sum.LeftOut.Calls > 0 {
		s.lanes(r)
	}
	for i := range sum.Stories {
		s.story(&sum.Stories[i], r.Origin)
	}
	switch {
	case sum.UntoldLookups > 0:
		s.note(fmt.Sprintf("%s and %s that found no file (nfssniff calls lists every call)", s.ellipsis, units.Plural(sum.UntoldLookups, "lookup")))
	case len(sum.Stories) > 0 || len(sum.Files) == 0:
	case sum.StoriesWanted:
		s.note("Too many files match to tell the story of each. Give --file a narrower pattern.")
	default:
		s.note("For the story of one file, call by call, add --file NAME.")
	}
	if len(losses(r)) > 0 {
		s.gap()
		s.health(r)
	}
	return s.writeTo(w)
}

func (s *screen) mountOptions(r *pipeline.Result) {
	remarks := mountRemarks(r)
	if options := &remarks[0].Text; labelWidth+len(*options) > s.Width {
		*options = strings.ReplaceAll(*options, ",", ", ")
	}
	s.remarks(remarks)
}

func mountRemarks(r *pipeline.Result) []Remark {
	source := "Assumed: they are not on the wire. Give yours with --mounted-with."
	if r.MountGiven {
		source = "As given by --mounted-with."
	}
	return []Remark{{"Mount", r.Mount.String(), plain}, {"", source, faint}}
}
