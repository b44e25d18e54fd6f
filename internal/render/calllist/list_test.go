package calllist

import (
	"cmp"
	"errors"
	"io"
	"math/rand/v2"
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// fakeModel is a catalog and a clock that give the same answers for every call.
type fakeModel struct {
	event.Catalog
	event.Clock
	origin, horizon int64
	path            string
	ops             []decode.Proc
}

func (m *fakeModel) AppendPathAt(dst []byte, _ event.FileID, _ uint64) []byte {
	return append(dst, m.path...)
}

func (m *fakeModel) Client(id event.HostID) event.Client { return event.Client{Addr: m.Host(id)} }

func (m *fakeModel) Host(id event.HostID) netip.Addr {
	return netip.AddrFrom4([4]byte{192, 0, 2, byte(id)})
}

func (m *fakeModel) Operations(n event.OpList) []decode.Proc { return [][]decode.Proc{nil, m.ops}[n] }
func (m *fakeModel) Origin() int64                           { return m.origin }
func (m *fakeModel) Horizon() int64                          { return m.horizon }
func (m *fakeModel) list(out Writer) *List                   { return New(m, m, out) }

type recorder struct {
	rows []Row
	err  error
}

func (r *recorder) Write(row *Row) error {
	r.rows = append(r.rows, *row)
	r.rows[len(r.rows)-1].Path = slices.Clone(row.Path)
	return r.err
}

func (r *recorder) Flush() error { return nil }
func (r *recorder) End() error   { return nil }

func TestRowsComeInTheOrderSent(t *testing.T) {
	const events, lateness = 5000, 300
	random := rand.New(rand.NewPCG(1, 2))
	fake, out := new(fakeModel), new(recorder)
	list := fake.list(out)
	for i := range int64(events) {
		list.Call(&event.Call{Span: event.Span{Start: i + random.Int64N(lateness)}, Frame: random.Uint64N(3), Seq: random.Uint64()})
		list.Outage(new(event.Outage))
		fake.horizon = i
		list.Release()
	}
	if held := events - len(out.rows); held > 2*lateness {
		t.Errorf("%d rows are held", held)
	}
	if err := list.Finish(); err != nil {
		t.Fatal(err)
	}
	sorted := slices.IsSortedFunc(out.rows, func(a, b Row) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(a.Frame, b.Frame), cmp.Compare(a.Seq, b.Seq))
	})
	if !sorted || len(out.rows) != events || list.Written != events || list.OutOfOrder != 0 {
		t.Errorf("sorted: %v, with %d rows, %d out of order", sorted, len(out.rows), list.OutOfOrder)
	}
}

func TestHeldRowsComeBackWholeAndInOrder(t *testing.T) {
	const events = 20_000
	ops := []decode.Proc{write.Proc, write.Proc}
	for _, spread := range []int64{50, 600e9} {
		random := rand.New(rand.NewPCG(1, 2))
		fake, out := new(fakeModel), new(recorder)
		fake.ops = ops
		background := InBackground(out)
		list := fake.list(background)
		pathOf := func(frame uint64) string { return strings.Repeat(string(rune('a'+frame%26)), int(frame%600)) }
		for frame := range uint64(events) {
			fake.path, fake.horizon = pathOf(frame), int64(frame)*spread/events
			call := event.Call{Span: event.Span{Start: fake.horizon + random.Int64N(spread)}, Frame: frame}
			if frame%3 == 0 {
				call.Ops = 1
			}
			list.Call(&call)
			list.Release()
		}
		if err := errors.Join(list.Finish(), background.Close()); err != nil || len(out.rows) != events || list.OutOfOrder != 0 {
			t.Fatalf("%v, with %d rows, %d out of order", err, len(out.rows), list.OutOfOrder)
		}
		for _, row := range out.rows {
			if string(row.Path) != pathOf(row.Frame) || (row.Ops != nil) != (row.Frame%3 == 0) {
				t.Fatalf("frame %d has %q and %v", row.Frame, row.Path, row.Ops)
			}
		}
	}
}

func TestCloseReturnsTheLastWritesError(t *testing.T) {
	background := InBackground(&recorder{err: io.ErrShortWrite})
	if err := errors.Join(background.Write(new(Row)), background.Flush(), background.Close()); !errors.Is(err, io.ErrShortWrite) {
		t.Error(err)
	}
}

func TestRowCapWritesEarlyAndCounts(t *testing.T) {
	out := new(recorder)
	list := new(fakeModel).list(out)
	list.maxRows = 2
	for _, start := range []int64{5, 6, 7, 8, 1, 2} {
		list.Call(&event.Call{Span: event.Span{Start: start}})
	}
	if len(out.rows) != 4 || list.Finish() != nil || len(out.rows) != 6 || list.OutOfOrder != 2 {
		t.Errorf("%d rows, %d out of order", len(out.rows), list.OutOfOrder)
	}
}

func TestLongPathsAreCapped(t *testing.T) {
	list := (&fakeModel{path: strings.Repeat("x", 1<<20)}).list(NewJSON(io.Discard))
	for start := range int64(70) {
		list.Call(&event.Call{Span: event.Span{Start: start}})
	}
	// The 65th passes the limit, so a quarter of those go.
	if list.pathBytes > maxPathBytes || list.Written != 17 {
		t.Errorf("%d bytes held, %d rows written", list.pathBytes, list.Written)
	}
}

func TestWriteErrorStopsTheList(t *testing.T) {
	out := &recorder{err: io.ErrClosedPipe}
	list := new(fakeModel).list(out)
	list.Call(new(event.Call))
	list.Call(new(event.Call))
	if err := list.Finish(); !errors.Is(err, io.ErrClosedPipe) || len(out.rows) != 1 {
		t.Errorf("%v after %d rows", err, len(out.rows))
	}
}

var write = event.Call{
	Span: event.Span{
		Start: 1_800_000_005_000_000_001, End: 1_800_000_005_001_500_001, Shift: 5e9, Wait: 750_000, Client: 11, Server: 1,
	},
	Frame: 12, Offset: 4096, XID: 0x0ae06693, UID: 1000, Bytes: 256,
	Program: decode.NFS, Version: event.Version{Major: 3}, Proc: 1<<27 | 3<<20 | 7, Kind: decode.KindWrite,
	Marks: event.Timed | event.HasUID, Cause: event.Sync, Resends: 1,
	Caller: &note.Caller{Command: "=tar", PID: 4121, TID: 4122, Syscall: "fsync", Cgroup: "/docker/" + containerID, Inferred: true},
}

var containerID = strings.Repeat("3f2a", 16)

var unanswered = event.Call{
	Span: event.Span{Start: 1_800_000_006e9}, Frame: 1234567, Program: decode.Mount, Version: event.Version{Major: 3}, Proc: 2<<27 | 3<<20,
	Status: decode.NoReply, Outcome: exchange.CutOff, Marks: event.UDP,
}

func format(t *testing.T, newWriter func(io.Writer) Writer) string {
	t.Helper()
	var text strings.Builder
	fake := &fakeModel{origin: 1_800_000_000e9, path: "/export/caf\xe9\n\"é"}
	list := fake.list(newWriter(&text))
	list.Call(&write)
	fake.path = ""
	list.Call(&unanswered)
	if err := list.Finish(); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestJSON(t *testing.T) {
	want := `{"xid":"0x0ae06693","program":"nfs","version":3,"minor_version":null,"proc":"WRITE","ops":["WRITE"],"status":"OK","time":1800000000.000000001,` +
		`"seconds":0.001500,"client":"192.0.2.11","server":"192.0.2.1","path":"/export/caf\\xe9\n\"é","cause":"sync",` +
		`"cause_guessed":false,"close_seen":false,"changed":null,"frame":12,"uid":1000,"bytes":256,"offset":4096,"wait":0.000750,` +
		`"resends":1,"outcome":"answered","transport":"tcp","outage_seconds":0.000000,"first_frame":12,"reply_frame":12,"client_name":null,` +
		`"pid":4121,"tid":4122,"command":"=tar","syscall":"fsync","cgroup":"/docker/` + containerID + `","container":"` + containerID + `","pod":null,"process_inferred":true}` + "\n" +
		`{"xid":"0x00000000","program":"mount","version":3,"minor_version":null,"proc":"NULL","ops":["NULL"],"status":null,"time":1800000006.000000,` +
		`"seconds":null,"client":null,"server":null,"path":null,"cause":null,` +
		`"cause_guessed":false,"close_seen":false,"changed":null,"frame":1234567,"uid":null,"bytes":null,"offset":null,"wait":0.000000,` +
		`"resends":0,"outcome":"cut-off","transport":"udp","outage_seconds":0.000000,"first_frame":1234567,"reply_frame":null,"client_name":null,` +
		`"pid":null,"tid":null,"command":null,"syscall":null,"cgroup":null,"container":null,"pod":null,"process_inferred":null}` + "\n"
	if got := format(t, NewJSON); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestTextFitsItsColumnsToItsRowsUnderOneHeading(t *testing.T) {
	want := `    TIME  TOOK ms    FRAME  CLIENT      SERVER     UID   PROC        STATUS  CAUSE  PATH
5.000000    1.500       12  192.0.2.11  192.0.2.1  1000  WRITE       OK      sync   /export/caf\xe9\n"é  =tar[4121]? fsync  256 B at 4096  resent x1
6.000000        -  1234567  -           -          -     mount.NULL  -       -      -  no reply: cut-off
`
	if got := format(t, func(w io.Writer) Writer { return NewText(w, Style{}) }); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestALateWideCellMovesNoColumn(t *testing.T) {
	var text strings.Builder
	out, row := NewText(&text, Style{}), Row{Call: write, Client: "192.0.2.11", Path: []byte("/f")}
	for i := range measuredRows + 2 {
		if i == measuredRows {
			row.Frame, row.Client = 123_456_789_012, "2001:db8::1234:5678"
		}
		if err := out.Write(&row); err != nil {
			t.Fatal(err)
		}
	}
	if text.Len() == 0 || out.End() != nil || strings.Count(text.String(), "TIME") != 1 {
		t.Fatalf("the rows did not stream under one heading:\n%.500s", &text)
	}
	for line := range strings.Lines(text.String()) {
		if max(strings.Index(line, "/f"), strings.Index(line, "PATH")) != strings.Index(text.String(), "PATH") {
			t.Fatalf("the path is out of its column in %q", line)
		}
	}
}

func TestALiveInputsFirstRowsComeAfterASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var text strings.Builder
		out := InBackground(NewText(&text, Style{}))
		if err := errors.Join(out.Write(&Row{Call: write}), out.Flush()); err != nil {
			t.Fatal(err)
		}
		time.Sleep(patience)
		synctest.Wait()
		if lines := strings.Count(text.String(), "\n"); lines != 2 || out.Close() != nil {
			t.Errorf("got %q", &text)
		}
	})
}

func TestARowSaysThatItsCallHungInAnOutage(t *testing.T) {
	hung := write
	hung.End, hung.Until, hung.Stalled, hung.Resends = hung.Start, hung.Start+7e9, 6.5e9, 0
	hung.Status, hung.Outcome, hung.Marks = decode.NoReply, exchange.Unanswered, event.Interrupted
	for want, newWriter := range map[string]func(io.Writer) Writer{
		`>7000\.000 .*  in an outage  no reply: unanswered\n`:                  func(w io.Writer) Writer { return NewText(w, Style{}) },
		`"seconds":null,.*"outcome":"unanswered".*"outage_seconds":6\.500000,`: NewJSON,
		`,unanswered,tcp,6\.500000,`:                                           NewCSV,
	} {
		var text strings.Builder
		list := (&fakeModel{path: "/export/f"}).list(newWriter(&text))
		list.Call(&hung)
		if err := list.Finish(); err != nil || !regexp.MustCompile(want).MatchString(text.String()) {
			t.Errorf("got %q and %v, want %s", &text, err, want)
		}
	}
}

func TestSecondsAreExact(t *testing.T) {
	for nanos, want := range map[int64]string{0: "0.000000", -1: "-0.000000001", -1.5e9: "-1.500000", 1e9 + 10: "1.000000010"} {
		if got := string(appendSeconds(nil, nanos)); got != want {
			t.Errorf("%d: got %s, want %s", nanos, got, want)
		}
	}
}

// steadyList returns a function that adds a row to a list that holds many.
func steadyList(out Writer) (addRow func()) {
	const held = 10_000
	fake, ev := &fakeModel{path: "/export/vol56/test/input1/pci4/a.c"}, write
	list := fake.list(out)
	addRow = func() {
		ev.Start, ev.End = ev.Start+1, ev.End+1
		fake.horizon = ev.Start - held
		list.Call(&ev)
		list.Release()
	}
	for range 2 * held {
		addRow()
	}
	return addRow
}

func writers() map[string]Writer {
	return map[string]Writer{
		"json": NewJSON(io.Discard), "text": NewText(io.Discard, Style{Color: true}),
		"narrow text": NewText(io.Discard, Style{Width: 80}),
		"csv":         NewCSV(io.Discard), "parquet": NewParquet(io.Discard),
	}
}

func TestRowsDoNotAllocate(t *testing.T) {
	for name, out := range writers() {
		if n := testing.AllocsPerRun(1000, steadyList(out)); n != 0 {
			t.Errorf("%s: %v allocations a row", name, n)
		}
	}
}

func BenchmarkRow(b *testing.B) {
	for name, out := range writers() {
		b.Run(name, func(b *testing.B) {
			addRow := steadyList(out)
			for b.Loop() {
				addRow()
			}
		})
	}
}
