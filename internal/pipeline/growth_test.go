package pipeline

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// So few files all get a fine lane at once. With more, the busiest earn theirs
// as calls mount up, to a fixed cap that would take millions of calls to reach.
const busyFiles = 50

// rounds reads, writes and polls the same files again and again, with no pause between rounds.
func rounds(count int) []byte {
	c := wiretest.New()
	server := c.Server("192.0.2.1", "/export")
	client := server.Mount("192.0.2.11")
	for i := range busyFiles {
		client.Create(fmt.Sprint("f", i))
	}
	for range count {
		for i := range busyFiles {
			name := fmt.Sprint("f", i)
			client.GetAttr(name)
			client.Write(name, 0, 8, wiretest.Unstable)
			client.Commit(name)
			client.Read(name, 0, 8)
			c.Sleep(20 * time.Millisecond)
		}
	}
	return c.Pcap()
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// heldFor is the live heap that a report has added towards the end of its read.
// It is a median, as one look may include what another goroutine had just dropped.
func heldFor(t *testing.T, pcap []byte) int64 {
	t.Helper()
	const interval, lastLooks = int64(15 * time.Second), 5
	var looks []int64
	before, next := liveHeap(), int64(0)
	var clock event.Clock
	_, err := Report(t.Context(), Job{Input: Memory("rounds", pcap)}, ReportOptions{
		Observers: []event.Observer{func(_ event.Catalog, c event.Clock) event.Sink {
			clock = c
			return event.Ignore{}
		}},
		Between: func(*analyze.Moment) {
			if clock.Now() >= next {
				looks, next = append(looks, liveHeap()-before), clock.Now()+interval
			}
		},
	})
	if err != nil || len(looks) < lastLooks {
		t.Fatal(err, looks)
	}
	runtime.KeepAlive(pcap)
	return slices.Sorted(slices.Values(looks[len(looks)-lastLooks:]))[lastLooks/2]
}

func TestTenTimesTheCallsTakeNoMoreMemory(t *testing.T) {
	// The shorter capture already outlasts the 120 s for which answered calls are remembered.
	const few, callsPerRound = 150, 4 * busyFiles
	short, long := heldFor(t, rounds(few)), heldFor(t, rounds(10*few))
	t.Logf("%d bytes, then %d", short, long)
	if extraCalls := int64(9 * few * callsPerRound); short <= 0 || long-short >= extraCalls {
		t.Errorf("%d bytes grew to %d, which is a byte or more for each further call", short, long)
	}
}
