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
	rows := [][]string{{"SYSTEM CALL", "WAIT", " NFS CALLS"}}
	for _, row := range r.SyscallRows {
		rows = append(rows, []string{s.clean(row.Name), " " + row.Wait, row.Calls})
	}
	room := max(min(s.Width-spanOf(columnWidths(rows), 2)-2, syscallBarWidth), 0)
	t := newTable(rows, strong)
	t.endText, t.rows[0] = true, append(t.rows[0], text{})
	for i, row := range r.SyscallRows {
		halves := int(math.Round(2 * row.Share * float64(room)))
		t.rows[i+1] = append(t.rows[i+1], text{strings.Repeat(s.fills[0], halves/2) + strings.Repeat(s.half, halves%2), warning})
	}
	s.table(t)
	s.gap()
}
