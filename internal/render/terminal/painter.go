package terminal

import (
	"math"
	"strconv"

	"github.com/fatih/color"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/report"
)

// familyInks all differ. They leave out bright yellow, cyan and green, which vanish on a light background.
var familyInks = [summary.Glyphs]ink{
	summary.Create: color.FgGreen, summary.OpenFile: color.FgHiMagenta, summary.Revalidate: color.FgYellow,
	summary.CloseWrite: color.FgRed, summary.SyncWrite: color.FgMagenta, summary.BackgroundWrite: color.FgBlue,
	summary.Lookup: color.FgCyan, summary.Read: color.FgHiBlue, summary.LockRefused: orange,
	summary.Trouble: strong, summary.Outage: color.FgHiRed, summary.OtherCall: faint,
}

func inkOf(glyph summary.Glyph) ink { return familyInks[glyph.Family()] }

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
		row = extend(row, report.Glyphs[column.Glyph].Letter, inkOf(column.Glyph))
	}
	return row
}

// bars draws a lane as heights, of which the tallest stands for the share full.
func (p *painter) bars(lane summary.Lane, full float64) []text {
	var row []text
	for _, column := range p.cut(lane) {
		if column.Active {
			p.used[column.Glyph] = true
			row = extend(row, p.height(column.Share/full), inkOf(column.Glyph))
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

// fullBar is the scale of the bars, for a legend. No bar that is drawn need be that tall.
func (s *screen) fullBar(meaning string) []text {
	return []text{{"a full bar ", faint}, {s: s.height(1)}, {" is " + meaning, faint}}
}

// legend explains the letters that were drawn.
func (p *painter) legend() [][]text {
	var items [][]text
	for _, item := range report.Legend(&p.used) {
		items = append(items, []text{{item.Letters, inkOf(item.First)}, {" " + item.Label, faint}})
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

// isInstant reports whether no time passes along the axis, as in a capture of one packet. It then has no ruler.
func (a axis) isInstant() bool { return a.to <= a.from }

func (a axis) cut(lane summary.Lane) []summary.Column { return lane.Columns(a.from, a.to, a.columns) }

func (a axis) step() float64 { return float64(max(a.to-a.from, 1)) / float64(a.columns) }

func (a axis) scale() string {
	const finest = 1000 // nanoseconds, the least that units.Duration can write
	switch {
	case a.isInstant():
		return "no time axis, as all this happened at one instant"
	case a.step() < finest:
		return "the whole lane is " + units.Duration(a.to-a.from)
	}
	return "one column is " + units.Duration(int64(math.Ceil(a.step())))
}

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
	if a.isInstant() {
		return ""
	}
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
