package render

import (
	"slices"

	"github.com/nfssniff/nfssniff/internal/analyze/compare"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/pipeline"
)

// Words is a text report before its layout and without its lanes, so that
// another medium can say the same. Escape every string in it.
type Words struct {
	Header          []Remark
	Filter, Warning string

	Findings   []FindingWords
	Conclusion []Remark

	Runs, Breakdown, Procedures Table
	Naming                      []string // if paths are missing: a sentence, and then commands
	Health                      []Remark
}

// FindingWords is one entry of the verdict.
type FindingWords struct {
	diagnose.Group
	Title   string
	Details []Remark
}

// DiffWords is to a comparison what Words is to a report.
type DiffWords struct {
	Sides   []Remark
	Title   string
	Details []Remark
	Steps   Table   // its last column is empty
	Extras  []int64 // the difference in each row between the heading and the total
	Warning string
}

// Remark is a sentence, and the label before it if it has one.
type Remark struct {
	Label, Text string
	ink         ink
}

// Tone is "strong", "faint", "good", "warning" or "".
func (r Remark) Tone() string {
	return map[ink]string{strong: "strong", faint: "faint", good: "good", warning: "warning"}[r.ink]
}

// Table is a heading, the rows under it, and what they leave out. It may have no rows at all.
type Table struct {
	Rows  [][]string
	Notes []string
}

// Describe returns the words of a report.
func Describe(r *pipeline.Result) *Words {
	s := newScreen(Style{})
	w := &Words{
		Header: s.headerFacts(r), Filter: r.Filter, Warning: briefWarning(r),
		Conclusion: conclusion(r),
		Runs:       s.runTable(r), Breakdown: s.breakdownTable(r), Procedures: s.procedureTable(r.Summary),
		Naming: namingAdvice(r.Summary.Files),
		Health: slices.Concat(dataRemarks(r), healthRemarks(r), mountRemarks(r)),
	}
	for _, g := range diagnose.Groups(r.Findings) {
		title, _ := headline(g, len(r.Summary.Clients) > 1)
		w.Findings = append(w.Findings, FindingWords{g, title, findingDetails(g)})
	}
	if len(w.Findings) < len(r.Findings) {
		w.Conclusion = slices.Insert(w.Conclusion, 0, Remark{Text: groupingNote, ink: faint})
	}
	return w
}

// DescribeDiff returns the words of a comparison.
func DescribeDiff(c *compare.Comparison) *DiffWords { return newScreen(Style{}).describeDiff(c) }

// WorkWords returns the letter of a kind of work, what a legend calls it, and its name in JSON.
func WorkWords(work summary.Work) (letter, label, key string) {
	return looks[work].letter, looks[work].label, looks[work].json
}
