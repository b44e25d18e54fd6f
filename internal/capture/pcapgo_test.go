package capture_test

import (
	"bytes"
	"errors"
	"io"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// Each case in this file justifies some code around pcapgo: it shows pcapgo alone
// getting a file wrong, and this package getting it right. When a new pcapgo
// makes a case fail, that code can go.

// openBare opens a file with pcapgo alone.
func openBare(file []byte) (gopacket.ZeroCopyPacketDataSource, error) {
	in := bytes.NewReader(file)
	switch file[0] {
	case '\n':
		return pcapgo.NewNgReader(in, pcapgo.NgReaderOptions{WantMixedLinkType: true})
	case 's':
		return pcapgo.NewSnoopReader(in)
	}
	return pcapgo.NewReader(in)
}

// readBare reads a file of Ethernet packets with pcapgo alone. The error is nil at a clean end.
func readBare(file []byte) ([]capture.Packet, error) {
	reader, err := openBare(file)
	if err != nil {
		return nil, err
	}
	var all []capture.Packet
	for {
		data, info, err := reader.ZeroCopyReadPacketData()
		if errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return all, err
		}
		all = append(all, capture.Packet{Data: bytes.Clone(data), Time: info.Timestamp.UnixNano(), Length: info.Length, Link: 1})
	}
}

// patched returns a copy of file that has these bytes at this offset.
func patched(file []byte, offset int, with ...byte) []byte {
	file = bytes.Clone(file)
	copy(file[offset:], with)
	return file
}

func TestFilesThatPcapgoMisreads(t *testing.T) {
	small, jumbo, huge := packets(60, 61), packets(9000), packets(300_000)
	timed := []capture.Packet{{Data: wiretest.XDR(7), Time: 103e9, Length: 4, Link: 1}}
	whole := []capture.Packet{{Data: wiretest.XDR(7), Length: 4, Link: 1}}
	start, onePacket := bigEndianPcapng(nil), block(6, wiretest.XDR(0, int64(0), 4, 4, 7))
	longOption := wiretest.XDR(1<<16 | 400)
	for name, test := range map[string]struct {
		file []byte
		want []capture.Packet
	}{
		"modified pcap":                 {modifiedPcap(small), small},
		"pcap 2.3":                      {patched(bigEndianPcap(small), 7, 3), small},
		"lengths in the other order":    {oldPcap(small), small},
		"more kept than was sent":       {slices.Concat(bigEndianPcap(nil), wiretest.XDR(0, 0, 4, 3, 7)), whole},
		"packet over the snap length":   {bigEndianPcap(huge), huge},
		"pcapng 1.2":                    {patched(bigEndianPcapng(small), 15, 2), small},
		"ticks of a second":             {timedPcapng(0, 100, 3), timed},
		"ticks of a power of two":       {timedPcapng(0x80|30, 100, 7<<29), []capture.Packet{{Data: wiretest.XDR(7), Time: 103.5e9, Length: 4, Link: 1}}},
		"option past a packet's block":  {slices.Concat[[]byte](start, block(6, wiretest.XDR(0, int64(0), 4, 4, 7, longOption))), whole},
		"option past an interface":      {slices.Concat[[]byte](start, block(1, wiretest.XDR(1<<16, 0, longOption)), onePacket), whole},
		"option past a section's block": {slices.Concat[[]byte](block(0x0a0d0d0a, wiretest.XDR(0x1a2b3c4d, 1<<16, int64(-1), longOption)), block(1, wiretest.XDR(1<<16, 0)), onePacket), whole},
		"bad name record":               {slices.Concat[[]byte](start, block(4, wiretest.XDR(1<<16)), onePacket), whole},
		"jumbo frame in snoop":          {snoop(jumbo), jumbo},
	} {
		if got, stats := read(t, test.file); !reflect.DeepEqual(got, test.want) || stats.Warnings != nil {
			t.Errorf("%s: %d packets that differ, or %q", name, len(got), stats.Warnings)
		}
		if got, err := readBare(test.file); err == nil && reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: pcapgo now reads it", name)
		}
	}
}

func TestDamageThatPcapgoMisses(t *testing.T) {
	pcap, start := bigEndianPcap(nil), bigEndianPcapng(nil)
	for want, file := range map[string][]byte{
		"cut short":                  slices.Concat(pcap, wiretest.XDR(0, 0, 60, 60)),
		"claims to have 0 bytes":     slices.Concat(pcap, make([]byte, 64)),
		"over the limit of 4 MiB":    patched(bigEndianPcap(packets(5<<20)), 16, 0x7f), // under a huge snap length
		"a block claims 8 bytes":     slices.Concat(start, wiretest.XDR(0xbad, 8, 0xbad, 8)),
		"two lengths differ":         slices.Concat(start, wiretest.XDR(6, 36, 0, int64(0), 4, 4, 7, 40)),
		"too short for its type":     slices.Concat[[]byte](start, block(2, make([]byte, 16))),
		"longer than its block":      slices.Concat[[]byte](start, block(3, wiretest.XDR(8, 7))),
		"too fine":                   timedPcapng(20, 0, 1),
		"time offset of":             timedPcapng(6, 1<<40, 1),
		"a packet's time is out of ": timedPcapng(1, 0, 1<<40),
	} {
		if got := complaint(t, file); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
		if _, err := readBare(file); err != nil {
			t.Errorf("%s: pcapgo now says: %v", want, err)
		}
	}
}

func TestDropsThatPcapgoMisreads(t *testing.T) {
	// The packet says that 2 were dropped before it; the statistics, that the system dropped 4.
	file := timedPcapng(6, 0, 1)
	withStatistics := slices.Concat[[]byte](file, block(5, wiretest.XDR(1, int64(0), 5<<16|8, int64(0), 7<<16|8, int64(4))))
	snoopFile := patched(snoop(packets(60)), 31, 9) // pcapgo has no way to return this count
	for want, file := range map[uint64][]byte{2: file, 4: withStatistics, 9: snoopFile} {
		if _, stats := read(t, file); stats.Dropped != want || !stats.DropsKnown {
			t.Errorf("got %+v, want %d", stats, want)
		}
	}

	reader := must(pcapgo.NewNgReader(bytes.NewReader(withStatistics), pcapgo.DefaultNgReaderOptions))
	_, _, options, err := reader.ReadPacketDataWithOptions()
	if err != nil || *options.DropCount == 2 {
		t.Errorf("pcapgo now reads a big-endian count, or fails: %v", err)
	}
	_, _, err = reader.ReadPacketData()
	if !errors.Is(err, io.EOF) || must(reader.Interface(1)).Statistics.PacketsDropped != 0 {
		t.Errorf("pcapgo now counts the system's drops, or fails: %v", err)
	}
}

func TestPacketsForWhichPcapgoAllocates(t *testing.T) {
	const count = 20
	start, fields := bigEndianPcapng(nil), wiretest.XDR(0, int64(0), 4, 4, 7)
	names := block(4, wiretest.XDR(1<<16|8, 0x0a000001, wiretest.Raw("nfs\x00"), 0))
	for name, file := range map[string][]byte{
		"a link type over 255": slices.Concat(patched(start, 36, 1, 20), bytes.Repeat(block(6, fields), count)),
		"flags on each packet": slices.Concat(start, bytes.Repeat(block(6, wiretest.XDR(fields, 2<<16|4, 1)), count)),
		"name records":         slices.Concat(start, bytes.Repeat(slices.Concat(names, block(6, fields)), count)),
	} {
		source := must(capture.NewReader("in", bytes.NewReader(file)))
		var p capture.Packet
		if n := testing.AllocsPerRun(count-1, func() { check(source.Next(&p)) }); n != 0 {
			t.Errorf("%s: %v allocations for a packet", name, n)
		}
		bare := must(openBare(file))
		next := func() {
			_, _, err := bare.ZeroCopyReadPacketData()
			check(err)
		}
		if testing.AllocsPerRun(count-1, next) == 0 {
			t.Errorf("%s: pcapgo no longer allocates", name)
		}
	}
}

// allocated returns how many bytes are allocated while work runs.
func allocated(work func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestHugePacketsThatPcapgoCopiesToNewMemory(t *testing.T) {
	file := patched(bigEndianPcap(packets(slices.Repeat([]int{300_000}, 20)...)), 16, 0x7f) // under a huge snap length
	ours := allocated(func() {
		source := must(capture.NewReader("in", bytes.NewReader(file)))
		for range 20 {
			check(source.Next(new(capture.Packet)))
		}
	})
	bare := allocated(func() {
		reader := must(openBare(file))
		for range 20 {
			_, _, err := reader.ZeroCopyReadPacketData()
			check(err)
		}
	})
	if size := uint64(len(file)); ours > size/4 || bare < size {
		t.Errorf("for a file of %d bytes, %d were allocated, and %d by pcapgo alone", size, ours, bare)
	}
}
