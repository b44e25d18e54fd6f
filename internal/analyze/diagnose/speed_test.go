package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/testkit/modeltest"
)

// tape keeps events, so that a doctor can be timed without the model's work.
type tape struct {
	event.Ignore
	catalog event.Catalog
	events  []event.Call
}

func (t *tape) Call(ev *event.Call) { t.events = append(t.events, *ev) }

func BenchmarkDoctor(b *testing.B) {
	for _, name := range []string{"du-all", "untar-sync", "v42-untar-du"} {
		b.Run(name, func(b *testing.B) {
			t := modeltest.Run(b, modeltest.Sample(b, name), defaults(), func(c event.Catalog) *tape { return &tape{catalog: c} })
			for b.Loop() {
				doctor := newDoctor(t.catalog)
				for i := range t.events {
					doctor.Call(&t.events[i])
				}
				if len(doctor.Findings()) == 0 {
					b.Fatal("no findings")
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(t.events)), "ns/call")
		})
	}
}
