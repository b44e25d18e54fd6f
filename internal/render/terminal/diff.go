package terminal

import (
	"io"
	"strings"

	"github.com/nfssniff/nfssniff/internal/report"
)

const diffBar = 12 // columns for the largest difference

// Diff writes a comparison: the verdict, then the steps, which add up to the difference.
func Diff(w io.Writer, d *report.Diff, style Style) error {
	s := newScreen(style)
	for _, side := range d.Sides {
		s.prose(text{side.Label + "  ", strong}, side.Text, plain)
	}
	s.gap()
	s.prose(text{}, d.Title, strong)
	s.details(d.Details)
	s.gap()
	s.figureTable(d.Parties.Rows)
	s.gap()
	rows := make([][]string, len(d.Steps.Rows))
	for i, row := range d.Steps.Rows {
		for _, cell := range row {
			rows[i] = append(rows[i], s.withSymbols(cell))
		}
	}
	s.addBars(rows, d.Extras)
	s.figureTable(rows)
	s.gap()
	s.notes(d.Steps.Notes)
	if d.Warning != "" {
		s.prose(text{s.alert + " ", warning}, d.Warning, warning)
	}
	return s.writeTo(w)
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
