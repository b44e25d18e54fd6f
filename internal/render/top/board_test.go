package top

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

func TestTotalsMatchTheReport(t *testing.T) {
	for _, name := range []string{"write-kinds", "du-all", "server-restart", "two-clients", "v42-untar-du", "kerberos"} {
		b, result := watch(t, name)
		s := b.latest.Load()
		got, want := s.rank(summary.ByWait, "", 3).Everything.Totals, result.Summary.Everything.Totals
		if off := got.Wait - want.Wait; max(off, -off) < int64(time.Microsecond) {
			got.Wait = want.Wait // shares of a tick are rounded
		}
		if got != want || s.status.Calls != result.Summary.NFS.Calls {
			t.Errorf("%s: %d calls and %+v, want %d and %+v", name, s.status.Calls, got, result.Summary.NFS.Calls, want)
		}
	}
}

// storm is a board with many files in one directory.
type storm struct {
	*Board
	files []event.FileID
}

const stormStart = int64(1_800_000_000 * time.Second)

func newStorm(files int) storm {
	s := storm{Board: NewBoard()}
	s.Observer(model.New(model.Options{}, s.Board))
	names := s.engine.Tree()
	dir := names.Intern(0, []byte("dir"))
	names.Mount(dir, []byte("/export"))
	for i := range files {
		name := fmt.Append(nil, "file", i)
		s.files = append(s.files, names.Intern(0, name))
		names.Learn(dir, name, s.files[i])
	}
	return s
}

func (s storm) advance(to int64) {
	s.engine.Apply(&exchange.Message{Kind: exchange.Tick, Time: to}, nil)
}

func (s storm) call(i int, at int64) {
	s.Call(&event.Call{
		Start: at - 1000, End: at, Wait: 1000, File: s.files[i%len(s.files)],
		Program: decode.NFS, Kind: decode.KindGetAttr, Marks: event.Timed,
	})
}

func TestStormIsBoundedCountedAndAgesOut(t *testing.T) {
	const files = 5000
	s := newStorm(files)
	now := stormStart + tickLength/2
	s.advance(now)
	for i := range files {
		s.call(i, now)
	}
	shot := s.snapshot()
	r := shot.rank(summary.ByCalls, "", 3)
	if len(shot.entries) != maxFileCells+1 || r.Everything.Calls != files || r.pooled.Calls != files-maxFileCells {
		t.Errorf("%d cells, %d calls, %d pooled", len(shot.entries), r.Everything.Calls, r.pooled.Calls)
	}
	s.advance(now + window)
	if shot = s.snapshot(); len(shot.entries) != 0 || shot.status.Calls != files {
		t.Errorf("a minute later: %d cells, %d calls", len(shot.entries), shot.status.Calls)
	}
}

func TestNewFileDoesNotInheritCallsWithItsNumber(t *testing.T) {
	s := newStorm(1)
	s.advance(stormStart + 5000)
	s.call(0, stormStart+5000)
	s.Fold(s.files[0], 0, nil)
	s.engine.Tree().Forget(s.files[0])
	if id := s.engine.Tree().Intern(0, []byte("other")); id != s.files[0] {
		t.Fatalf("number %d was not used again", s.files[0])
	}
	if r := s.snapshot().rank(summary.ByWait, "", 3); len(r.Files) != 0 || r.NoFile.Calls != 1 {
		t.Errorf("files %+v, calls on no file %d", r.Files, r.NoFile.Calls)
	}
}

func TestAnnouncerSaysEachFindingOnce(t *testing.T) {
	var lines []string
	a := NewAnnouncer(func(line string) { lines = append(lines, line) })
	a.announce([]diagnose.Finding{{Kind: "storm", Client: "192.0.2.1", Title: "10 files"}})
	a.Finish([]diagnose.Finding{{Kind: "storm", Client: "192.0.2.1", Title: "20 files"}, {Kind: "storm", Client: "192.0.2.2", Title: "5 files"}})
	if got, want := strings.Join(lines, "\n"), "storm: 10 files (client 192.0.2.1)\nstorm: 5 files (client 192.0.2.2)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

// fill makes 500,000 calls a second for as long as more says.
func (s storm) fill(more func(i int) bool) {
	for i := 0; more(i); i++ {
		now := stormStart + int64(i)*2000
		if i%512 == 0 {
			s.advance(now + 512*2000)
		}
		s.call(i, now)
	}
}

func BenchmarkEvent(b *testing.B) {
	b.ReportAllocs()
	newStorm(200_000).fill(func(int) bool { return b.Loop() })
}

func BenchmarkFullSnapshot(b *testing.B) {
	s := newStorm(200_003)
	s.fill(func(i int) bool { return int64(i)*2000 < window })
	for b.Loop() {
		s.snapshot()
	}
}
