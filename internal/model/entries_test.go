package model_test

import (
	"fmt"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// called gives the operation a procedure of that name. The codes are not exported, so it searches for one.
func (o op) called(name string) op {
	for program := range decode.Proc(32) {
		for number := range decode.Proc(80) {
			o.Proc = program<<27 | 3<<20 | number
			if o.Proc.String() == name {
				return o
			}
		}
	}
	panic("no procedure is called " + name)
}

func TestACallForEachEntryOfAListing(t *testing.T) {
	list, f := on(decode.KindReadDir, "/"), lookUp("f")
	acl, other := on(decode.KindAccess, "f").called("GETACL"), on(decode.KindOther, "f")
	checkRules(t, last(marked(map[event.Marks]string{event.PerEntry: "per entry"})), []rule{
		{"a LOOKUP follows a listing", "per entry", "", func(s *script) { s.do(pick(s, list, getAttr("/")), f) }},
		{"the listing was this client's", "per entry", "", func(s *script) {
			s.doAs(pick[byte](s, 11, 12), list)
			s.do(f)
		}},
		{"the name was not known", "per entry", "", between(list, lookUp("g"), f, f)},
		{"an OPEN is no LOOKUP", "", "per entry", func(s *script) { s.do(list, pick(s, in(decode.KindOpen, "/", "f"), f)) }},
		{"no listing brings an ACL", "per entry", "", between(f, list, on(decode.KindReadDir, "d/"), acl)},
		{"the file's directory must be known", "", "per entry", between(list, getAttr("f"), f, acl)},
		{"an ACCESS is for using the file", "", "per entry", func(s *script) { s.do(f, list, pick(s, askAccess("f"), acl)) }},
		{"an extended attribute is read", "per entry", "", func(s *script) { s.do(f, list, other.called(pick(s, "GETXATTR", "SETXATTR"))) }},
		{"or they are listed", "per entry", "", func(s *script) { s.do(f, list, other.called(pick(s, "LISTXATTRS", "READLINK"))) }},
	})
}

func TestAListingCountsItsNames(t *testing.T) {
	runScenarios(t, decode.KindReadDir, func(ev *told) string { return fmt.Sprint(ev.Names) }, []scenario{
		{"empty and then with two", "", "0 2", func(l lab) {
			l.ReadDirPlus("")
			l.Create("a")
			l.Create("b")
			l.ReadDirPlus("")
		}},
	})
}

func TestAListingWithoutHandlesCountsItsNamesButNotTheDots(t *testing.T) {
	var names, described, lookedUp uint32
	for _, ev := range runSample(t, "tickets/no-readdirplus").events {
		names += ev.Names
		described += ev.Entries
		if ev.Kind == decode.KindLookup && ev.Is(event.PerEntry) {
			lookedUp++
		}
	}
	if names == 0 || names != lookedUp || described != 0 {
		t.Errorf("%d names were listed, %d with attributes, and %d were then looked up", names, described, lookedUp)
	}
}

func TestWhichCallsShareANameHash(t *testing.T) {
	same := func(r *record) string { return fmt.Sprint(r.events[0].NameHash == r.events[1].NameHash) }
	missing := lookUp("f").status(decode.NoEnt)
	after := func(decided, missed op) func(*script) {
		return func(s *script) { s.do(missing, pick(s, decided, missed)) }
	}
	create, rename, link := in(decode.KindCreate, "/", "f"), in(decode.KindRename, "/", "f"), on(decode.KindLink, "g")
	checkRules(t, same, []rule{
		{"the name is the same", "true", "false", after(create, in(decode.KindCreate, "/", "g"))},
		{"so is the directory", "true", "false", after(create, in(decode.KindCreate, "d/", "f"))},
		{"a RENAME has that of its new name", "true", "false", after(in(decode.KindRename, "d/", "g").to("/", "f"), rename.to("/", "g"))},
		{"so has a LINK", "true", "false", after(link.to("/", "f"), link.to("d/", "f"))},
	})
	checkRules(t, last(func(ev *told) string { return fmt.Sprint(ev.NameHash != 0) }), []rule{
		{"a lock's owner is no name", "false", "true", func(s *script) {
			owned := lock(0, 1)
			owned.Owner = 7
			s.do(pick(s, owned, create))
		}},
	})
}
