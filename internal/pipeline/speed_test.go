package pipeline

import (
	"io"
	"path/filepath"
	"testing"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/render/calllist"
	"github.com/nfssniff/nfssniff/internal/testkit/amplify"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

func amplified(tb testing.TB, name string, copies int) Job {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), name+".pcap")
	if _, err := amplify.File(path, sample.Path(tb, name), copies); err != nil {
		tb.Fatal(err)
	}
	return Job{Input: Files([]string{path}, nil)}
}

func benchmarkPipeline(b *testing.B, analyse func(*testing.B, Job) (*analyze.Result, error)) {
	for _, name := range []string{"du-all", "untar-async", "v42-untar-du"} {
		b.Run(name, func(b *testing.B) {
			job := amplified(b, name, 100)
			var calls uint64
			for b.Loop() {
				r, err := analyse(b, job)
				if err != nil {
					b.Fatal(err)
				}
				calls += r.Selected
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(calls), "ns/call")
		})
	}
}

func BenchmarkReport(b *testing.B) {
	benchmarkPipeline(b, func(b *testing.B, job Job) (*analyze.Result, error) {
		return Report(b.Context(), job, ReportOptions{})
	})
}

func BenchmarkCalls(b *testing.B) {
	benchmarkPipeline(b, func(b *testing.B, job Job) (*analyze.Result, error) {
		return Calls(b.Context(), job, calllist.NewJSON(io.Discard))
	})
}
