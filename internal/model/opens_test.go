package model_test

import (
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

func askAccess(handle string) op { return on(decode.KindAccess, handle).called("ACCESS") }

func TestAGetAttrBeforeAnAccessIsAnOpen(t *testing.T) {
	f, check := getAttr("f"), askAccess("f")
	checkRules(t, each(decode.KindGetAttr, cause), []rule{
		{"it would have been an expiry", "open", "expired", func(s *script) { s.do(f, pick(s, check, askAccess("g"))) }},
		{"or invalidated", "open", "invalidated", func(s *script) { s.do(read(0, 1).bare(), f, pick(s, check, askAccess("g"))) }},
		{"one of a mount without a cache stays", "uncached", "open", func(s *script) {
			s.mount(pick(s, "noac", "ac"))
			s.do(f, check)
		}},
		{"an ACL is no ACCESS", "expired", "open", func(s *script) { s.do(f, check.called(pick(s, "GETACL", "ACCESS"))) }},
		{"nothing may come between", "expired", "open", func(s *script) { s.do(pick(s, []op{f, askAccess("g"), check}, []op{f, check})...) }},
		{"the GETATTR must have been answered", "expired", "open", func(s *script) {
			pick(s, func(o ...op) { s.send(o...) }, s.do)(f)
			s.do(check)
		}},
		{"under nocto an open sends none", "expired", "open", func(s *script) {
			s.mount(pick(s, "nocto", "cto"))
			s.do(f, check)
		}},
		{"a walk through a directory needs the right too", "expired", "open", func(s *script) {
			handle := pick(s, "d/", "f")
			s.do(getAttr(handle), askAccess(handle))
		}},
		{"a protocol with COMPOUND has an OPEN", "expired", "open", func(s *script) {
			s.compound(pick(s, []op{f, putFH()}, []op{f})...)
			s.do(check)
		}},
		{"a locked file is open already", "invalidated", "open", func(s *script) { s.do(pick(s, lock(0, 1), read(0, 1).bare()), f, check) }},
	})
}

func TestHowSoonTheAccessOfAnOpenFollows(t *testing.T) {
	pause := func(s *script, d time.Duration) {
		s.do(getAttr("f"))
		s.sleep(d)
		s.do(askAccess("f"))
	}
	rules := []rule{
		{"it does so within 20 ms", "open", "expired", func(s *script) { pause(s, pick(s, 19*ms, 20*ms)) }},
		{"a far client has its round trip as well", "open", "expired", func(s *script) {
			s.apart(prompt(100_000), prompt(10))
			pause(s, pick(s, 119*ms, 120*ms))
		}},
	}
	for name, prepare := range map[string]func(*script){
		"released at once":          func(s *script) { s.options.Paths = false },
		"waiting for a path":        func(s *script) { s.options.Paths = true },
		"behind an unanswered call": func(s *script) { s.stuck = true },
	} {
		t.Run(name, func(t *testing.T) { checkRules(t, each(decode.KindGetAttr, cause), rules, prepare) })
	}
}

func TestOnlyWhatMayBeAnOpenIsHeldForItsAccess(t *testing.T) {
	checkRules(t, last(func(ev *told) string { return rounded(ev.at-ev.End, sec) }), []rule{
		{"a GETATTR is, and a READ is not", "1s", "0s", func(s *script) {
			s.options.Paths = false
			s.apart(delayed(1_000_000), prompt(10))
			s.do(pick(s, getAttr("f"), read(0, 1)))
			s.sleep(2 * sec)
		}},
	})
}

func TestAnExpiryThatTurnsOutToBeAnOpen(t *testing.T) {
	f := getAttr("f")
	end := func(s *script, o op) { s.do(o, askAccess(pick(s, "f", "g"))) }
	checkRules(t, each(decode.KindGetAttr, marked(map[event.Marks]string{event.Likely: "likely", event.Reopened: "reopened"})), []rule{
		{"it is no longer a guess", "-", "likely", func(s *script) { end(s, f) }},
		{"nor a possible reopen", "- - -", "- - reopened", func(s *script) {
			s.do(lookUp("f"), f, f)
			s.sleep(4 * sec)
			end(s, f)
		}},
	})
	expire := func(change string) func(*script) {
		return func(s *script) {
			s.try(change)
			s.do(lookUp("f"))
			s.sleep(4 * sec)
			end(s, f.change(2))
		}
	}
	checkRules(t, each(decode.KindGetAttr, outcome), []rule{
		{"a longer timeout does not spare it", "sent", "stale", expire("actimeo=60")},
		{"with nocto it does", "stale", "stale", expire("actimeo=60,nocto")},
	})
}
