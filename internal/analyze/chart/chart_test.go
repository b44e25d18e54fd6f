package chart

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

var roomy = Limits{Marks: 1 << 20, Files: 1 << 20}

// watched fails a test whose recorder holds more than it may.
type watched struct {
	*Recorder
	t *testing.T
}

func (w watched) Call(e *event.Call) {
	if w.Recorder.Call(e); len(w.marks) > heldFactor*w.limits.Marks {
		w.t.Fatalf("holds %d marks", len(w.marks))
	}
}

func record(t *testing.T, job pipeline.Job, limits Limits) (*Recorder, *summary.Summary) {
	t.Helper()
	var r *Recorder
	result, err := pipeline.Report(t.Context(), job, pipeline.ReportOptions{Observers: []event.Observer{
		func(catalog event.Catalog, _ event.Clock) event.Sink {
			r = NewRecorder(catalog, limits, summary.ByWait)
			return watched{r, t}
		},
	}})
	if err != nil {
		t.Fatal(err)
	}
	return r, result.Summary
}

// checkSums holds a chart to the report's own totals, and each directory to its contents.
func checkSums(t *testing.T, c *Chart, want summary.Totals, limits Limits) {
	t.Helper()
	var drawn summary.Totals
	marks, named, inside := 0, -1, make([]summary.Totals, len(c.Rows))
	for i, row := range c.Rows {
		if i > 0 {
			inside[row.Parent].Add(row.Totals)
		}
		if row.Kind < Itself {
			named++
		}
		marks += len(row.Marks)
		for _, m := range row.Marks {
			drawn.Add(summary.Totals{Wait: m.Wait, Calls: uint64(m.Calls), Read: m.Bytes})
		}
	}
	for i, row := range c.Rows {
		if row.Kind == Group && (row.Totals != inside[i] || len(row.Marks) > 0) {
			t.Errorf("%q has %+v and %d marks, and holds %+v", row.Name, row.Totals, len(row.Marks), inside[i])
		}
	}
	got := c.Rows[0].Totals
	// The report counts a folded directory as a file.
	got.Files, got.Directories, want.Files, want.Directories = got.Files+got.Directories, 0, want.Files+want.Directories, 0
	if got != want || drawn != (summary.Totals{Wait: want.Wait, Calls: want.Calls, Read: want.Read + want.Written}) {
		t.Errorf("the rows have %+v and the marks %+v, want %+v", got, drawn, want)
	}
	if marks > limits.Marks || named > limits.Files {
		t.Errorf("%d marks and %d files pass %+v", marks, named, limits)
	}
}

func TestNoLimitLosesACall(t *testing.T) {
	for _, name := range []string{"untar-sync", "du-all", "namespace", "server-restart", "kerberos", "v42-two-clients"} {
		for _, limits := range []Limits{roomy, {Marks: 400, Files: 1000}, {Marks: 5000, Files: 8}, {Marks: 50, Files: 20}} {
			for _, maxFiles := range []int{0, 100} {
				t.Run(fmt.Sprint(name, limits, maxFiles), func(t *testing.T) {
					r, sum := record(t, pipeline.Job{Input: pipeline.Files([]string{sample.Path(t, name)}, nil), MaxFiles: maxFiles}, limits)
					c := r.Chart(nil)
					checkSums(t, c, sum.Everything.Totals, limits)
					if limits == roomy && maxFiles == 0 && (c.Step != 0 || c.Summed != summary.Totals{} || c.Partial != 0) {
						t.Errorf("left out without need: step %d, %+v, %d partial", c.Step, c.Summed, c.Partial)
					}
				})
			}
		}
	}
}

// sweep checks each of 300 files three times. The last check of late is slow.
func sweep() pipeline.Job {
	c := wiretest.New()
	server := c.Server("192.0.2.1", "/export")
	var names []string
	for i := range 299 {
		names = append(names, fmt.Sprint("d/f", i))
	}
	names = append(names, "d/late")
	for _, name := range names {
		server.AddFile(name, 1)
	}
	m := server.Mount("192.0.2.11")
	m.Lookup("d")
	for _, name := range names {
		m.Lookup(name)
	}
	for range 3 {
		for _, name := range names[:len(names)-1] {
			m.GetAttr(name)
		}
	}
	m.GetAttr("d/late", wiretest.Latency(time.Second))
	return pipeline.Job{Input: pipeline.Memory("sweep", c.Pcap())}
}

func TestCostliestAndPinnedFilesKeepTheirRows(t *testing.T) {
	limits := Limits{Marks: 150, Files: 10}
	r, sum := record(t, sweep(), limits)
	var pinned event.FileID
	for id := range r.files.Last() + 1 {
		if string(r.files.Name(id)) == "f250" {
			pinned = id
		}
	}
	c := r.Chart([]event.FileID{pinned})
	checkSums(t, c, sum.Everything.Totals, limits)
	if row, ok := c.RowOf(pinned); !ok || c.Rows[row].Name != "f250" {
		t.Error("the pinned file has no row")
	}
	late := slices.IndexFunc(c.Rows, func(row Row) bool { return row.Name == "late" })
	if late < 0 || c.Rows[late].Calls != 2 || len(c.Rows[late].Marks) != 1 || c.Rows[late].Marks[0].Slowest != int64(time.Second) {
		t.Fatalf("want a row for late, with both calls counted and the slow one drawn: %+v", c.Rows[max(late, 0)])
	}
	if c.Partial == 0 || c.Step == 0 || c.Summed.Files < 290 {
		t.Errorf("what was left out is not counted: %d partial, step %d, %+v", c.Partial, c.Step, c.Summed)
	}
}

func TestAnOutageIsAMarkOnTheFileThatItHeldUp(t *testing.T) {
	c := wiretest.New()
	m := c.Server("192.0.2.1", "/export").Mount("192.0.2.11")
	m.Create("f")
	m.GetAttr("f", wiretest.Latency(10*time.Second))
	r, sum := record(t, pipeline.Job{Input: pipeline.Memory("stall", c.Pcap())}, roomy)
	drawn := r.Chart(nil)
	checkSums(t, drawn, sum.Everything.Totals, roomy)
	row := drawn.Rows[slices.IndexFunc(drawn.Rows, func(row Row) bool { return row.Name == "f" })]
	at := slices.IndexFunc(row.Marks, func(m Mark) bool { return m.Glyph == summary.Outage && m.Calls == 0 })
	if at < 0 || time.Duration(row.Marks[at].Wait).Round(time.Second) != 10*time.Second || time.Duration(row.Wait).Round(time.Second) != 10*time.Second {
		t.Errorf("want an outage of 10 s, counted once: %+v", row)
	}
}

// crowd has 40 clients check one file. The last is the slowest.
func crowd() pipeline.Job {
	c := wiretest.New()
	server := c.Server("192.0.2.1", "/export")
	server.AddFile("f", 1)
	for i := range 40 {
		m := server.Mount(fmt.Sprint("192.0.2.", 100+i))
		m.Lookup("f", wiretest.Latency(time.Duration(i+1)*time.Millisecond))
	}
	return pipeline.Job{Input: pipeline.Memory("crowd", c.Pcap())}
}

func TestClientsArePooledBeforeFilesLoseTheirRows(t *testing.T) {
	r, _ := record(t, crowd(), roomy)
	if c := r.Chart(nil); c.Pooled || len(c.Actors) != 40 {
		t.Errorf("with room, want 40 actors; got %d, pooled %v", len(c.Actors), c.Pooled)
	}
	limits := Limits{Marks: 45, Files: 10}
	r, sum := record(t, crowd(), limits)
	slowest := r.actors.list[len(r.actors.list)-1]
	c := r.Chart(nil)
	checkSums(t, c, sum.Everything.Totals, limits)
	if !c.Pooled || c.Summed.Calls > 0 || !slices.Contains(c.Actors, slowest) || !slices.Contains(c.Actors, Actor{}) {
		t.Errorf("want the file, the slowest client and a pool; got %+v and %+v", c.Summed, c.Actors)
	}
}

func TestProcessesArePooledWithinTheirClient(t *testing.T) {
	table := actors{numbers: map[Actor]uint32{}}
	var marks []Mark
	for pid := range uint32(5) {
		marks = append(marks, Mark{Wait: int64(pid), Actor: table.number(Actor{Client: 1, Process: Process{PID: pid + 1}})})
	}
	table.keep(2, marks)
	want := []Actor{{Client: 1, Process: Process{Others: true}}, {Client: 1, Process: Process{PID: 4}}, {Client: 1, Process: Process{PID: 5}}}
	if !slices.Equal(table.list, want) || marks[2].Actor != 0 || marks[4].Actor != 2 {
		t.Errorf("got %+v", table.list)
	}
}

func TestClientsKeepTheirNamesIfPoolingMakesNoRoom(t *testing.T) {
	c := wiretest.New()
	server := c.Server("192.0.2.1", "/export")
	for i := range 20 {
		m := server.Mount(fmt.Sprint("192.0.2.", 100+i))
		for n := range 20 {
			m.Create(fmt.Sprint("f", i, "-", n))
		}
	}
	limits := Limits{Marks: 300, Files: 1000}
	r, sum := record(t, pipeline.Job{Input: pipeline.Memory("apart", c.Pcap())}, limits)
	drawn := r.Chart(nil)
	checkSums(t, drawn, sum.Everything.Totals, limits)
	if drawn.Pooled || drawn.Summed.Files == 0 {
		t.Errorf("want fewer files and every client; got %+v and %d actors", drawn.Summed, len(drawn.Actors))
	}
}
