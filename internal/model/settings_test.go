package model_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// mounts gives the model a mount for each "source options". The hosts 1 and 2 stand for those servers' addresses.
func (s *script) mounts(all ...string) {
	var lines []string
	for _, m := range all {
		lines = append(lines, strings.Replace(m, " ", " /mnt nfs ", 1))
	}
	s.mount(strings.NewReplacer("1:/", "192.0.2.1:/", "2:/", "192.0.2.2:/").Replace(strings.Join(lines, "\n")))
}

// checkMountRules compares the exports of the mounts that the last call may have gone through.
func checkMountRules(t *testing.T, rules []rule) {
	t.Helper()
	var played *script
	checkRules(t, last(func(ev *told) string {
		if ev.Mount == 0 {
			return "-"
		}
		s := played.options.Mounts.At(ev.Mount)
		var words []string
		for _, m := range s.Mounts {
			words = append(words, cmp.Or(m.Export, "any"))
		}
		if s.Outer != nil {
			words = append(words, "or", s.Outer.Export)
		}
		return cmp.Or(strings.Join(words, " "), "none"+string(s.Unlisted))
	}), rules, func(s *script) { played = s })
}

func TestWhichMountACallWentThrough(t *testing.T) {
	fileIn := func(dir string) []op { return []op{in(decode.KindLookup, dir, "f"), getAttr("f")} }
	checkMountRules(t, []rule{
		{"a mount is of its own server", "/a", "none", func(s *script) {
			s.mounts("1:/a ro", "2:/b ro")
			s.server = pick[byte](s, 1, 3)
			s.do(getAttr("f"))
		}},
		{"a path decides between exports", "/a", "/a /b", func(s *script) {
			s.mounts("1:/a ro", "1:/b ro")
			s.do(mnt("/a", "a/"))
			s.do(fileIn(pick(s, "a/", "other/"))...)
		}},
		{"a file is decided again once it has a path", "/a", "/a /b", func(s *script) {
			s.mounts("1:/a ro", "1:/b ro")
			s.do(mnt("/a", "a/"), getAttr("f"), getAttr("f"))
			s.do(fileIn("a/")[pick(s, 0, 1):]...)
		}},
		{"an export holds only whole names", "/a", "none/ab", func(s *script) {
			s.mounts("1:/a ro", "1:/b ro")
			s.do(mnt(pick(s, "/a/b", "/ab"), "a/"))
			s.do(fileIn("a/")...)
		}},
		{"the deeper export has a directory, and is doubted if the options differ", "/a/b or /a", "/a/b", func(s *script) {
			s.mounts("1:/a/b ro", "1:/a "+pick(s, "noac", "rw"))
			s.do(mnt("/a", "a/"), getAttr("a/"), in(decode.KindLookup, "a/", "b/"), getAttr("b/"))
		}},
		{"a name of unknown type may be an export too", "/a/b", "/a", func(s *script) {
			s.mounts("1:/a/b ro", "1:/a ro")
			name := pick(s, "b", "c")
			s.do(mnt("/a", "a/"), getAttr("a/"), in(decode.KindLookup, "a/", name).bare(), getAttr(name))
		}},
		{"one export may be mounted twice", "/a /a", "/a", func(s *script) {
			s.mounts("1:/a noac", "1:/b ro", "1:/a "+pick(s, "ro", "noac"))
			s.do(mnt("/a", "a/"), getAttr("a/"))
		}},
		{"a mount with no export may be any", "any /a/b", "any", func(s *script) {
			s.mount("noac,addr=192.0.2.1\n192.0.2.1:/a/b /mnt nfs ro")
			s.do(mnt(pick(s, "/a/b", "/c"), "a/"), getAttr("a/"))
		}},
		{"the way to an export is in no mount", "-", "none/f", func(s *script) {
			s.mounts("1:/a ro", "1:/b ro")
			s.do(mnt("/", "/"), lookUp("f"), getAttr(pick(s, "/", "f")))
		}},
		{"a path outside the exports that were seen says nothing", "/a /b", "none/c", func(s *script) {
			s.mounts("1:/a ro", "1:/b ro")
			s.do(mnt("/d", "d/"))
			s.server = 2
			s.do(mnt("/c", "c/"))
			s.server = 1
			s.compound(pick(s, []op{on(decode.KindAccess, "d/"), mnt("/c", "c/")}, []op{mnt("/c", "c/")})...)
			s.do(getAttr("c/"))
		}},
		{"a file with no path is in no export on another file system", "/b", "/a /b", func(s *script) {
			s.mounts("1:/a ro", "1:/b ro")
			file := getAttr(pick(s, "2:f", "f"))
			s.do(file, file, mnt("/a", "a/"), getAttr("a/"), getAttr("a/"), file)
		}},
		{"until its file system is known, it may be in any", "/a /b", "/b", func(s *script) {
			s.mounts("1:/a ro", "1:/b ro")
			s.do(mnt("/a", "a/"), getAttr("a/"), getAttr("a/"), getAttr(pick(s, "g", "2:f")), getAttr("2:f"))
		}},
		{"only its root shows the file system of an export", "/a /b", "/b", func(s *script) {
			s.mounts("1:/a ro", "1:/b ro")
			s.do(mnt(pick(s, "/a/c", "/a"), "a/"), getAttr("a/"), getAttr("a/"), getAttr("2:f"), getAttr("2:f"))
		}},
		{"the version of NFS decides", "/b /c", "/a /c", func(s *script) {
			s.mounts("1:/a vers=3", "1:/b vers=4.2", "1:/c ro")
			s.header.Version = pick[uint32](s, 4, 3)
			s.do(getAttr("f"))
		}},
		{"a lock manager's calls are those of NFSv3", "/a", "/b", func(s *script) {
			s.mounts("1:/a vers=3", "1:/b vers=4.2")
			s.header = decode.Header{Program: pick(s, decode.NLM, decode.NFS), Version: 4}
			s.do(on(decode.KindLock, "f"))
		}},
		{"a callback with operations is of NFSv4", "/b", "/a", func(s *script) {
			s.mounts("1:/a vers=3", "1:/b vers=4.2")
			recall := on(decode.KindRecall, "f")
			s.header.Program, recall.Proc = decode.NLM, pick[decode.Proc](s, 1<<31|4, 0)
			s.do(recall)
		}},
		{"a mount is of every address of its server", "/b", "none", func(s *script) {
			s.mounts("192.0.2.3:/a ro", "2:/b ro")
			s.do(lookUp("f"))
			s.server = 2
			s.do(getAttr("f").change(pick[uint64](s, 1, 2)))
			s.server = 1
			s.do(getAttr("g"))
		}},
		{"a file is decided for each version", "/a/b", "/a", func(s *script) {
			s.mounts("1:/a vers=3", "1:/a/b vers=4.2")
			s.do(mnt("/a/b", "a/"))
			s.do(fileIn("a/")...)
			s.header.Version = pick[uint32](s, 4, 3)
			s.do(getAttr("f"))
		}},
		{"the version rules out no mount if it rules out all", "/a", "/b", func(s *script) {
			s.mounts("1:/a vers=4.2", pick(s, "2", "1")+":/b vers=3")
			s.do(getAttr("f"))
		}},
		{"a mount with no address may be of a server that no other names", "/b", "/a", func(s *script) {
			s.mounts("1:/a ro", "one:/b ro")
			s.server = pick[byte](s, 2, 1)
			s.do(getAttr("f"))
		}},
		{"it is of any server that has its export", "/b", "none/c", func(s *script) {
			s.mounts("1:/a ro", "one:/b ro")
			s.do(mnt(pick(s, "/b", "/c"), "b/"), getAttr("b/"))
		}},
		{"a call that cannot be read has a file all the same", "/a", "-", func(s *script) {
			s.mounts("1:/a ro", "2:/b ro")
			s.flags = pick(s, exchange.Undecoded, 0)
			s.do(getAttr(""))
		}},
		{"unless it is not to NFS", "-", "/a", func(s *script) {
			s.mounts("1:/a ro", "2:/b ro")
			s.flags, s.header.Program = exchange.Undecoded, pick(s, decode.Mount, decode.NFS)
			s.do(getAttr(""))
		}},
		{"a single mount is for every call", "-", "/b", func(s *script) {
			s.mounts([]string{"2:/a ro", "1:/b ro"}[:pick(s, 1, 2)]...)
			s.do(getAttr("f"))
		}},
		{"a folded file's number starts afresh", "/a /b", "/a", func(s *script) {
			s.mounts("1:/a ro", "1:/b ro")
			s.options.MaxIdle = pick(s, 10*sec, 0)
			s.do(mnt("/a", "a/"), getAttr("a/"))
			s.do(fileIn("a/")...)
			s.sleep(200 * sec)
			s.do(getAttr("f"))
		}},
	})
}

func TestEachMountHasItsOwnRules(t *testing.T) {
	onEach := func(s *script, ops ...op) {
		s.mounts("1:/a noac", "2:/b nocto", "192.0.2.3:/c rw")
		for s.server = 1; s.server <= 3; s.server++ {
			s.do(ops...)
		}
	}
	s := newScript(t)
	onEach(s, lookUp("f"), getAttr("f"), stableWrite(0))
	r := s.end()
	if got := each(decode.KindGetAttr, cause)(r) + ", " + flushes(r); got != "uncached - open, sync:1+0 close:1+0 close:1+0" {
		t.Errorf("the causes are %q", got)
	}
}

func TestAMatchTellsAnUnlistedExportFromAnUnlistedServer(t *testing.T) {
	for mounts, named := range map[string]bool{"1:/a ro": true, "2:/a ro": false} {
		s := newScript(t)
		s.mounts(mounts, "2:/b ro")
		s.do(mnt("/c", "c/"), getAttr("c/"))
		if got := s.options.Mounts.At(s.end().events[1].Mount); got.ServerNamed != named || got.Given() {
			t.Errorf("%s gives %+v", mounts, *got)
		}
	}
}

func TestWithNoMountsEveryCallHasTheDefaults(t *testing.T) {
	s := newScript(t)
	s.do(getAttr("f"))
	if id := s.end().events[0].Mount; id != 0 {
		t.Errorf("the call has mount %d", id)
	}
}

func TestASingleMountNotesItsServers(t *testing.T) {
	for source, named := range map[string]bool{"1:/a": true, "2:/a": true, "192.0.2.3:/a": false} {
		s := newScript(t)
		s.mounts(source + " ro")
		for _, s.server = range []byte{1, 2, 1} {
			s.do(getAttr("f"))
		}
		s.server, s.header.Program = 3, decode.Mount
		s.do(mnt("/a", "a/"))
		if all := s.options.Mounts; len(all.Servers) != 2 || all.Named != named {
			t.Errorf("%s gives the servers %v, and %t", source, all.Servers, all.Named)
		}
	}
}

func TestWhatAnAlternativeCannotSpare(t *testing.T) {
	missing := lookUp("gone").status(decode.NoEnt)
	checkRules(t, last(outcome), []rule{
		{"no timeout spares a GETATTR that has no cause", "sent", "spared", func(s *script) {
			s.mount("nocto")
			s.try("actimeo=60")
			s.do(lookUp("f"))
			s.sleep(pick(s, sec, 5*sec))
			s.do(getAttr("f"))
		}},
		{"a GETATTR would take the place of a miss", "sent", "spared", func(s *script) {
			s.mount(pick(s, "actimeo=0", "actimeo=1"))
			s.try("lookupcache=all")
			s.do(missing, missing)
		}},
		{"that holds where only the wire shows it, unless a timeout is tried too", "sent", "spared", func(s *script) {
			s.try("lookupcache=all" + pick(s, "", ",actimeo=1"))
			for range 10 {
				s.do(getAttr("/"), getAttr("/"), lookUp("f"))
			}
		}},
	})
}
