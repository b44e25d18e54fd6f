package model_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
)

func TestWhatACallWasFor(t *testing.T) {
	exclusive, setAttr := in(decode.KindCreate, "/", "f").with(decode.Exclusive), on(decode.KindSetAttr, "f")
	either := func(decided, missed op) func(*script) { return func(s *script) { s.do(pick(s, decided, missed)) } }
	checkRules(t, last(func(ev *told) string { return ev.Step.String() }), []rule{
		{"a SETATTR completes an exclusive create", "create", "set attributes", func(s *script) {
			s.do(pick(s, exclusive, in(decode.KindCreate, "/", "f")), setAttr)
		}},
		{"no other call does", "revalidate", "create", func(s *script) { s.do(exclusive, pick(s, getAttr("f"), setAttr)) }},
		{"an ACCESS may come between", "create", "set attributes", between(exclusive, on(decode.KindAccess, "f"), getAttr("f"), setAttr)},
		{"so may a call of no known kind", "create", "set attributes", between(exclusive, on(decode.KindOther, "f"), setAttr, setAttr)},
		{"an OPEN may create", "create", "open and close", either(open().with(decode.Creates), open())},
		{"a SETATTR may set the times", "set times", "set attributes", either(setAttr.with(decode.SetsTimes), setAttr)},
		{"a truncation sets them only in passing", "set attributes", "set times",
			either(setAttr.with(decode.SetsTimes|decode.SetsSize), setAttr.with(decode.SetsTimes))},
		{"so does an OPEN", "open and close", "set times", either(open().with(decode.SetsTimes), setAttr.with(decode.SetsTimes))},
		{"a WRITE goes by its flush", "synchronous write", "flush at close", func(s *script) { s.repeat(pick(s, 2, 1), stableWrite(0)) }},
		{"so does a COMMIT", "background write", "synchronous write", func(s *script) { s.bursts(pick(s, sec, ms)) }},
	})
}
