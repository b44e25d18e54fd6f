package htmlreport

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/chart"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/report"
)

const defaultListed, maxListed = 10, 500

// data is what the script gets: Data in page/model.js describes each field. It is
// in columns, and in differences where those are shorter, to keep the page small.
type data struct {
	From    int64               `json:"from"`
	To      int64               `json:"to"`
	Fastest int64               `json:"fastest"`
	Slowest int64               `json:"slowest"`
	Clients int                 `json:"clients"`
	Sort    string              `json:"sort"`
	Listed  int                 `json:"listed"`
	Glyphs  []report.GlyphWords `json:"works"`
	Calls   []string            `json:"calls"`
	Actors  []actor             `json:"actors"`
	Spots   []spot              `json:"spots"`
	Rows    rowData             `json:"rows"`
	Marks   markData            `json:"marks"`
}

type rowData struct {
	Name    []string `json:"name"`
	Kind    []int    `json:"kind"`
	Parent  []int    `json:"parent"`
	Marks   []int    `json:"marks"`
	Wait    []int64  `json:"wait"`
	Calls   []uint64 `json:"calls"`
	Files   []uint64 `json:"files"`
	Read    []uint64 `json:"read"`
	Written []uint64 `json:"written"`

	// Few rows have these, so they go by the row's number.
	Former map[int][]string `json:"former"`
	Served map[int]string   `json:"served"`
}

type markData struct {
	From    []int64  `json:"from"`
	Length  []int64  `json:"length"`
	Wait    []int64  `json:"wait"`
	Slowest []int64  `json:"slowest"`
	Frame   []int64  `json:"frame"`
	Glyph   []int    `json:"work"`
	Call    []int    `json:"call"`
	Actor   []uint32 `json:"actor"`
	Read    []uint64 `json:"read"`
	Written []uint64 `json:"written"`
	Calls   []uint32 `json:"calls"`
	Untimed []uint32 `json:"untimed"`
	Latency []int64  `json:"latency"`
}

func micros(nanos int64) int64 { return (nanos + 500) / 1000 }

func (d *data) widenScale(fastest, slowest int64) {
	if slowest > 0 {
		d.Fastest, d.Slowest = min(cmp.Or(d.Fastest, fastest), fastest), max(d.Slowest, slowest)
	}
}

// encoder turns a chart into data.
type encoder struct {
	*data
	result      *analyze.Result
	hosts       event.Catalog
	calls       map[chart.Call]int
	from, frame int64 // of the last mark
}

func newData(drawn *chart.Chart, r *analyze.Result, view summary.View, hosts event.Catalog) *data {
	e := encoder{result: r, hosts: hosts, calls: map[chart.Call]int{}, data: &data{
		From: micros(r.Summary.From - r.Origin), To: micros(r.Summary.To - r.Origin), Clients: max(len(r.Summary.Clients), 1),
		Glyphs: report.Glyphs[:], Sort: view.Sort.String(), Listed: min(cmp.Or(view.Top, defaultListed), maxListed),
		Actors: nameActors(drawn.Actors, hosts), Rows: rowData{Former: map[int][]string{}, Served: map[int]string{}},
	}}
	for i := range drawn.Rows {
		e.addRow(&drawn.Rows[i], i)
	}
	return e.data
}

func (e *encoder) addRow(row *chart.Row, at int) {
	d := &e.Rows
	d.Name = append(d.Name, safe.Text(e.rowName(row, at)))
	d.Kind = append(d.Kind, int(row.Kind))
	d.Parent = append(d.Parent, at-row.Parent)
	d.Marks = append(d.Marks, len(row.Marks))
	d.Wait = append(d.Wait, row.Wait)
	d.Calls = append(d.Calls, row.Calls)
	d.Files = append(d.Files, row.Files)
	d.Read = append(d.Read, row.Read)
	d.Written = append(d.Written, row.Written)
	e.addOtherPaths(row, at)
	for i := range row.Marks {
		e.addMark(&row.Marks[i])
	}
}

// addOtherPaths adds what else a row can be searched by.
func (e *encoder) addOtherPaths(row *chart.Row, at int) {
	for _, path := range row.Former {
		name, beside := strings.CutPrefix(path, string(event.Join(e.hosts.AppendPath(nil, e.hosts.Parent(row.File)), "")))
		if beside && !strings.Contains(name, "/") {
			path = name
		}
		e.Rows.Former[at] = append(e.Rows.Former[at], safe.Text(path))
	}
	if row.Parent == 0 && row.File != 0 && e.hosts.Named(row.File) {
		e.Rows.Served[at] = safe.Text(report.HostName(e.hosts.Host(row.Server)) + ":" + e.hosts.OnServer().Path(row.File))
	}
}

func (e *encoder) rowName(row *chart.Row, at int) string {
	name := row.Name
	switch {
	case at == 0:
		return ""
	case row.Kind == chart.Itself:
		return "(calls on the directory itself)"
	case row.Kind == chart.NoFile:
		return "(calls on no known file)"
	case row.Kind == chart.Others && row.Files+row.Directories == 0:
		return "(others: early calls of files listed here)"
	case row.Kind == chart.Others:
		return "(others: " + report.CountFiles(row.Totals) + ")"
	case row.Kind != chart.File && !strings.HasSuffix(name, "/"):
		name += "/"
	}
	if row.Parent == 0 && len(e.result.Summary.Servers) > 1 && !report.BelowMountPoint(e.result.Summary, row.Name) {
		return report.HostName(e.hosts.Host(row.Server)) + ":" + name
	}
	return name
}

func (e *encoder) addMark(m *chart.Mark) {
	d := &e.Marks
	from, length, slowest := micros(m.From-e.result.Origin), micros(m.To-m.From), micros(m.Slowest)
	d.From = append(d.From, from-e.from)
	d.Length = append(d.Length, length)
	d.Wait = append(d.Wait, length-micros(m.Wait))
	d.Slowest = append(d.Slowest, length-slowest)
	d.Latency = append(d.Latency, micros(m.Latency)-slowest)
	d.Frame = append(d.Frame, int64(m.Frame)-e.frame)
	d.Glyph = append(d.Glyph, int(m.Glyph))
	d.Call = append(d.Call, e.callIndex(m.Call))
	d.Actor = append(d.Actor, m.Actor)
	d.Read = append(d.Read, m.Read)
	d.Written = append(d.Written, m.Bytes-m.Read)
	d.Calls = append(d.Calls, m.Calls)
	d.Untimed = append(d.Untimed, m.Calls-m.Timed)
	if m.Timed > 0 {
		e.widenScale(max(micros(m.Latency/int64(m.Timed)), 1), max(slowest, 1))
	}
	e.from, e.frame = from, int64(m.Frame)
}

func (e *encoder) callIndex(call chart.Call) int {
	index, known := e.calls[call]
	if !known {
		index = len(e.Calls)
		e.calls[call], e.Calls = index, append(e.Calls, e.callName(call))
	}
	return index
}

func (e *encoder) callName(call chart.Call) string {
	if call == (chart.Call{}) {
		return "outage"
	}
	name := call.Proc.String()
	if call.Program != decode.NFS {
		name = strings.ToUpper(call.Program.String()) + " " + name
	}
	if call.Status.Failed() {
		name += " → " + event.StatusName(call.Program, call.Version, call.Status)
	}
	return name
}

func legend(drawn *chart.Chart) []report.LegendItem {
	var used [summary.Glyphs]bool
	for _, row := range drawn.Rows {
		for i := range row.Marks {
			used[row.Marks[i].Glyph] = true
		}
	}
	return report.Legend(&used)
}

// leftOut says what the timelines lack.
func leftOut(drawn *chart.Chart, losses event.Losses) []string {
	var notes []string
	if sum := drawn.Summed; sum.Calls > 0 {
		notes = append(notes, fmt.Sprintf("%s, with %s and %s of wait, have no row and cannot be searched for. Each directory adds them up in a row named “others”.",
			report.CountFiles(sum), units.Plural(sum.Calls, "call"), units.Duration(sum.Wait)))
	}
	if losses.FoldedFiles+losses.FoldedRemoved > 0 && drawn.Summed.Calls > 0 {
		notes = append(notes, "The “others” include files whose names nfssniff dropped to save memory. A higher --max-files keeps more.")
	}
	if drawn.Step > 0 {
		notes = append(notes, fmt.Sprintf("Calls of the same kind, file and sender that began in the same %s are drawn as one. The latency plot has a dot for the slowest of them.",
			units.Duration(drawn.Step)))
	}
	if drawn.Partial > 0 {
		notes = append(notes, fmt.Sprintf("The early calls of %s are drawn under “others”, because those files became busy only later. Their figures count all their calls.",
			units.Plural(drawn.Partial, "row")))
	}
	if drawn.Pooled {
		notes = append(notes, "Only the clients and processes that waited most are named. The calls of the rest are under “other clients” and “other processes”, "+
			"as are the early calls of any that became busy only later.")
	}
	return notes
}
