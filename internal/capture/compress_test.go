package capture_test

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"math/rand"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/pierrec/lz4/v4"
	"github.com/ulikunitz/xz"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func pack(how string, data []byte) []byte {
	var file bytes.Buffer
	var w io.WriteCloser
	switch how {
	case "xz":
		w = must(xz.WriterConfig{DictCap: 1 << 16, BlockSize: 100_000}.NewWriter(&file))
	case "lz4":
		w = lz4.NewWriter(&file)
	default:
		return compress(how, data)
	}
	must(w.Write(data))
	check(w.Close())
	return file.Bytes()
}

// packed returns a capture of packets(20, 21, 22) in each compression.
func packed() map[string][]byte {
	files := map[string][]byte{"bzip2": must(os.ReadFile("testdata/three.pcap.bz2"))} // Go cannot write it
	for _, how := range []string{"gzip", "zstd", "xz", "lz4"} {
		files[how] = pack(how, wiretest.Pcap(packets(20, 21, 22)))
	}
	return files
}

// complaint returns the error or the warnings for a file.
func complaint(t *testing.T, file []byte) string {
	source, err := capture.NewReader("in", bytes.NewReader(file))
	if err != nil {
		return err.Error()
	}
	_, stats := drain(t, source)
	return strings.Join(stats.Warnings, " ")
}

func TestEveryCodecReadsWholeFilesAndNoticesACut(t *testing.T) {
	for how, file := range packed() {
		if got, stats := read(t, file); !reflect.DeepEqual(got, packets(20, 21, 22)) || stats.Warnings != nil {
			t.Errorf("%s: got %v, %+v", how, got, stats)
		}
		for end := 4; end < len(file); end++ {
			if got := complaint(t, file[:end]); !strings.Contains(got, "cut short") {
				t.Errorf("%s cut at %d of %d: %q", how, end, len(file), got)
			}
		}
	}
}

func TestSeveralBlocksAndStreams(t *testing.T) {
	want := packets(300_000, 250_000, 61)
	rand.New(rand.NewSource(1)).Read(want[1].Data) // is stored, not compressed
	file := wiretest.Pcap(want)
	for how, gap := range map[string][]byte{"xz": make([]byte, 8), "lz4": nil, "gzip": nil, "zstd": nil} {
		got, stats := read(t, slices.Concat(pack(how, file[:1001]), gap, pack(how, file[1001:])))
		if !reflect.DeepEqual(got, want) || stats.Warnings != nil {
			t.Errorf("%s: %d packets, %q", how, len(got), stats.Warnings)
		}
	}
}

func TestHugeWindowIsRefused(t *testing.T) {
	good := pack("xz", wiretest.Pcap(packets(60)))
	huge := bytes.Clone(good)
	header := huge[12:24]
	header[4] = 40 // 4 GiB
	binary.LittleEndian.PutUint32(header[8:], crc32.ChecksumIEEE(header[:8]))
	for name, file := range map[string][]byte{
		"xz":        huge,
		"second xz": slices.Concat(good, huge),
		"zstd":      []byte("\x28\xb5\x2f\xfd\x00\xa0\x01\x00\x00"),
	} {
		if got := complaint(t, file); !strings.Contains(got, "window is over the limit of 128 MiB") {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func fuzzReader(f *testing.F) {
	f.Fuzz(func(t *testing.T, file []byte) {
		source, err := capture.NewReader("in", bytes.NewReader(file))
		if err != nil {
			return
		}
		defer source.Close()
		var p capture.Packet
		for count := 0; count < 10_000 && source.Next(&p) == nil; count++ {
			if p.Data == nil || p.Length < len(p.Data) || p.Time < 0 {
				t.Fatalf("got %+v", p)
			}
		}
		for _, warning := range source.Stats().Warnings {
			if !strings.Contains(warning, " at byte ") {
				t.Errorf("no offset in %q", warning)
			}
		}
	})
}

func FuzzReader(f *testing.F) {
	for _, encode := range formats {
		f.Add(encode(packets(20, 21)))
	}
	f.Add(pcapng(packets(20), 3))
	f.Add(slices.Concat[[]byte](timedPcapng(0x8a, 5, 1<<20), block(3, wiretest.XDR(4, 7))))
	f.Add(slices.Concat[[]byte](timedPcapng(6, 0, 1), block(6, wiretest.XDR(0, 0, 2, 4, 4, 7, 1<<16|12, wiretest.Raw("nfssniff/1 x"), 0))))
	fuzzReader(f)
}

func FuzzCompressed(f *testing.F) {
	for _, file := range packed() {
		f.Add(file)
	}
	fuzzReader(f)
}
