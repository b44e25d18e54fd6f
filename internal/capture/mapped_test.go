package capture_test

import (
	"bytes"
	"errors"
	"io"
	"os"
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
		var got []capture.Packet
		err := capture.Guard(name, func() error {
			got, _ = drain(t, must(capture.Open([]string{name}, nil, nil)))
			return nil
		})
		if err != nil || !slices.EqualFunc(got, want, func(a, b capture.Packet) bool { return bytes.Equal(a.Data, b.Data) }) {
			t.Errorf("%s: %d of %d packets; %v", name, len(got), len(want), err)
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
