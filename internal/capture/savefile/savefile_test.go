package savefile

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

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

func teeTo(file *File, source capture.Source) capture.Source {
	return Tee(source, Pace(file, source.Stats), file)
}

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
	source := teeTo(file, new(brief))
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
	if runtime.GOOS != "windows" && info.Mode().Perm() != Private {
		t.Errorf("mode %v", info.Mode())
	}
}

func TestAFailedWriteIsToldOnceAndReadingGoesOn(t *testing.T) {
	file, err := Create(filepath.Join(t.TempDir(), "a.pcapng"), nil)
	must(t, err)
	must(t, file.out.(*Whole).Close())
	told := 0
	file.Failed = func(error) { told++ }
	source, reads := teeTo(file, new(brief)), 0
	for source.Next(new(capture.Packet)) == nil {
		reads++
	}
	if warnings := source.Stats().Warnings; reads != 2 || told != 1 || len(warnings) != 1 {
		t.Errorf("%d reads, told %d times, warnings %q", reads, told, warnings)
	}
}

// silent is a source of one packet, and then of heartbeats for ever.
type silent struct {
	now   int64
	stats capture.Stats
}

const heartbeat = int64(100 * time.Millisecond)

func (s *silent) Next(p *capture.Packet) error {
	s.now += heartbeat
	*p = capture.Packet{Time: s.now, Link: 101}
	if s.now == heartbeat {
		p.Data = []byte("nfs")
	}
	return nil
}
func (s *silent) Stats() capture.Stats { return s.stats }
func (*silent) Close() error           { return nil }

func saveTo(t *testing.T, from capture.Source) (source capture.Source, path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "a.pcapng")
	file, err := Create(path, nil)
	must(t, err)
	return teeTo(file, from), path
}

func TestASilenceShowsBeforeTheFileIsClosed(t *testing.T) {
	from := new(silent)
	source, path := saveTo(t, from)
	for _, c := range []struct{ silence, mostBehind time.Duration }{
		{2 * time.Second, time.Second}, {5 * time.Second, 1250 * time.Millisecond}, {time.Minute, 15 * time.Second}, {time.Hour, time.Minute},
	} {
		for from.now < int64(c.silence) {
			must(t, source.Next(new(capture.Packet)))
		}
		if _, stats := readBack(t, path); stats.End > from.now || stats.End < from.now-int64(c.mostBehind) || stats.DropsKnown {
			t.Errorf("after %v: %+v", c.silence, stats)
		}
	}
	must(t, source.Close())
	if data, stats := readBack(t, path); data != "nfs" || stats.End != from.now {
		t.Errorf("when closed: %q, %+v", data, stats)
	}
	info, err := os.Stat(path)
	must(t, err)
	if info.Size() > 8<<10 {
		t.Errorf("an hour of silence takes %d bytes", info.Size())
	}
}

func TestACopyKeepsTheEndOfItsSource(t *testing.T) {
	source, path := saveTo(t, &silent{stats: capture.Stats{End: 9e9}})
	must(t, source.Next(new(capture.Packet)))
	must(t, source.Close())
	if _, stats := readBack(t, path); stats.End != 9e9 {
		t.Errorf("got %+v", stats)
	}
}
