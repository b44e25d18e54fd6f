package model_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

func write(n uint64) op       { return on(decode.KindWrite, "f").at(n*block, block).verifier(1) }
func stableWrite(n uint64) op { return write(n).with(decode.Stable | decode.Committed) }
func commit() op              { return on(decode.KindCommit, "f").verifier(1) }
func open() op                { return on(decode.KindOpen, "f") }
func closeFile() op           { return on(decode.KindClose, "f") }

func (s *script) burst(blocks ...uint64) {
	for _, n := range blocks {
		s.do(write(n))
	}
	s.do(commit())
}

// aSecondAfter shows the file, and waits. Writeback would then come again within 7 s.
func (s *script) aSecondAfter(ops ...op) {
	s.do(ops...)
	s.sleep(sec)
}

// bursts sends one burst, and another after each pause.
func (s *script) bursts(pauses ...time.Duration) {
	s.burst(0, 1)
	for _, pause := range pauses {
		s.sleep(pause)
		s.burst(0, 1)
	}
}

// flushes gives each flush's cause, WRITEs and COMMITs, and a full stop if a CLOSE ended it.
func flushes(r *record) string {
	var words []string
	for _, ev := range r.events {
		if ev.BeginsFlush() {
			end := marked(map[event.Marks]string{event.CloseSeen: "."})(&ev)
			words = append(words, fmt.Sprintf("%s:%d+%d%s", ev.Cause, ev.Flush.Writes, ev.Flush.Commits, end))
		}
	}
	return strings.Join(words, " ")
}

// checkFlushRules also checks that it makes no difference how long the calls are held back.
func checkFlushRules(t *testing.T, rules []rule) {
	t.Helper()
	checkRules(t, flushes, rules)
	t.Run("behind an unanswered call", func(t *testing.T) {
		checkRules(t, flushes, rules, func(s *script) { s.stuck = true })
	})
}

func TestWhereAFlushEnds(t *testing.T) {
	checkFlushRules(t, []rule{
		{"a WRITE that is turned away is one flush with its retry", "close:2+0", "sync:1+0 sync:1+0", func(s *script) {
			s.aSecondAfter(stableWrite(0).status(pick(s, decode.Jukebox, decode.IO)))
			s.do(stableWrite(0))
		}},
		{"only the next WRITE is the retry", "sync:2+0 sync:1+0", "close:3+0", func(s *script) {
			s.do(stableWrite(0).status(decode.Jukebox), stableWrite(0).status(pick(s, decode.OK, decode.Jukebox)), stableWrite(1))
		}},
		{"a stable WRITE is a flush by itself", "sync:1+0 sync:1+0", "close:2+0", func(s *script) {
			reply := s.send(pick(s, stableWrite(0), write(0)))
			s.do(write(1))
			reply()
		}},
		{"a flush lasts while a call is in flight", "close:3+0", "close:2+0 close:1+0", func(s *script) {
			s.aSecondAfter(lookUp("f"))
			s.do(write(0))
			pick(s, func(o ...op) { s.send(o...) }, s.do)(write(1))
			s.sleep(8 * sec)
			s.do(write(2))
		}},
		{"unstable data waits 5 s for more", "close:2+0", "background:1+0 background:1+0", func(s *script) {
			s.aSecondAfter(lookUp("f"))
			s.do(write(0))
			s.sleep(pick(s, 4900*ms, 5100*ms))
			s.do(write(1))
		}},
		{"a failed WRITE leaves no unstable data", "background:1+0 background:1+0", "close:2+0", func(s *script) {
			s.aSecondAfter(lookUp("f"))
			s.aSecondAfter(write(0).status(pick(s, decode.IO, decode.OK)))
			s.do(write(1))
		}},
		{"lost data is sent again within its flush", "close:2+1", "background:1+1 background:1+0", func(s *script) {
			s.aSecondAfter(lookUp("f"))
			s.aSecondAfter(write(0), commit().verifier(pick[uint64](s, 2, 1)))
			s.do(write(0))
		}},
		{"a stable WRITE is no part of a burst", "sync:1+0 sync:1+0", "close:2+0", func(s *script) {
			s.do(write(0).with(decode.Committed), pick(s, stableWrite(1), write(1)))
		}},
		{"a pause of 100 ms ends a burst that needs no COMMIT", "sync:1+0 sync:1+0", "close:2+0", func(s *script) {
			s.do(write(0).with(decode.Committed))
			s.sleep(pick(s, 110*ms, 90*ms))
			s.do(write(1))
		}},
		{"so does a short WRITE", "sync:2+0 sync:1+0", "close:3+0", func(s *script) {
			s.do(write(0).with(decode.Committed), write(1).at(block, pick[uint64](s, block-1, block)).with(decode.Committed), write(2))
		}},
		{"a COMMIT may overtake a WRITE if the range is three quarters full", "close:9+2", "sync:7+1 sync:1+1", func(s *script) {
			s.burst(pick(s, []uint64{0, 1, 2, 3, 4, 5, 6, 9}, []uint64{0, 1, 2, 3, 4, 5, 9})...)
			s.burst(8)
		}},
		{"the overtaken WRITE is not the range's first", "close:5+2", "sync:4+1 sync:1+1", func(s *script) {
			s.burst(1, 2, 4, 5)
			s.burst(pick[uint64](s, 3, 1))
		}},
		{"the overtaken WRITE begins before the range ends", "close:5+2", "sync:4+1 sync:1+1", func(s *script) {
			s.burst(1, 2, 4, 5)
			s.burst(pick[uint64](s, 3, 6))
		}},
		{"the overtaken WRITE fits the hole", "close:5+1", "sync:4+1 sync:1+0", func(s *script) {
			s.burst(1, 2, 4, 5)
			s.do(write(3).at(3*block, pick[uint64](s, block, block+1)))
		}},
		{"a COMMIT that comes 5 s late is writeback", "background:1+0 background:0+1", "close:1+1", func(s *script) {
			s.do(write(0))
			s.sleep(pick(s, 5100*ms, 4900*ms))
			s.do(commit())
		}},
		{"a late COMMIT says nothing of data that was stable", "close:1+0 close:0+1", "background:1+0 background:0+1", func(s *script) {
			s.do(write(0).with(pick(s, decode.Committed, 0)))
			s.sleep(6 * sec)
			s.do(commit())
		}},
		{"a COMMIT is not late while a WRITE is in flight", "close:1+1", "background:1+0 background:0+1", func(s *script) {
			pick(s, func(o ...op) { s.send(o...) }, s.do)(write(0))
			s.sleep(6 * sec)
			s.do(commit())
		}},
	})
}

func TestWhyAFlushWasSent(t *testing.T) {
	const twoCloses, twoSyncs, twoWritebacks = "close:2+1 close:2+1", "sync:2+1 sync:2+1", "background:2+1 background:2+1"
	rules := []rule{
		{"writeback comes again within twice its age and 5 s", twoWritebacks, twoCloses, func(s *script) {
			s.aSecondAfter(lookUp("f"))
			s.bursts(pick(s, 6900*ms, 7100*ms))
		}},
		{"writeback of unknown age comes again within 45 s", twoWritebacks, twoCloses, func(s *script) {
			s.bursts(pick(s, 44*sec, 46*sec))
		}},
		{"stable WRITEs are a series within 5 s", "sync:1+0 sync:1+0", "close:1+0 close:1+0", func(s *script) {
			s.do(stableWrite(0))
			s.sleep(pick(s, 4900*ms, 5100*ms))
			s.do(stableWrite(1))
		}},
		{"a series is forgotten after 45 s", twoSyncs + " close:2+1", twoSyncs + " sync:2+1", func(s *script) {
			s.bursts(ms, pick(s, 46*sec, 44*sec))
		}},
		{"a stable WRITE is never writeback", twoWritebacks + " close:1+0", twoWritebacks + " background:1+0", func(s *script) {
			s.bursts(sec)
			s.do(pick(s, stableWrite(5), write(5)))
		}},
		{"flushes within half a second were asked for", twoSyncs, twoWritebacks, func(s *script) {
			s.bursts(pick(s, 490*ms, 510*ms))
		}},
		{"so was one within 100 ms of the open", twoSyncs, twoWritebacks, func(s *script) {
			s.do(lookUp("f"))
			s.sleep(pick(s, 90*ms, 110*ms))
			s.bursts(sec)
		}},
		{"16 MiB start writeback at any time", "background:1+1 background:1+0", "sync:1+1 sync:1+0", func(s *script) {
			s.do(write(0).at(0, pick[uint64](s, 16<<20, 16<<20-1)), commit(), write(0))
		}},
		{"an fsync has one round of WRITEs", "background:5+2 background:1+0", "sync:4+2 sync:1+0", func(s *script) {
			s.burst(0, 1, 3, 4)
			s.burst(pick(s, []uint64{2}, nil)...)
			s.do(write(9))
		}},
		{"a close has at most two rounds", "background:10+3", "close:10+2", func(s *script) {
			s.burst(0, 1, 2, 4, 5, 7, 8, 9)
			s.do(pick(s, []op{write(3), commit(), write(6), commit()}, []op{write(3), write(6), commit()})...)
		}},
		{"sending lost data again is no round", "close:3+3", "sync:1+1 sync:1+1 sync:1+1", func(s *script) {
			for n := range uint64(3) {
				s.do(write(0).verifier(pick(s, n+1, 1)), commit().verifier(pick(s, n+2, 1)))
			}
		}},
		{"a lone unstable WRITE after 29 s is writeback", "background:1+1", "close:1+1", func(s *script) {
			s.do(lookUp("f"))
			s.sleep(pick(s, 30*sec, 28*sec))
			s.burst(0)
		}},
		{"a close may send two unstable WRITEs that late", "close:2+1", "background:1+1", func(s *script) {
			s.do(lookUp("f"))
			s.sleep(30 * sec)
			s.burst(pick(s, []uint64{0, 1}, []uint64{0})...)
		}},
		{"a call while a WRITE is in flight is another process's", "close:2+0", "close:1+0 close:1+0", func(s *script) {
			pick(s, func(o ...op) { s.send(o...) }, s.do)(write(0))
			s.do(on(decode.KindSetAttr, "f"), write(1))
		}},
		{"an expired GETATTR may be a reopen", twoCloses, twoWritebacks, func(s *script) {
			s.mount("nocto")
			s.bursts()
			s.sleep(pick(s, 3100*ms, 2900*ms))
			s.do(getAttr("f"))
			s.bursts()
		}},
		{"no GETATTR is a reopen of a file that is seen to be open", twoWritebacks, twoCloses, func(s *script) {
			s.aSecondAfter(pick(s, open(), lookUp("f")))
			s.bursts()
			s.sleep(4 * sec)
			s.do(getAttr("f"))
			s.bursts()
		}},
		{"a LOOKUP that only leads the way is no reopen", twoSyncs, twoCloses, func(s *script) {
			s.bursts()
			s.compound(pick(s, []op{on(decode.KindAccess, "/"), lookUp("f")}, []op{lookUp("f")})...)
			s.bursts()
		}},
	}
	for name, o := range map[string]op{
		"SETATTR": on(decode.KindSetAttr, "f"), "OPEN": open(),
		"RENAME": in(decode.KindRename, "/", "f").to("/", "g"), "REMOVE": in(decode.KindRemove, "/", "f"),
	} {
		rules = append(rules, rule{name + " ends a series", twoCloses, twoSyncs, func(s *script) {
			s.do(lookUp("f"))
			s.bursts()
			s.do(pick(s, o, on(decode.KindAccess, "f")))
			s.bursts()
		}})
	}
	checkFlushRules(t, rules)
}

func TestFlushesWhereACloseWouldShow(t *testing.T) {
	after := func(decided, missed []op) func(*script) {
		return func(s *script) {
			s.aSecondAfter(pick(s, decided, missed)...)
			s.bursts(10 * sec)
		}
	}
	const stillOpen, closed = "background:2+1 background:2+1", "close:2+1 close:2+1"
	delegation, recall, giveBack := open().with(decode.Delegated), on(decode.KindRecall, "f"), on(decode.KindReturn, "f")
	checkFlushRules(t, []rule{
		{"silence closes no file that was seen to be opened", stillOpen, closed, after([]op{open()}, []op{lookUp("f")})},
		{"that holds for an OPEN by name", stillOpen, closed, after([]op{in(decode.KindOpen, "/", "f")}, []op{lookUp("f")})},
		{"it holds until the CLOSE", closed, stillOpen, after([]op{open(), closeFile()}, []op{open()})},
		{"a delegation hides the close", closed, stillOpen, after([]op{delegation}, []op{open()})},
		{"a recall shows that there is a delegation", closed, stillOpen, after([]op{open(), recall}, []op{open()})},
		{"a return ends the delegation", stillOpen, closed, after([]op{delegation, giveBack}, []op{delegation})},
		{"a last flush with no CLOSE is writeback", "background:2+1", "close:2+1", func(s *script) {
			s.aSecondAfter(pick(s, open(), lookUp("f")))
			s.bursts()
			s.sleep(10 * sec)
		}},
		{"a CLOSE half a second later did not cause the flush", "background:2+1", "close:2+1.", func(s *script) {
			s.aSecondAfter(open())
			s.bursts()
			s.sleep(pick(s, 510*ms, 490*ms))
			s.do(closeFile())
		}},
		{"a SETATTR that late is not a CLOSE", "close:2+1", "background:2+1", func(s *script) {
			s.aSecondAfter(open())
			s.bursts()
			s.sleep(sec)
			s.do(pick(s, on(decode.KindSetAttr, "f"), closeFile()))
		}},
		{"a CLOSE within 50 ms waited for the last of the writeback", "background:2+1 close:2+1.", stillOpen, func(s *script) {
			s.aSecondAfter(open())
			s.bursts(sec)
			s.sleep(pick(s, 40*ms, 60*ms))
			s.do(closeFile())
		}},
		{"a SETATTR does not show that", stillOpen, "background:2+1 close:2+1.", func(s *script) {
			s.aSecondAfter(open())
			s.bursts(sec)
			s.do(pick(s, on(decode.KindSetAttr, "f"), closeFile()))
		}},
		{"an fsync stays one though a CLOSE follows", "sync:2+1 sync:2+1", "background:2+1 close:2+1.", func(s *script) {
			s.aSecondAfter(open())
			s.bursts(pick(s, ms, sec))
			s.do(closeFile())
		}},
	})
}

func TestAnEndlessFlushIsReportedInParts(t *testing.T) {
	stream := func(s *script, seconds uint64, commits bool) {
		reply := s.send(write(0))
		for n := range seconds {
			next := s.send(write(n + 1))
			reply()
			reply = next
			if commits {
				s.do(commit())
			}
			s.sleep(sec)
		}
	}
	count := func(r *record) string { return fmt.Sprint(len(strings.Fields(flushes(r)))) }
	checkRules(t, count, []rule{
		{"writeback is cut after two minutes", "2", "1", func(s *script) { stream(s, pick[uint64](s, 125, 115), true) }},
		{"one round may still be a close", "1", "2", func(s *script) { stream(s, 125, s.nearMiss) }},
	})
}

func TestHowLongAFlushIsHeldBack(t *testing.T) {
	delay := func(r *record) string {
		words := strings.Fields(r.describe(decode.KindWrite, func(ev *told) string { return rounded(ev.at-ev.End, 50*ms) }))
		return words[len(words)-1]
	}
	ending := func(decided, missed []op) func(*script) {
		return func(s *script) {
			s.do(mnt("/export", "/"), lookUp("f"))
			s.do(pick(s, decided, missed)...)
			s.sleep(10 * sec)
		}
	}
	w, setAttr := stableWrite(0), on(decode.KindSetAttr, "f")
	checkRules(t, delay, []rule{
		{"in a series only its extent is in doubt", "500ms", "5s", ending([]op{w, w}, []op{w})},
		{"unstable data still waits for its COMMIT", "5s", "500ms", ending([]op{w, write(1)}, []op{w, write(1), commit()})},
		{"after a SETATTR it waits for a CLOSE that would show", "500ms", "50ms", ending([]op{open(), w, setAttr}, []op{w, setAttr})},
		{"it waits no longer once that has come", "50ms", "500ms", ending([]op{open(), w, setAttr, closeFile()}, []op{open(), w, setAttr})},
		{"an fsync waits for no CLOSE", "50ms", "500ms", ending([]op{open(), w, w, setAttr}, []op{open(), w, setAttr})},
	})
}

func TestAFlushCountsTheBytesOfACutWrite(t *testing.T) {
	noCount := func(o *decode.Op) { o.Count = 0 }
	checkRules(t, last(func(ev *told) string { return fmt.Sprint(ev.Bytes, ev.Flush.Bytes) }), []rule{
		{"the reply gives the count, which is added only once", "1000 1000", "1000 1000", func(s *script) {
			s.do(pick(s, write(0).cut(noCount), write(0)))
		}},
		{"a failed WRITE moved nothing", "0 0", "1000 1000", func(s *script) {
			s.do(write(0).cut(noCount).status(pick(s, decode.IO, decode.OK)))
		}},
		{"a READ is in no flush", "1000 0", "0 0", func(s *script) {
			s.do(on(pick(s, decode.KindRead, decode.KindLock), "f").at(0, block))
		}},
	})
}
