package terminal

import (
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/internal/report"
)

// figureTable writes a table under its heading. The first and last columns go left, and the others right.
func (s *screen) figureTable(rows [][]string) {
	widths := columnWidths(rows)
	in, last := faint, len(widths)-1
	for _, row := range rows {
		line := padRight(row[0], widths[0])
		for i := 1; i < last; i++ {
			line += padLeft(row[i], widths[i]+2)
		}
		s.line(text{s.keepStart(strings.TrimRight(line+"  "+row[last], " "), s.Width), in})
		in = plain
	}
}

func columnWidths(rows [][]string) []int {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell))
		}
	}
	return widths
}

// breakdown writes the table of --by. A narrow screen loses its last columns.
func (s *screen) breakdown(t report.Table) {
	const leastNameWidth = 24 // Columns are dropped to keep this much of the names.
	if len(t.Rows) == 0 {
		return
	}
	rows := make([][]string, len(t.Rows))
	for i, row := range t.Rows {
		rows[i] = append([]string{s.clean(row[0])}, row[1:]...)
	}
	widths := columnWidths(rows)
	shown, room := 1, s.Width
	for ; shown < len(widths) && room-widths[shown]-2 >= min(widths[0], leastNameWidth); shown++ {
		room -= widths[shown] + 2
	}
	nameWidth, in := min(widths[0], room), strong
	for _, row := range rows {
		line := padRight(s.shorten(row[0], nameWidth), nameWidth)
		for i := 1; i < shown; i++ {
			if i == len(row)-1 {
				line += "  " + row[i]
			} else {
				line += padLeft(row[i], widths[i]+2)
			}
		}
		s.line(text{line, in})
		in = plain
	}
	s.endTable(t)
}

// leastNeeded lists the procedures' columns in the order in which a narrow screen loses them.
var leastNeeded = []string{"WAIT", "SHARE", "BYTES", "MAX", "ERRORS", "P99", "P50"}

// procedures writes a block for each program and version, under one heading.
func (s *screen) procedures(t report.Table) {
	if len(t.Rows) == 0 {
		return
	}
	titles, widths, nameWidth := t.Rows[0], columnWidths(t.Rows), 0
	for _, row := range t.Rows[1:] {
		nameWidth = max(nameWidth, len(row[0]), 2+len(row[1]))
	}
	room := s.Width - nameWidth
	for _, w := range widths[2:] {
		room -= w + 2
	}
	for i := 0; room < 0 && i < len(leastNeeded); i++ {
		column := slices.Index(titles, leastNeeded[i])
		room += widths[column] + 2
		widths[column] = 0
	}
	cells := func(name string, row []string) []text {
		line := []text{{s: padRight(name, nameWidth)}}
		for i := 2; i < len(row); i++ {
			cell := text{s: padLeft(row[i], widths[i]+2)}
			if titles[i] == "ERRORS" && row[i] != "-" {
				cell.ink = warning
			}
			if widths[i] > 0 {
				line = append(line, cell)
			}
		}
		return line
	}
	heading := ""
	for _, cell := range cells(t.Rows[1][0], titles) {
		heading += cell.s
	}
	s.line(text{heading, strong})
	for i, row := range t.Rows[1:] {
		if i > 0 && row[0] != "" {
			s.line(text{row[0], strong})
		}
		s.line(cells("  "+row[1], row)...)
	}
	s.endTable(t)
}

func (s *screen) endTable(t report.Table) {
	for _, note := range t.Notes {
		s.note(s.withSymbols(note))
	}
	s.gap()
}
