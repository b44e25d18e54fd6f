package summary

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"unsafe"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if math.Abs(got-want) > want*tolerance {
		t.Errorf("%s is %g, want %g", what, got, want)
	}
}

func paths(files []File) (list []string) {
	for _, f := range files {
		list = append(list, f.Path)
	}
	return list
}

func TestNoEvents(t *testing.T) {
	s := newWorld(Options{}).Summarize(View{})
	equal(t, "everything", s.Everything, Group{})
	equal(t, "histories", len(slices.Collect(s.Histories)), 0)
}

func TestOrders(t *testing.T) {
	w := newWorld(Options{})
	slow, busy, big := w.file(0), w.file(0), w.file(0)
	w.Call(getAttr(slow, 0, second))
	w.Call(getAttr(busy, second, ms))
	w.Call(getAttr(busy, 2*second, ms))
	read := call(big, decode.KindRead, event.NoCause, 3*second, ms)
	read.Bytes = 4096
	w.Call(read)
	for name, want := range map[string]string{"wait": "/f1", "calls": "/f2", "bytes": "/f3"} {
		order := Order(slices.Index(OrderNames, name))
		s := w.Summarize(View{Top: 1, Sort: order})
		equal(t, name, paths(s.Files), []string{want})
		s.LeftOut.Add(s.Files[0].Totals)
		equal(t, "listed and left out", s.LeftOut, Totals{Files: 3, Wait: 1003 * ms, Calls: 4, Read: 4096})
	}
}

func TestOutageIsWaitButNoCall(t *testing.T) {
	w := newWorld(Options{})
	w.Outage(&event.Outage{Span: getAttr(0, 0, second).Span})
	s := w.Summarize(View{})
	equal(t, "totals", s.Everything.Totals, Totals{Wait: second})
	equal(t, "NFS calls", w.Summarize(View{}).NFS.Calls, 0)
}

func TestFailedWriteMovesNoData(t *testing.T) {
	w := newWorld(Options{})
	write := call(w.file(0), decode.KindWrite, event.Close, 0, ms)
	write.Bytes, write.Status = 4096, decode.Status(28)
	w.Call(write)
	s := w.Summarize(View{})
	equal(t, "written", s.Everything.Written+s.Procedures[0].Data, 0)
	equal(t, "failures", s.Failures, []Failure{{"NOSPC", 1, []string{write.Proc.String()}}})
}

func TestProcedures(t *testing.T) {
	const accuracy = 0.005
	w := newWorld(Options{})
	for i := range int64(200) {
		w.Call(getAttr(0, i*second, (i+1)*ms))
	}
	v4 := getAttr(0, 0, ms)
	v4.Version.Major, v4.Marks, v4.Status = 4, 0, decode.Status(70)
	w.Call(v4)
	s := w.Summarize(View{})
	equal(t, "rows", len(s.Procedures), 2)
	near(t, "p50", float64(s.Procedures[0].P50), float64(100*ms), accuracy*1.01)
	near(t, "p99", float64(s.Procedures[0].P99), float64(198*ms), accuracy*1.01)
	equal(t, "max", s.Procedures[0].Max, 200*ms)
	equal(t, "version 4", s.Procedures[1], Procedure{
		Program: decode.NFS, Version: event.Version{Major: 4}, Proc: v4.Proc, Calls: 1, Errors: 1, ProgramCalls: 1, Wait: ms,
	})
	equal(t, "tally", s.NFS, Tally{Auths: 1 << decode.AuthNone, Calls: 201, Ended: exchange.Outcomes{exchange.Answered: 201}, Errors: 1, TCP: 201, Latency: 20100 * ms})
}

func TestProceduresPastTheLimitAreCounted(t *testing.T) {
	w := newWorld(Options{})
	for i := range maxProcs + 7 {
		e := getAttr(0, 0, ms)
		e.Proc = decode.Proc(i)
		w.Call(e)
	}
	equal(t, "unlisted", w.Summarize(View{}).UnlistedCalls, 7)
}

func TestLanesKeepTheWaitInAnyOrderOfTime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		w, length := newWorld(Options{}), second<<random.IntN(16)
		root := w.dir(0, "r")
		dirs := []event.FileID{w.dir(root, "a"), w.dir(root, "b"), w.dir(root, "c"), root, 0}
		for i := range 300 {
			w.file(dirs[i%len(dirs)])
		}
		for range 3000 {
			w.Call(getAttr(event.FileID(random.IntN(len(w.nodes))), random.Int64N(length), 1+random.Int64N(length/1000)))
		}
		s := w.Summarize(View{})
		groups, sum := []Group{s.Rest}, Totals{}
		for _, dir := range s.Directories {
			groups = append(groups, dir.Group)
		}
		for _, g := range groups {
			sum.Add(g.Totals)
		}
		equal(t, "directories and the rest", sum, s.Everything.Totals)
		for _, g := range append(groups, s.Everything, s.Files[0].Group) {
			near(t, "a lane's wait", waitOf(g.Lane), float64(g.Wait), 0.002)
		}
	}
}

// Six sweeps are more than a file's spans can keep apart.
func TestDirectoryLanesStayOutOfIdleTime(t *testing.T) {
	w := newWorld(Options{})
	root := w.dir(0, "r")
	deep := w.dir(root, "deep")
	var files []event.FileID
	for _, dir := range []event.FileID{w.dir(deep, "a"), w.dir(deep, "b"), w.dir(root, "c")} {
		for range 200 {
			files = append(files, w.file(dir))
		}
	}
	for sweep := range int64(6) {
		for i, file := range files {
			w.Call(getAttr(file, sweep*4*second+int64(i)*ms, ms))
		}
	}
	s := w.Summarize(View{})
	equal(t, "directories", paths(s.Directories), []string{"/r/deep/a", "/r/deep/b", "/r/c"})
	for _, lane := range []Lane{s.Everything.Lane, s.Directories[1].Lane} {
		equal(t, "lane", picture(lane, epoch-second/5, epoch+24*second-second/5, 24), "#...#...#...#...#...#...")
	}
}

func TestFoldKeepsTotalsAndFreesTheNumber(t *testing.T) {
	w := newWorld(Options{Flushes: MaxFlushes})
	dir := w.dir(0, "d")
	file := w.file(dir)
	for i := range int64(10) {
		write := call(file, decode.KindWrite, event.Sync, i*second, ms)
		write.Bytes, write.Flush = 100, event.Flush{End: write.End, Bytes: 100, Writes: 1}
		w.Call(write)
	}
	w.Fold(&event.Folding{File: file, Dir: dir})
	w.Call(call(file, decode.KindGetAttr, event.NoCause, 11*second, ms))

	s := w.Summarize(View{})
	equal(t, "totals", s.Everything.Totals, Totals{Files: 2, Wait: 11 * ms, Calls: 11, Written: 1000})
	near(t, "the directory's lane", waitOf(s.Files[0].Lane), float64(10*ms), 0.001)
	type line struct {
		Path            string
		Flushes, Folded int
		GetAttrs        GetAttrs
	}
	var got []line
	for h := range s.Histories {
		got = append(got, line{string(h.Path), len(h.Flushes), int(h.Folded), h.GetAttrs})
	}
	equal(t, "histories", got, []line{{"/d", 10, 1, GetAttrs{}}, {"/d/f2", 0, 0, GetAttrs{Other: 1}}})
}

func TestStory(t *testing.T) {
	w := newWorld(Options{Stories: true})
	file := w.file(0)
	w.Call(call(file, decode.KindCreate, event.NoCause, 0, ms))
	for i := int64(3); i >= 0; i-- {
		write := call(file, decode.KindWrite, event.Close, 2*second+i*ms, 10*ms)
		write.Offset, write.Bytes = uint64(i*100), 100
		if i == 0 {
			write.Flush = event.Flush{Writes: 4, Commits: 1}
		}
		w.Call(write)
	}
	w.Call(call(file, decode.KindCommit, event.Close, 2*second+13*ms, 7*ms))

	story := w.Summarize(View{}).Stories[0]
	var kinds []SceneKind
	for _, scene := range story.Scenes {
		kinds = append(kinds, scene.Kind)
	}
	equal(t, "scenes", kinds, []SceneKind{LikeCalls, Buffering, Flushing})
	writes := story.Scenes[2].Rows[0]
	equal(t, "writes", []int64{int64(writes.Calls), writes.Took, int64(writes.Size), int64(writes.EndOffset)}, []int64{4, 13 * ms, 100, 400})
	equal(t, "zoom", []int64{story.From - epoch, story.To - epoch}, []int64{2 * second, 2*second + 20*ms})
	equal(t, "in flight", story.InFlight(4), []int{4, 4, 3, 1})
}

func TestLongStoryIsAbridgedAndLosesNoCall(t *testing.T) {
	w := newWorld(Options{Stories: true})
	file := w.file(0)
	const calls = maxStoryCalls + 50
	for i := range int64(calls) {
		w.Call(call(file, []decode.Kind{decode.KindRead, decode.KindAccess}[i%2], event.NoCause, i*ms, ms))
	}
	story := w.Summarize(View{}).Stories[0]
	told := story.CallsLeftOut
	for _, scene := range story.Scenes {
		told += scene.Calls
	}
	if told != calls || len(story.Scenes) > maxScenes {
		t.Errorf("%d scenes tell of %d calls, want %d", len(story.Scenes), told, calls)
	}
}

func TestEventsNeedNoMemory(t *testing.T) {
	if size := unsafe.Sizeof(record{}); size > 72 {
		t.Errorf("a file takes %d bytes", size)
	}
	w, e := newWorld(Options{}), getAttr(0, 0, ms)
	sweep := func() {
		for file := range event.FileID(20_000) {
			e.File, e.Start, e.End = file, e.End, e.End+ms
			w.Call(e)
		}
	}
	for range 40 {
		sweep()
	}
	// No file gets busy enough for another grid during these.
	if n := testing.AllocsPerRun(10, sweep); n != 0 {
		t.Errorf("%v allocations in a sweep", n)
	}
}

func millionFiles() *world {
	w := newWorld(Options{})
	root := w.dir(0, "r")
	for range 40 {
		top := w.dir(root, "top")
		for range 1500 {
			dir := w.dir(top, "dir")
			for range 16 {
				w.file(dir)
			}
		}
	}
	return w
}

func (w *world) sweep(events int) {
	e := getAttr(0, 0, ms/10)
	for i := range events {
		e.File, e.Start, e.End = event.FileID(i%len(w.nodes)), e.End, e.End+ms/10
		w.Call(e)
	}
}

func BenchmarkEvent(b *testing.B) {
	w := millionFiles()
	b.ResetTimer()
	w.sweep(b.N)
}

func BenchmarkSummarizeMillionFiles(b *testing.B) {
	w := millionFiles()
	w.sweep(2 * len(w.nodes))
	for b.Loop() {
		w.Summarize(View{})
	}
}
