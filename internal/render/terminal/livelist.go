package terminal

import (
	"fmt"
	"sort"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/report"
)

// List is what the rows of the live screen are of.
type List uint8

// The lists, in the order in which Tab shows them.
const (
	FileList List = iota
	ClientList
	UserList
	ProcessList
	Lists // how many there are
)

// Next returns the list that is so many further on, in a circle.
func (l List) Next(steps int) List { return List((int(l) + steps + int(Lists)) % int(Lists)) }

var listWords = [Lists]struct{ one, many, filtered, unnamed string }{
	FileList:    {"file", "files", "paths", ""},
	ClientList:  {"client", "clients", "clients", ""},
	UserList:    {"user", "users", "users", "No call of the last minute has a uid. Only a mount with sec=sys sends the user's number with each call."},
	ProcessList: {"process", "processes", "processes", "No call of the last minute has a process. Only a capture on the client, taken as root, can name processes."},
}

// ActorLane is the work of a client, a user or a process in the last minute.
type ActorLane struct {
	Name string // raw bytes
	summary.Group
}

// Actors is a list of clients, users or processes.
type Actors struct {
	Lanes       []ActorLane // the busiest first
	LeftOut     summary.Totals
	RowsLeftOut int
	Unnamed     bool // There were calls, but none says whose it is.
}

// listTable returns the rows of the list that is shown.
func (v liveScreen) listTable() laneTable {
	t := laneTable{title: strings.ToUpper(listWords[v.List].one)}
	if v.List == FileList {
		t = v.fileTable(v.Summary)
	}
	for _, lane := range v.Actors.Lanes {
		t.rows = append(t.rows, laneRow{v.clean(lane.Name), lane.Group})
	}
	t.figures = v.figures(v.Summary.Sort, waitFigure, callsFigure, dataFigure)
	return t
}

// These go before the names in the list.
const selected, unselected = "> ", "  "

// rowsInSight returns the first row to show and how many fit in so many lines. The selected one is among them.
func (v liveScreen) rowsInSight(l *laneLayout, t laneTable, lines int) (first, rows int) {
	linesBefore := make([]int, len(t.rows)+1)
	for i, row := range t.rows {
		above, _ := l.placeName(row.name, t.paths, l.nameWidth-len(selected))
		linesBefore[i+1] = linesBefore[i] + 1 + len(Wrap(above, v.Width-len(selected)))
	}
	// firstFor is the earliest row from which all those before end fit.
	firstFor := func(end int) int { return sort.SearchInts(linesBefore, linesBefore[end]-lines) }
	first = max(min(max(v.Scroll, firstFor(min(v.Selected+1, len(t.rows)))), v.Selected, firstFor(len(t.rows))), 0)
	return first, max(sort.SearchInts(linesBefore, linesBefore[first]+lines+1)-1-first, 1)
}

// drawList writes some rows of the table from first on, and what they leave out.
func (v liveScreen) drawList(l *laneLayout, t laneTable, first, rows int) {
	if len(t.rows) > 0 {
		l.heading(t)
	}
	var hidden summary.Totals
	for i, row := range t.rows {
		if i < first || i >= first+rows {
			hidden.Add(row.Totals)
			continue
		}
		mark, in := unselected, plain
		if i == v.Selected {
			mark, in = selected, marked
		}
		above, name := l.placeName(row.name, t.paths, l.nameWidth-len(mark))
		if above != "" {
			l.line(text{mark + above, in})
			mark = unselected
		}
		left := l.left(mark+name, t.values(row))
		l.line(append([]text{{strings.TrimSuffix(left, "  "), in}, spaces(2)}, l.letters(row.Lane, true)...)...)
	}
	what, rest := v.leftOut(hidden, max(len(t.rows)-rows, 0))
	if rest.Calls > 0 || rest.Wait > 0 {
		l.line(text{fmt.Sprintf("%s and %s: %s, %s", l.ellipsis, what, units.Plural(rest.Calls, "call"), units.Duration(rest.Wait)), faint})
	}
}

// leftOut adds the rows that are out of sight to those that cannot be scrolled to, and says what they all are.
func (v liveScreen) leftOut(hidden summary.Totals, rows int) (what string, rest summary.Totals) {
	rest = hidden
	if v.List != FileList {
		rest.Add(v.Actors.LeftOut)
		return units.Plural(rows+v.Actors.RowsLeftOut, "more "+listWords[v.List].one), rest
	}
	rest.Add(v.Summary.LeftOut)
	what = report.CountFiles(rest)
	if v.Pooled.Calls > 0 {
		what = "at least " + what
		rest.Add(v.Pooled)
	}
	return what, rest
}

func (v liveScreen) nothingToList() string {
	switch words := listWords[v.List]; {
	case v.Actors.Unnamed:
		return words.unnamed
	case v.Calls == 0:
		return "Waiting for NFS calls."
	case v.Filter != "":
		return "No " + words.one + " of the last minute matches."
	}
	return "No calls in the last minute."
}
