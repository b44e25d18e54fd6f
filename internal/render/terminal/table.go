package terminal

import (
	"slices"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/report"
)

const (
	leastNameWidth = 24 // Names are never shortened to less than this to make room for figures.
	leastWordWidth = 18 // A column of words is never wrapped to less than this.
)

// table is rows of a name and figures, under a row of headings.
type table struct {
	rows    [][]text // A row of one cell is a heading within the table.
	paths   bool     // The names are paths, which may be shortened.
	endText bool     // The last column is words, which go left and may wrap.
}

// newTable gives the first row an ink.
func newTable(rows [][]string, heading ink) table {
	var t table
	for _, row := range rows {
		var cells []text
		for _, cell := range row {
			cells = append(cells, text{cell, heading})
		}
		t.rows, heading = append(t.rows, cells), plain
	}
	return t
}

// table writes every cell in full. On a narrow screen the columns first move closer, and then
// those that still do not fit follow in a second block, with the names repeated.
func (s *screen) table(t table) {
	widths := make([]int, len(t.rows[0]))
	for _, row := range t.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], width(cell.s))
		}
	}
	for widths[len(widths)-1] == 0 { // The bars of a comparison found no room.
		widths, t.endText = widths[:len(widths)-1], false
	}
	least := slices.Clone(widths)
	least[0] = min(least[0], leastNameWidth, s.Width/2)
	if last := len(least) - 1; t.endText {
		least[last] = min(least[last], leastWordWidth)
	}
	gap := 2
	if tight := spanOf(least, 1); spanOf(least, gap) > s.Width && tight <= s.Width {
		gap = 1
	}
	for from := 1; from < len(widths); {
		to := from + 1
		for to < len(widths) && least[0]+gap+spanOf(least[from:to+1], gap) <= s.Width {
			to++
		}
		// The names have the first claim on what is left, and the words the second.
		block := slices.Concat([]int{0}, least[from:to])
		block[0] = t.nameWidth(widths[0], s.Width-spanOf(block, gap), widths[to-1]-least[to-1])
		block[len(block)-1] += min(s.Width-spanOf(block, gap), widths[to-1]-least[to-1])
		if from > 1 {
			s.gap()
		}
		for _, row := range t.rows {
			if len(row) == 1 {
				s.line(row...)
				continue
			}
			s.tableRow(slices.Concat(row[:1], row[from:to]), block, gap, table{paths: t.paths, endText: t.endText && to == len(widths)})
		}
		from = to
	}
}

// nameWidth is how much of room the names take. If the widest does not fit anyway, they leave the words
// what those lack: paths by getting shorter, and other names by taking only what those that fit need.
func (t table) nameWidth(widest, room, lacking int) int {
	if widest <= room || lacking == 0 {
		return min(widest, room)
	}
	if t.paths {
		return max(room-lacking, min(room, leastNameWidth))
	}
	needed := 0
	for _, row := range t.rows {
		if width(row[0].s) <= room {
			needed = max(needed, width(row[0].s))
		}
	}
	return max(room-lacking, needed)
}

// spanOf is the width of some columns with the gaps between them.
func spanOf(widths []int, gap int) int {
	span := -gap
	for _, w := range widths {
		span += w + gap
	}
	return span
}

func (s *screen) tableRow(cells []text, widths []int, gap int, t table) {
	above, name := s.placeName(cells[0].s, t.paths, widths[0])
	if above != "" {
		s.line(text{above, cells[0].ink})
	}
	line := []text{{padRight(name, widths[0]), cells[0].ink}}
	for i := 1; i < len(cells); i++ {
		if i < len(cells)-1 || !t.endText {
			line = extend(line, padLeft(cells[i].s, widths[i]+gap), cells[i].ink)
			continue
		}
		indent := spaces(widthOf(line))
		for n, words := range Wrap(cells[i].s, widths[i]) {
			if n > 0 {
				s.line(line...)
				line = []text{indent}
			}
			line = extend(line, spaces(gap).s+words, cells[i].ink)
		}
	}
	s.line(line...)
}

// figureTable writes a table whose last column is words.
func (s *screen) figureTable(rows [][]string) {
	t := newTable(rows, faint)
	t.endText = true
	s.table(t)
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

// breakdown writes the table of --by.
func (s *screen) breakdown(r *report.Report) {
	if len(r.BreakdownTable.Rows) == 0 {
		return
	}
	t, key := newTable(r.BreakdownTable.Rows, strong), r.Breakdown.Key
	t.endText, t.paths = true, key == summary.PerFile || key == summary.PerDir
	for _, row := range t.rows {
		row[0].s = s.clean(row[0].s)
	}
	s.table(t)
	s.endTable(r.BreakdownTable)
}

// procedures writes a block for each program and version, under one heading.
func (s *screen) procedures(procedures report.Table) {
	if len(procedures.Rows) == 0 {
		return
	}
	var t table
	all, errors := newTable(procedures.Rows, strong).rows, slices.Index(procedures.Rows[0], "ERRORS")
	for i, row := range all {
		switch {
		case i == 0:
			row[1].s = all[1][0].s // The first program's name stands among the headings.
		case i > 1 && row[0].s != "":
			t.rows = append(t.rows, []text{{row[0].s, strong}})
		}
		if i > 0 {
			row[1].s = "  " + row[1].s
		}
		if i > 0 && row[errors].s != "-" {
			row[errors].ink = warning
		}
		t.rows = append(t.rows, row[1:])
	}
	s.table(t)
	s.endTable(procedures)
}

func (s *screen) endTable(t report.Table) {
	for _, note := range t.Notes {
		s.note(s.withSymbols(note))
	}
	s.gap()
}
