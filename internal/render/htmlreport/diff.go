package htmlreport

import (
	"github.com/nfssniff/nfssniff/internal/analyze/compare"
	"github.com/nfssniff/nfssniff/internal/report"
)

const listedInDiff = 4

// diff is what the template shows of a comparison.
type diff struct {
	*report.Diff
	Spots [2]*spot // of the sides that are single runs
	Bars  []bar    // one for each of Extras
}

// bar is a difference, in percent of a width whose middle is zero.
type bar struct {
	X, Width float64
	Slower   bool
}

func newDiff(c *report.Diff, captures []*capture) *diff {
	d := &diff{Diff: c}
	largest := int64(1)
	for _, extra := range d.Extras {
		largest = max(largest, extra, -extra)
	}
	for _, extra := range d.Extras {
		width := 50 * float64(extra) / float64(largest)
		d.Bars = append(d.Bars, bar{50 + min(width, 0), max(width, -width), extra > 0})
	}
	for i, side := range []compare.Side{c.A, c.B} {
		in := captures[i%len(captures)]
		if run, err := in.Runs.Find(side.Run); err == nil && in.Data != nil {
			d.Spots[i] = new(in.addRunSpot(run))
		}
	}
	if len(captures) == 2 {
		shareScale(captures[0].Data, captures[1].Data)
	}
	return d
}

// shareScale lets the eye compare two timelines: they get the same axes, and short lists.
func shareScale(a, b *data) {
	if a != nil && b != nil {
		span := max(a.To-a.From, b.To-b.From)
		a.To, b.To = a.From+span, b.From+span
		a.widenScale(b.Fastest, b.Slowest)
		b.widenScale(a.Fastest, a.Slowest)
		a.Listed, b.Listed = listedInDiff, listedInDiff
	}
}
