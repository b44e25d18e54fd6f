package capture_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// manyPackets make a file that is big enough to be mapped.
func manyPackets() (all []capture.Packet) {
	for i := range 700 {
		data := bytes.Repeat([]byte{byte(i)}, 60+i*i%60000)
		all = append(all, capture.Packet{Data: data, Time: int64(i) * 1e6, Length: len(data), Link: 1})
	}
	return all
}

// largeFile writes manyPackets as a pcap file, less its last bytes.
func largeFile(t *testing.T, less int) (want []capture.Packet, size int64) {
	want = manyPackets()
	file := wiretest.Pcap(want)
	return want, inDirectoryOf(t, map[string][]byte{"large": file[:len(file)-less]})
}

func TestLargeFileOfEveryFormat(t *testing.T) {
	want := manyPackets()
	inDirectoryOf(t, map[string][]byte{"pcap": wiretest.Pcap(want), "pcapng": pcapng(want), "snoop": snoop(want)})
	for _, name := range []string{"pcap", "pcapng", "snoop"} {
		got, _ := drain(t, must(capture.Open([]string{name}, nil, nil)))
		if !slices.EqualFunc(got, want, func(a, b capture.Packet) bool { return bytes.Equal(a.Data, b.Data) }) {
			t.Errorf("%s: %d of %d packets", name, len(got), len(want))
		}
	}
}

func TestLargeFileIsReadUpToItsDamage(t *testing.T) {
	want, size := largeFile(t, 10)
	var progress capture.Progress
	source, err := capture.Open([]string{"large"}, nil, &progress)
	check(err)
	defer source.Close()
	var p capture.Packet
	for i := range want[:len(want)-1] {
		if err := source.Next(&p); err != nil || !bytes.Equal(p.Data, want[i].Data) || p.Time != want[i].Time {
			t.Fatalf("packet %d differs: %v", i, err)
		}
	}
	err = source.Next(&p)
	if warnings := source.Stats().Warnings; !errors.Is(err, io.EOF) || len(warnings) != 1 || !strings.Contains(warnings[0], "cut short") {
		t.Errorf("%v, %q", err, warnings)
	}
	if done := progress.Done.Load(); done != size || size < 16<<20 {
		t.Errorf("%d of %d bytes done", done, size)
	}
}

func TestFileThatIsCutWhileReadGetsAWarning(t *testing.T) {
	want := manyPackets()
	inDirectoryOf(t, map[string][]byte{"large": snoop(want)})
	source := must(capture.Open([]string{"large"}, nil, nil))
	check(os.Truncate("large", 1<<20))
	got, stats := drain(t, source)
	if len(got) == 0 || !reflect.DeepEqual(got, want[:len(got)]) || len(stats.Warnings) != 1 || !strings.HasPrefix(stats.Warnings[0], "large is cut short") {
		t.Errorf("%d packets, %q", len(got), stats.Warnings)
	}
}

func TestFileThatIsCutWhileMappedIsAnError(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("files are mapped only on Linux")
	}
	largeFile(t, 0)
	source, err := capture.Open([]string{"large"}, nil, nil)
	check(err)
	defer source.Close()
	check(os.Truncate("large", 1<<20))
	err = capture.Guard("large", func() (err error) {
		for err == nil {
			err = source.Next(new(capture.Packet))
		}
		return err
	})
	if !strings.HasPrefix(err.Error(), "large: the file was cut") {
		t.Error(err)
	}
}

func TestMappedFileEndsAsAPipeDoes(t *testing.T) {
	start := bigEndianPcap(slices.Concat(manyPackets(), packets(0, 300_000, 0, 1)))
	for name, end := range map[string][]byte{
		"whole":                   nil,
		"cut in a header":         wiretest.XDR(0, 0),
		"cut after a header":      wiretest.XDR(0, 0, 60, 60),
		"cut in a packet":         wiretest.XDR(0, 0, 4<<20, 4<<20, wiretest.Raw(make([]byte, 3<<20))),
		"more kept than was sent": wiretest.XDR(0, 0, 4, 3, 7),
		"huge packet":             wiretest.XDR(0, 0, 1<<30, 1<<30),
		"zeros":                   make([]byte, 64),
	} {
		t.Run(name, func(t *testing.T) {
			file := slices.Concat(start, end)
			size := inDirectoryOf(t, map[string][]byte{"in": file})
			var progress capture.Progress
			got, stats := drain(t, must(capture.Open([]string{"in"}, nil, &progress)))
			want, wantStats := read(t, file)
			if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(stats, wantStats) || progress.Done.Load() != size {
				t.Errorf("%d of %d packets, %d of %d bytes, %q", len(got), len(want), progress.Done.Load(), size, stats.Warnings)
			}
		})
	}
}
