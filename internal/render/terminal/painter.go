package terminal

import (
	"math"
	"strconv"

	"github.com/fatih/color"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/report"
)

// glyphInks leave out bright yellow, cyan and green, which vanish on a light background.
var glyphInks = [summary.Glyphs]ink{
	summary.Create: color.FgGreen, summary.Remove: color.FgGreen,
	summary.OpenFile: color.FgYellow, summary.CloseFile: color.FgYellow, summary.Revalidate: color.FgYellow, summary.OpenCheck: color.FgYellow,
	summary.CloseWrite: color.FgRed, summary.CloseCommit: color.FgRed,
	summary.SyncWrite: color.FgMagenta, summary.Delegation: color.FgMagenta,
	summary.BackgroundWrite: color.FgBlue, summary.BackgroundCommit: color.FgBlue,
	summary.UncachedCheck: color.FgHiMagenta, summary.Lock: color.FgHiMagenta,
	summary.Lookup: color.FgCyan, summary.List: color.FgCyan,
	summary.Read: color.FgHiBlue, summary.Copy: color.FgHiBlue, summary.SetAttr: color.FgHiBlue,
	summary.LockRefused: color.FgHiRed, summary.Retry: color.FgHiRed, summary.Trouble: color.FgHiRed, summary.Outage: color.FgHiRed,
}

// painter draws lanes along one axis, and remembers what needs a legend.
type painter struct {
	*screen
	axis
	used    [summary.Glyphs]bool
	anyIdle bool
}

// extend appends a character, to the last piece if that has the same ink.
func extend(row []text, char string, in ink) []text {
	if n := len(row); n > 0 && row[n-1].ink == in {
		row[n-1].s += char
		return row
	}
	return append(row, text{char, in})
}

// letters draws a lane as letters. With dots, idle time between them is dotted.
func (p *painter) letters(lane summary.Lane, dots bool) []text {
	var row []text
	idle := 0
	for _, column := range p.cut(lane) {
		if !column.Active {
			idle++
			continue
		}
		for dotted := dots && len(row) > 0; idle > 0; idle-- {
			if dotted {
				row, p.anyIdle = extend(row, p.idle, faint), true
			} else {
				row = extend(row, " ", plain)
			}
		}
		p.used[column.Glyph] = true
		row = extend(row, report.Glyphs[column.Glyph].Letter, glyphInks[column.Glyph])
	}
	return row
}

// bars draws a lane as heights, of which the tallest stands for the share full.
func (p *painter) bars(lane summary.Lane, full float64) []text {
	var row []text
	for _, column := range p.cut(lane) {
		if column.Active {
			p.used[column.Glyph] = true
			row = extend(row, p.height(column.Share/full), glyphInks[column.Glyph])
		} else {
			row = extend(row, " ", plain)
		}
	}
	return row
}

func (s *screen) height(share float64) string {
	steps := len(s.heights)
	return s.heights[min(max(int(share*float64(steps)+0.5), 1), steps)-1]
}

// legend explains the letters that were drawn.
func (p *painter) legend() [][]text {
	var items [][]text
	for _, item := range report.Legend(&p.used) {
		items = append(items, []text{{item.Letters, glyphInks[item.First]}, {" " + item.Label, faint}})
	}
	if p.anyIdle {
		items = append(items, []text{{p.idle + " idle", faint}})
	}
	return items
}

// axis maps a stretch of time to columns. Its labels count from origin.
type axis struct {
	origin, from, to int64
	columns          int
}

func (a axis) cut(lane summary.Lane) []summary.Column { return lane.Columns(a.from, a.to, a.columns) }

func (a axis) step() float64 { return float64(max(a.to-a.from, 1)) / float64(a.columns) }

func (a axis) scale() string { return units.Duration(int64(math.Ceil(a.step()))) + " a column" }

// roundUp returns the least of 1, 2, 5, 10, 20 and so on, or 0.5, 0.2 and so on,
// that is at least x.
func roundUp(x float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(x)))
	for _, factor := range []float64{1, 2, 5} {
		if factor*power >= x {
			return factor * power
		}
	}
	return 10 * power
}

// mark labels a time on a ruler that has a mark every so many seconds.
func mark(at, every float64) string {
	decimals := min(max(int(-math.Floor(math.Log10(every)+1e-9)), 0), 9)
	return "|" + strconv.FormatFloat(at, 'f', decimals, 64)
}

// ruler marks round numbers of seconds, such as "|0 s    |5      |10".
func (a axis) ruler() string {
	const closest = 6 // columns between marks
	ruler, unit := "", " s"
	step, start := a.step()/1e9, units.Seconds(a.from-a.origin)
	every := roundUp(step * closest)
	for float64(len(mark(units.Seconds(a.to-a.origin), every)+unit)+1)*step > every {
		every = roundUp(every * 1.5)
	}
	// A mark less than a column before the start is drawn in the first column.
	first := math.Ceil((start - step) / every)
	for i := range a.columns {
		at := (first + float64(i)) * every
		column, label := max(int((at-start)/step+1e-6), 0), mark(at, every)+unit
		if column+len(label) > a.columns {
			break
		}
		if column >= len(ruler) {
			ruler, unit = padRight(ruler, column)+label, ""
		}
	}
	return ruler
}
