package summary

import (
	"fmt"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// stall is 6 s from the first second on, in which server 2 did not answer some calls of client 1.
func stall(calls ...*event.Call) *event.Outage {
	o := &event.Outage{Span: call(0, decode.KindOther, event.NoCause, second, 6*second).Span, Signs: exchange.NoReplies}
	for _, e := range calls {
		o.HeldUp = append(o.HeldUp, event.HeldUp{Call: *e})
	}
	return o
}

func TestAnOutageIsDrawnOnTheFilesThatItHeldUp(t *testing.T) {
	w := newWorld(Options{})
	dir := w.dir(0, "d")
	a, b := getAttr(w.file(dir), 0, ms), getAttr(w.file(dir), 0, ms)
	w.Call(a)
	w.Call(b)
	w.Outage(stall(a, a, b))
	s := w.Summarize(View{Top: 2})
	equal(t, "the waits", []int64{s.Files[0].Wait, s.Files[1].Wait, s.NoFile.Wait, s.Everything.Wait}, []int64{4*second + ms, 2*second + ms, 0, 6*second + 2*ms})
	equal(t, "the calls", s.Everything.Calls, 2)
	for _, lane := range []Lane{s.Files[0].Lane, s.Files[1].Lane, s.Everything.Lane} {
		column := lane.Columns(epoch, epoch+7*second, 7)[3]
		equal(t, "the glyph in its middle", column.Glyph, Outage)
	}
}

func TestAnOutageThatHeldUpNoCallIsOnNoFileAndStillNamesItsHosts(t *testing.T) {
	w := newWorld(Options{})
	w.Outage(stall())
	s := w.Summarize(View{})
	equal(t, "the wait", s.NoFile.Wait, 6*second)
	equal(t, "the hosts", fmt.Sprint(s.Clients, s.Clients[0].Calls, s.Servers, s.Servers[0].Calls), "[192.0.2.1] 0 [192.0.2.2] 0")
}

func TestOnlyAMountThatFailedNamesHostsWithNoNFSCall(t *testing.T) {
	for fault, want := range map[event.Fault]int{event.MountRefused: 2, event.NoFault: 0} {
		w, e := newWorld(Options{}), call(0, decode.KindMount, event.NoCause, 0, ms)
		e.Program, e.Fault = decode.Mount, fault
		w.Call(e)
		s := w.Summarize(View{})
		equal(t, "the hosts", len(s.Clients)+len(s.Servers), want)
	}
}

func TestBreakdownChargesAnOutageToTheKeysOfItsCalls(t *testing.T) {
	w := newWorld(Options{})
	a, b := getAttr(w.file(w.dir(0, "a")), 0, ms), call(w.file(w.dir(0, "b")), decode.KindRead, event.NoCause, 0, ms)
	a.Marks, a.UID = event.HasUID, 7
	for key, want := range map[Key][]int64{PerFile: {4, 2}, PerDir: {4, 2}, PerUID: {4, 2}, PerProc: {4, 2}, PerClient: {6}} {
		s := w.splitter(View{By: key})
		s.Outage(stall(b, a, a))
		var got []int64
		for _, row := range s.Breakdown().Rows {
			got = append(got, row.Wait/second)
			equal(t, fmt.Sprint("the glyph by ", key), row.Mostly, Outage)
		}
		equal(t, fmt.Sprint("the seconds by ", key), got, want)
	}
}

func TestAnOutageWithNoCallHasNoKeyButItsClient(t *testing.T) {
	for key, known := range map[Key]bool{PerClient: true, PerUID: false, PerFile: false} {
		s := newWorld(Options{}).splitter(View{By: key})
		s.Outage(stall())
		if rows := s.Breakdown().Rows; len(rows) != 1 || rows[0].Known != known || rows[0].Wait != 6*second {
			t.Errorf("by %s: got %+v", key, rows)
		}
	}
}

func TestGlyphsOfFaults(t *testing.T) {
	const badSession = 10052
	for _, c := range []struct {
		call event.Call
		want Glyph
	}{
		{event.Call{Step: event.StepRead, Marks: event.Interrupted}, Outage},
		{event.Call{Step: event.StepRead, Status: badSession}, Retry},
		{event.Call{Step: event.StepRecover}, Retry},
		{event.Call{Step: event.StepRead, Program: decode.NFS, Status: decode.IO}, Trouble},
	} {
		equal(t, fmt.Sprint(c.call.Step, " with ", c.call.Status), GlyphOf(&c.call), c.want)
	}
}

func TestAnErrorNamesItsFirstThreeProcedures(t *testing.T) {
	const null3 decode.Proc = 1<<27 | 3<<20
	w := newWorld(Options{})
	for _, number := range []decode.Proc{6, 6, 7, 1, 2} {
		e := getAttr(0, 0, ms)
		e.Proc, e.Status = null3+number, decode.IO
		w.Call(e)
	}
	equal(t, "failures", w.Summarize(View{}).Failures, []Failure{{"IO", 5, []string{"READ", "WRITE", "GETATTR"}}})
}

func TestErrorsOfOtherProgramsAreCountedApart(t *testing.T) {
	w, e := newWorld(Options{}), call(0, decode.KindMount, event.NoCause, 0, ms)
	e.Program, e.Status = decode.Mount, decode.NoEnt
	w.Call(e)
	s := w.Summarize(View{})
	equal(t, "their failures", s.SideFailures, []Failure{{"NOENT", 1, []string{e.Proc.String()}}})
	equal(t, "those of NFS", len(s.Failures)+int(s.NFS.Errors), 0)
}
