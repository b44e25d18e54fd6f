package top

import (
	"fmt"
	"net/netip"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/render/terminal"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func TestSteadyCopyOfSmallFilesShowsAtOnce(t *testing.T) {
	const files, perSecond = 6000, 100
	c := wiretest.New()
	client := c.Server("192.0.2.1", "/export").Mount("192.0.2.11")
	for i := range files {
		name, next := fmt.Sprint("f", i), c.Now()+int64(time.Second/perSecond)
		client.Create(name)
		client.Write(name, 0, 1000, wiretest.FileSync)
		c.Sleep(time.Duration(next - c.Now()))
	}
	b, looks := NewBoard(), 0
	look := func(m *analyze.Moment) {
		b.publish(m)
		s := b.latest.Load()
		short := s.status.Rates[0]
		seconds := float64(m.Now-short.Since) / 1e9
		if m.Now-m.Origin < int64(5*time.Second) {
			return
		}
		looks++
		if rate := float64(short.Calls) / seconds; rate < 2*perSecond-2 || rate > 2*perSecond+2 || short.Written/1000 < short.Calls/2-1 || !short.Timed || short.Wait == 0 {
			t.Errorf("after %d s: %.0f calls a second, and %+v", (m.Now-m.Origin)/1e9, rate, short)
		}
		r := s.rank(0, fmt.Sprint("/f", s.status.Calls/2-1), 0) // That is the latest file.
		if len(r.Files) == 0 || b.answer(&request{serial: r.serials[0], file: r.Files[0], until: m.Now}, m.Held).story == nil {
			t.Errorf("after %d calls, the latest file has no row or no story", s.status.Calls)
		}
	}
	options := pipeline.ReportOptions{Observers: []event.Observer{b.Observer}, Between: look}
	if _, err := pipeline.Report(t.Context(), pipeline.Job{Input: pipeline.Memory("copy", c.Pcap())}, options); err != nil {
		t.Fatal(err)
	}
	if got := b.latest.Load().status.Calls; looks < 5 || got != 2*files {
		t.Errorf("after %d looks, the screen has %d calls", looks, got)
	}
}

func TestStoryOfManyHeldCallsHasTheLatest(t *testing.T) {
	const calls = 2*maxStoryCalls + 10
	s := newStorm(1)
	held := func(yield func(*event.Call, bool) bool) {
		for at := range int64(calls + 1) {
			yield(&event.Call{Span: event.Span{Start: at, End: at}, File: s.files[0]}, at < calls)
		}
	}
	story := s.answer(&request{serial: s.stage.Serial(s.files[0]), until: calls}, held).story
	if story.File.Calls != maxStoryCalls || story.First != calls-maxStoryCalls || story.Last != calls-1 {
		t.Errorf("the story has %d calls, from %d to %d", story.File.Calls, story.First, story.Last)
	}
}

func TestCallThatIsLongUnderWayIsOwnedUpTo(t *testing.T) {
	s := newStorm(1)
	m := moment(s.stage)
	m.Held = func(yield func(*event.Call, bool) bool) {
		yield(&event.Call{Span: event.Span{Start: second(0)}}, false)
	}
	m.Now = second(10)
	s.publish(m)
	s.expect(t, "", []string{"0 NFS calls"}, []string{"under way"})
	m.Now = second(11)
	s.publish(m)
	s.expect(t, "", []string{"A call has been under way for 11 s"}, nil)
}

// staleFiles is a finding of the client 192.0.2.11 whose last call was at some second.
func staleFiles(files uint64, last int64) []diagnose.Finding {
	return []diagnose.Finding{{
		Kind: "stale-handle", Client: event.Client{Addr: netip.MustParseAddr("192.0.2.11")}, Files: files, To: second(last),
		Diagnosis: diagnose.Diagnosis{Evidence: diagnose.StaleHandle{}},
	}}
}

func TestFindingsSayTheirPeriodAndWhenTheyEnded(t *testing.T) {
	s := newStorm(1)
	s.advance(second(300))
	show := func(r analyze.Recent) {
		m := moment(s.stage)
		r.Since = second(253)
		m.Recent = func() analyze.Recent { return r }
		s.publish(m)
	}
	show(analyze.Recent{Going: staleFiles(2, 299), Ended: staleFiles(3, 270), Earlier: staleFiles(4, 100)})
	s.expect(t, "", []string{`Findings in the last 47 s   \+1 earlier .*\n1\. .* 2 files\n2\. .* 3 files, last seen 30s ago\n`}, []string{"4 files"})
	s.expect(t, "f", []string{`(?s)last 47 s\n\n1\. [^\n]* 2 files\n.*2\. [^\n]* 3 files, last seen 30s ago\n`}, nil)
	s.expect(t, "f"+strings.Repeat(" Down", 12), []string{`(?s)2\. [^\n]* 3 files, last seen 30s ago\n.*whole capture`}, nil)
	show(analyze.Recent{Earlier: staleFiles(4, 100)})
	s.expect(t, "", []string{`No findings in the last 47 s\.   \+1 earlier`}, []string{"4 files"})
	s.expect(t, "f", []string{`whole capture\n\n1\. .* 4 files, last seen 3m20s ago`}, nil)
}

func TestAnnouncerTellsAgainOfALoadThatComesBack(t *testing.T) {
	var got []string
	a := NewAnnouncer(func(line string) { got = append(got, regexp.MustCompile(`\d+ files`).FindString(line)) })
	for _, c := range []struct {
		at     int64
		recent analyze.Recent
	}{
		{0, analyze.Recent{Earlier: staleFiles(2, 0)}}, // It was never recent.
		{599, analyze.Recent{Going: staleFiles(3, 0)}},
		{1198, analyze.Recent{Ended: staleFiles(4, 0)}},
		{1500, analyze.Recent{Earlier: staleFiles(5, 0)}},
		{1798, analyze.Recent{Going: staleFiles(6, 0)}},
		{1799, analyze.Recent{Going: staleFiles(7, 0)}},
		{9000, analyze.Recent{Earlier: staleFiles(8, 0)}},
	} {
		m := moment(new(stage))
		m.Now, m.Recent = second(c.at), func() analyze.Recent { return c.recent }
		a.pace.next = time.Time{}
		a.Update(m)
	}
	a.Finish(staleFiles(9, 0))
	if diff := cmp.Diff([]string{"2 files", "6 files"}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestStandardTerminalHasRoomForEightFilesAndEveryKey(t *testing.T) {
	b, _ := watchFile(t, sample.Saved("processes-v3"))
	busy := *b.latest.Load()
	hung := busy
	hung.status.Outages = diagnose.Present([]event.Outage{going(11, 1, 9)}, new(stage))
	for _, s := range []*snapshot{&busy, &hung} {
		b.latest.Store(s)
		m := open(b, Options{}, 80, 24)
		if frame := m.View().Content; m.frame.Rows < 8 || !regexp.MustCompile(`(?s)\n2\. .*\nTOP PATHS[^\n]*\n(. [^\n]*\n){8,}… and`).MatchString(frame) {
			t.Errorf("there is room for %d files:\n%s", m.frame.Rows, frame)
		}
		for _, keys := range strings.Fields("s p Tab Tab Tab Tab p") {
			press(m, keys)
			want := `^Tab \w+  s sort(: calls)?  / filter  p \w+  (Enter story  )?f findings  \? help  q quit$`
			if last := m.frame.Lines[23]; !regexp.MustCompile(want).MatchString(last) || m.live.Paused != strings.Contains(last, "p resume") ||
				(m.live.List == terminal.FileList) != strings.Contains(last, "Enter story") {
				t.Errorf("the last line is %q", last)
			}
		}
		if frame := open(b, Options{}, 100, 24).View().Content; !strings.Contains(frame, "s sort: wait") {
			t.Errorf("a wider screen does not name the order:\n%s", frame)
		}
	}
}

// BenchmarkHeldCalls publishes a snapshot while one undecided flush holds 100,000 calls back.
func BenchmarkHeldCalls(b *testing.B) {
	const calls = 100_000
	c := wiretest.New()
	client := c.Server("192.0.2.1", "/export").Mount("192.0.2.11")
	client.Create("f")
	for i := range uint64(calls) {
		client.Write("f", i*8, 8, wiretest.Unstable, wiretest.Latency(20*time.Microsecond))
	}
	board, done := NewBoard(), false
	look := func(m *analyze.Moment) {
		if board.takeUntold(m); !done && board.untold.calls == calls {
			done = true
			for b.Loop() {
				board.publish(m)
			}
		}
	}
	options := pipeline.ReportOptions{Observers: []event.Observer{board.Observer}, Between: look}
	if _, err := pipeline.Report(b.Context(), pipeline.Job{Input: pipeline.Memory("flush", c.Pcap())}, options); err != nil || !done {
		b.Fatal(err, done)
	}
}
