package model_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

func TestWhetherARequestGoesOnFromTheLast(t *testing.T) {
	first := read(10_000, 100) // It ends at 10,100.
	after := func(decided, missed uint64) func(*script) {
		return func(s *script) { s.do(first, read(pick(s, decided, missed), 100)) }
	}
	during := func(decided, missed uint64) func(*script) {
		return func(s *script) {
			s.send(first)
			s.do(read(pick(s, decided, missed), 100))
		}
	}
	checkRules(t, last(marked(map[event.Marks]string{event.Onward: "onward", event.Jumps: "jumps", event.Alone: "alone"})), []rule{
		{"it begins where the last ended", "alone+onward", "alone+jumps", after(10_100, 10_101)},
		{"it may repeat the last one's end, but not all of it", "alone+onward", "alone+jumps", after(10_001, 10_000)},
		{"a new pass from the start is neither", "alone", "alone+jumps", after(0, 1)},
		{"it may overtake eight others", "onward", "jumps", during(10_900, 10_901)},
		{"or be overtaken by as many", "onward", "jumps", during(9300, 9299)},
		{"an empty request at the end goes on", "alone+onward", "alone+jumps", func(s *script) {
			s.do(first, read(pick[uint64](s, 10_100, 10_099), 0))
		}},
		{"the first of a file is neither", "alone", "alone+onward", func(s *script) {
			s.do(on(decode.KindRead, pick(s, "g", "f")).at(0, 10_000), first)
		}},
		{"so is the first of a client", "alone", "alone+onward", func(s *script) {
			s.doAs(pick[byte](s, 12, 11), read(0, 10_000))
			s.do(first)
		}},
		{"WRITEs count too", "alone+onward", "alone+jumps", func(s *script) { s.do(write(0), write(pick[uint64](s, 1, 2))) }},
		{"other calls do not", "", "alone", func(s *script) { s.do(pick(s, commit(), first)) }},
	})
}
