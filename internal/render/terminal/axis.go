package terminal

import (
	"math"
	"strconv"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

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
