package top

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

func TestTabSwitchesBetweenFilesAndProcesses(t *testing.T) {
	b, result := watchFile(t, sample.Saved("processes-v3"))
	m := open(b, Options{}, 120, 30)
	for _, step := range [][2]string{{"", `(?s)/mnt/a/audit\.log.*Tab processes`}, {"Tab", `(?s)PROCESS.*\ntar \(pid \d+\).*in container feeb.*Tab files`}, {"Tab", "TOP FILES"}} {
		if press(m, step[0]); !regexp.MustCompile(step[1]).MatchString(m.View().Content) {
			t.Errorf("after %q, the screen lacks %s:\n%s", step[0], step[1], m.View().Content)
		}
	}
	var all summary.Totals
	for _, p := range m.live.Processes {
		all.Add(p.Totals)
	}
	if want := result.Summary.Everything; all.Calls != want.Calls || all.Wait > want.Wait || all.Wait < want.Wait-want.Wait/1000 {
		t.Errorf("the processes have %+v, and the report %+v", all, want.Totals)
	}
}

func TestWithoutProcessesTheirPageSaysWhy(t *testing.T) {
	b, _ := watch(t, "write-kinds")
	m := open(b, Options{}, 120, 30)
	if press(m, "Tab"); !strings.Contains(m.View().Content, "Only a capture on the client") {
		t.Errorf("the screen is\n%s", m.View().Content)
	}
}

func TestTooManyProcessesCountTogetherAndNamesStayText(t *testing.T) {
	const processes = 1000
	s := newStorm(1)
	s.stage.now = stormStart
	for pid := range uint32(processes) {
		s.Call(&event.Call{Span: event.Span{Start: stormStart, End: stormStart}, Caller: &note.Caller{Command: "\x1b[2Jcc1", PID: pid + 1}})
	}
	s.latest.Store(s.snapshot(nil))
	m := open(s.Board, Options{}, 100, 300)
	press(m, "Tab s")
	for _, want := range []string{`\n\(others\) +` + fmt.Sprint(processes-maxProcessCells), `\\x1b\[2Jcc1 \(pid 1\)`, fmt.Sprint("and ", maxProcessCells+1-maxListed, " more processes")} {
		if !regexp.MustCompile(want).MatchString(m.View().Content) {
			t.Errorf("the screen lacks %s:\n%s", want, m.View().Content)
		}
	}
}
