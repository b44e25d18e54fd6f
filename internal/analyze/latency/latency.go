// Package latency finds the percentiles of any number of latencies in little memory.
package latency

import (
	"github.com/DataDog/sketches-go/ddsketch"
	"github.com/DataDog/sketches-go/ddsketch/mapping"
	"github.com/DataDog/sketches-go/ddsketch/store"
)

// bins make a percentile right to within 0.5%, and need no logarithm. Only an accuracy
// outside 0 to 1 is an error.
var bins, _ = mapping.NewLinearlyInterpolatedMapping(0.005)

// Sketch holds latencies in nanoseconds. The zero value is empty, and a copy shares its memory.
type Sketch struct {
	sketch  *ddsketch.DDSketch
	count   uint64
	longest int64
}

func (s *Sketch) made() *ddsketch.DDSketch {
	if s.sketch == nil {
		s.sketch = ddsketch.NewDDSketchFromStoreProvider(bins, store.DenseStoreConstructor)
	}
	return s.sketch
}

// Add adds one latency.
func (s *Sketch) Add(nanos int64) {
	_ = s.made().Add(float64(nanos)) // Every int64 is in range.
	s.count++
	s.longest = max(s.longest, nanos)
}

// Merge adds all of another sketch's latencies.
func (s *Sketch) Merge(other *Sketch) {
	if other.count > 0 {
		_ = s.made().MergeWith(other.sketch) // It fails only for other bins.
		s.count += other.count
		s.longest = max(s.longest, other.longest)
	}
}

// Clear empties the sketch, and keeps its memory.
func (s *Sketch) Clear() {
	s.made().Clear()
	s.count, s.longest = 0, 0
}

// Count is the number of latencies.
func (s *Sketch) Count() uint64 { return s.count }

// Percentile goes by the nearest rank, so that the 99th of a few calls is the slowest
// of them. It is 0 if there are none.
func (s *Sketch) Percentile(percent uint64) int64 {
	rank := (s.count*percent + 99) / 100
	if rank >= s.count {
		return s.longest
	}
	value, _ := s.sketch.GetValueAtQuantile((float64(rank) - 0.5) / float64(s.count-1)) // It fails only if it is empty.
	return min(int64(value), s.longest)
}
