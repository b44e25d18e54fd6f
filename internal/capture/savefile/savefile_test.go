package savefile

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/nfssniff/nfssniff/internal/capture"
)

// brief is a source of one packet and a heartbeat.
type brief struct{ reads int }

func (b *brief) Next(p *capture.Packet) error {
	b.reads++
	*p = capture.Packet{Time: int64(b.reads), Length: 3, Link: 101}
	if b.reads == 1 {
		p.Data = []byte("nfs")
	} else if b.reads > 2 {
		return io.EOF
	}
	return nil
}
func (*brief) Stats() capture.Stats { return capture.Stats{Dropped: 7, DropsKnown: true} }
func (*brief) Close() error         { return nil }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readBack(t *testing.T, path string) (data string, stats capture.Stats) {
	t.Helper()
	saved, err := os.ReadFile(path)
	must(t, err)
	source, err := capture.NewReader(path, bytes.NewReader(saved))
	must(t, err)
	for p := new(capture.Packet); source.Next(p) == nil; {
		data += string(p.Data)
	}
	return data, source.Stats()
}

func TestFileIsPrivateAndReadableThroughout(t *testing.T) {
	path := filepath.Join(t.TempDir(), "old.pcapng")
	must(t, os.WriteFile(path, make([]byte, 9999), 0o644))
	file, err := Create(path, nil)
	must(t, err)
	source := file.Tee(new(brief))
	for range 2 {
		must(t, source.Next(new(capture.Packet)))
	}
	if data, stats := readBack(t, path); data != "nfs" || len(stats.Warnings) > 0 {
		t.Errorf("while open: %q, %+v", data, stats)
	}
	must(t, source.Close())
	if data, stats := readBack(t, path); data != "nfs" || stats.Dropped != 7 {
		t.Errorf("when closed: %q, %+v", data, stats)
	}
	info, err := os.Stat(path)
	must(t, err)
	if runtime.GOOS != "windows" && info.Mode().Perm() != private {
		t.Errorf("mode %v", info.Mode())
	}
}

func TestAFailedWriteIsToldOnceAndReadingGoesOn(t *testing.T) {
	file, err := Create(filepath.Join(t.TempDir(), "a.pcapng"), nil)
	must(t, err)
	must(t, file.file.Close())
	told := 0
	file.Failed = func(error) { told++ }
	source, reads := file.Tee(new(brief)), 0
	for source.Next(new(capture.Packet)) == nil {
		reads++
	}
	if warnings := source.Stats().Warnings; reads != 2 || told != 1 || len(warnings) != 1 {
		t.Errorf("%d reads, told %d times, warnings %q", reads, told, warnings)
	}
}
