package model_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/testkit/modeltest"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

func discard(event.Catalog, event.Clock) event.Sink { return event.Ignore{} }

// replayer returns a function that gives one model a capture again and again.
func replayer(tb testing.TB, name, mounts string) (replay func(), calls int) {
	tb.Helper()
	batch := modeltest.Messages(tb, modeltest.Sample(tb, name))
	m, err := model.New(model.Options{Mounts: mounted(tb, mounts).Mounts, Alternatives: func(*mount.Setting) []mount.Options { return []mount.Options{mount.Default()} }}, discard)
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

// fewMounts has two exports of the samples' server, and one of another.
const fewMounts = "192.0.2.1:/export /a nfs rw\n192.0.2.1:/home /b nfs nocto\n192.0.2.2:/ /c nfs4 noac"

func TestCallsOnKnownFilesAllocateNothing(t *testing.T) {
	for _, name := range []string{"du-all", "du-warm", "untar-async", "v42-untar-du"} {
		for _, mounts := range []string{"", fewMounts} {
			replay, calls := replayer(t, name, mounts)
			replay()
			replay()
			if allocations := testing.AllocsPerRun(3, replay); allocations > 0 {
				t.Errorf("%s under %q: %v allocations for %d calls", name, mounts, allocations, calls)
			}
		}
	}
}

func BenchmarkModel(b *testing.B) {
	for _, name := range []string{"du-all", "du-warm", "untar-async"} {
		for suffix, mounts := range map[string]string{"": "", "-mounts": fewMounts} {
			b.Run(name+suffix, func(b *testing.B) {
				replay, calls := replayer(b, name, mounts)
				for b.Loop() {
					replay()
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*calls), "ns/call")
			})
		}
	}
}
