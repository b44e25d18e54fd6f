package model_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
)

func TestWhatMakesTheAttributesInvalid(t *testing.T) {
	f, dir, access := getAttr("f"), getAttr("/"), on(decode.KindAccess, "f")
	rename, link := in(decode.KindRename, "/", "f").to("/", "g"), on(decode.KindLink, "f").to("/", "g")
	setAttr := on(decode.KindSetAttr, "f").partial()
	setAttrFails := setAttr
	setAttrFails.Status = decode.IO
	checkRules(t, each(decode.KindGetAttr, cause), []rule{
		{"a new lock calls for one GETATTR", "invalidated open", "open open", func(s *script) {
			s.do(access, on(decode.KindLock, "f").status(pick(s, decode.OK, decode.Denied)), f, f)
		}},
		{"so does a lock that is granted later", "invalidated", "open", between(access, on(decode.KindGranted, "f").bare(), access.bare(), f)},
		{"a READ without attributes leaves the access time to be asked for", "invalidated open", "open open", func(s *script) {
			s.do(access, pick(s, read(0, 1).bare(), read(0, 1)), f, f)
		}},
		{"so does a READDIR", "invalidated", "open", between(lookUp("f"), on(decode.KindReadDir, "/").bare(), on(decode.KindAccess, "/").bare(), dir)},
		{"it need not be the main operation", "invalidated", "open", func(s *script) {
			s.do(lookUp("f"))
			s.compound(access, pick(s, on(decode.KindReadDir, "/").bare(), putFH()))
			s.do(dir)
		}},
		{"a failed READ does not", "open", "invalidated", between(access, read(0, 1).status(decode.IO), read(0, 1).bare(), f)},
		{"a WRITE without attributes does", "invalidated", "open", between(access, write(0).bare(), write(0), f)},
		{"so does one with only some", "invalidated", "open", between(access, write(0).partial(), access.partial(), f)},
		{"a change that failed does not", "open", "invalidated", between(access, setAttrFails, setAttr, f)},
		{"a RENAME does", "invalidated", "open", between(lookUp("f"), rename, rename.status(decode.IO), f)},
		{"so does a LINK that does not describe the file", "invalidated", "open", between(lookUp("f"), link.bare(), link, f)},
		{"an ACCESS with only some attributes does not mend them", "invalidated", "open", between(read(0, 1).bare(), access.partial(), access, f)},
		{"nor does such a CLOSE", "invalidated", "open", between(read(0, 1).bare(), closeFile().partial(), lookUp("f"), f)},
		{"another client's work does not count", "open", "invalidated", func(s *script) {
			s.do(access)
			s.doAs(pick[byte](s, 12, 11), write(0).bare())
			s.do(f)
		}},
		{"it comes before an expiry", "invalidated", "expired", func(s *script) {
			s.do(access, pick(s, read(0, 1).bare(), read(0, 1)))
			s.sleep(4 * sec)
			s.do(f)
		}},
		{"a mount without a cache comes before it", "uncached", "invalidated", func(s *script) {
			s.mount(pick(s, "actimeo=0", "actimeo=1"))
			s.do(read(0, 1).bare(), f)
		}},
	})
}

func TestNoOptionSparesAGetAttrOfInvalidAttributes(t *testing.T) {
	checkRules(t, last(outcome), []rule{
		{"not even on a mount without a cache", "sent", "spared", func(s *script) {
			s.mount("actimeo=0")
			s.try("actimeo=60")
			s.do(lookUp("f"), pick(s, read(0, 1).bare(), read(0, 1)), getAttr("f"))
		}},
	})
}
