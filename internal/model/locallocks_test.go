package model_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

const page = 4096

// writePage writes so many bytes at the start of the second page.
func writePage(count uint64) op { return stableWrite(0).at(page, count) }

func TestWhatShowsALocalLock(t *testing.T) {
	f, written, again := getAttr("f"), writePage(page), read(page, page)
	checkRules(t, last(marked(map[event.Marks]string{event.Guarded: "guarded"})), []rule{
		{"the client reads what it has just written", "guarded", "", func(s *script) { s.do(written, f, pick(s, again, read(0, page)), f) }},
		{"it does so within half a second", "guarded", "", func(s *script) {
			s.do(written, f)
			s.sleep(pick(s, 498*ms, 499*ms))
			s.do(again, f)
		}},
		{"less than a page may not have been cached", "", "guarded", func(s *script) { s.do(pick(s, writePage(page-1), written), f, again, f) }},
		{"a longer flush is not followed", "", "guarded", func(s *script) {
			s.do(pick(s, []op{write(0).at(page, page), write(0).at(2*page, page)}, []op{write(0).at(page, page)})...)
			s.do(commit(), f, again, f)
		}},
		{"only the latest flush counts", "", "guarded", func(s *script) { s.do(written, pick(s, stableWrite(0), written), f, again, f) }},
		{"direct I/O reads again without a GETATTR", "", "guarded", func(s *script) {
			s.do(written, pick(s, on(decode.KindSetAttr, "f"), f), again, f)
		}},
		{"another client's change explains the READ", "", "guarded", func(s *script) {
			s.do(written, f.change(pick[uint64](s, 2, 1)), again.bare(), f)
		}},
		{"a lock on the wire guards the file too", "guarded", "", func(s *script) { s.do(lock(0, 1).status(pick(s, decode.OK, decode.IO)), f) }},
	}, func(s *script) { s.do(lookUp("f")) })
}

func TestAGetAttrUnderLocalLocks(t *testing.T) {
	f := getAttr("f")
	checkRules(t, last(cause), []rule{
		{"it is the next lock's while the cache is fresh", "invalidated", "expired", func(s *script) {
			s.do(lookUp("f"), writePage(page), f, read(page, page))
			s.sleep(pick(s, 2*sec, 4*sec))
			s.do(f)
		}},
		{"a client whose locks show has none", "open", "invalidated", func(s *script) {
			s.do(lookUp("f"), f, pick(s, lock(0, 1), putFH()), writePage(page), f, read(page, page), f)
		}},
	})
	checkRules(t, last(outcome), []rule{
		{"no option spares it", "sent", "spared", func(s *script) {
			s.try("nocto,actimeo=60")
			s.do(lookUp("f"), writePage(page), f, read(pick[uint64](s, page, 0), page), f)
		}},
	})
}

func TestWhetherAGetAttrShowsThatAFlushWasAClose(t *testing.T) {
	twice := func(s *script, o op) { s.do(o, getAttr("f"), o) }
	const closes, syncs = "close:1+0 close:1+0", "sync:1+0 sync:1+0"
	checkFlushRules(t, []rule{
		{"under a local lock it does not", "close:1+0 " + syncs, "close:1+0 " + closes, func(s *script) {
			s.do(lookUp("f"), writePage(page), getAttr("f"), read(pick[uint64](s, page, 0), page))
			twice(s, writePage(page))
		}},
		{"an invalidated one does, unless the file is locked", closes, syncs, func(s *script) {
			s.do(pick(s, lookUp("f"), lock(0, 1)))
			twice(s, stableWrite(0).bare())
		}},
		{"or unless its opens show", closes, syncs, func(s *script) {
			s.compound(pick(s, []op{getAttr("f")}, []op{getAttr("f"), putFH()})...)
			twice(s, stableWrite(0).bare())
		}},
	})
}
