package model_test

import (
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/testkit/modeltest"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// trueCause is the cause that the kernel's record of the system call implies.
func trueCause(capture string, rpc sample.RPC) event.Cause {
	switch rpc.Proc + " " + rpc.Syscall {
	case "WRITE close", "WRITE utime":
		return event.Close
	case "WRITE fsync", "WRITE write":
		return event.Sync
	case "WRITE none":
		return event.Background
	case "GETATTR open":
		return event.Open
	case "GETATTR stat":
		if strings.HasSuffix(capture, "stat-noac") {
			return event.Uncached
		}
		return event.Expired
	}
	return event.NoCause
}

func TestCausesAgreeWithTheKernel(t *testing.T) {
	// An NFSv4 READ or READDIR brings no attributes, so the next GETATTR fits no cause.
	forAccessTime := map[string]int{
		"v40-untar-du": 20, "v42-untar-du": 20, "v42-open-cto": 3, "v42-open-nocto": 3, "v42-open-delegated": 33,
		"v42-namespace": 1,
	}
	for _, name := range sample.Names() {
		if name == "du-actimeo10" {
			continue // not mounted with the default timeouts
		}
		t.Run(name, func(t *testing.T) {
			truth := sample.Truth(t, name)
			var known, wrong, unexplained int
			for _, ev := range run(t, modeltest.Sample(t, name), mounted(t, "")).events {
				want := trueCause(name, truth[ev.XID])
				switch {
				case want == event.NoCause || ev.Program != decode.NFS:
				case ev.Status == decode.Encrypted:
					if ev.Cause != event.NoCause {
						t.Errorf("frame %d is encrypted, but has the cause %s", ev.Frame, ev.Cause)
					}
				case ev.Kind == decode.KindGetAttr && ev.Cause == event.NoCause && ev.Version.Major == 4:
					unexplained++
				case ev.Cause != want:
					wrong++
					fallthrough
				default:
					known++
				}
			}
			if unexplained != forAccessTime[name] {
				t.Errorf("%d GETATTRs have no cause, want %d", unexplained, forAccessTime[name])
			}
			// An open of a file whose attributes have expired is rightly called expired.
			if wrong > 2+known/10 {
				t.Errorf("%d of %d causes differ", wrong, known)
			}
		})
	}
}

func discard(event.Catalog, event.Clock) event.Sink { return event.Ignore{} }

// replayer returns a function that gives one model a capture again and again.
func replayer(tb testing.TB, name string) (replay func(), calls int) {
	tb.Helper()
	batch := modeltest.Messages(tb, modeltest.Sample(tb, name))
	m, err := model.New(model.Options{Mount: mount.Default(), Alternatives: []mount.Options{mount.Default()}}, discard)
	if err != nil {
		tb.Fatal(err)
	}
	for _, msg := range batch.Messages {
		if msg.Kind == exchange.Call {
			calls++
		}
	}
	return func() {
		m.Consume(batch)
		for i := range batch.Messages {
			batch.Messages[i].Time += 100e9
		}
	}, calls
}

func TestCallsOnKnownFilesAllocateNothing(t *testing.T) {
	// A MNT is no call on a file, and its path is copied.
	for name, mounts := range map[string]float64{"du-all": 1, "untar-async": 1, "v42-untar-du": 0} {
		replay, calls := replayer(t, name)
		replay()
		replay()
		if allocations := testing.AllocsPerRun(3, replay); allocations > mounts {
			t.Errorf("%s: %v allocations for %d calls", name, allocations, calls)
		}
	}
}

func BenchmarkModel(b *testing.B) {
	for _, name := range []string{"du-all", "untar-async"} {
		b.Run(name, func(b *testing.B) {
			replay, calls := replayer(b, name)
			for b.Loop() {
				replay()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*calls), "ns/call")
		})
	}
}
