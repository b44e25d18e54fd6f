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

// drawLanesPage stacks the rates, the findings and the lanes in room lines.
func (v liveScreen) drawLanesPage(room int) LiveFrame {
	var f LiveFrame
	section := func(draw func()) {
		lines := v.lines(draw)
		f.Lines = append(f.Lines, lines...)
		if len(lines) > 0 && room >= roomForGaps {
			f.Lines = append(f.Lines, "")
		}
	}
	if n := len(v.Warnings); n > 0 {
		f.Lines = v.lines(func() { v.prose(text{v.alert + " ", bad}, v.Warnings[n-1], bad) })
	}
	section(func() { v.drawOutages(max(room/10, 1)) })
	if room >= roomForRates {
		section(func() { v.drawRates() })
		section(func() { v.drawFindings(max(room/10, 1)) })
	}
	if v.Filter != "" {
		f.Lines = append(f.Lines, v.lines(func() {
			v.line(text{"Only paths with ", faint}, text{v.clean(v.Filter), warning}, text{" (Esc shows all)", faint})
		})...)
	}
	groups, files := v.groupTable(v.Summary), v.fileTable(v.Summary)
	if len(groups.rows)+len(files.rows) == 0 {
		section(func() { v.note(nothingToDraw(v.Live)) })
		return f
	}
	l := v.fixedLayout()
	groups.figures = v.figures(v.Summary.Sort, waitFigure, callsFigure, filesFigure)
	files.figures = v.figures(v.Summary.Sort, waitFigure, callsFigure, dataFigure)
	var scale [][]text
	if len(groups.rows) > 0 && (room >= roomForGroups || len(files.rows) == 0) {
		f.Lines = append(f.Lines, v.lines(func() { scale = l.writeGroups(groups, len(v.Summary.Clients)) })...)
		if room >= 2*roomForGroups {
			f.Lines = append(f.Lines, "")
		}
	}
	// The legend depends on the rows, so it has a fixed number of lines.
	legendLines := min(room/10, 2)
	f.Rows = max(room-len(f.Lines)-legendLines-2, 1)
	f.Scroll = max(min(max(v.Scroll, v.Selected-f.Rows+1), v.Selected, len(files.rows)-f.Rows), 0)
	f.Lines = append(f.Lines, v.lines(func() { l.liveFiles(v.Live, files, f.Scroll, f.Rows) })...)
	legend := v.lines(func() { v.flow(slices.Concat([][]text{{{l.scale(), faint}}}, scale, l.legend())) })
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
	const labelWidth, columnWidth = 4, 11
	for i, row := range rows {
		line := text{s: padLeft(row[0], labelWidth)}
		for _, value := range row[1:min(len(row), 1+max((v.Width-labelWidth)/columnWidth, 1))] {
			line.s += padLeft(value, columnWidth)
		}
		if i == 0 {
			line.ink = strong
		}
		v.line(line)
	}
	if n := len(v.Rates); n > 0 {
		v.bar(fmt.Sprintf("Wait in %.0f s  ", units.Seconds(v.Rates[n-1].Period)), report.Bar(&v.Rates[n-1].Budget, 0))
	}
	if v.Unsettled > longUnsettled && v.outagesGoing() == 0 { // The banner says it better.
		v.line(text{fmt.Sprintf("Calls from %.0f s ago on are not all counted yet: one may have no reply.", units.Seconds(v.Unsettled)), warning})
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

func (v liveScreen) drawFindings(most int) {
	if len(v.Findings)+len(v.Outages) == 0 {
		v.line(text{noFindings(v.Live), faint})
	}
	nameClient := severalClients(v.Findings)
	groups, _ := report.Entries(v.Findings, false)
	for i, g := range groups[:min(len(groups), most)] {
		title, in := g.Title, titleInk(g)
		if client := g.Findings[0].Client; nameClient && len(g.Findings) == 1 && client.Addr.IsValid() {
			title = client.String() + ": " + title // It comes first, as the line may be cut.
		}
		more := ""
		if i == most-1 && len(groups) > most {
			more = fmt.Sprintf("  +%d more", len(groups)-most)
		}
		v.line(text{v.keepStart(fmt.Sprintf("%d. %s", i+1, v.clean(title)), v.Width-len(more)), in}, text{more, warning})
	}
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
	files := report.CountFiles(rest)
	if v.Pooled.Calls > 0 {
		files = "at least " + files
		rest.Add(v.Pooled)
	}
	if rest.Calls > 0 {
		l.line(text{fmt.Sprintf("%s and %s: %s, %s", l.ellipsis, files, units.Plural(rest.Calls, "call"), units.Duration(rest.Wait)), faint})
	}
}
