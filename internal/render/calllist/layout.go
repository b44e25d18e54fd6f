package calllist

import (
	"bytes"
	"unsafe"

	"github.com/rivo/uniseg"
)

const (
	gap    = 2 // between columns
	indent = 4 // of a row's further lines

	none = "-" // stands in an empty cell
)

// layout places the cells of one row of text, and then its notes, of which the path is the first.
type layout struct {
	style   Style
	widths  [columns]int
	note    []byte // room to build a note in
	written int    // how far the line has got
	next    int    // where its next column begins
	tight   bool   // The usual row did not fit, so empty cells are blank and paths may be shortened.

	notes    []pendingNote // those that will follow the row's path
	noteText []byte
}

// pendingNote ends at an offset in layout.noteText.
type pendingNote struct {
	end   int
	color string
}

// appendCell puts a number at the right of its column, and a word at the left.
func (l *layout) appendCell(b []byte, column int, cell []byte, color string) []byte {
	if l.tight && string(cell) == none {
		l.next += l.widths[column] + gap
		return b
	}
	b = l.makeRoom(b, l.widths[column])
	at := l.next
	if column <= frameColumn {
		at += l.widths[column] - len(cell)
	}
	l.next += l.widths[column] + gap
	return l.appendAt(b, at, cell, len(cell), color)
}

// widthOf counts columns only if rows have a width to keep to.
func (l *layout) widthOf(text []byte) int {
	if l.style.Width == 0 {
		return len(text)
	}
	return uniseg.StringWidth(unsafe.String(unsafe.SliceData(text), len(text)))
}

// appendNote never breaks the note, so a path that is longer than a line can still be copied.
func (l *layout) appendNote(b, note []byte, color string) []byte {
	width := l.widthOf(note)
	b = l.makeRoom(b, width)
	b = l.appendAt(b, l.next, note, width, color)
	l.next = l.written + gap
	return b
}

// addNote keeps a note until the path has been placed.
func (l *layout) addNote(note []byte, color string) {
	l.note = note
	l.noteText = append(l.noteText, note...)
	l.notes = append(l.notes, pendingNote{len(l.noteText), color})
}

// takeNotes forgets the notes, and returns the room that they need.
func (l *layout) takeNotes() int {
	width := l.notesWidth()
	l.notes, l.noteText = l.notes[:0], l.noteText[:0]
	return width
}

func (l *layout) notesWidth() int { return l.widthOf(l.noteText) + gap*len(l.notes) }

func (l *layout) appendNotes(b []byte) []byte {
	start := 0
	for _, note := range l.notes {
		b = l.appendNote(b, l.noteText[start:note.end], note.color)
		start = note.end
	}
	l.takeNotes()
	return b
}

// appendPath shortens the path of a tight row so that the notes fit beside it, or else so that it fits itself.
func (l *layout) appendPath(b, path []byte) []byte {
	room := l.style.Width - max(l.next, l.written+1)
	switch {
	case len(path) == 0 && (l.tight || l.style.Width > 0 && room < len(none)):
		return b
	case len(path) == 0:
		path = append(path, none...)
	case l.tight:
		short := l.shorten(path, room-l.notesWidth())
		if short == nil {
			short = l.shorten(path, room)
		}
		if short != nil {
			path = short
		}
	}
	return l.appendNote(b, path, "")
}

// shorten leaves out a path's first directories until it fits. It returns nil if even the last name is too long.
func (l *layout) shorten(path []byte, room int) []byte {
	ellipsis := "…"
	if l.style.ASCII {
		ellipsis = "..."
	}
	for short := path; ; short = l.note {
		if l.widthOf(short) <= room {
			return short
		}
		slash := bytes.IndexByte(path[1:], '/')
		if slash < 0 {
			return nil
		}
		path = path[1+slash:]
		l.note = append(append(l.note[:0], ellipsis...), path...)
	}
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
