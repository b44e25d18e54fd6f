package report

import (
	"fmt"
	"strings"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

func programName(program decode.Program, version event.Version) string {
	return fmt.Sprintf("%s v%s", strings.ToUpper(program.String()), version)
}

// procedureTable names a program only in its first row.
func procedureTable(sum *summary.Summary) Table {
	if len(sum.Procedures) == 0 {
		return Table{}
	}
	rows := [][]string{{"PROGRAM", "PROCEDURE", "CALLS", "SHARE", "ERRORS", "BYTES", "WAIT", "P50", "P99", "MAX"}}
	previous := ""
	for _, p := range sum.Procedures {
		latency := func(nanos int64) string { return units.OrDash(p.Timed > 0, units.Duration(nanos)) }
		program := programName(p.Program, p.Version)
		row := []string{
			program, p.Proc.String(), units.Count(p.Calls), units.Percent(p.Calls, p.ProgramCalls), units.OrDash(p.Errors > 0, units.Count(p.Errors)),
			units.Bytes(p.Traffic), units.OrDash(p.Wait > 0, units.Duration(p.Wait)), latency(p.P50), latency(p.P99), latency(p.Max),
		}
		if program == previous {
			row[0] = ""
		}
		rows, previous = append(rows, row), program
	}
	var notes phrases
	notes.add(sum.UnlistedCalls > 0, fmt.Sprintf("%s and %s of other procedures", Ellipsis, units.Plural(sum.UnlistedCalls, "call")))
	notes.add(sum.Everything.Calls > sum.NFS.Calls, fmt.Sprintf("%s in all, %s of them NFS", units.Plural(sum.Everything.Calls, "call"), units.Count(sum.NFS.Calls)))
	return Table{rows, notes}
}
