package calllist

import (
	"unsafe"

	"github.com/rivo/uniseg"
)

const (
	gap    = 2 // between columns
	indent = 4 // of a row's further lines
)

// layout places the cells of one row of text, and then its notes, of which the path is the first.
type layout struct {
	style   Style
	widths  [columns]int
	note    []byte // room to build a note in
	written int    // how far the line has got
	next    int    // where its next column begins
}

// appendCell puts a number at the right of its column, and a word at the left.
func (l *layout) appendCell(b []byte, column int, cell []byte, color string) []byte {
	b = l.makeRoom(b, l.widths[column])
	at := l.next
	if column <= frameColumn {
		at += l.widths[column] - len(cell)
	}
	l.next += l.widths[column] + gap
	return l.appendAt(b, at, cell, len(cell), color)
}

// appendNote never breaks the note, so a path that is longer than a line can still be copied.
func (l *layout) appendNote(b, note []byte, color string) []byte {
	width := len(note)
	if l.style.Width > 0 {
		width = uniseg.StringWidth(unsafe.String(unsafe.SliceData(note), len(note)))
	}
	b = l.makeRoom(b, width)
	b = l.appendAt(b, l.next, note, width, color)
	l.note, l.next = note, l.written+gap
	return b
}

// makeRoom begins another line if this one has no room for so much more.
func (l *layout) makeRoom(b []byte, width int) []byte {
	if l.style.Width > 0 && l.written > 0 && max(l.next, l.written+1)+width > l.style.Width {
		b = l.endRow(b)
		l.next = indent
	}
	return b
}

// appendAt pads the line up to a column, but leaves at least a space after a cell that was too wide.
func (l *layout) appendAt(b []byte, at int, text []byte, width int, color string) []byte {
	for range max(at-l.written, min(l.written, 1)) {
		b = append(b, ' ')
		l.written++
	}
	l.written += width
	if l.style.Color && color != "" {
		return append(append(append(b, color...), text...), reset...)
	}
	return append(b, text...)
}

func (l *layout) endRow(b []byte) []byte {
	l.written, l.next = 0, 0
	return append(b, '\n')
}
