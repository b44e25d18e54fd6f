package terminal

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/report"
)

const (
	// Below these heights, the live screen gives up what they name.
	roomForGaps  = 30
	roomForRates = 7

	// leastRows is how many rows the list gets before the lanes above it get any. It is a third of a standard terminal.
	leastRows = 8
	// leastGroupLines are a heading, the lane of everything, and its letters.
	leastGroupLines = 3

	liveFigureWidth = 7
	// longUnanswered is long enough for the rates to have fallen to nothing, and for most outages to have a banner.
	longUnanswered = int64(10 * time.Second)
)

// DirectoryLanes is how many directories can get lanes on a live screen of this height.
func DirectoryLanes(height int) int { return min(max(height/7, 3), 12) }

// drawLanesPage stacks the rates, the findings and the lanes in room lines.
func (v liveScreen) drawLanesPage(room int) LiveFrame {
	f := LiveFrame{Lines: v.headLines(room)}
	l := v.fixedLayout()
	groups, list := v.groupTable(v.Summary), v.listTable()
	if len(groups.rows)+len(list.rows) == 0 {
		f.Lines = append(f.Lines, v.lines(func() { v.note(v.nothingToList()) })...)
		return f
	}
	// The legend is of all the rows, so that it stands still while they scroll.
	var scale [][]text
	if len(groups.rows) > 0 {
		v.lines(func() { scale = l.writeGroups(groups, v.Clients) })
	}
	for _, row := range list.rows {
		l.letters(row.Lane, true)
	}
	legend := func() []string { // The ruler shows the time too, so that comes last.
		return v.lines(func() { v.flow(slices.Concat(l.legend(), scale, [][]text{{{l.scale(), faint}}})) })
	}
	legendLines := min(len(legend()), room/7)
	const aroundRows = 2 // the heading, and the line of what is left out
	room -= legendLines + aroundRows
	spare := room - len(f.Lines) - min(len(list.rows), leastRows)
	if len(groups.rows) > 0 && (spare >= leastGroupLines || len(list.rows) == 0) {
		groups.rows = groups.rows[:min(len(groups.rows), max(spare-leastGroupLines, 0)+1)]
		groups.figures = v.figures(v.Summary.Sort, waitFigure, callsFigure, filesFigure)
		drawn := v.lines(func() { l.writeGroups(groups, v.Clients) })
		if v.Height-2 >= roomForGaps && len(drawn) < spare {
			drawn = append(drawn, "")
		}
		f.Lines = append(f.Lines, drawn...)
	} else {
		scale = nil
	}
	f.Scroll, f.Rows = v.rowsInSight(l, list, room-len(f.Lines))
	f.Lines = append(f.Lines, v.lines(func() { v.drawList(l, list, f.Scroll, f.Rows) })...)
	f.Lines = append(f.Lines, legend()...)
	return f
}

// headLines are what every list has above it.
func (v liveScreen) headLines(room int) (head []string) {
	section := func(draw func()) {
		lines := v.lines(draw)
		head = append(head, lines...)
		if len(lines) > 0 && room >= roomForGaps {
			head = append(head, "")
		}
	}
	if n := len(v.Warnings); n > 0 {
		head = v.lines(func() { v.prose(text{v.alert + " ", bad}, v.Warnings[n-1], bad) })
	}
	section(func() { v.drawOutages(max(room/10, 1)) })
	if room >= roomForRates {
		section(func() { v.drawRates() })
		section(func() { v.drawFindings(max(room/10, 1)) })
	}
	if v.Filter != "" {
		head = append(head, v.lines(func() {
			v.line(text{"Only " + listWords[v.List].filtered + " with ", faint}, text{v.clean(v.Filter), warning}, text{" (Esc shows all)", faint})
		})...)
	}
	return head
}

func (v liveScreen) drawRates() {
	rows := [][]string{{"LAST", "CALLS/S", "MEDIAN", "P99", "READ/S", "WRITTEN/S", "ERRORS"}}
	for _, r := range v.Rates {
		seconds := units.Seconds(max(v.Now-max(r.Since, v.Origin), v.Tick))
		bytes := func(n uint64) string { return units.OrDash(n > 0, units.Bytes(uint64(float64(n)/seconds+0.5))) }
		calls := units.Count(uint64(float64(r.Calls)/seconds + 0.5))
		if rate := float64(r.Calls) / seconds; rate > 0 && rate < 10 {
			calls = fmt.Sprintf("%.2f", rate)
		}
		rows = append(rows, []string{
			fmt.Sprintf("%.0f s", units.Seconds(r.Period)), calls,
			units.OrDash(r.Timed, units.Duration(r.P50)), units.OrDash(r.Timed, units.Duration(r.P99)),
			bytes(r.Read), bytes(r.Written), units.OrDash(r.Errors > 0, units.Count(r.Errors)),
		})
	}
	// Columns of a fixed width stand still, so they are kept wherever there is room.
	const labelWidth, columnWidth = 4, 9
	for i := 1; i < len(rows[0]) && labelWidth+(len(rows[0])-1)*(columnWidth+2) <= v.Width; i++ {
		rows[0][i] = padLeft(rows[0][i], columnWidth)
	}
	for _, row := range rows {
		row[0] = padLeft(row[0], labelWidth)
	}
	v.table(newTable(rows, strong))
	if n := len(v.Rates); n > 0 {
		v.bar(fmt.Sprintf("Wait in %.0f s  ", units.Seconds(v.Rates[n-1].Period)), report.Bar(&v.Rates[n-1].Budget, 0))
	}
	if v.Unanswered > longUnanswered && v.outagesGoing() == 0 { // The banner says it better.
		v.prose(text{}, fmt.Sprintf("A call has been under way for %.0f s, and counts only once it ends.", units.Seconds(v.Unanswered)), warning)
	}
}

// drawOutages tells of those that go on, or else of the one that has just ended.
func (v liveScreen) drawOutages(most int) {
	going := v.outagesGoing()
	for i := range min(going, most) {
		v.banner(v.alert+" ", &v.Outages[i], bad)
	}
	if going > most {
		v.line(spaces(width(v.alert)+1), text{fmt.Sprintf("+%d more (f shows them)", going-most), bad})
	}
	if going == 0 && len(v.Outages) > 0 {
		v.banner("", &v.Outages[0], good)
	}
}

// banner writes the news of an outage. Unless it all fits on one line, the hosts at its end get their own.
func (v liveScreen) banner(mark string, outage *diagnose.Finding, in ink) {
	news := report.OutageNews(outage)
	hosts := strings.LastIndex(news, " (")
	if hosts < 0 || width(mark+news) <= min(v.Width, proseWidth) {
		v.prose(text{mark, in}, news, in)
		return
	}
	v.prose(text{mark, in}, news[:hosts], in)
	v.prose(spaces(width(mark)), news[hosts+1:], in)
}

// fixedLayout depends on the width alone, and gives each column whole ticks, so
// that the lanes scroll without flicker. They start at the left until they are full.
func (v liveScreen) fixedLayout() *laneLayout {
	const shortestName = 22
	l := &laneLayout{figureWidths: slices.Repeat([]int{liveFigureWidth}, len(v.figures(0, callsFigure, dataFigure)))}
	room := v.Width - 2 - len(l.figureWidths)*(liveFigureWidth+2)
	ticks := v.Window / v.Tick
	columns := ticks
	for columns > 1 && (ticks%columns != 0 || int(columns) > room-min(shortestName, room/2)) {
		columns--
	}
	step := v.Window / columns
	from := max((v.Now/step+1)*step-v.Window, v.Origin/step*step)
	l.nameWidth = max(room-int(columns), 3)
	l.painter = painter{screen: v.screen, axis: axis{v.Origin, from, from + v.Window, int(columns)}}
	return l
}
