package capture_test

import (
	"bytes"
	"reflect"
	"slices"
	"testing"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// inPlaceSeeds have every format, and every kind of pcapng block between ordinary packets.
func inPlaceSeeds() (files [][]byte) {
	some := packets(20, 0, 61)
	for _, encode := range formats {
		files = append(files, encode(some))
	}
	plain := block(6, wiretest.XDR(0, 0, 9, 4, 4, 7))
	noted := block(6, wiretest.XDR(0, 0, 2, 4, 4, 7, 1<<16|12, wiretest.Raw("nfssniff/1 x"), 4<<16|8, int64(3), 0))
	return append(files,
		slices.Concat(pcapng(some, 3), bigEndianPcapng(some)),
		slices.Concat[[]byte](timedPcapng(0x8a, 5, 1<<20), plain, noted, plain, block(3, wiretest.XDR(4, 7)), plain, block(2, wiretest.XDR(9, int64(5), 4, 4, 7)), plain),
	)
}

// readsInPlaceAsFromAPipe has pcapgo for its oracle.
func readsInPlaceAsFromAPipe(t *testing.T, file []byte) {
	t.Helper()
	piped, err := capture.NewReader("in", bytes.NewReader(file))
	if err != nil {
		return
	}
	want, wantStats := drain(t, piped)
	inDirectoryOf(t, map[string][]byte{"in": file})
	got, stats := drain(t, must(capture.OpenMapped("in")))
	if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(stats, wantStats) {
		t.Fatalf("%x\ngave %v and %+v,\nwant %v and %+v", file, got, stats, want, wantStats)
	}
}

func TestDamagedFileReadsInPlaceAsFromAPipe(t *testing.T) {
	for _, file := range inPlaceSeeds() {
		for at := 0; at < len(file); at += 3 { // That meets every byte of a word in turn.
			readsInPlaceAsFromAPipe(t, file[:at])
			readsInPlaceAsFromAPipe(t, patched(file, at, ^file[at]))
		}
	}
}

func FuzzInPlace(f *testing.F) {
	for _, file := range inPlaceSeeds() {
		f.Add(file)
	}
	f.Fuzz(readsInPlaceAsFromAPipe)
}
