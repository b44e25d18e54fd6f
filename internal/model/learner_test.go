package model_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/tree"
)

func mountExport(s *script) { s.do(mnt("/export", "/")) }

func TestWhichFileACallIsAbout(t *testing.T) {
	const f, dir = "/export/f", "/export"
	remove, rename := in(decode.KindRemove, "/", "f"), in(decode.KindRename, "/", "f").to("/", "f")
	noHandle := in(decode.KindCreate, "/", "f")
	noHandle.Result = nil
	either := func(decided, missed op) func(*script) {
		return func(s *script) { s.do(lookUp("f"), pick(s, decided, missed)) }
	}
	checkRules(t, func(r *record) string { return r.Path(r.events[len(r.events)-1].File) }, []rule{
		{"a LOOKUP is about the file that it finds", f, dir, either(lookUp("f"), lookUp("f").status(decode.IO))},
		{"a REMOVE is about the file if that is known", f, dir, either(remove, in(decode.KindRemove, "/", "g"))},
		{"so is a RENAME", f, dir, either(rename, in(decode.KindRename, "/", "g").to("/", "h"))},
		{"so is a call that is delayed", f, dir, either(lookUp("f").status(decode.Jukebox), lookUp("g").status(decode.Jukebox))},
		{"the reply may show the handle", f, "", either(getAttr("f").cut(func(o *decode.Op) { o.Handle = nil }), getAttr("").bare())},
		{"a name in an unknown directory leads nowhere", "", f, either(in(decode.KindLookup, "", "f"), lookUp("f"))},
		{"a CREATE whose reply has no handle is about the directory", dir, f, either(noHandle, in(decode.KindCreate, "/", "f"))},
		{"a MNT is about the root", "/other", "", either(mnt("/other", "o/"), mnt("/other", "o/").status(decode.IO))},
		{"a step on the way is not the subject", dir, f, func(s *script) {
			s.compound(pick(s, []op{getAttr("/"), lookUp("f"), mnt("/", "root/")}, []op{lookUp("f")})...)
		}},
	}, mountExport)
}

func TestWhatRepliesTeachOfNames(t *testing.T) {
	const f, g = "/export/f", "/export/g"
	as := func(o op, name string) op {
		o.Name = []byte(name)
		return o
	}
	found, link := lookUp("f"), on(decode.KindLink, "f").to("/", "g")
	gone := func(kind decode.Kind, status decode.Status) op { return in(kind, "/", "f").status(status) }
	after := func(decided, missed op) func(*script) {
		return func(s *script) { s.do(found, link, pick(s, decided, missed), getAttr("f")) }
	}
	checkRules(t, last(func(ev *told) string { return ev.path }), []rule{
		{"NOENT removes a name", g, f, after(gone(decode.KindLookup, decode.NoEnt), gone(decode.KindLookup, decode.IO))},
		{"that of a RENAME may be about the target", f, g, after(gone(decode.KindRename, decode.NoEnt), gone(decode.KindRemove, decode.NoEnt))},
		{"a failed REMOVE removes nothing", f, g, after(gone(decode.KindRemove, decode.IO), gone(decode.KindRemove, decode.OK))},
		{"a failed LINK adds nothing", f, g, func(s *script) {
			s.do(found, link.status(pick(s, decode.IO, decode.OK)), gone(decode.KindRemove, decode.OK), getAttr("f"))
		}},
		{"a second name of a directory is a move", g, f, func(s *script) {
			handle := pick(s, "d/", "x")
			s.do(as(lookUp(handle), "f").bare(), as(lookUp(handle), "g"), getAttr(handle))
		}},
		{"attributes that are not valid show no directory", f, g, func(s *script) {
			second := as(lookUp("d/"), "g")
			second.Attr.Valid = pick(s, false, true)
			s.do(as(lookUp("d/"), "f").bare(), second, getAttr("d/"))
		}},
		{"a step on the way teaches a name without attributes", f, "<handle 66>", func(s *script) {
			s.compound(putFH(), pick(s, found.bare(), putFH()))
			s.do(getAttr("f"))
		}},
		{"a step on the way names a root", "/", "<handle 722f>", func(s *script) {
			s.compound(putFH(), pick(s, mnt("/", "r/"), putFH()))
			s.do(getAttr("r/"))
		}},
	}, mountExport)
}

// onePath is a listing that gives any file the same path.
type onePath struct{ tree.Listing }

func (onePath) ByHandle(event.HostID, []byte) tree.Listed { return tree.Listed{List: 1} }
func (onePath) File(tree.Listed) tree.ListedFile          { return tree.ListedFile{Name: []byte("/listed")} }

func TestNamesFromElsewhere(t *testing.T) {
	checkRules(t, last(func(ev *told) string { return ev.path }), []rule{
		{"a listing names what the wire does not", "/listed", "<handle 66>", func(s *script) {
			s.options.Listing = pick(s, func(event.Catalog) tree.Listing { return onePath{} }, nil)
			s.do(getAttr("f"))
		}},
	})
}

func TestExports(t *testing.T) {
	exports := func(r *record) string {
		var words []string
		for _, x := range r.Exports() {
			words = append(words, fmt.Sprintf("%d:%d%s", r.Host(x.Client).As4()[3], r.Host(x.Server).As4()[3], x.Path))
		}
		return strings.Join(words, " ")
	}
	probe := func(s *script, dir string) { s.compound(on(decode.KindSession, dir), putFH()) }
	// cross walks to the root of another file system, and asks about that.
	cross := func(s *script, dir, name, handle string) {
		o := in(decode.KindLookup, dir, handle)
		o.Name = []byte(name)
		s.do(o)
		probe(s, handle)
	}
	root := mnt("/", "/")
	checkRules(t, exports, []rule{
		{"a path is listed once", "11:1/a", "11:1/a 11:1/b", func(s *script) { s.do(mnt("/a", "a/"), pick(s, mnt("/a", "a/"), mnt("/b", "b/"))) }},
		{"each client has its own", "11:1/a 12:1/a", "11:1/a", func(s *script) {
			s.do(mnt("/a", "a/"))
			s.doAs(pick[byte](s, 12, 11), mnt("/a", "a/"))
		}},
		{"so has each server", "11:1/a 11:2/a", "11:1/a", func(s *script) {
			s.do(mnt("/a", "a/"))
			s.server = pick[byte](s, 2, 1)
			s.do(mnt("/a", "a/"))
		}},
		{"a later walk from the root adds nothing yet", "11:1/a", "11:1/", func(s *script) { s.do(pick(s, mnt("/a", "a/"), putFH()), root) }},
		{"a MNT with no handle mounts nothing", "", "11:1/a", func(s *script) { s.do(mnt("/a", pick(s, "", "a/"))) }},
		{"nor does a walk that fails later", "", "11:1/a", func(s *script) {
			o := mnt("/a", "a/")
			o.Status = pick(s, decode.IO, decode.OK)
			s.do(o)
		}},
		{"the export is where the walk crosses into a file system", "11:1/a", "11:1/", func(s *script) {
			s.do(root)
			cross(s, "/", "a", pick(s, "2:a/", "a/"))
		}},
		{"its path must be known", "", "11:1/a", func(s *script) {
			s.do(pick(s, putFH(), root))
			cross(s, "/", "a", "2:a/")
		}},
		{"a further mount passes through", "11:1/a/b", "11:1/a/b 11:1/ab", func(s *script) {
			s.do(mnt("/a/b", "b/"), root)
			cross(s, "/", pick(s, "a", "ab"), "2:a/")
		}},
		{"a walk replaces only the client's own root", "11:1/ 12:1/a", "11:1/a", func(s *script) {
			s.do(root)
			s.client = pick[byte](s, 12, 11)
			cross(s, "/", "a", "2:a/")
		}},
		{"it replaces only that of its server", "11:2/ 11:1/a", "11:1/a", func(s *script) {
			s.server = pick[byte](s, 2, 1)
			s.do(root)
			s.server = 1
			s.do(root)
			cross(s, "/", "a", "2:a/")
		}},
		{"a directory is weighed again under a new name", "11:1/a 11:1/b", "11:1/a", func(s *script) {
			s.do(root)
			cross(s, "/", "a", "2:a/")
			cross(s, "/", pick(s, "b", "a"), "2:a/")
		}},
		{"it is not when only its path has changed", "11:1/d/a", "11:1/d/a 11:1/e/b", func(s *script) {
			s.do(root, lookUp("d/"))
			cross(s, "d/", "a", "2:a/")
			s.do(in(decode.KindRename, "/", "d/").to("/", "e"))
			cross(s, "d/", pick(s, "a", "b"), "2:a/")
		}},
	})
}
