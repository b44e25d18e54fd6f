package model_test

import (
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
