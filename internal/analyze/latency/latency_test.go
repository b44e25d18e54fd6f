package latency

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func sketchOf(latencies []int64) *Sketch {
	s := new(Sketch)
	for _, nanos := range latencies {
		s.Add(nanos)
	}
	return s
}

// seeded returns latencies from a microsecond to 100 seconds, spread evenly over their logarithm.
func seeded(n int) []int64 {
	random, latencies := rand.New(rand.NewPCG(1, uint64(n))), make([]int64, n)
	for i := range latencies {
		latencies[i] = int64(math.Pow(10, 3+8*random.Float64()))
	}
	return latencies
}

// checkPercentiles holds a sketch to the exact nearest ranks, within 0.5% and the nanosecond that is rounded off.
func checkPercentiles(t *testing.T, s *Sketch, latencies []int64) {
	t.Helper()
	sorted := slices.Sorted(slices.Values(latencies))
	if s.Count() != uint64(len(sorted)) || s.Percentile(100) != sorted[len(sorted)-1] {
		t.Errorf("%d latencies up to %d, want %d up to %d", s.Count(), s.Percentile(100), len(sorted), sorted[len(sorted)-1])
	}
	for percent := 1; percent < 100; percent++ {
		got, want := s.Percentile(uint64(percent)), sorted[int(math.Ceil(float64(len(sorted)*percent)/100))-1]
		if max(got-want, want-got) > want/200+1 {
			t.Errorf("percentile %d of %d latencies is %d, want %d", percent, len(sorted), got, want)
		}
	}
}

func TestPercentilesAreWithinHalfAPercent(t *testing.T) {
	for _, n := range []int{1, 2, 3, 10, 99, 100, 101, 10_000} {
		checkPercentiles(t, sketchOf(seeded(n)), seeded(n))
	}
}

func TestExtremesDoNotMoveTheMedian(t *testing.T) {
	for median := int64(20e3); median < 100e9; median += median / 7 {
		latencies := []int64{0, median, median, median, 1 << 60}
		checkPercentiles(t, sketchOf(latencies), latencies)
	}
}

func TestMergeAddsEveryLatencyAndLeavesItsSource(t *testing.T) {
	var all Sketch
	few, many := sketchOf(seeded(7)), sketchOf(seeded(500))
	for _, part := range []*Sketch{few, new(Sketch), many} {
		all.Merge(part)
	}
	checkPercentiles(t, &all, append(seeded(7), seeded(500)...))
	checkPercentiles(t, few, seeded(7))
}

func TestClearedSketchIsAsNew(t *testing.T) {
	cleared := sketchOf(seeded(500))
	cleared.Clear()
	for _, s := range []*Sketch{new(Sketch), cleared} {
		if s.Count() != 0 || s.Percentile(50) != 0 {
			t.Errorf("%d latencies, with a median of %d", s.Count(), s.Percentile(50))
		}
		s.Add(1e6)
		s.Add(2e6)
		checkPercentiles(t, s, []int64{1e6, 2e6})
	}
}
