package capture_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// timedPcapng has one packet, which says that 2 were dropped before it.
func timedPcapng(resolution byte, offset, ticks int64) []byte {
	return wiretest.XDR(wiretest.Raw(bigEndianPcapng(nil)),
		block(1, wiretest.XDR(1<<16, 0, 9<<16|1, uint32(resolution)<<24, 14<<16|8, offset)),
		block(6, wiretest.XDR(1, ticks, 4, 4, 7, 4<<16|8, int64(2))))
}

func TestPcapngTimeResolutions(t *testing.T) {
	for resolution, ticks := range map[byte]int64{1: 35, 3: 3500, 9: 35e8, 12: 35e11, 0x8a: 7 << 9, 0xa8: 7 << 39} {
		got, _ := read(t, timedPcapng(resolution, 100, ticks))
		if len(got) != 1 || got[0].Time != 103_500_000_000 {
			t.Errorf("resolution %#x: got %v", resolution, got)
		}
	}
}

func TestPcapngCountsEachDropOnce(t *testing.T) {
	file := timedPcapng(6, 0, 1)
	statistics := block(5, wiretest.XDR(1, int64(0), 5<<16|8, int64(3), 7<<16|8, int64(4)))
	for want, file := range map[uint64][]byte{2: file, 7: slices.Concat(file, statistics)} {
		if _, stats := read(t, file); stats.Dropped != want || !stats.DropsKnown {
			t.Errorf("got %+v, want %d", stats, want)
		}
	}
}

func TestPcapngSimpleAndOldPackets(t *testing.T) {
	got, _ := read(t, slices.Concat(bigEndianPcapng(nil), block(2, wiretest.XDR(9, int64(5), 4, 4, 7)), block(3, wiretest.XDR(3, 7))))
	if len(got) != 2 || len(got[0].Data) != 4 || len(got[1].Data) != 3 || got[1].Time != 5000 {
		t.Errorf("got %v", got)
	}
}

func TestPcapngLimits(t *testing.T) {
	for want, file := range map[string][]byte{
		"limit of 65536 interfaces": slices.Concat(bigEndianPcapng(nil), bytes.Repeat(block(1, wiretest.XDR(0, 0)), 1<<16)),
		"too fine":                  timedPcapng(0xff, 0, 1),
		"time is out of range":      timedPcapng(0, 0, 1<<40),
	} {
		if got := complaint(t, file); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestPcapngStatisticsSayHowLongTheCaptureWentOn(t *testing.T) {
	statistics := func(ticks int64) []byte { return block(5, wiretest.XDR(1, ticks)) }
	file := timedPcapng(3, 100, 1000)
	for want, file := range map[int64][]byte{
		0:     file,
		109e9: slices.Concat(file, statistics(9000)),
		108e9: slices.Concat(file, statistics(8000), statistics(2000)),
		107e9: slices.Concat(file, statistics(7000), statistics(-1)), // That time is out of range.
	} {
		if _, stats := read(t, file); stats.End != want || len(stats.Warnings) > 0 {
			t.Errorf("got %+v, want the end at %d", stats, want)
		}
	}
}

func TestMergedFilesEndWithTheLatest(t *testing.T) {
	var names []string
	for i, end := range []int64{5000, 9000, 7000} {
		names = append(names, filepath.Join(t.TempDir(), "in.pcapng"))
		if err := os.WriteFile(names[i], slices.Concat(timedPcapng(3, 0, int64(i+1)), block(5, wiretest.XDR(1, end))), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if _, stats := drain(t, must(capture.Open(names, nil, new(capture.Progress)))); stats.End != 9e9 {
		t.Errorf("got %+v", stats)
	}
}
