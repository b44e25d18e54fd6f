package calllist

import (
	"cmp"
	"io"
	"strconv"
	"unsafe"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// The columns before the path, which comes last because it has any width.
const (
	timeColumn = iota
	tookColumn
	frameColumn
	clientColumn
	serverColumn
	uidColumn
	procColumn
	statusColumn
	causeColumn
	columns
)

var headings = [columns]string{"TIME", "TOOK ms", "FRAME", "CLIENT", "SERVER", "UID", "PROC", "STATUS", "CAUSE"}

// fatih/color allocates for each string that it paints, so rows use the codes themselves.
const (
	bold   = "\x1b[1m"
	faint  = "\x1b[2m"
	red    = "\x1b[31m"
	yellow = "\x1b[33m"
	cyan   = "\x1b[36m"
	reset  = "\x1b[0m"
)

// Style says how text rows look.
type Style struct {
	Color, ASCII bool
	Ops          bool // list every operation of a COMPOUND
}

// aligned lays out rows without knowing those to come. When a cell outgrows its
// column, the column widens for good and the headings are written again.
type aligned struct {
	style  Style
	widths [columns]int
	cells  [columns][]byte
	headed bool
}

// NewText returns a writer of aligned columns.
func NewText(out io.Writer, style Style) Writer {
	t := &aligned{style: style, widths: [columns]int{10, 9, 6, 6, 6, 5, 15, 8, 10}}
	return &lines{out: out, appendRow: t.appendRow}
}

func (t *aligned) appendRow(b []byte, r *Row) []byte {
	t.fill(r)
	for i := range t.cells {
		if width := len(t.cells[i]); width > t.widths[i] {
			t.widths[i], t.headed = width, false
		}
	}
	if !t.headed {
		b, t.headed = t.appendHeadings(b), true
	}
	colors := [columns]string{frameColumn: faint, statusColumn: statusColor(r), causeColumn: cyan}
	for i := range t.cells {
		b = t.end(t.appendCell(t.begin(b, colors[i]), i, t.cells[i]), colors[i])
	}
	return append(t.appendNotes(t.appendPath(b, r.Path), r), '\n')
}

// fill sets the cells. None is empty or has a space, so awk can split a row.
func (t *aligned) fill(r *Row) {
	c := &t.cells
	for i := range c {
		c[i] = c[i][:0]
	}
	c[timeColumn] = units.AppendDecimal(c[timeColumn], r.Since/1000, 1e6)
	if r.Outcome == exchange.Unanswered { // It took longer than it was seen to wait.
		c[tookColumn] = append(c[tookColumn], '>')
	}
	if took := r.Took(); took >= 0 {
		c[tookColumn] = units.AppendDecimal(c[tookColumn], took/1000, 1e3)
	}
	c[frameColumn] = strconv.AppendUint(c[frameColumn], r.Frame, 10)
	c[clientColumn] = append(append(c[clientColumn], r.Machine.Prefix()...), r.Client...)
	c[serverColumn] = append(c[serverColumn], r.Server...)
	if r.Is(event.HasUID) {
		c[uidColumn] = strconv.AppendUint(c[uidColumn], uint64(r.UID), 10)
	}
	c[procColumn] = appendProc(c[procColumn], r)
	c[statusColumn] = append(c[statusColumn], r.statusName()...)
	c[causeColumn] = append(c[causeColumn], r.Cause.String()...)
	if r.causeIsGuess() {
		c[causeColumn] = append(c[causeColumn], '?')
	}
	for i := range c {
		if len(c[i]) == 0 {
			c[i] = append(c[i], '-')
		}
	}
}

// appendProc names the program too, unless that is NFSv3.
func appendProc(b []byte, r *Row) []byte {
	switch {
	case r.Program != decode.NFS:
		b = append(append(b, r.Program.String()...), '.')
	case r.Version.Major != 3:
		b = append(r.Version.Append(append(b, "nfs"...)), '.')
	}
	return append(b, r.Proc.String()...)
}

func statusColor(r *Row) string {
	if r.Status.Failed() {
		return red
	}
	return ""
}

func (t *aligned) appendHeadings(b []byte) []byte {
	b = t.begin(b, bold)
	for i, heading := range headings {
		b = t.appendCell(b, i, []byte(heading))
	}
	return append(t.end(append(b, "PATH"...), bold), '\n')
}

func (t *aligned) appendCell(b []byte, column int, cell []byte) []byte {
	padding := t.widths[column] - len(cell)
	if column <= frameColumn {
		return append(append(appendSpaces(b, padding), cell...), "  "...)
	}
	return appendSpaces(append(b, cell...), padding+2)
}

func appendSpaces(b []byte, n int) []byte {
	for range n {
		b = append(b, ' ')
	}
	return b
}

func (t *aligned) appendPath(b, path []byte) []byte {
	// The text is copied to b before path changes, so path itself need not be.
	return t.appendText(b, cmp.Or(unsafe.String(unsafe.SliceData(path), len(path)), "-"))
}

func (t *aligned) appendText(b []byte, raw string) []byte {
	text := safe.Text(raw)
	if t.style.ASCII {
		text = safe.ASCII(text)
	}
	return append(b, text...)
}

// appendCaller is like "tar[4121] close". One that is inferred has a question mark, as a cause has.
func (t *aligned) appendCaller(b []byte, c *note.Caller) []byte {
	b = t.appendText(append(t.begin(b, cyan), "  "...), c.Command)
	b = append(strconv.AppendUint(append(b, '['), uint64(c.PID), 10), ']')
	if c.Inferred {
		b = append(b, '?')
	}
	if c.Syscall != "" {
		b = t.appendText(append(b, ' '), c.Syscall)
	}
	return t.end(b, cyan)
}

// appendNotes adds what is true of too few rows to earn a column.
func (t *aligned) appendNotes(b []byte, r *Row) []byte {
	if r.Caller != nil {
		b = t.appendCaller(b, r.Caller)
	}
	if r.movesData() {
		b = strconv.AppendUint(append(t.begin(b, faint), "  "...), uint64(r.Bytes), 10)
		b = t.end(strconv.AppendUint(append(b, " B at "...), r.Offset, 10), faint)
	}
	if r.Flags&decode.Delegated != 0 {
		b = t.end(append(t.begin(b, faint), "  delegation"...), faint)
	}
	if t.style.Ops && len(r.Ops) > 0 {
		b = t.end(append(r.appendOps(append(t.begin(b, faint), "  ["...), ","), ']'), faint)
	}
	if r.Resends > 0 {
		b = t.end(strconv.AppendUint(append(t.begin(b, yellow), "  resent x"...), uint64(r.Resends), 10), yellow)
	}
	if r.Is(event.Interrupted) {
		b = t.end(append(t.begin(b, yellow), "  in an outage"...), yellow)
	}
	if r.Status == decode.NoReply {
		b = t.end(append(append(t.begin(b, yellow), "  no reply: "...), outcomeNames[r.Outcome]...), yellow)
	}
	return b
}

func (t *aligned) begin(b []byte, color string) []byte {
	if t.style.Color {
		return append(b, color...)
	}
	return b
}

func (t *aligned) end(b []byte, color string) []byte {
	if t.style.Color && color != "" {
		return append(b, reset...)
	}
	return b
}
