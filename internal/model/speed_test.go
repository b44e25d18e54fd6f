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
func replayer(tb testing.TB, name string) (replay func(), calls int) {
	tb.Helper()
	batch := modeltest.Messages(tb, modeltest.Sample(tb, name))
	m, err := model.New(model.Options{Alternatives: func(*mount.Setting) []mount.Options { return []mount.Options{mount.Default()} }}, discard)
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
	for _, name := range []string{"du-all", "untar-async", "v42-untar-du"} {
		replay, calls := replayer(t, name)
		replay()
		replay()
		if allocations := testing.AllocsPerRun(3, replay); allocations > 0 {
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
