package htmlreport

import (
	"fmt"

	"github.com/nfssniff/nfssniff/internal/analyze/chart"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/report"
)

// leftOut says what the timelines lack.
func leftOut(drawn *chart.Chart, losses event.Losses) []string {
	var notes []string
	if sum := drawn.Summed; sum.Calls > 0 {
		notes = append(notes, fmt.Sprintf("Names: %s, with %s and %s of wait, have no row and cannot be searched for. They are summed as “others” in their directories.",
			report.CountFiles(sum), units.Plural(sum.Calls, "call"), units.Duration(sum.Wait)))
	}
	if losses.FoldedFiles > 0 && drawn.Summed.Calls > 0 {
		notes = append(notes, "The “others” include files that were forgotten while reading: see --max-files.")
	}
	if drawn.Step > 0 {
		notes = append(notes, fmt.Sprintf("Single calls: in each row, calls of one kind that began in the same %s are one mark. The latency plot has a dot for the slowest of them.",
			units.Duration(drawn.Step)))
	}
	if drawn.Partial > 0 {
		notes = append(notes, fmt.Sprintf("Earlier calls of %s that became costly only later: they are drawn with the “others”. All figures are exact.",
			units.Plural(drawn.Partial, "row")))
	}
	return notes
}
