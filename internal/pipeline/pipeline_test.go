package pipeline

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/netip"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/render/calllist"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func listCalls(t *testing.T, job Job) []string {
	t.Helper()
	var text strings.Builder
	result, err := Calls(t.Context(), job, calllist.NewJSON(&text))
	if err != nil {
		t.Fatal(err)
	}
	if warnings := result.Capture.Warnings; len(warnings) > 0 {
		t.Error(warnings)
	}
	return strings.FieldsFunc(text.String(), func(r rune) bool { return r == '\n' })
}

func resultOf(t *testing.T, job Job) *analyze.Result {
	t.Helper()
	result, err := Report(t.Context(), job, ReportOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// getAttrs returns a capture of a look-up and n GETATTRs.
func getAttrs(n int) *wiretest.Capture {
	c := wiretest.New()
	server := c.Server("192.0.2.1", "/export")
	server.AddFile("a", 1)
	client := server.Mount("192.0.2.11")
	client.Lookup("a")
	for range n {
		client.GetAttr("a")
		c.Sleep(time.Second)
	}
	return c
}

func TestBatchesAndCoresChangeNothing(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, name := range []string{"write-kinds", "lossy", "server-restart", "two-clients"} {
		job := Job{Input: Files([]string{sample.Path(t, name)}, nil)}
		rows, want := listCalls(t, job), resultOf(t, job)
		for _, size := range []int{1, 7} {
			runtime.GOMAXPROCS(size)
			job.batchMessages, job.Input.Stream = size, size > 1
			got := resultOf(t, job)
			diff := cmp.Diff(rows, listCalls(t, job)) + cmp.Diff(want.Findings, got.Findings, cmpopts.IgnoreUnexported(diagnose.Finding{}), cmpopts.EquateComparable(netip.Addr{})) +
				cmp.Diff(want.Health, got.Health) + cmp.Diff(want.Runs.Total.Ranked(), got.Runs.Total.Ranked())
			if diff != "" {
				t.Errorf("%s in batches of %d:\n%s", name, size, diff)
			}
		}
	}
}

func TestStalledPipeGivesSnapshotsAndCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pipe, writer := io.Pipe()
		go func() { _, _ = writer.Write(getAttrs(100).Pcap()) }()
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		began := time.Now()
		var early *analyze.Result
		result, err := Report(ctx, Job{Input: Files([]string{"-"}, pipe)}, ReportOptions{
			Between: func(m *analyze.Moment) {
				if early == nil {
					early = &analyze.Result{Reading: m.Reading}
					cancel()
				}
			},
		})
		if err := errors.Join(err, writer.Close()); err != nil {
			t.Fatal(err)
		}
		if waited := time.Since(began); waited != maxDelay {
			t.Errorf("took %v", waited)
		}
		const held = 15 // With no heartbeat, the packets after a pause wait for those that bear out their stamps.
		if early.Origin != result.Origin || early.Health.Packets+held < result.Health.Packets {
			t.Errorf("the moment has %d packets from %d", early.Health.Packets, early.Origin)
		}
		if result.Selected != 102 || result.Interrupted {
			t.Errorf("the result has %d calls; interrupted: %v", result.Selected, result.Interrupted)
		}
	})
}

func TestPipeThatNeverSpeaksCanBeCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pipe, writer := io.Pipe()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		_, err := Report(ctx, Job{Input: Files([]string{"-"}, pipe)}, ReportOptions{})
		if err = errors.Join(err, writer.Close()); err == nil || !strings.Contains(err.Error(), "interrupted after 0 packets") {
			t.Errorf("got %v", err)
		}
	})
}

func TestCancelledFileGivesTheResultSoFar(t *testing.T) {
	const calls = 20_000
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	job := Job{Input: Memory("long", getAttrs(calls).Pcap())}
	result, err := Report(ctx, job, ReportOptions{Between: func(*analyze.Moment) { cancel() }})
	if err != nil {
		t.Fatal(err)
	}
	if !result.Interrupted || len(result.Capture.Warnings) != 1 || result.Selected == 0 || result.Selected > calls/2 {
		t.Errorf("%d calls, with warnings %q", result.Selected, result.Capture.Warnings)
	}
}

func TestClosedOutputStopsTheRead(t *testing.T) {
	data := bytes.NewReader(getAttrs(20_000).Pcap())
	input := Input{Open: func(*capture.Progress) (capture.Source, error) { return capture.NewReader("long", data) }}
	reader, out := io.Pipe()
	if err := reader.Close(); err != nil {
		t.Fatal(err)
	}
	_, err := Calls(t.Context(), Job{Input: input}, calllist.NewJSON(out))
	if !errors.Is(err, io.ErrClosedPipe) || int64(data.Len()) < data.Size()/2 {
		t.Errorf("%v, with %d of %d bytes unread", err, data.Len(), data.Size())
	}
}

func TestNoNFSSaysWhatWasThere(t *testing.T) {
	c := wiretest.New()
	c.TCP("192.0.2.11:40000", "192.0.2.1:80").Send([]byte("GET / HTTP/1.1\r\nHost: example.org\r\n\r\n"))
	c.UDP("192.0.2.11:700", "192.0.2.1:111").Call(wiretest.Portmap, 2, 0, nil, nil)
	var text strings.Builder
	_, err := Calls(t.Context(), Job{Input: Memory("web.pcap", c.Pcap())}, calllist.NewJSON(&text))
	want := "web.pcap: no NFS calls in 3 packets; saw 1 call to other RPC programs, 1 packet on TCP port 80"
	if err == nil || err.Error() != want || text.Len() > 0 {
		t.Errorf("got %v and %q, want %s", err, text.String(), want)
	}
}
