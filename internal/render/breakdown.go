package render

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/pipeline"
)

const leastConsumerWidth = 24 // of the names, before a column is dropped for them

// keyWords has a key's heading, its noun, and the name of the row that lacks it.
var keyWords = map[summary.Key]struct{ heading, noun, unknown string }{
	summary.PerClient: {"CLIENT", "client", "other hosts"},
	summary.PerUID:    {"UID", "user", "no uid"},
	summary.PerDir:    {"DIRECTORY", "directory", "no known directory"},
	summary.PerFile:   {"FILE", "file", "no known file"},
	summary.PerProc:   {"PROCEDURE", "procedure", "no connection"},
}

// column is a heading and its cells, all of one width.
type column []string

func newColumn(title string, rows []summary.Consumer, pad func(string, int) string, of func(summary.Consumer) string) column {
	cells, most := column{title}, width(title)
	for _, row := range rows {
		cell := of(row)
		cells, most = append(cells, cell), max(most, width(cell))
	}
	for i := range cells {
		cells[i] = pad(cells[i], most)
	}
	return cells
}

// loadColumns puts the figure that ranks the rows first, with its share.
func loadColumns(b *summary.Breakdown) []column {
	figure := func(title string, of func(summary.Consumer) string) column {
		return newColumn(title, b.Rows, padLeft, of)
	}
	columns := []column{
		summary.ByWait:  figure("WAIT", func(c summary.Consumer) string { return orDash(c.Wait > 0, units.Duration(c.Wait)) }),
		summary.ByCalls: figure("CALLS", func(c summary.Consumer) string { return units.Count(c.Calls) }),
		summary.ByBytes: figure("BYTES", func(c summary.Consumer) string { return orDash(c.Read+c.Written > 0, units.Bytes(c.Read+c.Written)) }),
	}
	share := figure("SHARE", func(c summary.Consumer) string {
		return orDash(c.Cost(b.Sort) > 0, units.Percent(c.Cost(b.Sort), b.All.Cost(b.Sort)))
	})
	return slices.Concat([]column{columns[b.Sort], share}, columns[:b.Sort], columns[b.Sort+1:], []column{
		figure("ERRORS", func(c summary.Consumer) string { return orDash(c.Errors > 0, units.Count(c.Errors)) }),
		newColumn("MOSTLY", b.Rows, padRight, func(c summary.Consumer) string {
			return looks[c.Mostly].label + " " + units.Percent(int64(c.MostlyShare*1e9), 1e9)
		}),
	})
}

// breakdown writes the table of --by. A narrow screen loses its last columns.
func (s *screen) breakdown(r *pipeline.Result) {
	b := r.Breakdown
	if b == nil {
		return
	}
	names := s.nameColumn(r)
	nameWidth := 0
	for _, name := range names {
		nameWidth = max(nameWidth, width(name))
	}
	columns, room := loadColumns(b), s.Width
	for i, c := range columns {
		if room-width(c[0])-2 < min(nameWidth, leastConsumerWidth) {
			columns = columns[:i]
			break
		}
		room -= width(c[0]) + 2
	}
	nameWidth = min(nameWidth, room)
	for i, name := range names {
		row := text{s: padRight(s.shorten(name, nameWidth), nameWidth)}
		for _, c := range columns {
			row.s += "  " + c[i]
		}
		if i == 0 {
			row.ink = strong
		}
		s.line(row)
	}
	s.notes(s.consumersLeftOut(b))
	s.gap()
}

// breakdownTable is the table of --by with every column.
func (s *screen) breakdownTable(r *pipeline.Result) Table {
	if r.Breakdown == nil {
		return Table{}
	}
	t, columns := Table{Notes: s.consumersLeftOut(r.Breakdown)}, loadColumns(r.Breakdown)
	for i, name := range s.nameColumn(r) {
		row := []string{name}
		for _, c := range columns {
			row = append(row, strings.TrimSpace(c[i]))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (s *screen) nameColumn(r *pipeline.Result) column {
	return newColumn(keyWords[r.Breakdown.Key].heading, r.Breakdown.Rows, func(name string, _ int) string { return name },
		func(c summary.Consumer) string { return s.consumerName(r, c) })
}

func (s *screen) consumerName(r *pipeline.Result, c summary.Consumer) string {
	switch key := r.Breakdown.Key; {
	case !c.Known:
		return "(" + keyWords[key].unknown + ")"
	case key == summary.PerClient:
		return HostName(c.Client)
	case key == summary.PerUID:
		return strconv.FormatUint(uint64(c.UID), 10)
	case key == summary.PerProc:
		return programName(summary.Procedure{Program: c.Program, Version: c.Version}) + " " + c.Proc.String()
	}
	return s.shortPath(r.Summary, c.File)
}

func (s *screen) consumersLeftOut(b *summary.Breakdown) []string {
	rest, noun := b.LeftOut, keyWords[b.Key].noun
	if b.RowsLeftOut == 0 && b.PastLimit == 0 {
		return nil
	}
	who := units.Plural(b.RowsLeftOut, "more "+noun)
	if b.PastLimit > 0 {
		who += ", and others past the table's limit"
	}
	return []string{fmt.Sprintf("%s and %s: %s, %s, %s, %s (see --top)", s.ellipsis, who, units.Plural(rest.Calls, "call"),
		units.Duration(rest.Wait), units.Bytes(rest.Read+rest.Written), units.Plural(rest.Errors, "error"))}
}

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
		mostly := object{{"mostly", looks[c.Mostly].json}, {"mostly_share", fraction(c.MostlyShare)}}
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
		name = object{{"client", address(c.Client)}}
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
