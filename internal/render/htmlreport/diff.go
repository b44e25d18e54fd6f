package htmlreport

import (
	"github.com/nfssniff/nfssniff/internal/analyze/compare"
	"github.com/nfssniff/nfssniff/internal/report"
)

const listedInDiff = 4

// Each side's axis begins at its first call, unless the two differ by less than one part in slightLag of their length.
const slightLag = 20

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
	named := *c.Comparison
	named.A.Input = captures[0].Name
	named.B.Input = captures[len(captures)-1].Name
	d := &diff{Diff: report.NewDiff(&named)}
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
// The script keeps their zoom and the height of their bars the same.
func shareScale(a, b *data) {
	if a != nil && b != nil {
		if lag := max(a.From-b.From, b.From-a.From); lag*slightLag < max(a.To-a.From, b.To-b.From) {
			a.From = min(a.From, b.From)
			b.From = a.From
		}
		span := max(a.To-a.From, b.To-b.From)
		a.To, b.To = a.From+span, b.From+span
		a.widenScale(b.Fastest, b.Slowest)
		b.widenScale(a.Fastest, a.Slowest)
		a.Clients = max(a.Clients, b.Clients)
		b.Clients = a.Clients
		a.Listed, b.Listed = listedInDiff, listedInDiff
	}
}
