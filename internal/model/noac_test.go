package model_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

func (s *script) repeat(times int, ops ...op) {
	for range times {
		s.do(ops...)
	}
}

// walk is how a client with no attribute cache reaches a file.
func walk(end op) []op { return []op{getAttr("/"), getAttr("/"), end} }

// knowFiles makes sure that every GETATTR of these files could be an open.
func knowFiles(s *script) { s.do(lookUp("f"), lookUp("d/"), lookUp("2:f")) }

func TestWhatProvesNoac(t *testing.T) {
	root, f := getAttr("/"), getAttr("f")
	// The root is on a streak after the first walk, so that one does not count.
	prove := func(s *script) { s.repeat(4, walk(f)...) }
	rules := []rule{
		{"three walks that count", "uncached", "open", func(s *script) { s.repeat(pick(s, 4, 3), walk(f)...) }},
		{"a walk asks about the same directory twice", "uncached", "open", func(s *script) {
			s.repeat(9, pick(s, root, getAttr("d/")), root, f)
		}},
		{"a walk may end in a LOOKUP", "uncached", "open", func(s *script) {
			s.repeat(pick(s, 4, 3), walk(lookUp("f"))...)
			s.do(f)
		}},
		{"that LOOKUP is in the directory asked about", "uncached", "open", func(s *script) {
			s.repeat(9, walk(in(decode.KindLookup, pick(s, "/", "d/"), "g"))...)
			s.do(f)
		}},
		{"the directory was asked about twice before it", "uncached", "open", func(s *script) {
			s.repeat(9, f, pick(s, root, f), root, lookUp("f"))
			s.do(f)
		}},
		{"the walks come within 2.5 s of each other", "uncached", "open", func(s *script) {
			for range 9 {
				s.sleep(pick(s, 2400*ms, 2600*ms))
				s.do(walk(f)...)
			}
		}},
		{"the first GETATTR of a directory is on no streak", "open", "uncached", func(s *script) {
			s.do(pick(s, putFH(), lookUp("e/")))
			s.repeat(4, getAttr("e/"), getAttr("e/"), f)
		}},
		{"enough GETATTRs with no walk end the case", "open", "uncached", func(s *script) {
			prove(s)
			s.repeat(pick(s, 44, 43), f) // The three walks gained 48, and their own GETATTRs cost 4.
		}},
		{"those on another file system do not", "uncached", "open", func(s *script) {
			prove(s)
			s.repeat(50, getAttr(pick(s, "2:f", "f")))
			s.do(f)
		}},
		{"the case holds only for its file system", "open", "uncached", func(s *script) {
			prove(s)
			s.do(getAttr(pick(s, "2:f", "f")))
		}},
		{"a file never seen is taken to be on it", "uncached", "expired", func(s *script) {
			s.repeat(pick(s, 4, 3), walk(f)...)
			s.do(getAttr("new"))
		}},
		{"a case that has ended needs three walks again", "open", "uncached", func(s *script) {
			prove(s)
			s.repeat(100, f)
			s.repeat(pick(s, 2, 3), walk(f)...)
		}},
	}
	checkRules(t, last(cause), rules, knowFiles)
	checkRules(t, last(cause), []rule{{"timeouts that the user gave are believed", "open", "uncached", func(s *script) {
		s.mount(pick(s, "actimeo=3", ""))
		knowFiles(s)
		prove(s)
	}}})
}

func TestWhichEarlierCallsNoacExplains(t *testing.T) {
	const marker = 7 // the offset of the call in question
	causeOfMarked := func(r *record) string {
		for i := range r.events {
			if r.events[i].Offset == marker {
				return r.events[i].Cause.String()
			}
		}
		return "not found"
	}
	f, uncached := getAttr("f"), event.Uncached.String()
	early := func(o op) op { return o.at(marker, 0) }
	checkRules(t, causeOfMarked, []rule{
		{"those of the last 2.5 s", uncached, "open", func(s *script) {
			s.do(early(f))
			s.sleep(pick(s, 2400*ms, 2600*ms))
			s.repeat(5, walk(f)...)
		}},
		{"those that were taken for opens", uncached, "", func(s *script) {
			s.do(early(pick(s, f, on(decode.KindAccess, "f"))))
			s.repeat(4, walk(f)...)
		}},
		{"those on the same file system", uncached, "open", func(s *script) {
			s.do(early(getAttr(pick(s, "f", "2:f"))))
			s.repeat(4, walk(f)...)
		}},
		{"they are looked at only when the case is made", "open", uncached, func(s *script) {
			s.repeat(pick(s, 4, 0), walk(f)...)
			s.do(early(getAttr("2:f")), lookUp("2:d/"))
			s.repeat(4, getAttr("2:d/"), getAttr("2:d/"), getAttr("2:f"))
		}},
	}, func(s *script) { s.stuck = true }, knowFiles)
}
