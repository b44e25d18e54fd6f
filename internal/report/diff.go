package report

import (
	"fmt"
	"slices"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/compare"
	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

// Diff is a comparison with its words.
type Diff struct {
	*compare.Comparison
	Sides               []Remark
	Title, Seen, Likely string
	Protocol            string   // what a change of NFS version shows, or ""
	Details             []Remark // the last three with their labels
	WorkDifferences     []string
	Parties             Table   // where each side's time went
	Steps               Table   // Its last column is empty.
	Extras              []int64 // the difference in each row between the heading and the total
	Warning             string
}

// NewDiff describes a comparison.
func NewDiff(c *compare.Comparison) *Diff {
	d := &Diff{Comparison: c, Sides: []Remark{{"A", diffSide(&c.A), Plain}, {"B", diffSide(&c.B), Plain}}}
	d.explain()
	d.Details = slices.DeleteFunc([]Remark{{"Seen", d.Seen, Plain}, {"Version", d.Protocol, Plain}, {"Likely", d.Likely, Plain}},
		func(r Remark) bool { return r.Text == "" })
	d.Parties.Rows = diffParties(c)
	d.Steps.Rows, d.Extras = diffSteps(c)
	d.Steps.Notes = sourcesOfDifference(c)
	if hidden := c.A.Encrypted + c.B.Encrypted; hidden > 0 {
		d.Warning = "krb5p hides the files and sizes of " + units.Plural(hidden, "call") + ", so the work is only partly known."
	}
	return d
}

// sourcesOfDifference divides the difference by where it comes from. It has no sentence if there is none.
func sourcesOfDifference(c *compare.Comparison) []string {
	var parts phrases
	parts.add(c.FromCount != 0, signed(c.FromCount)+" comes from how many calls there are")
	parts.add(c.FromLatency != 0, signed(c.FromLatency)+" comes from how long each call takes")
	parts.add(c.FromClient != 0, signed(c.FromClient)+" comes from the client's time between calls")
	if len(parts) == 0 {
		return nil
	}
	return []string{"Of the difference, " + parts.and() + "."}
}

// Incomparable says why a result cannot be a side of a comparison, or returns "" if it can.
func Incomparable(r *analyze.Result) string {
	switch obstacle := r.Obstacle(); {
	case obstacle == analyze.MostlyEncrypted:
		return "most calls are encrypted by krb5p, so their work cannot be compared"
	case obstacle == analyze.MostlyUndecoded:
		return "most calls are not decoded, so their work cannot be compared"
	case obstacle == analyze.MostlyNoReply:
		return "the capture has no reply to most calls, so their wait cannot be compared"
	case len(r.Runs.Runs) == 0:
		return "no work on files was selected, so there is nothing to compare"
	}
	return ""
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

func diffParties(c *compare.Comparison) [][]string {
	row := func(party event.Party, a, b int64) []string {
		return []string{partyLabels[party], units.Duration(a), units.Duration(b), signed(b - a)}
	}
	rows := [][]string{{"WHERE", "A", "B", "EXTRA"}}
	for _, party := range partiesOf(&c.A.Budget, &c.B.Budget) {
		rows = append(rows, row(party, c.A.Budget[party], c.B.Budget[party]))
	}
	return append(rows, row(OwnTime, c.A.Own(), c.B.Own()))
}

// diffSteps leaves its last column for bars, and returns the figure for each.
func diffSteps(c *compare.Comparison) (rows [][]string, extras []int64) {
	pair := func(a, b string) string { return a + " " + Arrow + " " + b }
	median := func(step runs.Step) string {
		return units.OrDash(step.Median() > 0, fmt.Sprintf("%.2f", float64(step.Median())/1e6))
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
