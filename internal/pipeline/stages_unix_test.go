//go:build unix

package pipeline

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/wire"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
	"github.com/nfssniff/nfssniff/internal/wire/packet"
)

// stages each do all that the one before does, and one thing more. They run on one goroutine.
var stages = []struct {
	name string
	run  func(*testing.B, Job)
}{
	{"capture", func(b *testing.B, job Job) { eachPacket(b, job, func(*capture.Packet) {}) }},
	{"packet", func(b *testing.B, job Job) {
		walker, segment := new(packet.Walker), new(packet.Segment)
		eachPacket(b, job, func(p *capture.Packet) { walker.Walk(p, segment) })
	}},
	{"exchange", func(b *testing.B, job Job) { eachBatch(b, job, func(*exchange.Batch) {}) }},
	{"decode", func(b *testing.B, job Job) {
		decoder := new(wire.Decoder)
		eachBatch(b, job, func(batch *exchange.Batch) {
			for i := range batch.Messages {
				decoder.Decode(&batch.Messages[i], batch.Record(&batch.Messages[i]))
			}
		})
	}},
	{"model", func(b *testing.B, job Job) { runModel(b, job, model.Options{Alternatives: diagnose.Remedies}, ignore) }},
	{"analyze", func(b *testing.B, job Job) {
		var analysis *analyze.Analysis
		mounts := mount.NewSettings(job.Mounts)
		runModel(b, job, model.Options{Mounts: mounts, Alternatives: diagnose.Remedies}, func(catalog event.Catalog, _ event.Clock) event.Sink {
			analysis = analyze.New(catalog, analyze.Options{Mounts: mounts})
			return analysis
		})
		analysis.Fill(new(analyze.Result), summary.View{ByPath: true})
	}},
}

func ignore(event.Catalog, event.Clock) event.Sink { return event.Ignore{} }

func eachPacket(b *testing.B, job Job, take func(*capture.Packet)) {
	source, err := job.Input.Open(new(capture.Progress))
	if err != nil {
		b.Fatal(err)
	}
	defer source.Close()
	for p := new(capture.Packet); source.Next(p) == nil; {
		take(p)
	}
}

func eachBatch(b *testing.B, job Job, take func(*exchange.Batch)) {
	tracker, batch := exchange.NewTracker(), new(exchange.Batch)
	eachPacket(b, job, func(p *capture.Packet) {
		tracker.Packet(p, batch)
		if len(batch.Messages) >= batchMessages || len(batch.Bytes) >= batchBytes {
			take(batch)
			batch.Reset()
		}
	})
	tracker.Finish(0, batch)
	take(batch)
}

func runModel(b *testing.B, job Job, options model.Options, observe event.Observer) {
	m, err := model.New(options, observe)
	if err != nil {
		b.Fatal(err)
	}
	eachBatch(b, job, m.Consume)
	m.Finish()
}

// BenchmarkStages reports the CPU time that each stage adds to a call. It goes by each one's quickest round, which
// the host's other work has disturbed least.
func BenchmarkStages(b *testing.B) {
	for _, name := range []string{"du-all", "untar-async", "v42-untar-du"} {
		b.Run(name, func(b *testing.B) {
			job := amplified(b, name, 100)
			whole, err := Report(b.Context(), job, ReportOptions{})
			if err != nil {
				b.Fatal(err)
			}
			calls := float64(whole.Selected)
			least := slices.Repeat([]time.Duration{math.MaxInt64}, len(stages))
			for b.Loop() {
				for i, stage := range stages {
					runtime.GC()
					start := cpuTime(b)
					stage.run(b, job)
					least[i] = min(least[i], cpuTime(b)-start)
				}
			}
			b.ReportMetric(0, "ns/op")
			var before time.Duration
			for i, stage := range stages {
				b.ReportMetric(float64(least[i]-before)/calls, fmt.Sprint(i+1, "-", stage.name, "-ns/call"))
				before = least[i]
			}
		})
	}
}
