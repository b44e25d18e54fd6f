package model_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// forces gives what forced each flush.
func forces(r *record) string {
	var all []string
	for _, ev := range r.events {
		if !ev.BeginsFlush() {
			continue
		}
		var words []string
		for i, name := range []string{"lock", "stat", "direct", "mount", "delegation"} {
			if ev.Flush.Forced&(event.ByLock<<i) != 0 {
				words = append(words, name)
			}
		}
		all = append(all, cmp.Or(strings.Join(words, "+"), "-"))
	}
	return strings.Join(all, " ")
}

func unlockFile() op { return on(decode.KindUnlock, "f").bare() }

// buffered sends a stable WRITE as Linux does in NFSv4, with a GETATTR.
func (s *script) buffered(n uint64) { s.compound(stableWrite(n).bare(), getAttr("f").partial()) }

// delegation is an OPEN that may leave so many bytes unwritten at its close.
func delegation(room uint64) op {
	return open().with(decode.Delegated|decode.WriteDelegated).at(0, room)
}

func TestWhatForcedAFlush(t *testing.T) {
	w := stableWrite(0)
	checkRules(t, forces, []rule{
		{"the lock manager of NFSv3 shows each record's unlock", "lock lock lock", "- - -", func(s *script) {
			nlm := func(kind decode.Kind) {
				s.header = decode.Header{Program: decode.NLM, Version: 4}
				s.do(on(kind, pick(s, "f", "g")).bare())
				s.header = decode.Header{Program: decode.NFS, Version: 3}
			}
			for n := range uint64(3) {
				nlm(decode.KindLock)
				s.do(getAttr("f"), stableWrite(n))
				nlm(decode.KindUnlock)
			}
		}},
		{"an unlock within half a second", "lock", "-", func(s *script) {
			s.do(w)
			s.sleep(pick(s, 490*ms, 510*ms))
			s.do(unlockFile())
		}},
		{"a lock of the same file", "lock", "-", func(s *script) { s.do(w, on(decode.KindLock, pick(s, "f", "g")).bare()) }},
		{"by the same client", "lock", "-", func(s *script) {
			s.do(w)
			s.doAs(pick[byte](s, 11, 12), unlockFile())
		}},
		{"only the last flush under a lock", "- lock", "lock -", func(s *script) {
			s.do(pick(s, []op{unlockFile(), w, w, unlockFile()}, []op{w, unlockFile(), w})...)
		}},
		{"an unlock waits for the COMMIT", "lock", "-", func(s *script) { s.do(write(0), pick(s, commit(), write(1)), unlockFile()) }},
		{"and for the replies", "lock", "-", func(s *script) {
			pick(s, s.do, func(o ...op) { s.send(o...) })(w)
			s.do(unlockFile())
		}},
		{"a COMMIT alone is not its work", "-", "lock", func(s *script) { s.do(pick(s, commit(), w), unlockFile()) }},
		{"nor is a flush that something else has ended", "-", "lock", func(s *script) {
			s.do(w, on(pick(s, decode.KindSetAttr, decode.KindAccess), "f"), unlockFile())
		}},
		{"a GETATTR within 50 ms", "stat", "-", func(s *script) {
			s.do(open())
			s.buffered(0)
			s.sleep(pick(s, 40*ms, 60*ms))
			s.do(getAttr("f"))
		}},
		{"unless it may be a reopen", "-", "stat", func(s *script) {
			s.mount(pick(s, "cto", "nocto"))
			s.do(w, getAttr("f"))
		}},
		{"or nothing is cached", "-", "stat", func(s *script) {
			s.mount(pick(s, "actimeo=0", "nocto"))
			s.do(w, getAttr("f"))
		}},
		{"or it follows a lock", "lock", "stat", func(s *script) {
			s.mount("nocto")
			s.do(w, on(pick(s, decode.KindLock, decode.KindAccess), "f").bare(), getAttr("f"))
		}},
		{"or a lock that stays on the client", "- -", "- stat", func(s *script) {
			page := w.at(0, 4096)
			s.do(lookUp("f"), page, getAttr("f"), on(pick(s, decode.KindRead, decode.KindAccess), "f").at(0, 4096), open())
			s.buffered(0)
			s.do(getAttr("f"))
		}},
		{"a WRITE with no GETATTR is direct", "direct", "-", func(s *script) {
			s.do(open())
			s.compound([]op{w.bare(), getAttr("f")}[:pick(s, 1, 2)]...)
		}},
		{"that takes an OPEN", "-", "direct", func(s *script) { s.do(pick(s, lookUp("f"), open()), w) }},
		{"with no delegation", "delegation", "direct", func(s *script) { s.do(pick(s, delegation(0), open()), w) }},
		{"and a call that was read in full", "-", "direct", func(s *script) {
			s.do(open())
			s.flags = pick(s, exchange.Undecoded, 0)
			s.do(w)
		}},
		{"and succeeded", "-", "direct", func(s *script) { s.do(open(), w.status(pick(s, decode.IO, decode.OK))) }},
		{"a COMMIT never has one", "-", "direct", func(s *script) { s.do(open(), pick(s, commit(), w)) }},
		{"a sync mount", "mount", "-", func(s *script) {
			s.mount(pick(s, "noac,async", "actimeo=0"))
			s.do(w)
		}},
	})
}

func TestNoWriteIsDirectUnderPNFS(t *testing.T) {
	opened := wiretest.Operation{
		Number: 18, Args: wiretest.XDR(0, 2, 0, uint64(0), "owner", 0, 4), Results: wiretest.XDR(wiretest.StateID(""), true, uint64(0), uint64(0), 0, 0, 0),
	}
	// The layout has no handles, so the data goes to the file's own.
	layout := layoutGet(1, wiretest.XDR(wiretest.SessionID("device"), 65536, 0, uint64(0), 0))
	for name, c := range map[string]struct {
		calls [][]wiretest.Operation
		want  string
	}{
		"no layout":                {[][]wiretest.Operation{{opened}}, "direct"},
		"a layout with the OPEN":   {[][]wiretest.Operation{{opened, layout}}, "-"},
		"a layout before the OPEN": {[][]wiretest.Operation{{layout}, {opened}}, "-"},
	} {
		capture := newWire()
		for _, ops := range c.calls {
			capture.Compound(wiretest.On("file", ops...))
		}
		capture.Compound(wiretest.On("file", wiretest.Write4(0, 100, 1)))
		if got := forces(capture.run(t)); got != c.want {
			t.Errorf("%s gives %q, want %q", name, got, c.want)
		}
	}
}

func TestALockOrAStatWaitsForItsFlush(t *testing.T) {
	slowSeries := func(next op) func(*script) {
		return func(s *script) {
			s.aSecondAfter(open())
			for range 2 {
				s.burst(0, 1)
				s.sleep(pick(s, 40*ms, 60*ms))
				s.aSecondAfter(next)
			}
		}
	}
	const waited, writeback = "sync:2+1 sync:2+1", "background:2+1 background:2+1"
	checkFlushRules(t, []rule{
		{"an unlock within 50 ms waited", waited, writeback, slowSeries(unlockFile())},
		{"so did a stat", waited, writeback, slowSeries(getAttr("f"))},
		{"writeback that goes on through several COMMITs began without it", "background:10+3", "close:10+2", func(s *script) {
			s.burst(0, 1, 2, 4, 5, 7, 8, 9)
			s.do(pick(s, []op{write(3), commit(), write(6), commit()}, []op{write(3), write(6), commit()})...)
			s.do(unlockFile())
		}},
		{"an unlock parts two flushes that need no COMMIT", "sync:1+0 sync:1+0", "close:2+0", func(s *script) {
			s.do(write(0).with(decode.Committed), pick(s, unlockFile(), on(decode.KindAccess, "f")), write(1))
		}},
	})
}

func TestACloseDoesNotWaitUnderAWriteDelegation(t *testing.T) {
	const page, unawaited, awaited = 4096, "background:1+0", "close:1+0."
	w, roomy, setAttr := stableWrite(0).at(0, page+1), delegation(1<<30), on(decode.KindSetAttr, "f")
	checkFlushRules(t, []rule{
		{"the dirty pages must be fewer than the limit", unawaited, awaited, func(s *script) {
			s.do(delegation(pick[uint64](s, 3*page, 3*page-1)), w, closeFile())
		}},
		{"a server that leaves no room makes it wait", awaited, unawaited, func(s *script) { s.do(pick(s, delegation(0), roomy), w, closeFile()) }},
		{"the CLOSE need not show", unawaited, "close:1+0", func(s *script) { s.do(pick(s, roomy, delegation(0)), w) }},
		{"the room ends with the delegation", awaited, unawaited, func(s *script) {
			s.do(roomy, on(pick(s, decode.KindReturn, decode.KindRecall), "f"), w, closeFile())
		}},
		{"a new delegation has its own room, and an OPEN with none changes nothing", awaited, unawaited, func(s *script) {
			s.do(roomy, pick(s, open().with(decode.Delegated), open()), w, closeFile())
		}},
		{"an fsync still waits", "sync:1+0 sync:1+0", unawaited + " " + unawaited, func(s *script) {
			s.do(roomy, w, pick(s, on(decode.KindAccess, "f"), closeFile()), w)
		}},
		{"so does an unlock", awaited, unawaited, func(s *script) { s.do(roomy, w, pick(s, unlockFile(), on(decode.KindAccess, "f")), closeFile()) }},
		{"and a utime before the close", awaited, unawaited, func(s *script) { s.do(roomy, w, pick(s, setAttr, closeFile()), closeFile()) }},
		{"or within 50 ms after it", "close:1+0", unawaited, func(s *script) {
			s.do(roomy, w, closeFile())
			s.sleep(pick(s, 40*ms, 60*ms))
			s.do(setAttr)
		}},
		{"and a rename", "close:1+0", unawaited, func(s *script) {
			s.do(lookUp("f"), roomy, w, in(pick(s, decode.KindRename, decode.KindRemove), "/", "f").to("/", "g"))
		}},
		{"a utime leaves an fsync what it is", "sync:1+0 sync:1+0", "close:1+0", func(s *script) {
			s.do([]op{roomy, w, w}[:pick(s, 3, 2)]...)
			s.do(setAttr)
		}},
	})
	checkRules(t, last(func(ev *told) string { return rounded(ev.Wait, ms) }), []rule{
		{"the WRITE is not the program's wait", "0s", "1ms", func(s *script) { s.do(pick(s, roomy, delegation(0)), w) }},
	})
}
