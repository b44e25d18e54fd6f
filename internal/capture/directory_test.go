package capture_test

import (
	"fmt"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func TestDirectorySkipsWhatIsNoCapture(t *testing.T) {
	p := packets(60, 61, 62, 63)
	p[2].Time = p[1].Time // the rotation falls within one tick
	inDirectoryOf(t, map[string][]byte{
		"a": snoop(p[2:]), "b": pack("xz", wiretest.Pcap(p[:2])), "cut": wiretest.Pcap(p)[:10],
		"notes": []byte("some words"), "started": nil, ".hidden": nil,
	})
	check(os.Mkdir("subdirectory", 0o700))
	check(os.Link("a", "latest"))
	got, stats := drain(t, must(capture.Open([]string{"."}, nil, nil)))
	want := []string{
		"Skipped 3 entries that are not captures, such as notes.",
		"cut: cut short before the first packet; it was skipped.",
	}
	if !reflect.DeepEqual(got, p) || !slices.Equal(stats.Warnings, want) {
		t.Errorf("got %v, %q", got, stats.Warnings)
	}
}

func TestDirectoryWithoutCapturesIsAnError(t *testing.T) {
	inDirectoryOf(t, map[string][]byte{"notes": []byte("some words")})
	check(os.Mkdir("empty", 0o700))
	for name, want := range map[string]string{".": ".: no capture in the directory", "empty": "empty: the directory is empty"} {
		if _, err := capture.Open([]string{name}, nil, nil); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestThousandOverlappingFiles(t *testing.T) {
	const count = 1000
	want := packets(slices.Repeat([]int{9000}, 3*count)...)
	files := map[string][]byte{}
	for i := range count {
		file := wiretest.Pcap([]capture.Packet{want[i], want[count+i], want[2*count+i]})
		if i%10 == 0 {
			file = pack([]string{"gzip", "zstd", "xz", "lz4"}[i/10%4], append(file, "cut"...))
		}
		files[fmt.Sprint(count-i)] = file
	}
	inDirectoryOf(t, files)
	heldBefore, openBefore := resources()
	source := must(capture.Open([]string{"."}, nil, nil))
	for i := range 2 * count {
		var p capture.Packet
		if err := source.Next(&p); err != nil || !reflect.DeepEqual(p, want[i]) {
			t.Fatalf("packet %d differs: %v", i, err)
		}
	}
	if held, open := resources(); held > heldBefore+128<<20 || open > openBefore+16 {
		t.Errorf("%d more bytes and %d more descriptors", held-heldBefore, open-openBefore)
	}
	got, stats := drain(t, source)
	if !reflect.DeepEqual(got, want[2*count:]) || len(stats.Warnings) != 21 || !strings.HasPrefix(stats.Warnings[20], "80 more") {
		t.Errorf("%d packets, %q", len(got), stats.Warnings)
	}
}

// resources counts descriptors only on Linux.
func resources() (heap uint64, descriptors int) {
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	open, _ := os.ReadDir("/proc/self/fd")
	return memory.HeapAlloc, len(open)
}
