package model_test

import (
	"slices"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/mount"
)

func TestOnlySoManyAlternativesAreReplayed(t *testing.T) {
	for _, n := range []int{event.MaxAlternatives, event.MaxAlternatives + 1} {
		alternatives := func(*mount.Setting) []mount.Options { return slices.Repeat([]mount.Options{mount.Default()}, n) }
		_, err := model.New(model.Options{Alternatives: alternatives}, discard)
		if refused := err != nil; refused != (n > event.MaxAlternatives) {
			t.Errorf("%d alternatives give the error %v", n, err)
		}
	}
}

// try replays the calls under one change of options.
func (s *script) try(change string) {
	s.options.Alternatives = func(base *mount.Setting) []mount.Options { return []mount.Options{base.MustWith(change)} }
}

// outcome says what would have become of a call under the options that were tried.
func outcome(ev *told) string {
	return [2][2]string{{"sent", "stale though sent"}, {"spared", "stale"}}[ev.Saved][ev.Stale]
}

func TestWhatOtherOptionsWouldSpare(t *testing.T) {
	f, found, missing := getAttr("f"), lookUp("f"), lookUp("x").status(decode.NoEnt)
	twice := func(o op, decided, missed string) func(*script) {
		return func(s *script) {
			s.try(pick(s, decided, missed))
			s.do(o, o)
		}
	}
	expire := func(s *script, change string, ops ...op) {
		s.try(change)
		s.do(found, read(0, 1))
		s.sleep(4 * sec)
		s.do(ops...)
	}
	changed := f.change(2)
	checkRules(t, last(outcome), []rule{
		{"nocto spares an open", "spared", "sent", twice(f, "nocto", "actimeo=60")},
		{"a longer timeout spares an expiry", "spared", "sent", func(s *script) { expire(s, pick(s, "actimeo=5", "actimeo=3"), f) }},
		{"a timeout that is only assumed spares nothing", "sent", "spared", func(s *script) {
			s.try(pick(s, "nocto", "acregmin=3"))
			knowFiles(s)
			s.repeat(5, walk(f)...)
		}},
		{"an expiry that may be an open needs nocto too", "sent", "spared", func(s *script) {
			s.try(pick(s, "actimeo=60", "actimeo=60,nocto"))
			s.do(found, f, f)
			s.sleep(4 * sec)
			s.do(f)
		}},
		{"nothing spares the GETATTR of a new lock", "sent", "spared", func(s *script) {
			expire(s, "actimeo=60", on(pick(s, decode.KindLock, decode.KindAccess), "f").bare(), f)
		}},
		{"nothing spares the question about the access time", "sent", "spared", func(s *script) {
			expire(s, "actimeo=60", pick(s, read(0, 1).bare(), putFH()), f)
		}},
		{"a cache of names spares a LOOKUP", "spared", "sent", twice(found, "lookupcache=positive", "lookupcache=none")},
		{"it does so only if it is stated", "spared", "sent", twice(found, "lookupcache=all", "nocto")},
		{"a missing name needs lookupcache=all", "spared", "sent", twice(missing, "lookupcache=all", "lookupcache=positive")},
		{"that too must be stated", "spared", "sent", twice(missing, "lookupcache=all", "nocto")},
		{"a spared call refreshes nothing", "sent", "spared", func(s *script) {
			expire(s, "actimeo=10", pick(s, f, found))
			s.sleep(7 * sec)
			s.do(f)
		}},
		{"a spared call misses a change", "stale", "spared", func(s *script) { expire(s, "actimeo=60", pick(s, changed, f)) }},
		{"the cache stays stale", "stale", "spared", func(s *script) { expire(s, "actimeo=60,nocto", pick(s, changed, f), f.change(pick[uint64](s, 2, 1))) }},
		{"only the call's own file makes it stale", "spared", "stale", func(s *script) {
			expire(s, "actimeo=60", getAttr("g"))
			s.compound(f, getAttr(pick(s, "g", "f")).change(2))
		}},
		{"a client that missed a change does not read the data again", "spared", "sent", func(s *script) {
			expire(s, pick(s, "actimeo=60", "actimeo=3"), changed, read(0, 1).change(2))
		}},
		{"it still reads what is new", "sent", "spared", func(s *script) {
			expire(s, "actimeo=60", changed, read(pick[uint64](s, 1<<20, 0), 1).change(2))
		}},
		{"it does not ask for its rights again while its cache lasts", "spared", "sent", func(s *script) {
			expire(s, "actimeo=10", changed)
			s.sleep(pick(s, 5*sec, 7*sec))
			s.do(on(decode.KindAccess, "f").change(2))
		}},
	})
}
