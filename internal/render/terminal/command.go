package terminal

import (
	"math"
	"strings"

	"github.com/nfssniff/nfssniff/internal/report"
)

// syscallBarWidth is that of the longest wait.
const syscallBarWidth = 24

// command writes what the command of `run` waited for.
func (s *screen) command(r *report.Report) {
	for _, remark := range r.Opening {
		s.prose(text{}, remark.Text, inks[remark.Tone])
	}
	s.gap()
	if len(r.SyscallRows) == 0 {
		return
	}
	rows := [][]string{{"SYSTEM CALL", "WAIT", "NFS CALLS"}}
	for _, row := range r.SyscallRows {
		rows = append(rows, []string{s.clean(row.Name), row.Wait, row.Calls})
	}
	widths := columnWidths(rows)
	for i, row := range rows {
		figures := padRight(row[0], widths[0]) + padLeft(row[1], widths[1]+3) + padLeft(row[2], widths[2]+3) + "  "
		if i == 0 {
			s.line(text{figures, strong})
			continue
		}
		halves := int(math.Round(2 * r.SyscallRows[i-1].Share * float64(max(min(s.Width-width(figures), syscallBarWidth), 0))))
		s.line(text{s: figures}, text{strings.Repeat(s.fills[0], halves/2) + strings.Repeat(s.half, halves%2), warning})
	}
	s.gap()
}
