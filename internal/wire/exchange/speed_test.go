package exchange

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func feed(tracker *Tracker, all packets, out *Batch) {
	for i := range all {
		if len(out.Messages) >= 256 {
			out.Reset()
		}
		tracker.Packet(&all[i], out)
	}
}

func TestNoAllocationPerPacket(t *testing.T) {
	all := workload(slices.Repeat([]int{100, 5000}, 500), func() int { return 1448 })
	tracker, out := NewTracker(), new(Batch)
	// AllocsPerRun warms up with the first half, and measures the second.
	half := len(all) / 2
	allocations := testing.AllocsPerRun(1, func() {
		feed(tracker, all[:half], out)
		all = all[half:]
	})
	if allocations != 0 {
		t.Errorf("%v allocations in %d packets", allocations, half)
	}
}

func benchmark(b *testing.B, all packets, calls int) {
	// A reader's packets lie one after another in its buffer.
	var buffer []byte
	for _, p := range all {
		buffer = append(buffer, p.Data...)
	}
	b.SetBytes(int64(len(buffer)))
	for i, p := range all {
		all[i].Data, buffer = buffer[:len(p.Data)], buffer[len(p.Data):]
	}
	out := new(Batch)
	for b.Loop() {
		feed(NewTracker(), all, out)
	}
	if calls > 0 {
		b.ReportMetric(float64(b.Elapsed())/float64(b.N*calls), "ns/call")
	}
}

func BenchmarkSmallCalls(b *testing.B) {
	benchmark(b, workload(slices.Repeat([]int{100}, 30000), func() int { return 1448 }), 90000)
}

func BenchmarkFileData(b *testing.B) {
	benchmark(b, workload(slices.Repeat([]int{1 << 16}, 500), func() int { return 1448 }), 1500)
}

func BenchmarkRandomBytes(b *testing.B) {
	noise := make([]byte, 50<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // it never fails
	c := wiretest.New()
	c.TCP(client, server).Send(noise)
	benchmark(b, c.Packets(), 0)
}
