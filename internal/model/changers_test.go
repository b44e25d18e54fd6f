package model_test

import (
	"fmt"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// hostOfLast gives the last byte of the address that the last call names, or "".
func hostOfLast(field func(*told) event.HostID) func(*record) string {
	return func(r *record) string {
		host := r.Host(field(&r.events[len(r.events)-1]))
		if !host.IsValid() {
			return ""
		}
		return fmt.Sprint(host.As4()[3])
	}
}

func TestWhoMadeARereadNeeded(t *testing.T) {
	// rereads has the other client make some calls, after which this one finds a change attribute of 3.
	rereads := func(decided, missed []op) func(*script) {
		return func(s *script) {
			s.do(read(0, page))
			s.doAs(12, pick(s, decided, missed)...)
			s.do(getAttr("f").change(3), read(0, page).change(3))
		}
	}
	earlier, latest, found := stableWrite(0).change(2), stableWrite(0).change(3), getAttr("f").change(3)
	checkRules(t, hostOfLast(func(ev *told) event.HostID { return ev.Writer }), []rule{
		{"a client wrote the file, and did not just look at it", "12", "", rereads([]op{latest}, []op{found})},
		{"someone else has written since", "", "12", rereads([]op{earlier}, []op{earlier, latest})},
		{"that holds if the writer has seen the later change", "", "12", rereads([]op{earlier, found}, []op{latest, found})},
		{"a writer that was outdone may write again", "12", "", rereads([]op{stableWrite(0), getAttr("f").change(2), latest}, []op{stableWrite(0), found})},
	})
}

func TestWhoMadeAHandleStale(t *testing.T) {
	remove, stale := in(decode.KindRemove, "/", "f"), getAttr("f").fails("STALE")
	after := func(decided, missed op) func(*script) {
		return func(s *script) {
			s.doAs(12, pick(s, decided, missed))
			s.do(stale)
		}
	}
	checkRules(t, hostOfLast(func(ev *told) event.HostID { return ev.Details.Remover }), []rule{
		{"a client removed the file, and did not just write it", "12", "", after(remove, stableWrite(0))},
		{"or renamed another onto it", "12", "", after(in(decode.KindRename, "/", "g").to("/", "f"), in(decode.KindRename, "/", "f").to("/", "g"))},
		{"a client is not its own rival", "", "12", func(s *script) {
			s.doAs(pick[byte](s, 11, 12), remove)
			s.do(stale)
		}},
		{"an unknown name is not the file of a call without a handle", "", "12", func(s *script) {
			s.doAs(12, pick(s, in(decode.KindRemove, "/", "unknown"), remove))
			s.do(pick(s, getAttr("").fails("STALE"), stale))
		}},
	}, func(s *script) { s.do(lookUp("f"), lookUp("g")) })
}
