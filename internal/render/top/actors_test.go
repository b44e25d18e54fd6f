package top

import (
	"fmt"
	"regexp"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/render/terminal"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

func TestTabGoesThroughTheListsAndEachAddsUpToTheReport(t *testing.T) {
	b, result := watchFile(t, sample.Saved("processes-v3"))
	m := open(b, Options{}, 120, 40)
	for _, step := range [][2]string{
		{"", `(?s)/mnt/a/audit\.log.*Tab clients`},
		{"Tab", `(?s)\nCLIENT .*\n> 192\.0\.2\.11 .*Tab users`},
		{"Tab", `(?s)\nUSER .*\n> uid \d+ .*Tab processes`},
		{"Tab", `(?s)\nPROCESS .*\n> tar \(pid \d+\).*in container fe.*Tab files`},
		{"Tab", "TOP PATHS"},
		{"Shift-Tab", "\nPROCESS "},
		{"f 2", "\nCLIENT "},
	} {
		if press(m, step[0]); !regexp.MustCompile(step[1]).MatchString(m.View().Content) {
			t.Errorf("after %q, the screen lacks %s:\n%s", step[0], step[1], m.View().Content)
		}
		if m.live.List == terminal.FileList {
			continue
		}
		var all summary.Totals
		for _, lane := range m.live.Actors.Lanes {
			all.Add(lane.Totals)
		}
		if want := result.Summary.Everything; all.Calls != want.Calls || all.Written != want.Written || all.Wait > want.Wait || all.Wait < want.Wait-want.Wait/1000 {
			t.Errorf("list %d has %+v, and the report %+v", m.live.List, all, want.Totals)
		}
	}
}

func TestListThatTheWireCannotFillSaysWhy(t *testing.T) {
	s := newStorm(1)
	s.advance(second(1))
	s.call(0, second(1))
	s.publish(moment(s.stage))
	s.expect(t, "3", []string{"Only a mount with sec=sys"}, []string{noUser})
	s.expect(t, "4", []string{"Only a capture on the client"}, []string{noProcess})
	s.callBy(7, 1)
	s.publish(moment(s.stage))
	s.expect(t, "3", []string{`uid 1007`, `\(no uid\)`}, []string{"Only"})
	s.expect(t, "4", []string{`job7`, `\(no known process\)`}, []string{"Only"})
}

func callOf(n int) event.Call {
	return event.Call{
		Program: decode.NFS, File: 2, UID: uint32(1000 + n), Marks: event.HasUID,
		Caller: &note.Caller{Command: fmt.Sprint("job", n), PID: uint32(n)},
	}
}

// callBy makes a call of client, user and process number n.
func (s storm) callBy(n int, wait int64) {
	c := callOf(n)
	c.Span = event.Span{Client: event.HostID(n), Start: s.stage.now - wait, End: s.stage.now, Wait: wait}
	s.Call(&c)
}

func TestKeysWorkInEveryListOfActors(t *testing.T) {
	for key, format := range map[string]string{"2": "192.0.2.%d ", "3": "uid 10%d ", "4": "job%d "} {
		s := newStorm(1)
		s.advance(second(1))
		for n := 10; n < 50; n++ { // The lower the number, the more wait and the fewer calls.
			for range n {
				s.callBy(n, int64(100_000_000/n/n))
			}
		}
		s.publish(moment(s.stage))
		name := func(n int) string { return fmt.Sprintf(format, n) }
		for _, c := range []struct{ keys, shows, hides string }{
			{"", "> " + name(10), name(49)},
			{"", "and 26 more (clients|users|processes): 949 calls", "story"},
			{"Down Enter", "> " + name(11), "FRAME"},
			{"PgDn", "> " + name(24), name(10)},
			{"End", "> " + name(49), name(10)},
			{"End ? Esc", "> " + name(49), name(10)},
			{"End Tab Shift-Tab", "> " + name(49), name(10)},
			{"End s", "> " + name(49), name(10)},
			{"Down s s s", "> " + name(10), name(49)},
			{"/ 3 7", "> " + name(37), name(10)},
			{"/ 3 7 Enter 1", "> file0|> /export/file0", "Only"},
			{"/ 3 7 Enter 1 " + key, "Only (clients|users|processes) with 37", name(10)},
			{"/ 3 7 Enter Esc", name(10), "Only"},
			{"/ z", "No (client|user|process) of the last minute matches", name(10)},
		} {
			s.expect(t, key+" "+c.keys, []string{c.shows}, []string{c.hides})
		}

		m := open(s.Board, Options{}, 80, 24)
		press(m, key+" Down p")
		s.callBy(49, 400_000_000)
		s.publish(moment(s.stage))
		for _, step := range [][2]string{{"Tab Shift-Tab", "  " + name(10) + ".*\n> " + name(11)}, {"p", "(?s)" + name(49) + ".*> " + name(11)}} {
			if press(m, step[0]); !regexp.MustCompile(step[1]).MatchString(m.View().Content) {
				t.Errorf("paused, and after %q, the screen lacks %s:\n%s", step[0], step[1], m.View().Content)
			}
		}
	}
}

func TestLaneOfEverythingHasRoomForAllClients(t *testing.T) {
	s := newStorm(1)
	s.advance(second(10))
	var outages []event.Outage
	for client := range event.HostID(5) {
		outages = append(outages, going(client+11, 2, 10))
	}
	s.publish(moment(s.stage, outages...))
	s.expect(t, "", []string{"5 clients waiting"}, nil)
}

func TestOutageShowsOnEveryoneWhomItHoldsUp(t *testing.T) {
	s := newStorm(1)
	s.advance(second(10))
	o := going(11, 2, 10)
	o.HeldUp = []event.HeldUp{{Call: callOf(1)}, {Call: callOf(2)}}
	s.publish(moment(s.stage, o))
	s.expect(t, "2", []string{`stopped answering`, `192\.0\.2\.11 +8\.00 s +0 +####\n`}, nil)
	s.expect(t, "3", []string{`uid 1001 +4\.00 s +0 +####\n`, `uid 1002 +4\.00 s`}, nil)
	s.expect(t, "4", []string{`job1 \(pid 1\) +4\.00 s +0 +####\n`, `job2 \(pid 2\) +4\.00 s`}, nil)

	var many []event.Outage
	for range maxShares {
		many = append(many, o)
	}
	s.publish(moment(s.stage, many...))
	s.expect(t, "4", []string{`job1`}, []string{`job2`})
}

func TestTooManyProcessesCountTogetherAndNamesStayText(t *testing.T) {
	const processes = maxActorCells + 500
	s := newStorm(1)
	s.stage.now = stormStart
	for pid := range uint32(processes) {
		s.Call(&event.Call{Span: event.Span{Start: stormStart, End: stormStart}, Caller: &note.Caller{Command: "\x1b[2JCC1", PID: pid + 1}})
	}
	s.latest.Store(s.snapshot())
	m := open(s.Board, Options{}, 100, 300)
	for _, step := range [][2]string{
		{"4 s", `\n> \(others\) +500`}, {"", `\\x1b\[2JCC1 \(pid 1\)`}, {"", fmt.Sprint("and ", maxActorCells+1-maxListed, " more processes: 825 calls")},
		{"/ c C 1", `\n> \\x1b`},
	} {
		if press(m, step[0]); !regexp.MustCompile(step[1]).MatchString(m.View().Content) {
			t.Errorf("the screen lacks %s:\n%s", step[1], m.View().Content)
		}
	}
}
