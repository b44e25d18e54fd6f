package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

// procColumn is a column of the table of procedures.
type procColumn struct {
	title string
	need  int // on a narrow screen, the lowest goes first
	of    func(summary.Procedure) string
}

var procColumns = []procColumn{
	{"CALLS", 8, func(p summary.Procedure) string { return units.Count(p.Calls) }},
	{"SHARE", 2, func(p summary.Procedure) string { return units.Percent(p.Calls, p.ProgramCalls) }},
	{"ERRORS", 5, func(p summary.Procedure) string { return orDash(p.Errors > 0, units.Count(p.Errors)) }},
	{"BYTES", 3, func(p summary.Procedure) string { return units.Bytes(p.Traffic) }},
	{"WAIT", 1, func(p summary.Procedure) string { return orDash(p.Wait > 0, units.Duration(p.Wait)) }},
	{"P50", 7, func(p summary.Procedure) string { return orDash(p.Timed > 0, units.Duration(p.P50)) }},
	{"P99", 6, func(p summary.Procedure) string { return orDash(p.Timed > 0, units.Duration(p.P99)) }},
	{"MAX", 4, func(p summary.Procedure) string { return orDash(p.Timed > 0, units.Duration(p.Max)) }},
}

func programName(p summary.Procedure) string {
	return fmt.Sprintf("%s v%s", strings.ToUpper(p.Program.String()), p.Version)
}

// procedures writes a block for each program and version, under one heading.
func (s *screen) procedures(sum *summary.Summary) {
	if len(sum.Procedures) == 0 {
		return
	}
	nameWidth := 0
	for _, p := range sum.Procedures {
		nameWidth = max(nameWidth, len(programName(p)), 2+len(p.Proc.String()))
	}
	columns, widths := fitColumns(sum.Procedures, s.Width-nameWidth)
	program := ""
	for _, p := range sum.Procedures {
		if name := programName(p); name != program {
			heading := padRight(name, nameWidth)
			for i := 0; program == "" && i < len(columns); i++ {
				heading += padLeft(columns[i].title, widths[i])
			}
			s.line(text{heading, strong})
			program = name
		}
		row := []text{{s: padRight("  "+p.Proc.String(), nameWidth)}}
		for i, column := range columns {
			cell := text{s: padLeft(column.of(p), widths[i])}
			if column.title == "ERRORS" && p.Errors > 0 {
				cell.ink = warning
			}
			row = append(row, cell)
		}
		s.line(row...)
	}
	s.notes(s.procedureNotes(sum))
	s.gap()
}

func (s *screen) procedureNotes(sum *summary.Summary) []string {
	var notes []string
	if sum.UnlistedCalls > 0 {
		notes = append(notes, fmt.Sprintf("%s and %s of other procedures", s.ellipsis, units.Plural(sum.UnlistedCalls, "call")))
	}
	if sum.Everything.Calls > sum.NFS.Calls {
		notes = append(notes, fmt.Sprintf("%s in all, %s of them NFS", units.Plural(sum.Everything.Calls, "call"), units.Count(sum.NFS.Calls)))
	}
	return notes
}

// procedureTable has every column, and a program's name only in its first row.
func (s *screen) procedureTable(sum *summary.Summary) Table {
	if len(sum.Procedures) == 0 {
		return Table{}
	}
	heading := []string{"PROGRAM", "PROCEDURE"}
	for _, column := range procColumns {
		heading = append(heading, column.title)
	}
	t := Table{Rows: [][]string{heading}, Notes: s.procedureNotes(sum)}
	for i, p := range sum.Procedures {
		row := []string{programName(p), p.Proc.String()}
		if i > 0 && programName(sum.Procedures[i-1]) == row[0] {
			row[0] = ""
		}
		for _, column := range procColumns {
			row = append(row, column.of(p))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// fitColumns drops columns until the others fit. Widths include the gap before.
func fitColumns(procs []summary.Procedure, room int) ([]procColumn, []int) {
	columns := slices.Clone(procColumns)
	for need := 1; ; need++ {
		widths, total := make([]int, len(columns)), 0
		for i, column := range columns {
			widths[i] = len(column.title) + 2
			for _, p := range procs {
				widths[i] = max(widths[i], len(column.of(p))+2)
			}
			total += widths[i]
		}
		if total <= room || len(columns) == 1 {
			return columns, widths
		}
		columns = slices.DeleteFunc(columns, func(c procColumn) bool { return c.need == need })
	}
}
