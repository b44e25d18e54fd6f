package model_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func TestWaitIsWallTime(t *testing.T) {
	slow := wiretest.Latency(100 * time.Millisecond)
	wait := func(ev *told) string { return time.Duration(ev.Wait).Round(time.Millisecond).String() }
	runScenarios(t, decode.KindAccess, wait, []scenario{
		{"in series", "", "100ms 100ms", func(l lab) {
			l.Access("", slow)
			l.Access("", slow)
		}},
		{"overlapping calls share each instant", "", "70ms 70ms", func(l lab) {
			l.Access("", slow, wiretest.NoWait)
			l.Sleep(40 * time.Millisecond)
			l.Access("", slow)
		}},
		{"clients do not share", "", "100ms 100ms", func(l lab) {
			l.Access("", slow, wiretest.NoWait)
			l.server.Attach("192.0.2.12").Access("", slow)
		}},
		{"connections of one client do", "", "50ms 50ms", func(l lab) {
			l.Access("", slow, wiretest.NoWait)
			l.server.Attach("192.0.2.11").Access("", slow)
		}},
		{"writeback takes no share", "", "100ms", func(l lab) {
			l.Create("f")
			l.Sleep(time.Second)
			l.Access("", slow, wiretest.NoWait)
			l.burst(0, 1)
			l.Sleep(3 * time.Second)
			l.burst(2, 3)
		}},
	})
}

func TestWhoWaitsAndInWhichRun(t *testing.T) {
	f := getAttr("f")
	kind := func(kind decode.Kind) func(*script) { return func(s *script) { s.do(pick(s, on(kind, "f"), f)) } }
	checkRules(t, last(func(ev *told) string { return fmt.Sprint(ev.Run, ev.Waited) }), []rule{
		{"nobody waits for a lease renewal", "0 false", "1 true", kind(decode.KindSession)},
		{"nor for a mount", "0 false", "1 true", kind(decode.KindMount)},
		{"nor for a delegation's return", "0 false", "1 true", kind(decode.KindReturn)},
		{"nor for a callback", "0 false", "1 true", func(s *script) {
			s.header.Program = pick(s, callbackProgram, decode.NFS)
			s.do(f)
		}},
		{"nor for a call that took no time", "1 false", "1 true", func(s *script) { pick(s, func(o ...op) { s.send(o...) }, s.do)(f) }},
		{"two idle seconds begin a run", "2 true", "1 true", func(s *script) {
			s.do(f)
			s.sleep(pick(s, 2000*ms, 1990*ms))
			s.do(f)
		}},
		{"the first run begins even if the clock starts at zero", "1 true", "1 true", func(s *script) {
			s.now = pick(s, 0, s.now)
			s.do(f)
		}},
	})
}
