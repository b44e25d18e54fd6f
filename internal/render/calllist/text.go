package calllist

import (
	"cmp"
	"io"
	"strconv"
	"unsafe"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

// The columns before the path, which comes last because it has any width.
const (
	timeColumn = iota
	tookColumn
	frameColumn
	clientColumn
	serverColumn
	procColumn
	statusColumn
	causeColumn
	columns
)

var headings = [columns]string{"TIME", "TOOK ms", "FRAME", "CLIENT", "SERVER", "PROC", "STATUS", "CAUSE"}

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

// table lays out rows without knowing those to come. When a cell outgrows its
// column, the column widens for good and the headings are written again.
type table struct {
	style  Style
	widths [columns]int
	cells  [columns][]byte
	headed bool
}

// NewText returns a writer of aligned columns.
func NewText(out io.Writer, style Style) Writer {
	t := &table{style: style, widths: [columns]int{10, 9, 6, 6, 6, 15, 8, 10}}
	return &lines{out: out, appendRow: t.appendRow}
}

func (t *table) appendRow(b []byte, r *Row) []byte {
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
func (t *table) fill(r *Row) {
	c := &t.cells
	for i := range c {
		c[i] = c[i][:0]
	}
	c[timeColumn] = units.AppendDecimal(c[timeColumn], r.Since/1000, 1e6)
	if r.Timed() {
		c[tookColumn] = units.AppendDecimal(c[tookColumn], r.Latency/1000, 1e3)
	}
	c[frameColumn] = strconv.AppendUint(c[frameColumn], r.Frame, 10)
	c[clientColumn] = append(c[clientColumn], r.Client...)
	c[serverColumn] = append(c[serverColumn], r.Server...)
	c[procColumn] = appendProc(c[procColumn], r)
	if r.Replied() {
		c[statusColumn] = append(c[statusColumn], r.StatusName()...)
	}
	if c[causeColumn] = append(c[causeColumn], r.Cause.String()...); r.CauseIsGuess() {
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

func (t *table) appendHeadings(b []byte) []byte {
	b = t.begin(b, bold)
	for i, heading := range headings {
		b = t.appendCell(b, i, []byte(heading))
	}
	return append(t.end(append(b, "PATH"...), bold), '\n')
}

func (t *table) appendCell(b []byte, column int, cell []byte) []byte {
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

func (t *table) appendPath(b, path []byte) []byte {
	// The text is copied to b before path changes, so path itself need not be.
	text := safe.Text(unsafe.String(unsafe.SliceData(path), len(path)))
	if t.style.ASCII {
		text = safe.ASCII(text)
	}
	return append(b, cmp.Or(text, "-")...)
}

// appendNotes adds what is true of too few rows to earn a column.
func (t *table) appendNotes(b []byte, r *Row) []byte {
	if r.MovesData() {
		b = strconv.AppendUint(append(t.begin(b, faint), "  "...), uint64(r.Bytes), 10)
		b = t.end(strconv.AppendUint(append(b, " B at "...), r.Offset, 10), faint)
	}
	if r.Delegated() {
		b = t.end(append(t.begin(b, faint), "  delegation"...), faint)
	}
	if t.style.Ops && len(r.Ops) > 0 {
		b = t.end(append(r.appendOps(append(t.begin(b, faint), "  ["...), ","), ']'), faint)
	}
	if r.Resends > 0 {
		b = t.end(strconv.AppendUint(append(t.begin(b, yellow), "  resent x"...), uint64(r.Resends), 10), yellow)
	}
	if !r.Replied() {
		b = t.end(append(append(t.begin(b, yellow), "  no reply: "...), r.Outcome()...), yellow)
	}
	return b
}

func (t *table) begin(b []byte, color string) []byte {
	if t.style.Color {
		return append(b, color...)
	}
	return b
}

func (t *table) end(b []byte, color string) []byte {
	if t.style.Color && color != "" {
		return append(b, reset...)
	}
	return b
}
