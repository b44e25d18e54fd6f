package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

// keyWords has a key's heading, its noun, and the name of the row that lacks it.
var keyWords = map[summary.Key]struct{ heading, noun, unknown string }{
	summary.PerClient: {"CLIENT", "client", "other hosts"},
	summary.PerUID:    {"UID", "user", "no uid"},
	summary.PerDir:    {"DIRECTORY", "directory", "no known directory"},
	summary.PerFile:   {"FILE", "file", "no known file"},
	summary.PerProc:   {"PROCEDURE", "procedure", "no connection"},
}

// breakdownTable is the table of --by. The figure that ranks the rows comes first, with its share.
func breakdownTable(r *analyze.Result) Table {
	b := r.Breakdown
	if b == nil {
		return Table{}
	}
	row := func(name string, figures []string, share, errors, mostly string) []string {
		return slices.Concat([]string{name, figures[b.Sort], share}, figures[:b.Sort], figures[b.Sort+1:], []string{errors, mostly})
	}
	rows := [][]string{row(keyWords[b.Key].heading, []string{"WAIT", "CALLS", "BYTES"}, "SHARE", "ERRORS", "MOSTLY")}
	for _, c := range b.Rows {
		rows = append(rows, row(consumerName(r, c), []string{
			summary.ByWait:  units.OrDash(c.Wait > 0, units.Duration(c.Wait)),
			summary.ByCalls: units.Count(c.Calls),
			summary.ByBytes: units.OrDash(c.Read+c.Written > 0, units.Bytes(c.Read+c.Written)),
		},
			units.OrDash(c.Cost(b.Sort) > 0, units.Percent(c.Cost(b.Sort), b.All.Cost(b.Sort))),
			units.OrDash(c.Errors > 0, units.Count(c.Errors)),
			Glyphs[c.Mostly].Label+" "+units.Percent(int64(c.MostlyShare*1e9), 1e9)))
	}
	return Table{rows, consumersLeftOut(b)}
}

func consumerName(r *analyze.Result, c summary.Consumer) string {
	switch key := r.Breakdown.Key; {
	case !c.Known:
		return "(" + keyWords[key].unknown + ")"
	case key == summary.PerClient:
		return HostName(c.Client)
	case key == summary.PerUID:
		return strconv.FormatUint(uint64(c.UID), 10)
	case key == summary.PerProc:
		return programName(c.Program, c.Version) + " " + c.Proc.String()
	}
	return ShortPath(r.Summary, c.File)
}

func consumersLeftOut(b *summary.Breakdown) []string {
	rest, noun := b.LeftOut, keyWords[b.Key].noun
	if b.RowsLeftOut == 0 && b.PastLimit == 0 {
		return nil
	}
	who := units.Plural(b.RowsLeftOut, "more "+noun)
	if b.PastLimit > 0 {
		who += ", and others past the table's limit"
	}
	return []string{fmt.Sprintf("%s and %s: %s, %s, %s, %s (see --top)", Ellipsis, who, units.Plural(rest.Calls, "call"),
		units.Duration(rest.Wait), units.Bytes(rest.Read+rest.Written), units.Plural(rest.Errors, "error"))}
}
