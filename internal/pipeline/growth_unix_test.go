//go:build unix

package pipeline

import (
	"runtime/debug"
	"syscall"
	"testing"
	"time"
)

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// BenchmarkGrowth compares the CPU time for ten times the clients and files. The ratio should stay under 12.
func BenchmarkGrowth(b *testing.B) {
	for _, name := range []string{"du-all", "untar-async"} {
		b.Run(name, func(b *testing.B) {
			jobs := [...]Job{amplified(b, name, 30), amplified(b, name, 300)}
			var spent [len(jobs)]time.Duration
			for b.Loop() {
				for i, job := range jobs {
					debug.FreeOSMemory() // each starts cold, as a process does
					start := cpuTime(b)
					if _, err := Report(b.Context(), job, ReportOptions{}); err != nil {
						b.Fatal(err)
					}
					spent[i] += cpuTime(b) - start
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(spent[0].Seconds()*1000/float64(b.N), "1x-cpu-ms")
			b.ReportMetric(spent[1].Seconds()*1000/float64(b.N), "10x-cpu-ms")
			b.ReportMetric(spent[1].Seconds()/spent[0].Seconds(), "ratio")
		})
	}
}
