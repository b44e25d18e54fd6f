package model_test

import (
	"fmt"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
)

func TestASessionsSlotsAreKeptIfTheLastWasInUse(t *testing.T) {
	sequence := func(slot, slots uint64) op { return on(decode.KindSession, "").bare().at(slot, slots) }
	either := func(decided, missed op) func(*script) { return func(s *script) { s.do(pick(s, decided, missed)) } }
	checkRules(t, last(func(ev *told) string { return fmt.Sprint(ev.Slots) }), []rule{
		{"they are numbered from zero", "8", "0", either(sequence(7, 8), sequence(6, 8))},
		{"a READ's range is no slot", "0", "8", either(read(7, 8), sequence(7, 8))},
		{"their number does not wrap", "65535", "65534", either(sequence(1<<16, 1<<16), sequence(1<<16, 1<<16-2))},
	})
}
