package render

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

const (
	// Below these heights, the live screen gives up what they name.
	roomForGroups = 17
	roomForGaps   = 20
	roomForRates  = 7

	liveFigureWidth = 7
	// longUnsettled is more than hindsight takes when the server answers.
	longUnsettled = int64(10 * time.Second)
)

// DirectoryLanes is how many directories get lanes on a live screen of this height.
func DirectoryLanes(height int) int {
	if height < 22 {
		return 0
	}
	return min(max(height/7, 3), 12)
}

// liveLanesPage stacks the rates, the findings and the lanes in room lines.
func (s *screen) liveLanesPage(v *Live, room int) LiveFrame {
	var f LiveFrame
	section := func(draw func()) {
		lines := s.lines(draw)
		if f.Lines = append(f.Lines, lines...); len(lines) > 0 && room >= roomForGaps {
			f.Lines = append(f.Lines, "")
		}
	}
	if n := len(v.Warnings); n > 0 {
		f.Lines = s.lines(func() { s.prose(text{s.alert + " ", bad}, v.Warnings[n-1], bad) })
	}
	if room >= roomForRates {
		section(func() { s.liveRates(v) })
		section(func() { s.liveFindings(v, max(room/10, 1)) })
	}
	if v.Filter != "" {
		f.Lines = append(f.Lines, s.lines(func() {
			s.line(text{"Only paths with ", faint}, text{s.clean(v.Filter), warning}, text{" (Esc shows all)", faint})
		})...)
	}
	groups, files := s.groupTable(v.Summary), s.fileTable(v.Summary)
	if len(groups.rows)+len(files.rows) == 0 {
		section(func() { s.note(nothingToDraw(v)) })
		return f
	}
	l := s.liveLayout(v)
	groups.figures = s.figures(v.Summary.Sort, waitFigure, callsFigure, filesFigure)
	files.figures = s.figures(v.Summary.Sort, waitFigure, callsFigure, dataFigure)
	var scale [][]text
	if len(groups.rows) > 0 && (room >= roomForGroups || len(files.rows) == 0) {
		f.Lines = append(f.Lines, s.lines(func() { scale = l.writeGroups(groups) })...)
		if room >= 2*roomForGroups {
			f.Lines = append(f.Lines, "")
		}
	}
	// The legend depends on the rows, so it has a fixed number of lines.
	legendLines := min(room/10, 2)
	f.Rows = max(room-len(f.Lines)-legendLines-2, 1)
	f.Scroll = max(min(max(v.Scroll, v.Selected-f.Rows+1), v.Selected, len(files.rows)-f.Rows), 0)
	f.Lines = append(f.Lines, s.lines(func() { l.liveFiles(v, files, f.Scroll, f.Rows) })...)
	legend := s.lines(func() { s.flow(slices.Concat([][]text{{{l.scale(), faint}}}, scale, l.legend())) })
	f.Lines = append(f.Lines, legend[:min(len(legend), legendLines)]...)
	return f
}

func nothingToDraw(v *Live) string {
	switch {
	case v.Calls == 0:
		return "Waiting for NFS calls."
	case v.Filter != "":
		return "No file of the last minute matches."
	}
	return "No calls in the last minute."
}

func (s *screen) liveRates(v *Live) {
	rows := [][]string{{"LAST", "CALLS/S", "MEDIAN", "P99", "READ/S", "WRITTEN/S", "ERRORS"}}
	for _, r := range v.Rates {
		seconds := units.Seconds(max(v.Now-max(r.Since, v.Origin), v.Tick))
		bytes := func(n uint64) string { return orDash(n > 0, units.Bytes(uint64(float64(n)/seconds+0.5))) }
		calls := units.Count(uint64(float64(r.Calls)/seconds + 0.5))
		if rate := float64(r.Calls) / seconds; rate > 0 && rate < 10 {
			calls = fmt.Sprintf("%.2f", rate)
		}
		rows = append(rows, []string{
			fmt.Sprintf("%.0f s", units.Seconds(r.Period)), calls,
			orDash(r.Timed, units.Duration(r.P50)), orDash(r.Timed, units.Duration(r.P99)),
			bytes(r.Read), bytes(r.Written), orDash(r.Errors > 0, units.Count(r.Errors)),
		})
	}
	const labelWidth, columnWidth = 4, 11
	for i, row := range rows {
		line := text{s: padLeft(row[0], labelWidth)}
		for _, value := range row[1:min(len(row), 1+max((s.Width-labelWidth)/columnWidth, 1))] {
			line.s += padLeft(value, columnWidth)
		}
		if i == 0 {
			line.ink = strong
		}
		s.line(line)
	}
	if v.Unsettled > longUnsettled {
		s.line(text{fmt.Sprintf("Calls from %.0f s ago on are not all counted yet: one may have no reply.", units.Seconds(v.Unsettled)), warning})
	}
}

func (s *screen) liveFindings(v *Live, most int) {
	if len(v.Findings) == 0 {
		s.line(text{noFindings(v), faint})
	}
	nameClient := severalClients(v.Findings)
	groups := diagnose.Groups(v.Findings)
	for i, g := range groups[:min(len(groups), most)] {
		title, in := headline(g, false)
		if client := g.Findings[0].Client; nameClient && len(g.Findings) == 1 && !strings.Contains(title, client) {
			title = client + ": " + title // first, as the line may be cut
		}
		more := ""
		if i == most-1 && len(groups) > most {
			more = fmt.Sprintf("  +%d more", len(groups)-most)
		}
		s.line(text{s.keepStart(fmt.Sprintf("%d. %s", i+1, s.clean(title)), s.Width-len(more)), in}, text{more, warning})
	}
}

// liveLayout depends on the width alone, and gives each column whole ticks, so
// that the lanes scroll without flicker. They start at the left until they are full.
func (s *screen) liveLayout(v *Live) *laneLayout {
	const shortestName = 22
	l := &laneLayout{figureWidths: slices.Repeat([]int{liveFigureWidth}, len(s.figures(0, callsFigure, dataFigure)))}
	room := s.Width - 2 - len(l.figureWidths)*(liveFigureWidth+2)
	ticks := v.Window / v.Tick
	columns := ticks
	for columns > 1 && (ticks%columns != 0 || int(columns) > room-min(shortestName, room/2)) {
		columns--
	}
	step := v.Window / columns
	from := max((v.Now/step+1)*step-v.Window, v.Origin/step*step)
	l.nameWidth = max(room-int(columns), 3)
	l.painter = painter{screen: s, axis: axis{v.Origin, from, from + v.Window, int(columns)}}
	return l
}

// liveFiles writes some rows of the table from first on, and what they leave out.
func (l *laneLayout) liveFiles(v *Live, t laneTable, first, rows int) {
	if len(t.rows) > 0 {
		l.heading(t)
	}
	rest := v.Summary.LeftOut
	for i, row := range t.rows {
		if i < first || i >= first+rows {
			rest.Add(row.Totals)
			continue
		}
		mark, in := "  ", plain
		if i == v.Selected {
			mark, in = "> ", marked
		}
		left := l.left(mark+l.shorten(row.name, l.nameWidth-len(mark)), t.values(row))
		l.line(append([]text{{strings.TrimSuffix(left, "  "), in}, spaces(2)}, l.letters(row.Lane, true)...)...)
	}
	files := CountFiles(rest)
	if v.Pooled.Calls > 0 {
		files = "at least " + files
		rest.Add(v.Pooled)
	}
	if rest.Calls > 0 {
		l.line(text{fmt.Sprintf("%s and %s: %s, %s", l.ellipsis, files, units.Plural(rest.Calls, "call"), units.Duration(rest.Wait)), faint})
	}
}
