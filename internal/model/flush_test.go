package model_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

const block = 1000

func (l lab) stableWrite(n uint64) { l.Write("f", n*block, block, wiretest.FileSync) }

func (l lab) unstableWrites(blocks ...uint64) {
	for _, n := range blocks {
		l.Write("f", n*block, block, wiretest.Unstable, wiretest.NoWait)
	}
	l.Wait()
}

func (l lab) burst(blocks ...uint64) {
	l.unstableWrites(blocks...)
	l.Commit("f")
}

// twice makes a file, and flushes it before and after between.
func twice(flush, between func(lab)) func(lab) {
	return func(l lab) {
		l.Create("f")
		l.Sleep(time.Second)
		flush(l)
		between(l)
		flush(l)
	}
}

func pause(d time.Duration) func(lab) { return func(l lab) { l.Sleep(d) } }

func TestFlushCauses(t *testing.T) {
	small, large := func(l lab) { l.stableWrite(0) }, func(l lab) { l.burst(0, 1, 2) }
	runScenarios(t, decode.KindWrite, func(ev *told) string {
		if !ev.BeginsFlush() {
			return ""
		}
		return fmt.Sprintf("%s:%d+%d", ev.Cause, ev.Flush.Writes, ev.Flush.Commits)
	}, []scenario{
		{"fsync series", "", "sync:1+0 sync:1+0", twice(small, pause(20*time.Millisecond))},
		{"large fsync series", "", "sync:3+1 sync:3+1", twice(large, pause(20*time.Millisecond))},
		{"writeback by timer", "", "background:3+1 background:3+1", twice(large, pause(3*time.Second))},
		{"no timer fires just after the open", "", "sync:3+1 sync:3+1", func(l lab) {
			l.Create("f")
			large(l)
			l.Sleep(time.Second)
			large(l)
		}},
		{"a reopen ends a series", "", "close:1+0 close:1+0", twice(small, func(l lab) { l.GetAttr("f") })},
		{"so does a lookup", "", "close:1+0 close:1+0", twice(small, func(l lab) { l.Lookup("f") })},
		{"so does utime", "", "close:3+1 close:3+1", twice(large, func(l lab) { l.SetAttr("f") })},
		{"so does silence", "", "close:1+0 close:1+0", twice(small, pause(time.Minute))},
		{"another client's open does not", "", "sync:1+0 sync:1+0", twice(small, func(l lab) { l.server.Attach("192.0.2.12").GetAttr("f") })},
		{"a sync mount never flushes at close", "sync", "sync:1+0 sync:1+0", twice(small, pause(time.Minute))},
		{"default writeback timers", "", "background:2+1 background:2+1", func(l lab) {
			l.Create("f")
			for n := range uint64(2) {
				l.Sleep(33 * time.Second)
				l.burst(2*n, 2*n+1)
			}
		}},
		{"someone waits for a stable write after writeback", "", "background:3+1 background:3+1 close:1+0", func(l lab) {
			twice(large, pause(3*time.Second))(l)
			l.Sleep(time.Second)
			l.stableWrite(9)
		}},
		{"a COMMIT overtakes a WRITE", "", "close:6+2", func(l lab) {
			l.Create("f")
			l.burst(0, 1, 2, 4, 5)
			l.burst(3)
		}},
		{"a server that makes every write stable", "", "close:4+0", func(l lab) {
			l.Commits = wiretest.FileSync
			l.Create("f")
			l.unstableWrites(0, 1)
			l.unstableWrites(2, 3)
		}},
		{"data written again after a new verifier", "", "close:4+2", func(l lab) {
			l.Create("f")
			l.unstableWrites(0, 1)
			l.server.ChangeVerifier()
			l.Commit("f")
			l.burst(0, 1)
		}},
	})
}

func TestOnlyDataCommittedUnderItsOwnVerifierIsSecured(t *testing.T) {
	l := newLab()
	l.Create("f")
	l.unstableWrites(0, 1)
	l.server.ChangeVerifier()
	l.burst(2)
	l.unstableWrites(0)
	var secured, rewritten uint64
	for _, ev := range run(t, l.Source(), mounted(t, "")).events {
		secured += ev.Secured
		if ev.Is(event.Rewritten) {
			rewritten += uint64(ev.Bytes)
		}
	}
	if secured != block || rewritten != block {
		t.Errorf("%d bytes secured and %d written again, want %d of each", secured, rewritten, block)
	}
}
