package model_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

func read(offset, count uint64) op { return on(decode.KindRead, "f").at(offset, count) }

// between plays before, then the one operation or the other, and then after.
func between(before, decided, missed, after op) func(*script) {
	return func(s *script) { s.do(before, pick(s, decided, missed), after) }
}

func TestWhyAGetAttrWasSent(t *testing.T) {
	f, dir, access := getAttr("f"), getAttr("/"), on(decode.KindAccess, "f")
	fsInfo := on(decode.KindSession, "/")
	checkRules(t, each(decode.KindGetAttr, cause), []rule{
		{"a protocol with COMPOUND has an OPEN", "-", "open", func(s *script) {
			s.do(lookUp("f"))
			s.compound(pick(s, []op{f, putFH()}, []op{f})...)
		}},
		{"it has none for directories", "open", "-", func(s *script) {
			s.do(lookUp("f"))
			s.compound(pick(s, dir, f), putFH())
		}},
		{"a file that had an OPEN is not opened by GETATTR", "-", "open", between(access, open(), access, f)},
		{"a mount asks about the file system and then about its root", "-", "open", func(s *script) {
			s.do(pick(s, putFH(), on(decode.KindAccess, "/")), fsInfo.bare(), dir)
		}},
		{"a COMPOUND does so even if the root is known", "-", "open", func(s *script) {
			s.compound(pick(s, []op{fsInfo, putFH()}, []op{fsInfo})...)
			s.do(dir)
		}},
		{"a mount that fails asks no more", "open", "-", func(s *script) {
			s.compound(fsInfo, putFH().status(pick(s, decode.IO, decode.OK)))
			s.do(dir)
		}},
		{"only a directory is mounted", "open", "-", func(s *script) {
			handle := pick(s, "f", "/")
			s.compound(on(decode.KindSession, handle), putFH())
			s.do(getAttr(handle))
		}},
		{"a file first seen expiring has had its timeout doubled", "expired open", "expired", func(s *script) {
			s.do(pick(s, f, access))
			s.sleep(4 * sec)
			s.do(f)
		}},
		{"that holds for no other file in the reply", "expired expired", "expired open", func(s *script) {
			s.compound(pick(s, []op{getAttr("g"), f}, []op{f})...)
			s.sleep(4 * sec)
			s.do(f)
		}},
		{"a LOOKUP without attributes refreshes none", "expired", "open", func(s *script) {
			s.do(pick(s, lookUp("f").bare(), lookUp("f")), f)
		}},
	})
}

func TestTheAgeOfTheAttributes(t *testing.T) {
	checkRules(t, last(func(ev *told) string { return rounded(ev.Age, sec) }), []rule{
		{"a GETATTR has one if the file was seen", "2s", "0s", func(s *script) {
			s.now = 0 // An age that is counted from no time at all would be 2 s too.
			s.do(lookUp(pick(s, "f", "g")))
			s.sleep(2 * sec)
			s.do(getAttr("f"))
		}},
	})
}

func TestAnExpiryMayBeAnOpenToo(t *testing.T) {
	expire := func(s *script, handle string, opens int) {
		s.do(lookUp(handle))
		for range opens {
			s.do(getAttr(handle))
		}
		s.sleep(31 * sec)
		s.do(getAttr(handle))
	}
	checkRules(t, last(marked(map[event.Marks]string{event.Reopened: "reopened"})), []rule{
		{"two opens in a row suggest it", "reopened", "", func(s *script) { expire(s, "f", pick(s, 2, 1)) }},
		{"those of a directory do not", "", "reopened", func(s *script) { expire(s, pick(s, "d/", "f"), 2) }},
	})
}

func TestWhoseChangeItWas(t *testing.T) {
	access, changed := on(decode.KindAccess, "f"), getAttr("f").change(2)
	setAttr, remove := on(decode.KindSetAttr, "f"), in(decode.KindRemove, "/", "f")
	rename, link := in(decode.KindRename, "/", "f").to("d/", "f"), on(decode.KindLink, "f").to("d/", "g")
	rules := []rule{
		{"another change attribute is a change", "changed", "unchanged", func(s *script) {
			s.do(access, pick(s, changed, getAttr("f")))
		}},
		{"the first attributes are neither", "", "changed", func(s *script) { s.do(pick(s, access.bare(), access), changed) }},
		{"nor are those without a change attribute", "", "changed", func(s *script) {
			s.do(access, getAttr("f").change(pick[uint64](s, 0, 2)))
		}},
		{"nor are those during a WRITE", "", "changed", func(s *script) {
			s.do(access)
			s.send(pick(s, write(0), read(0, 1)))
			s.do(changed)
		}},
		{"an own change without attributes excuses the next", "", "changed", between(access, setAttr.bare(), read(0, 1).bare(), changed)},
		{"one that failed does not", "changed", "", between(access, setAttr.status(decode.IO), setAttr.bare(), changed)},
		{"a COMMIT changes nothing itself", "changed", "", between(access, commit().bare(), write(0).bare(), changed)},
		{"nor does a delegation's return", "changed", "", between(access, on(decode.KindReturn, "f").bare(), setAttr.bare(), changed)},
		{"nor does an operation that only leads the way", "changed", "", func(s *script) {
			s.do(access)
			s.compound(on(decode.KindSetAttr, pick(s, "g", "f")).bare(), on(decode.KindOther, "f").bare())
			s.do(changed)
		}},
		{"nor does a LOOKUP on the way", "changed", "", func(s *script) {
			s.do(access)
			s.compound(on(decode.KindSetAttr, pick(s, "g", "f")).bare(), lookUp("f").bare())
			s.do(changed)
		}},
		{"a COMMIT that was cut before its handle still shows the client's own", "", "changed", func(s *script) {
			s.do(access, pick(s, commit(), access).change(2).cut(func(o *decode.Op) { o.Handle = nil }))
		}},
		{"a change in the directory shows in a LOOKUP", "changed", "unchanged", func(s *script) {
			s.do(lookUp("f"), lookUp("f").dirChange(pick[uint64](s, 2, 1)))
		}},
		{"so does one in the file", "changed", "unchanged", func(s *script) {
			s.do(lookUp("f"), lookUp("f").change(pick[uint64](s, 2, 1)))
		}},
		{"an OPEN tells only of the file", "unchanged", "changed", func(s *script) {
			s.do(lookUp("f"), in(pick(s, decode.KindOpen, decode.KindLookup), "/", "f").dirChange(2))
		}},
		{"a change in another file is not the call's", "unchanged", "changed", func(s *script) {
			s.do(access, getAttr("g"))
			s.compound(access, getAttr(pick(s, "g", "f")).change(2))
		}},
		{"a REMOVE changes the file", "", "changed", between(lookUp("f"), remove, remove.status(decode.IO), changed)},
		{"a RENAME changes the file", "", "changed", between(lookUp("f"), rename, rename.status(decode.IO), changed)},
		{"a RENAME changes the new directory", "", "changed", between(getAttr("d/"), rename.bare(), access, getAttr("d/").change(2))},
		{"so does a LINK", "", "changed", between(getAttr("d/"), link.bare(), access, getAttr("d/").change(2))},
	}
	for name, o := range map[string]op{
		"SETATTR": setAttr, "WRITE": write(0), "COMMIT": commit(), "LINK": link, "DELEGRETURN": on(decode.KindReturn, "f"),
		"an OPEN that truncates": open().with(decode.SetsSize), "an OPEN that creates": open().with(decode.Creates),
		"CREATE": in(decode.KindCreate, "/", "f").dirChange(2), "REMOVE": remove.dirChange(2), "RENAME": rename.dirChange(2),
	} {
		rules = append(rules, rule{name + " shows the client's own change", "", "changed", func(s *script) {
			s.do(access, getAttr("/"), pick(s, o, open()).change(2))
		}}, rule{name + " leaves the client knowing the change", "unchanged", "changed", func(s *script) {
			s.do(access, getAttr("/"), pick(s, o.change(2), access))
			s.do(getAttr(string(o.Handle)).change(2))
		}})
	}
	for _, c := range []struct {
		name  string
		later op
	}{
		{"another file's attributes", getAttr("g")},
		{"a GETATTR that brought nothing", on(decode.KindOther, "f").bare()},
		{"the attributes of an entry", in(decode.KindLookup, "f", "g").dirChange(0)},
	} {
		rules = append(rules, rule{"a COMPOUND's own change is not described by " + c.name, "", "unchanged", func(s *script) {
			s.do(access)
			s.compound(setAttr.bare(), pick(s, c.later, changed))
			s.do(changed)
		}})
	}
	checkRules(t, last(marked(map[event.Marks]string{event.Changed: "changed", event.Unchanged: "unchanged"})), rules)
}

func TestALookupThatTheClientCouldHaveSpared(t *testing.T) {
	f, missing, dir := lookUp("f"), lookUp("x").status(decode.NoEnt), getAttr("/")
	checkRules(t, last(marked(map[event.Marks]string{event.Repeated: "repeated"})), []rule{
		{"the directory has not changed", "repeated", "", between(f, dir, dir.change(2), f)},
		{"the client has not changed it either", "repeated", "", between(f.bare(), dir.bare(), in(decode.KindCreate, "/", "g").bare(), f.bare())},
		{"a later GETATTR shows that a SETATTR left it as it was", "repeated", "", func(s *script) {
			s.do(f)
			s.compound(on(decode.KindSetAttr, "/").bare(), pick(s, dir, putFH()))
			s.do(f)
		}},
		{"the same client knew the name", "repeated", "", func(s *script) {
			s.doAs(pick[byte](s, 11, 12), f)
			s.do(f)
		}},
		{"it knew the file by this name", "repeated", "", func(s *script) {
			other := f
			other.Name = []byte("g")
			s.do(f, pick(s, f, other))
		}},
		{"an OPEN is no LOOKUP", "", "repeated", func(s *script) { s.do(f, pick(s, in(decode.KindOpen, "/", "f"), f)) }},
		{"the way into another file system is looked up twice", "", "repeated", func(s *script) {
			o := lookUp(pick(s, "2:d/", "d/"))
			s.do(o, o)
		}},
		{"a name was missing before", "repeated", "", func(s *script) { s.do(pick(s, missing, lookUp("y").status(decode.NoEnt)), missing) }},
		{"a name is first found missing in a directory never described", "", "repeated", func(s *script) {
			s.do(pick(s, putFH(), missing.bare()), missing.bare())
		}},
		{"it was missing from the directory as it is", "repeated", "", between(missing, dir, dir.change(2), missing)},
		{"another error is no missing name", "", "repeated", func(s *script) { s.do(missing, lookUp("x").status(pick(s, decode.IO, decode.NoEnt))) }},
		{"a REMOVE of a missing name is no LOOKUP", "", "repeated", func(s *script) {
			s.do(missing, pick(s, in(decode.KindRemove, "/", "x").status(decode.NoEnt), missing))
		}},
		{"nor is a step on the way", "", "repeated", func(s *script) {
			s.do(missing)
			s.compound(pick(s, []op{dir, missing}, []op{missing})...)
		}},
	})
}

func TestDataThatIsReadAgain(t *testing.T) {
	again := func(offset uint64) op { return read(offset, page).change(2) }
	first, changed := read(0, 2*page), getAttr("f").change(2)
	checkRules(t, last(marked(map[event.Marks]string{event.Reread: "reread"})), []rule{
		{"another client changed the file", "reread", "", between(first, changed, getAttr("f"), again(0))},
		{"the first attributes drop no data", "", "reread", func(s *script) { s.do(pick(s, first.bare(), first), changed, again(0)) }},
		{"reading on at the end is new", "", "reread", func(s *script) { s.do(first, changed, again(pick[uint64](s, 2*page, page))) }},
		{"a file of less than a page counts", "reread", "", between(read(0, 10), changed, getAttr("f"), again(0))},
		{"it ends when all has been read again", "", "reread", func(s *script) {
			s.do(first, changed, again(pick[uint64](s, page, 0)), again(0))
		}},
		{"a failed READ fetched nothing", "", "reread", func(s *script) { s.do(first, changed, again(0).status(pick(s, decode.IO, decode.OK))) }},
		{"only a READ fetches data", "", "reread", func(s *script) { s.do(pick(s, on(decode.KindAccess, "f"), first), changed, again(0)) }},
	})
}
