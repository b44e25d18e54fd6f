package terminal

import (
	"fmt"
	"slices"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/report"
)

// figure is a column of numbers beside the lanes.
type figure struct {
	title string
	of    func(summary.Totals) string
}

var (
	waitFigure  = figure{"WAIT", func(t summary.Totals) string { return units.OrDash(t.Wait > 0, units.Duration(t.Wait)) }}
	callsFigure = figure{"CALLS", func(t summary.Totals) string { return units.Count(t.Calls) }}
	filesFigure = figure{"FILES", func(t summary.Totals) string { return units.OrDash(t.Files > 0, units.Count(t.Files)) }}
	dataFigure  = figure{"DATA", func(t summary.Totals) string {
		return units.OrDash(t.Read+t.Written > 0, units.Bytes(t.Read+t.Written))
	}}
)

const restName, mostlyName = "all the rest", "  mostly"

// laneRow is a name, its figures and its lane.
type laneRow struct {
	name string
	summary.Group
}

// laneTable is rows under one heading.
type laneTable struct {
	title   string
	figures []figure
	rows    []laneRow
	paths   bool // The names are paths, which may be shortened.
}

// laneLayout lines several tables up along one axis.
type laneLayout struct {
	painter
	nameWidth    int
	figureWidths []int
}

// overview writes one lane of everything, if the timelines begin with such a row. It goes above
// the findings, so that the first screen shows when the work was done.
func overview(s *screen, r *report.Report) {
	groups := s.groupTable(r.Summary)
	if len(groups.rows) == 0 {
		return
	}
	l := &laneLayout{nameWidth: width(mostlyName)}
	l.painter = painter{screen: s, axis: axis{r.Origin, r.Summary.From, r.Summary.To, max(s.Width-l.nameWidth-2, 1)}}
	l.heading(laneTable{title: "WHEN"})
	l.mostly(groups.rows[0])
	s.flow(l.legend())
	s.gap()
}

// mostly writes a row's letters without its name and figures.
func (l *laneLayout) mostly(row laneRow) {
	l.line(append([]text{{l.left(mostlyName, nil), faint}}, l.letters(row.Lane, false)...)...)
}

// lanes writes the timelines: directories if there are many files, then files.
func (s *screen) lanes(r *report.Report) {
	sum := r.Summary
	groups, files := s.groupTable(sum), s.fileTable(sum)
	if len(groups.rows)+len(files.rows) == 0 {
		return
	}
	l := s.layOut(r, groups, files)
	var scale [][]text
	if len(groups.rows) > 0 {
		scale = l.writeGroups(groups, len(sum.Clients))
		s.gap()
	}
	if len(files.rows) > 0 {
		l.heading(files)
		for _, row := range files.rows {
			l.row(files, row, l.letters(row.Lane, true))
		}
		s.filesLeftOut(sum)
	}
	s.flow(slices.Concat(l.legend(), scale, [][]text{{{l.scale(), faint}}}))
	s.namingCommands(sum.Files)
	s.gap()
}

// figures picks as many columns as the width allows, the one sorted by first.
func (s *screen) figures(order summary.Order, others ...figure) []figure {
	list := []figure{[]figure{summary.ByWait: waitFigure, summary.ByCalls: callsFigure, summary.ByBytes: dataFigure}[order]}
	for _, f := range others {
		if f.title != list[0].title {
			list = append(list, f)
		}
	}
	const columnsPerFigure = 33
	return list[:min(max(s.Width/columnsPerFigure, 1), 3, len(list))]
}

func (s *screen) groupTable(sum *summary.Summary) laneTable {
	t := laneTable{title: "WHERE", paths: true, figures: s.figures(sum.Sort, waitFigure, filesFigure, callsFigure)}
	if !sum.ManyFiles && (len(sum.Files) > 0 || sum.Everything.Calls == 0) {
		return t
	}
	t.rows = append(t.rows, laneRow{"everything", sum.Everything})
	for _, dir := range sum.Directories {
		t.rows = append(t.rows, laneRow{s.clean(report.ShortPath(sum, dir)), dir.Group})
	}
	if sum.Rest.Calls > 0 {
		t.rows = append(t.rows, laneRow{restName, sum.Rest})
	}
	return t
}

func (s *screen) fileTable(sum *summary.Summary) laneTable {
	t := laneTable{title: "FILE", paths: true, figures: s.figures(sum.Sort, waitFigure, callsFigure)}
	if sum.ManyFiles {
		t.title = "TOP PATHS" // Directories are among them.
	}
	for _, file := range sum.Files {
		t.rows = append(t.rows, laneRow{s.clean(report.ShortPath(sum, file)), file.Group})
		if file.Read+file.Written > 0 {
			t.figures = s.figures(sum.Sort, waitFigure, callsFigure, dataFigure)
		}
	}
	return t
}

func (s *screen) layOut(r *report.Report, tables ...laneTable) *laneLayout {
	l := &laneLayout{}
	for _, t := range tables {
		for _, row := range t.rows {
			l.nameWidth = max(l.nameWidth, width(t.title), width(row.name))
			for i, f := range t.figures {
				if i == len(l.figureWidths) {
					l.figureWidths = append(l.figureWidths, 0)
				}
				l.figureWidths[i] = max(l.figureWidths[i], len(f.title), len(f.of(row.Totals)))
			}
		}
	}
	room := s.Width - 2
	for _, w := range l.figureWidths {
		room -= w + 2
	}
	// The names get two fifths of the room, or up to half if that spares one of them a line of its own.
	most := max(room*2/5, len(restName))
	for _, t := range tables {
		for _, row := range t.rows {
			if least := width(s.ellipsis + "/" + lastName(row.name)); least <= room/2 {
				most = max(most, least)
			}
		}
	}
	l.nameWidth = min(l.nameWidth, most)
	l.painter = painter{screen: s, axis: axis{r.Origin, r.Summary.From, r.Summary.To, max(room-l.nameWidth, 1)}}
	return l
}

// left is all of a line that comes before its lane.
func (l *laneLayout) left(name string, figures []string) string {
	line := padRight(name, l.nameWidth)
	for i, w := range l.figureWidths {
		value := ""
		if i < len(figures) {
			value = figures[i]
		}
		line += padLeft(value, w+2)
	}
	return line + "  "
}

func (l *laneLayout) heading(t laneTable) {
	var titles []string
	for _, f := range t.figures {
		titles = append(titles, f.title)
	}
	l.line(text{l.left(t.title, titles), strong}, text{l.ruler(), faint})
}

func (t laneTable) values(row laneRow) []string {
	var values []string
	for _, f := range t.figures {
		values = append(values, f.of(row.Totals))
	}
	return values
}

func (l *laneLayout) row(t laneTable, row laneRow, lane []text) {
	above, name := l.placeName(row.name, t.paths, l.nameWidth)
	if above != "" {
		l.line(text{s: above})
	}
	l.line(append([]text{{s: l.left(name, t.values(row))}}, lane...)...)
}

// writeGroups draws heights, and returns the legend for them. A row of letters
// says what the first row's colours say.
func (l *laneLayout) writeGroups(t laneTable, clients int) [][]text {
	peak := 0.01
	for _, column := range l.cut(t.rows[0].Lane) {
		peak = max(peak, column.Share)
	}
	const slack = 1.02 // Lanes are coarse, and can pass a true 100% slightly.
	// Where calls overlap, a column can show more waiting than the clients can do.
	full := min(roundUp(peak/slack), float64(max(clients, 1)))
	l.heading(t)
	for i, row := range t.rows {
		l.row(t, row, l.bars(row.Lane, full))
		if i == 0 {
			l.mostly(row)
		}
	}
	if l.isInstant() { // It has no share of waiting.
		return nil
	}
	meaning := fmt.Sprintf("waiting %.0f%% of the time", full*100)
	if full > 1 {
		meaning = fmt.Sprintf("%.0f clients waiting", full)
	}
	return [][]text{l.fullBar(meaning)}
}

func (s *screen) filesLeftOut(sum *summary.Summary) {
	if rest := sum.LeftOut; rest.Calls > 0 {
		s.note(fmt.Sprintf("%s and %s: %s, %s (see --top)",
			s.ellipsis, report.CountFiles(rest), units.Plural(rest.Calls, "call"), units.Duration(rest.Wait)))
	}
	if rest := sum.NoFile; rest.Wait > sum.Everything.Wait/20 {
		s.note(fmt.Sprintf("%s and %s of waiting that belongs to no known file (%s)", s.ellipsis, units.Duration(rest.Wait), units.Plural(rest.Calls, "call")))
	}
}

func (s *screen) namingCommands(files []summary.File) {
	if advice := report.NamingAdvice(files); advice != nil {
		s.note(advice[0])
		s.flow([][]text{{{s: advice[1]}}, {{s: advice[2]}}})
	}
}
