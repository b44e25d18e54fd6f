// Package report puts the figures of an analysis into words. Every sentence of a finding,
// a comparison or a prediction is made here, so text, JSON, HTML and the live screen agree.
//
// A report is a plain value. Its strings hold names as they came from the wire, so escape
// them before they are shown.
package report

import (
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/runs"
)

// These are a report's only characters outside ASCII. An Ellipsis begins its string, and
// an Arrow comes before any name from the wire.
const (
	Arrow    = "→"
	Ellipsis = "…"
)

// Report is a result with its words.
type Report struct {
	*analyze.Result

	Opening     []Remark // on the command of `run`
	SyscallRows []SyscallRow

	Header  []Remark
	Warning string // the first of Shortcomings, or ""

	Headline Remark // whether it is the network, the server or neither
	Bar      []Part // the time that the work took

	Findings   []Finding // those of the Result
	Entries    []Entry   // the same, grouped by kind
	Grouping   string    // a note on how they are grouped and overlap, or ""
	Conclusion []Remark  // what the wait went to

	ListedRuns                                           []*runs.Run // those of RunTable
	RunTable, BreakdownTable, ProcedureTable, ErrorTable Table
	Naming                                               []string // If paths are missing, it has a sentence and then commands.

	LinkRemarks, TransferRemarks             []Remark
	DataRemarks, HealthRemarks, MountRemarks []Remark
	DataDoubts                               []string // why the Ledger may lack some calls
	Symptoms                                 []Symptom
	Shortcomings                             []string // why the report is incomplete, in a few words each
	Recapture                                string   // a command that would avoid them, or ""
}

// Tone is how a remark is meant. A medium picks a colour for each.
type Tone string

// The tones.
const (
	Plain    Tone = ""
	Strong   Tone = "strong"
	Faint    Tone = "faint"
	Good     Tone = "good"
	Warning  Tone = "warning"
	Verbatim Tone = "verbatim" // a line to copy, which must not be broken
)

// Remark is a sentence, and the label before it if it has one.
type Remark struct {
	Label, Text string
	Tone        Tone
}

// Table is a heading, the rows under it, and notes on what they leave out. It may have no rows at all.
type Table struct {
	Rows  [][]string
	Notes []string
}

// New describes a result.
func New(result *analyze.Result) *Report {
	r := &Report{Result: result, Header: header(result.Summary), Conclusion: conclusion(result), MountRemarks: mountRemarks(result)}
	r.Headline, r.Bar = headline(result), workBar(result)
	r.LinkRemarks, r.TransferRemarks = append(hostRemarks(result.Summary), linkRemarks(result.Summary)...), transferRemarks(&result.Runs.Total)
	r.Findings = Describe(result.Findings)
	r.Entries, r.Grouping = Entries(result.Findings, len(result.Summary.Clients) > 1)
	r.Headline.Text += rivalry(r.Entries)
	r.Grouping = strings.TrimSpace(overlapNote(result) + " " + r.Grouping)
	r.addCommand()
	r.addRuns()
	r.BreakdownTable, r.ProcedureTable = breakdownTable(result), procedureTable(result.Summary)
	r.ErrorTable = errorTable(result.Summary)
	r.Naming = NamingAdvice(result.Summary.Files)
	r.addData()
	r.addHealth()
	return r
}
