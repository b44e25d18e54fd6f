package top

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/tree"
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
	stage *stage
	files []event.FileID
}

// stage is the catalog and the clock of a storm.
type stage struct {
	*tree.Tree
	now int64
}

func (s *stage) Client(id event.HostID) event.Client          { return event.Client{Addr: s.Host(id)} }
func (s *stage) ClientAddresses(id event.HostID) []netip.Addr { return []netip.Addr{s.Host(id)} }
func (s *stage) ServerAddresses(id event.HostID) []netip.Addr { return []netip.Addr{s.Host(id)} }
func (*stage) Host(id event.HostID) netip.Addr                { return netip.AddrFrom4([4]byte{192, 0, 2, byte(id)}) }
func (*stage) Exports() []event.Export                        { return nil }
func (*stage) View(event.ViewID) (event.HostID, event.FileID) { return 0, 0 }
func (*stage) Operations(event.OpList) []decode.Proc          { return nil }
func (*stage) MountPoints() []event.MountPoint                { return nil }
func (*stage) ExportOf(event.FileID) event.Share              { return event.Share{} }
func (s *stage) OnServer() event.Files                        { return s.Tree }
func (*stage) Aliases(event.FileID, []byte) [][]byte          { return nil }
func (*stage) Origin() int64                                  { return 0 }
func (s *stage) Now() int64                                   { return s.now }
func (s *stage) Horizon() int64                               { return s.now }

const stormStart = int64(1_800_000_000 * time.Second)

func newStorm(files int) storm {
	s := storm{Board: NewBoard(), stage: &stage{Tree: tree.New()}}
	s.Observer(s.stage, s.stage)
	names := s.stage.Tree
	dir := names.Intern(0, []byte("dir"))
	names.Mount(dir, []byte("/export"))
	for i := range files {
		name := fmt.Append(nil, "file", i)
		s.files = append(s.files, names.Intern(0, name))
		names.Learn(dir, name, s.files[i])
	}
	return s
}

func (s storm) advance(to int64) { s.stage.now = to }

func (s storm) call(i int, at int64) {
	s.Call(&event.Call{
		Span: event.Span{Start: at - 1000, End: at, Wait: 1000}, File: s.files[i%len(s.files)],
		Program: decode.NFS, Kind: decode.KindGetAttr, Step: event.StepRevalidate, Marks: event.Timed,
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
	s.Fold(&event.Folding{File: s.files[0]})
	s.stage.Forget(s.files[0])
	if id := s.stage.Intern(0, []byte("other")); id != s.files[0] {
		t.Fatalf("number %d was not used again", s.files[0])
	}
	if r := s.snapshot().rank(summary.ByWait, "", 3); len(r.Files) != 0 || r.NoFile.Calls != 1 {
		t.Errorf("files %+v, calls on no file %d", r.Files, r.NoFile.Calls)
	}
}

func TestAnnouncerSaysEachFindingOnce(t *testing.T) {
	var lines []string
	a := NewAnnouncer(func(line string) { lines = append(lines, line) })
	stale := func(client string, files uint64) diagnose.Finding {
		return diagnose.Finding{
			Kind: "stale-handle", Client: event.Client{Addr: netip.MustParseAddr(client)}, Files: files,
			Diagnosis: diagnose.Diagnosis{Evidence: diagnose.StaleHandle{}},
		}
	}
	a.announceRecent(analyze.Recent{Going: []diagnose.Finding{stale("192.0.2.1", 10)}}, stormStart)
	a.Finish([]diagnose.Finding{stale("192.0.2.1", 20), stale("192.0.2.2", 5)})
	const want = "stale-handle: Stale file handle: the server no longer has 10 files (client 192.0.2.1)\nstale-handle: Stale file handle: the server no longer has 5 files (client 192.0.2.2)"
	if got := strings.Join(lines, "\n"); got != want {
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
