package model_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

func lock(offset, count uint64) op {
	return on(decode.KindLock, "f").at(offset, count).with(decode.Exclusive)
}
func unlock(offset, count uint64) op { return on(decode.KindUnlock, "f").at(offset, count) }

func TestHowLongARefusedCallWaits(t *testing.T) {
	waits := func(r *record) (text string) {
		for _, ev := range r.events {
			if ev.Status.Failed() {
				text += rounded(ev.Until-ev.End, 100*ms) + ";"
			}
		}
		return text
	}
	retry := func(s *script, refused op, pause time.Duration, again op) {
		s.do(refused)
		s.sleep(pause)
		s.do(again)
	}
	f, l := getAttr("f"), lock(0, 1)
	blocked, denied := l.with(decode.Blocking).status(decode.Blocked), l.status(decode.Denied)
	checkRules(t, waits, []rule{
		{"a delayed call waits until it is repeated", "2s;", "0s;", func(s *script) {
			retry(s, f.status(pick(s, decode.Jukebox, decode.IO)), 2*sec, f)
		}},
		{"that is within 40 s", "39s;", "0s;", func(s *script) { retry(s, f.status(decode.Grace), pick(s, 39*sec, 41*sec), f) }},
		{"it holds too behind an unanswered call", "39s;", "0s;", func(s *script) {
			s.stuck = true
			retry(s, f.status(decode.Grace), pick(s, 39*sec, 41*sec), f)
		}},
		{"another kind of call is no retry", "0s;", "2s;", func(s *script) {
			retry(s, l.status(decode.Grace), 2*sec, pick(s, f, l))
		}},
		{"a lock that does not block is polled within a second", "900ms;", "0s;", func(s *script) {
			retry(s, denied, pick(s, 900*ms, 1100*ms), l)
		}},
		{"one that blocks may take longer", "2s;", "0s;", func(s *script) { retry(s, denied.with(pick(s, decode.Blocking, 0)), 2*sec, l) }},
		{"one that failed is not in a queue", "0s;", "2s;", func(s *script) {
			retry(s, pick(s, l.status(decode.IO), denied).with(decode.Blocking), 2*sec, l)
		}},
		{"a grant ends the wait", "2s;", "0s;", func(s *script) {
			retry(s, denied.with(decode.Blocking), 2*sec, on(decode.KindGranted, pick(s, "f", "g")))
		}},
		{"so does a cancellation", "2s;", "0s;", func(s *script) {
			retry(s, denied.with(decode.Blocking), 2*sec, unlock(pick[uint64](s, 0, 1), 1))
		}},
		{"a queued lock still waits when the capture ends", "2s;", "0s;", func(s *script) {
			retry(s, pick(s, blocked, denied.with(decode.Blocking)), 2*sec, f)
		}},
		{"it does not if the client should have asked again", "0s;", "39s;", func(s *script) { retry(s, blocked, pick(s, 41*sec, 39*sec), f) }},
		{"a call on another name is no retry", "0s;", "2s;", func(s *script) {
			retry(s, lookUp("f").status(decode.Jukebox), 2*sec, lookUp(pick(s, "g", "f")))
		}},
	})
}

func TestWhoIsInTheWay(t *testing.T) {
	holder := func(r *record) string {
		ev := &r.events[len(r.events)-1]
		name := marked(map[event.Marks]string{event.Refused: "refused"})(ev)
		if host := r.Host(ev.Holder); host.IsValid() {
			name += fmt.Sprint(" by ", host.As4()[3])
		}
		return name
	}
	const named, nameless = "refused by 12", "refused"
	denied := lock(10, 10).status(decode.Denied)
	against := func(decided, missed []op) func(*script) {
		return func(s *script) {
			s.doAs(12, pick(s, decided, missed)...)
			s.do(denied)
		}
	}
	owned := func(o op, owner uint64) op {
		o.Owner = owner
		return o
	}
	shared := func(o op) op {
		o.Flags = 0
		return o
	}
	whole, delayed := lock(0, 0), getAttr("f").status(decode.Jukebox)
	checkRules(t, holder, []rule{
		{"a lock that reaches the first byte", named, nameless, against([]op{lock(0, 11)}, []op{lock(0, 10)})},
		{"a lock that begins at the last byte", named, nameless, against([]op{lock(19, 1)}, []op{lock(20, 1)})},
		{"a length of zero reaches to the end", named, nameless, against([]op{lock(5, 0)}, []op{lock(5, 1)})},
		{"so does a length that overflows", named, nameless, against([]op{lock(5, 1<<64-1)}, []op{lock(5, 1)})},
		{"a lock that was granted later", named, nameless, against([]op{on(decode.KindGranted, "f")}, []op{whole.status(decode.Blocked)})},
		{"an unlock frees what it overlaps", nameless, named, against([]op{lock(10, 1), unlock(10, 1)}, []op{lock(10, 1), unlock(11, 1)})},
		{"it frees only its owner's", named, nameless, against([]op{whole, owned(unlock(0, 0), 2)}, []op{whole, unlock(0, 0)})},
		{"two shared locks do not conflict", nameless, named, func(s *script) {
			s.doAs(12, pick(s, shared(whole), whole))
			s.do(shared(denied))
		}},
		{"an owner is not in its own way", nameless, "refused by 11", func(s *script) { s.do(owned(whole, pick[uint64](s, 0, 2)), denied) }},
		{"64 locks on a file are remembered", named, nameless, func(s *script) {
			s.doAs(12, whole)
			s.repeat(pick(s, 63, 64), lock(100, 1))
			s.do(denied)
		}},
		{"a queued lock is refused too", nameless, "", func(s *script) { s.do(whole.status(pick(s, decode.Blocked, decode.Grace))) }},
		{"only a lock is refused", "", nameless, func(s *script) { s.do(pick(s, open(), whole).status(decode.Denied)) }},
		{"a call is delayed by another's delegation", " by 12", "", func(s *script) {
			s.doAs(12, open().with(pick(s, decode.Delegated, 0)))
			s.do(delayed)
		}},
		{"it is not by the client's own", "", " by 12", func(s *script) {
			s.doAs(pick[byte](s, 11, 12), open().with(decode.Delegated))
			s.do(delayed)
		}},
		{"GRACE is nobody's doing", "", " by 12", func(s *script) {
			s.doAs(12, open().with(decode.Delegated))
			s.do(delayed.status(pick(s, decode.Grace, decode.Jukebox)))
		}},
	})
}

func TestWhatCountsAsARetry(t *testing.T) {
	twice := func(decided, missed op) func(*script) {
		return func(s *script) {
			o := pick(s, decided, missed)
			s.do(o, o.status(decode.OK))
		}
	}
	setAttr, access := on(decode.KindSetAttr, "f"), askAccess("f").fails("IO")
	checkRules(t, func(r *record) string { return fmt.Sprint(r.events[0].Is(event.Retried)) }, []rule{
		{"a fault is retried, but a search is not", "true", "false", twice(lookUp("f").fails("IO"), lookUp("f").fails("NOENT"))},
		{"a CLOSE of a state that is gone is not", "false", "true", twice(closeFile().fails("EXPIRED"), closeFile().fails("OLD_STATEID"))},
		{"nor is an unlock", "false", "true", twice(unlock(0, 1).fails("BAD_STATEID"), lock(0, 1).fails("BAD_STATEID"))},
		{"the COMMIT after one that failed is for other data", "false", "true", twice(commit().fails("IO"), commit().fails("JUKEBOX"))},
		{"RPC does repeat one with a new credential", "true", "false", twice(commit().fails("AUTH_ERROR"), commit().fails("ACCES"))},
		{"a chmod does not repeat a chown", "false", "true", twice(setAttr.fails("PERM"), setAttr.fails("IO"))},
		{"a GETACL does not repeat an ACCESS", "false", "true", func(s *script) { s.do(access, pick(s, access.called("GETACL"), access)) }},
		{"calls of no known kind go by their procedure", "false", "true", func(s *script) {
			seek := on(decode.KindOther, "f").called("SEEK").fails("IO")
			s.do(seek, pick(s, seek.called("LOCKT"), seek))
		}},
		{"a READ_PLUS may be repeated as a READ", "true", "false", func(s *script) {
			s.do(read(0, 1).called("READ_PLUS").fails("IO"), read(pick[uint64](s, 0, 1), 1).called("READ"))
		}},
	})
}
