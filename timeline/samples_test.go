package timeline_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/flows"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/render/calllist"
	"github.com/nfssniff/nfssniff/internal/testkit/modeltest"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
	"github.com/nfssniff/nfssniff/timeline"
)

// callsIn returns every call of a capture.
func callsIn(t *testing.T, file io.Reader) (calls []*flows.Call) {
	t.Helper()
	reader, err := flows.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	for call, err := reader.Next(); !errors.Is(err, io.EOF); call, err = reader.Next() {
		if err != nil {
			t.Fatal(err)
		}
		calls = append(calls, call)
	}
	return calls
}

func callsAt(t *testing.T, path string) []*flows.Call {
	t.Helper()
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	return callsIn(t, file)
}

func build(t *testing.T, calls []*flows.Call) []timeline.File {
	t.Helper()
	builder, err := timeline.NewBuilder("")
	if err != nil {
		t.Fatal(err)
	}
	for _, call := range calls {
		builder.Add(call)
	}
	return builder.Files()
}

func filesOf(t *testing.T, name string) []timeline.File {
	t.Helper()
	return build(t, callsAt(t, sample.Path(t, name)))
}

// The flushes are those that the lab's write_kinds.py causes.
func TestEachKindOfWriteHasItsCauseInBothVersions(t *testing.T) {
	for name, syncWrites := range map[string]int{"write-kinds": 200, "v41-write-kinds": 100} {
		got := map[string]int{}
		for _, file := range filesOf(t, name) {
			for _, flush := range file.Flushes {
				got[path.Base(file.Path)+" "+string(flush.Cause)]++
				if flush.Cause == timeline.Close && flush.Bytes != 8_200_000 {
					t.Errorf("%s: close flushes %d bytes", name, flush.Bytes)
				}
			}
		}
		want := map[string]int{"background.dat background": 4, "close.dat close": 1, "fsync.log sync": 60, "osync.log sync": syncWrites}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestNFSv4CallsAreThoseThatTheKernelCounted(t *testing.T) {
	for _, name := range sample.Names() {
		if !strings.HasPrefix(name, "v4") || name == "v42-krb5" { // krb5p hides a third of its calls
			continue
		}
		want, got := map[string]int{}, map[string]int{}
		for _, rpc := range sample.Truth(t, name) {
			want[rpc.Proc]++
		}
		for _, file := range filesOf(t, name) {
			for _, flush := range file.Flushes {
				got["WRITE"] += flush.Writes
			}
			for _, n := range file.GetAttrs {
				got["GETATTR"] += n
			}
		}
		for _, proc := range []string{"WRITE", "GETATTR"} {
			if got[proc] != want[proc] {
				t.Errorf("%s: %d %ss, but the kernel sent %d", name, got[proc], proc, want[proc])
			}
		}
	}
}

// listed is what both a Reader and the command tell of a call.
type listed struct {
	Frame          uint64
	Time, Latency  int64
	Client, Server string
	XID, UID       uint32
	Program        decode.Program
	Proc           decode.Proc
	Status         decode.Status
	Ops            string
}

// listing is a calllist.Writer that keeps its rows.
type listing []listed

func (l *listing) Write(row *calllist.Row) error {
	call := listed{
		Frame: row.Frame, Time: row.Stamp(), Client: row.Client, Server: row.Server,
		XID: row.XID, UID: row.UID, Program: row.Program, Proc: row.Proc, Status: row.Status,
	}
	if row.Is(event.Timed) {
		call.Latency = row.Latency()
	}
	if len(row.Ops) > 1 {
		call.Ops = fmt.Sprint(row.Ops)
	}
	*l = append(*l, call)
	return nil
}

func (*listing) Flush() error { return nil }
func (*listing) End() error   { return nil }

func listingOf(calls []*flows.Call) (l listing) {
	for _, c := range calls {
		call := listed{
			Frame: c.Frame, Time: c.Time.UnixNano(), Latency: int64(c.Duration), Client: c.Client.String(), Server: c.Server.String(),
			XID: c.XID, UID: c.UID, Program: c.Program, Proc: c.Main().Proc, Status: c.Status,
		}
		var ops []decode.Proc
		for i := range c.Ops {
			ops = append(ops, c.Ops[i].Proc)
		}
		if len(ops) > 1 {
			call.Ops = fmt.Sprint(ops)
		}
		l = append(l, call)
	}
	return l
}

// fileOf puts one of the command's histories in the public form.
func fileOf(h *summary.History) timeline.File {
	g := h.GetAttrs
	file := timeline.File{Path: string(h.Path), Wait: time.Duration(h.Wait), GetAttrs: map[timeline.Cause]int{
		timeline.Expired: int(g.Expired), timeline.Open: int(g.Open), timeline.Uncached: int(g.Uncached),
		timeline.Invalidated: int(g.Invalidated), timeline.Other: int(g.Other),
	}}
	maps.DeleteFunc(file.GetAttrs, func(_ timeline.Cause, calls int) bool { return calls == 0 })
	for _, f := range h.Flushes {
		file.Flushes = append(file.Flushes, timeline.Flush{
			Cause: timeline.Cause(f.Cause.String()), Time: time.Unix(0, f.Time), Duration: time.Duration(f.Took),
			Writes: int(f.Writes), Bytes: int64(f.Bytes),
		})
	}
	return file
}

// checkAgainstTheCommand wants the same calls in the same order, and the same history of every file.
func checkAgainstTheCommand(t *testing.T, path string) {
	t.Helper()
	job, calls := pipeline.Job{Input: pipeline.Files([]string{path}, nil)}, callsAt(t, path)
	var rows listing
	if _, err := pipeline.Calls(t.Context(), job, &rows); err != nil {
		t.Fatal(err)
	}
	if got := listingOf(calls); !slices.Equal(rows, got) {
		t.Errorf("calls (-command +Reader):\n%s", cmp.Diff(rows, got))
	}
	result, err := pipeline.Report(t.Context(), job, pipeline.ReportOptions{Flushes: true})
	if err != nil {
		t.Fatal(err)
	}
	files := []timeline.File{}
	for h := range result.Summary.Histories {
		files = append(files, fileOf(h))
	}
	if diff := cmp.Diff(files, build(t, calls)); diff != "" {
		t.Errorf("files (-command +Builder):\n%s", diff)
	}
}

// The command's own tests hold it to the kernel's record of these captures.
func TestEverySampleGivesTheCommandsAnswers(t *testing.T) {
	for _, name := range sample.Names() {
		t.Run(name, func(t *testing.T) { checkAgainstTheCommand(t, sample.Path(t, name)) })
	}
}

func checkPacketsAgainstTheCommand(t *testing.T, packets []capture.Packet) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.pcap")
	if err := os.WriteFile(path, wiretest.Pcap(packets), 0o600); err != nil {
		t.Fatal(err)
	}
	checkAgainstTheCommand(t, path)
}

func TestShortWriteGivesTheCommandsAnswer(t *testing.T) {
	c := wiretest.New()
	client := c.Server("192.0.2.1", "/export").Mount("192.0.2.11")
	client.Create("f")
	client.Write("f", 0, 999, wiretest.FileSync)
	packets := c.Packets()
	reply, whole := &packets[len(packets)-1], wiretest.XDR(999, uint32(wiretest.FileSync))
	if !bytes.Contains(reply.Data, whole) {
		t.Fatal("the last packet is not the WRITE's reply")
	}
	reply.Data = bytes.Replace(reply.Data, whole, wiretest.XDR(333, uint32(wiretest.FileSync)), 1)
	checkPacketsAgainstTheCommand(t, packets)
}

func TestCutCompoundsGiveTheCommandsAnswers(t *testing.T) {
	for _, snapLength := range []int{150, 200, 256} {
		source := modeltest.Sample(t, "v42-untar-du")
		var packets []capture.Packet
		for p := (capture.Packet{}); source.Next(&p) == nil; {
			p.Data = bytes.Clone(p.Data[:min(len(p.Data), snapLength)])
			packets = append(packets, p)
		}
		if err := source.Close(); err != nil {
			t.Fatal(err)
		}
		checkPacketsAgainstTheCommand(t, packets)
	}
}
