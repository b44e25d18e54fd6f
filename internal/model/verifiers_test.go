package model_test

import (
	"fmt"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

func TestWhenAVerifierIsNew(t *testing.T) {
	checkRules(t, last(marked(map[event.Marks]string{event.NewVerifier: "new"})), []rule{
		{"it differs from the last", "new", "", func(s *script) { s.do(write(0), commit().verifier(pick[uint64](s, 2, 1))) }},
		{"the first is not new", "", "new", func(s *script) { s.do(pick(s, putFH(), write(0)), write(1).verifier(2)) }},
		{"one that was cut off is not", "", "new", func(s *script) { s.do(write(0), commit().verifier(pick[uint64](s, 0, 2))) }},
		{"each file system may have its own", "", "new", func(s *script) {
			s.do(write(0), on(decode.KindWrite, pick(s, "2:f", "g")).verifier(2))
		}},
	})
}

func TestWhatIsSecured(t *testing.T) {
	checkRules(t, last(func(ev *told) string { return fmt.Sprint(ev.Secured) }), []rule{
		{"a stable WRITE secures its data", "1000", "0", func(s *script) { s.do(pick(s, stableWrite(0), write(0))) }},
		{"a COMMIT secures what has its verifier", "1000", "0", func(s *script) { s.do(write(0), commit().verifier(pick[uint64](s, 1, 2))) }},
		{"a verifier that was cut off loses nothing", "1000", "0", func(s *script) { s.do(write(0), commit().verifier(pick[uint64](s, 0, 2))) }},
		{"another file may have shown the new verifier", "0", "1000", func(s *script) {
			verifier := pick[uint64](s, 2, 1)
			s.do(write(0), on(decode.KindWrite, "g").verifier(verifier), commit().verifier(verifier))
		}},
		{"a second server loses data when its own verifier changes", "0", "2000", func(s *script) {
			s.do(lookUp("f"))
			s.server = 2
			s.do(getAttr("f"), write(0).verifier(5))
			s.server = 1
			s.do(write(1))
			s.server = 2
			s.do(commit().verifier(pick[uint64](s, 6, 5)))
		}},
		{"a failed COMMIT secures nothing", "0", "1000", func(s *script) { s.do(write(0), commit().status(pick(s, decode.IO, decode.OK))) }},
	})
}

func TestWhatIsWrittenAgain(t *testing.T) {
	w := func(n, verifier uint64) op { return write(n).verifier(verifier) }
	lose := func(verifier uint64) op { return commit().verifier(verifier) }
	then := func(decided, missed op, before ...op) func(*script) {
		return func(s *script) { s.do(append(before, pick(s, decided, missed))...) }
	}
	checkRules(t, last(marked(map[event.Marks]string{event.Rewritten: "again"})), []rule{
		{"nothing below the lost range", "", "again", then(w(4, 2), w(5, 2), w(5, 1), w(6, 1), lose(2))},
		{"nothing above it", "", "again", then(w(7, 2), w(6, 2), w(5, 1), w(6, 1), lose(2))},
		{"no more than was lost", "", "again", func(s *script) { s.do(w(5, 1), lose(2), w(pick[uint64](s, 5, 9), 2), w(5, 2)) }},
		{"a second loss adds to the first", "again", "", then(w(5, 3), w(4, 3), w(5, 1), lose(2), w(9, 2), lose(3))},
		{"what was committed is not lost later", "", "again", then(w(9, 3), w(5, 3), w(5, 1), lose(2), w(9, 2), commit().verifier(2), lose(3))},
	})
}
