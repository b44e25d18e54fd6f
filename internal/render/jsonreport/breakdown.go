package jsonreport

import (
	"math"
	"slices"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/report"
)

func breakdownJSON(b *summary.Breakdown) any {
	if b == nil {
		return nil
	}
	load := func(l summary.Load) object {
		whole := b.All.Cost(b.Sort)
		share := orNull(whole > 0, fraction(float64(l.Cost(b.Sort))/float64(whole)))
		return append(totalsJSON(l.Totals), field{"errors", l.Errors}, field{"share", share})
	}
	row := func(c summary.Consumer) object {
		mostly := object{{"mostly", report.Glyphs[c.Mostly].Key}, {"mostly_share", fraction(c.MostlyShare)}}
		return slices.Concat(consumerJSON(b.Key, c), load(c.Load), mostly)
	}
	return object{
		{"key", string(b.Key)},
		{"sort", b.Sort.String()},
		{"rows", each(b.Rows, row)},
		{"left_out", append(object{{"rows", b.RowsLeftOut}, {"calls_past_limit", b.PastLimit}}, load(b.LeftOut)...)},
	}
}

func fraction(x float64) float64 { return math.Round(x*1e6) / 1e6 }

// consumerJSON names a row. The row with no key has the same fields, all null.
func consumerJSON(key summary.Key, c summary.Consumer) object {
	var name object
	switch key {
	case summary.PerClient:
		name = object{{"client", c.Client}}
	case summary.PerUID:
		name = object{{"uid", c.UID}}
	case summary.PerProc:
		name = object{{"program", c.Program.String()}, {"version", c.Version.Major}, minorVersionJSON(c.Version), {"proc", c.Proc.String()}}
	case summary.PerDir:
		name = nameJSON(c.File)
	case summary.PerFile:
		name = append(nameJSON(c.File), field{"folded_files", c.File.Folded})
	}
	for i := range name {
		name[i].value = orNull(c.Known, name[i].value)
	}
	return name
}
