package calllist

import (
	"io"
	"slices"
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
	Width        int  // Rows are made to fit it, or else go on in the next line. With 0, every row is one line.
}

// The first rows are held back, up to either limit, so that the columns can be made to fit them.
const (
	measuredRows      = 5000
	measuredPathBytes = 4 << 20
)

// roomyWidths leave room for the rows that come after those.
var roomyWidths = [columns]int{12, 9, 9, 15, 15, 5, 18, 11, 12}

// aligned writes rows under one line of headings, so its columns never move. A later cell that is
// too wide takes the room from the padding of the next ones.
type aligned struct {
	lines
	layout
	cells     [columns][]byte
	held      []Row
	pathBytes int // of those
	measured  bool
	folds     [columns]fold
	path      []byte // room to build the path in
}

// NewText returns a writer of aligned columns.
func NewText(out io.Writer, style Style) Writer {
	t := &aligned{layout: layout{style: style}}
	t.lines = lines{out: out, appendRow: t.appendCall}
	for i, heading := range headings {
		t.widths[i] = len(heading)
	}
	return t
}

func (t *aligned) Write(r *Row) error {
	if t.measured {
		return t.lines.Write(r)
	}
	t.fill(r)
	for i, cell := range t.cells {
		t.widths[i] = max(t.widths[i], len(cell))
	}
	t.held = append(t.held, *r)
	t.held[len(t.held)-1].Path = slices.Clone(r.Path)
	t.pathBytes += len(r.Path)
	if len(t.held) < measuredRows && t.pathBytes < measuredPathBytes {
		return nil
	}
	return t.hurry()
}

// hurry writes the held rows although more may come.
func (t *aligned) hurry() error {
	if len(t.held) == 0 {
		return nil
	}
	measured := t.widths
	for i, roomy := range roomyWidths {
		t.widths[i] = max(t.widths[i], roomy)
	}
	if !t.fits(t.usualRest()) {
		t.widths = measured
	}
	return t.End()
}

// End writes the held rows under their headings. An output with no rows has no headings either.
func (t *aligned) End() error {
	if len(t.held) > 0 {
		t.tighten()
		t.measured = true
		t.header = t.appendHeadings(t.appendUsual(nil))
	}
	held := t.held
	t.held = nil
	for i := range held {
		if err := t.lines.Write(&held[i]); err != nil {
			return err
		}
	}
	return t.lines.End()
}

func (t *aligned) appendCall(b []byte, r *Row) []byte {
	t.fill(r)
	colors := [columns]string{frameColumn: faint, statusColumn: statusColor(r), causeColumn: cyan}
	for i, cell := range t.cells {
		if t.folds[i].folded {
			t.noteUnusual(i, colors[i])
		} else {
			b = t.appendCell(b, i, cell, colors[i])
		}
	}
	t.addNotes(r)
	// The text is copied before the path changes, so the path itself need not be.
	t.path = t.appendText(t.path[:0], unsafe.String(unsafe.SliceData(r.Path), len(r.Path)))
	return t.endRow(t.appendNotes(t.appendPath(b, t.path)))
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
			c[i] = append(c[i], none...)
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
	for i, heading := range headings {
		if !t.folds[i].folded {
			b = t.appendCell(b, i, []byte(heading), bold)
		}
	}
	return t.endRow(t.appendNote(b, []byte("PATH"), bold))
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
	b = append(strconv.AppendUint(append(t.appendText(b, c.Command), '['), uint64(c.PID), 10), ']')
	if c.Inferred {
		b = append(b, '?')
	}
	if c.Syscall != "" {
		b = t.appendText(append(b, ' '), c.Syscall)
	}
	return b
}

// addNotes adds what is true of too few rows to earn a column.
func (t *aligned) addNotes(r *Row) {
	if r.Caller != nil {
		t.addNote(t.appendCaller(t.note[:0], r.Caller), cyan)
	}
	if r.movesData() {
		size := strconv.AppendUint(t.note[:0], uint64(r.Bytes), 10)
		t.addNote(strconv.AppendUint(append(size, " B at "...), r.Offset, 10), faint)
	}
	if r.Flags&decode.Delegated != 0 {
		t.addNote(append(t.note[:0], "delegation"...), faint)
	}
	if t.style.Ops && len(r.Ops) > 0 {
		t.addNote(append(r.appendOps(append(t.note[:0], '['), ","), ']'), faint)
	}
	if r.Resends > 0 {
		t.addNote(strconv.AppendUint(append(t.note[:0], "resent x"...), uint64(r.Resends), 10), yellow)
	}
	if r.Is(event.Interrupted) {
		t.addNote(append(t.note[:0], "in an outage"...), yellow)
	}
	if r.Status == decode.NoReply {
		t.addNote(append(append(t.note[:0], "no reply: "...), outcomeNames[r.Outcome]...), yellow)
	}
}
