package render

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/compare"
	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

const diffBar = 12 // columns for the largest difference

// Diff writes a comparison: the verdict, then the steps, which add up to the difference.
func Diff(w io.Writer, c *compare.Comparison, style Style) error {
	s := newScreen(style)
	d := s.describeDiff(c)
	for _, side := range d.Sides {
		s.prose(text{side.Label + "  ", strong}, side.Text, plain)
	}
	s.gap()
	s.prose(text{}, d.Title, strong)
	s.details(d.Details)
	s.gap()
	s.addBars(d.Steps.Rows, d.Extras)
	s.figureTable(d.Steps.Rows)
	s.gap()
	s.notes(d.Steps.Notes)
	if d.Warning != "" {
		s.prose(text{s.alert + " ", warning}, d.Warning, warning)
	}
	return s.writeTo(w)
}

func (s *screen) describeDiff(c *compare.Comparison) *DiffWords {
	d := &DiffWords{
		Sides:   []Remark{{"A", diffSide(&c.A), plain}, {"B", diffSide(&c.B), plain}},
		Title:   c.Title,
		Details: []Remark{{"Seen", c.Seen, plain}, {"Version", c.Protocol, plain}, {"Likely", c.Likely, plain}},
	}
	d.Details = slices.DeleteFunc(d.Details, func(r Remark) bool { return r.Text == "" })
	d.Steps.Rows, d.Extras = s.diffSteps(c)
	d.Steps.Notes = []string{fmt.Sprintf("Of the difference, %s comes from the number of calls, %s from the wait for each, and %s from the client.",
		signed(c.FromCount), signed(c.FromLatency), signed(c.FromClient))}
	if hidden := c.A.Encrypted + c.B.Encrypted; hidden > 0 {
		d.Warning = "krb5p hides the files and sizes of " + units.Plural(hidden, "call") + ", so the work is only partly known."
	}
	return d
}

func diffSide(side *compare.Side) string {
	what := units.Plural(side.Runs, "run")
	if side.Run > 0 {
		what = fmt.Sprint("run ", side.Run)
	} else if side.Runs > 1 {
		what += " added up, without the idle gaps"
	}
	if side.Versions != 0 {
		what = side.Versions.String() + ", " + what
	}
	return side.Input + ", " + what
}

func signed(nanos int64) string {
	switch {
	case nanos < 0:
		return "-" + units.Duration(-nanos)
	case nanos == 0:
		return units.Duration(0)
	}
	return "+" + units.Duration(nanos)
}

// diffSteps leaves its last column for the bars, and returns the figure for each.
func (s *screen) diffSteps(c *compare.Comparison) (rows [][]string, extras []int64) {
	pair := func(a, b string) string { return a + " " + s.arrow + " " + b }
	median := func(step runs.Step) string {
		return orDash(step.Median() > 0, fmt.Sprintf("%.2f", float64(step.Median())/1e6))
	}
	rows = [][]string{{"STEP", "A", "B", "EXTRA", "CALLS", "MEDIAN ms", ""}}
	add := func(name string, a, b int64, calls, medians string) {
		rows = append(rows, []string{name, units.Duration(a), units.Duration(b), signed(b - a), calls, medians, ""})
		extras = append(extras, b-a)
	}
	for _, r := range c.Rows {
		add(r.Step.String(), r.A.Wait, r.B.Wait, pair(units.Count(r.A.Calls), units.Count(r.B.Calls)), pair(median(r.A), median(r.B)))
	}
	add("client's own time", c.A.Own(), c.B.Own(), "", "")
	add("total", c.A.Wall, c.B.Wall, pair(units.Count(c.A.Calls), units.Count(c.B.Calls)), "")
	return rows, extras[:len(extras)-1]
}

// addBars draws a difference in the last column of each row below the heading, in what room is left.
func (s *screen) addBars(rows [][]string, extras []int64) {
	room, largest := s.Width+2, int64(1)
	for _, w := range columnWidths(rows) {
		room -= w + 2
	}
	for _, extra := range extras {
		largest = max(largest, extra, -extra)
	}
	scale := float64(min(max(room, 0), diffBar)) / float64(largest)
	for i, extra := range extras {
		mark, row := s.heights[len(s.heights)-1], rows[i+1]
		if extra < 0 {
			mark, extra = "<", -extra
		}
		row[len(row)-1] = strings.Repeat(mark, int(float64(extra)*scale+0.5))
	}
}

// DiffJSON writes a comparison as one object.
func DiffJSON(w io.Writer, c *compare.Comparison) error {
	side := func(s *compare.Side) object {
		return append(object{
			{"input", s.Input}, {"run", orNull(s.Run > 0, s.Run)}, {"runs", s.Runs}, {"files", s.Files},
			{"full_versions", listOf(s.Versions.Names())}, {"encrypted_calls", s.Encrypted},
		}, workJSON(&s.Work)...)
	}
	step := func(s runs.Step) object {
		return object{{"wait", seconds(s.Wait)}, {"calls", s.Calls}, {"median", orNull(s.Median() > 0, seconds(s.Median()))}}
	}
	return writeJSON(w, object{
		{"schema", schema},
		{"verdict", string(c.Verdict)},
		{"same_work", len(c.Differences) == 0},
		{"work_differences", listOf(c.Differences)},
		{"title", c.Title},
		{"seen", c.Seen},
		{"version_change", orNull(c.Protocol != "", c.Protocol)},
		{"likely", orNull(c.Likely != "", c.Likely)},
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
