package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/tree"
	"github.com/nfssniff/nfssniff/internal/testkit/modeltest"
)

// tape keeps events, so that a doctor can be timed without the engine's work.
type tape struct {
	engine *model.Engine
	events []model.Event
}

func (t *tape) Event(ev *model.Event)                 { t.events = append(t.events, *ev) }
func (*tape) Fold(_, _ tree.FileID, _ []model.ViewID) {}

func BenchmarkDoctor(b *testing.B) {
	for _, name := range []string{"du-all", "untar-sync", "v42-untar-du"} {
		b.Run(name, func(b *testing.B) {
			t := modeltest.Run(b, modeltest.Sample(b, name), defaults(), func(e *model.Engine) *tape { return &tape{engine: e} })
			for b.Loop() {
				doctor := diagnose.New(t.engine)
				for i := range t.events {
					doctor.Event(&t.events[i])
				}
				if len(doctor.Findings()) == 0 {
					b.Fatal("no findings")
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(t.events)), "ns/call")
		})
	}
}
