package calllist

import (
	"slices"
	"strings"
)

// fold says whether a column has given its room to the path. A row then has a note only if its cell is not the usual one.
type fold struct {
	folded bool
	usual  string
}

// foldable are the columns that can give way, the first one first. One with a label does so only if most
// rows agree, and a line above the headings says on what. The others' cells explain themselves.
var foldable = []int{causeColumn, uidColumn, serverColumn, clientColumn, statusColumn}

var (
	labels     = [columns]string{clientColumn: "client", serverColumn: "server", uidColumn: "uid"}
	usualCells = [columns]string{statusColumn: "OK", causeColumn: none}
)

// usual returns the least width that is enough for nine tenths of the held rows.
func (t *aligned) usual(widthOf func(*Row) int) int {
	widths := make([]int, len(t.held))
	for i := range t.held {
		widths[i] = widthOf(&t.held[i])
	}
	slices.Sort(widths)
	return widths[len(widths)*9/10]
}

// usualRest is the room that the usual row needs for its path and notes.
func (t *aligned) usualRest() int {
	return t.usual(func(r *Row) int {
		t.addNotes(r)
		return max(t.widthOf(r.Path), len("PATH")) + t.takeNotes()
	})
}

// fits reports whether a line has room for the columns and so much more.
func (t *aligned) fits(rest int) bool {
	for i, width := range t.widths {
		if !t.folds[i].folded {
			rest += width + gap
		}
	}
	return t.style.Width == 0 || rest <= t.style.Width
}

// tighten folds columns until the usual one of the held rows fits a line.
func (t *aligned) tighten() {
	rest := t.usualRest()
	t.tight = !t.fits(rest)
	if !t.tight {
		return
	}
	t.widths[procColumn] = t.usual(func(r *Row) int { return max(len(appendProc(nil, r)), len(headings[procColumn])) })
	for _, column := range foldable {
		if !t.fits(rest) {
			t.folds[column] = t.foldOf(column)
		}
	}
}

func (t *aligned) foldOf(column int) fold {
	if labels[column] == "" {
		return fold{true, usualCells[column]}
	}
	counts, commonest := map[string]int{}, ""
	for i := range t.held {
		t.fill(&t.held[i])
		cell := string(t.cells[column])
		counts[cell]++
		if counts[cell] > counts[commonest] {
			commonest = cell
		}
	}
	return fold{counts[commonest]*3 >= len(t.held)*2, commonest}
}

// appendFact words a cell as a note, such as "uid 1000" or "no uid".
func appendFact[Cell string | []byte](b []byte, column int, cell Cell) []byte {
	switch label := labels[column]; {
	case string(cell) == none:
		return append(append(b, "no "...), label...)
	case label != "":
		b = append(append(b, label...), ' ')
	}
	return append(b, cell...)
}

// noteUnusual leaves a missing status to the note that says why there is no reply.
func (t *aligned) noteUnusual(column int, color string) {
	cell := t.cells[column]
	if string(cell) != t.folds[column].usual && (string(cell) != none || labels[column] != "") {
		t.addNote(appendFact(t.note[:0], column, cell), color)
	}
}

// appendUsual says what the folded columns hold in a row that has no note of them.
func (t *aligned) appendUsual(b []byte) []byte {
	for column, f := range t.folds {
		if f.folded && labels[column] != "" {
			t.addNote(appendFact(nil, column, f.usual), faint)
		} else if f.folded && f.usual != none {
			t.addNote([]byte(strings.ToLower(headings[column])+" "+f.usual), faint)
		}
	}
	if len(t.notes) == 0 {
		return b
	}
	return t.endRow(t.appendNotes(t.appendNote(b, []byte("Unless noted:"), faint)))
}
