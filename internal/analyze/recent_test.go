package analyze

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// second is a time in a stream that begins on a whole minute.
func second(n int) int64 { return (1_800_000_000 + int64(n)) * int64(time.Second) }

// stream is the catalog and the clock of a window, and of the doctor of its whole capture.
type stream struct {
	event.Catalog
	event.Sinks
	window    *Window
	whole     *diagnose.Doctor
	now, hold int64
	path      string // of every file
}

func newStream() *stream {
	s, mounts := &stream{}, mount.NewSettings(mount.Table{})
	s.window, s.whole = NewWindow(s, mounts), diagnose.New(s, mounts)
	s.Sinks = event.Sinks{s.window, s.whole}
	return s
}

func (*stream) Origin() int64                                  { return second(0) }
func (s *stream) Now() int64                                   { return s.now }
func (s *stream) Horizon() int64                               { return s.now - s.hold }
func (s *stream) Path(event.FileID) string                     { return s.path }
func (*stream) View(event.ViewID) (event.HostID, event.FileID) { return 1, 1 }
func (*stream) Host(id event.HostID) netip.Addr                { return netip.AddrFrom4([4]byte{192, 0, 2, byte(id)}) }
func (s *stream) Client(id event.HostID) event.Client          { return event.Client{Addr: s.Host(id)} }

func callAt(at int64) *event.Call {
	return &event.Call{
		Span:    event.Span{Start: at, End: at + 1000, Until: at + 1000, Wait: 1000, Client: 1, Server: 2, Run: 1, Waited: true},
		Program: decode.NFS, Kind: decode.KindGetAttr, Step: event.StepRevalidate, Cause: event.Uncached, File: 1, View: 1,
	}
}

// poll makes so many uncached GETATTRs in each of some seconds. It takes 50 for a finding.
func (s *stream) poll(from, to, each int) {
	for at := from; at < to; at++ {
		for i := range int64(each) {
			s.Call(callAt(second(at) + i*2000))
		}
	}
}

func (s *stream) recentAt(at int) Recent {
	s.now = second(at)
	return s.window.Recent(s, s.whole.Findings())
}

func (s *stream) expect(t *testing.T, at int, want string) {
	t.Helper()
	r := s.recentAt(at)
	got := fmt.Sprint("since ", (r.Since-second(0))/int64(time.Second))
	for i, list := range [][]diagnose.Finding{r.Going, r.Ended, r.Earlier} {
		for _, f := range list {
			got += fmt.Sprintf(", %s %s %d", strings.Fields("going ended earlier")[i], f.Kind, f.Calls)
		}
	}
	if got != want {
		t.Errorf("at %d s: got %q, want %q", at, got, want)
	}
}

func TestFindingHasRecentFiguresEndsAndAgesOut(t *testing.T) {
	s := newStream()
	s.poll(0, 10, 10)
	s.expect(t, 10, "since 0, going getattr-uncached 100")
	s.poll(10, 300, 10)
	s.expect(t, 300, "since 260, going getattr-uncached 400")
	s.expect(t, 309, "since 260, going getattr-uncached 400")
	s.expect(t, 310, "since 260, ended getattr-uncached 400")
	s.expect(t, 339, "since 280, ended getattr-uncached 200")
	s.expect(t, 340, "since 300, earlier getattr-uncached 3000")
	s.poll(90_000, 90_010, 10)
	s.expect(t, 90_010, "since 89960, going getattr-uncached 100")
	if len(s.window.doctors) != recentDoctors {
		t.Errorf("after a day there are %d doctors", len(s.window.doctors))
	}
}

func TestFindingHasNotEndedWhileCallsMayBeHeld(t *testing.T) {
	s := newStream()
	s.poll(0, 10, 10)
	s.hold = int64(30 * time.Second)
	s.expect(t, 39, "since 0, going getattr-uncached 100")
	s.expect(t, 40, "since 0, ended getattr-uncached 100")
}

func TestCallsThatComeLateLengthenThePeriod(t *testing.T) {
	s := newStream()
	s.expect(t, 130, "since 80")
	s.poll(5, 15, 10)
	s.expect(t, 130, "since 5, ended getattr-uncached 100")
}

func TestTrickleIsAFindingOnlyOfTheWholeCapture(t *testing.T) {
	s := newStream()
	s.poll(0, 120, 1)
	s.expect(t, 120, "since 80, earlier getattr-uncached 120")
}

func TestLostDataDoesNotEndBeforeItAgesOut(t *testing.T) {
	s := newStream()
	c := callAt(second(1))
	c.Kind, c.Cause, c.Status, c.Fault, c.Bytes, c.Details = decode.KindWrite, event.Close, decode.Stale, event.DataDropped, 10, new(event.Details)
	s.Call(c)
	s.expect(t, 59, "since 0, going write-error 1")
	s.expect(t, 60, "since 20, earlier write-error 1")
}

func outageOf(from, to int, signs exchange.Signs) *event.Outage {
	return &event.Outage{Span: event.Span{Start: second(from), End: second(to), Until: second(to), Client: 1, Server: 2}, Signs: signs}
}

func TestLongOutageLeavesThePeriodAlone(t *testing.T) {
	s := newStream()
	s.Outage(outageOf(0, 600, exchange.NoReplies))
	s.expect(t, 600, "since 560, going server-stall 0")
}

func TestFaultThatEarlierCallsExcuseIsNotShown(t *testing.T) {
	for calls, want := range []string{"since 80, going mount-refused 0", "since 80"} {
		s := newStream()
		s.poll(0, 1, calls)
		s.Outage(outageOf(120, 125, exchange.Disconnected|exchange.Refused))
		s.expect(t, 125, want)
	}
}

func TestRecentFindingKeepsThePathOfAFoldedFile(t *testing.T) {
	s := newStream()
	s.poll(0, 10, 10)
	s.path = "/export/old"
	s.Fold(&event.Folding{File: 1, Views: []event.ViewID{1}})
	s.path = "/export/another"
	if got := s.recentAt(10).Going[0].Examples[0].Path; got != "/export/old" {
		t.Errorf("the finding names %s", got)
	}
}

func TestNoDoctorRepeatsThatOfTheWholeCapture(t *testing.T) {
	s := newStream()
	s.window.Advance(0)
	for steps := range recentDoctors + 1 {
		s.poll(20*steps, 20*steps+1, 1)
		if got := len(s.window.doctors); got != steps {
			t.Errorf("%d doctors after %d steps", got, steps)
		}
	}
}
