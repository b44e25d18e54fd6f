package model_test

import (
	"fmt"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

func TestHowLongACallIsHeldBack(t *testing.T) {
	after := func(decided, missed op) func(*script) {
		return func(s *script) {
			s.do(mnt("/export", "/"), pick(s, decided, missed))
			s.sleep(50 * sec)
		}
	}
	checkRules(t, last(func(ev *told) string { return rounded(ev.at-ev.Start, sec) }), []rule{
		{"it waits 5 s for its path", "5s", "0s", after(getAttr("f"), getAttr("/"))},
		{"one with no file does not", "0s", "5s", after(putFH(), getAttr("f"))},
		{"nor does any unless paths were asked for", "0s", "5s", func(s *script) {
			s.options.Paths = pick(s, false, true)
			after(getAttr("f"), getAttr("f"))(s)
		}},
		{"a delayed call waits 40 s for its retry", "40s", "1s", after(getAttr("/").status(decode.Jukebox), getAttr("/").status(decode.IO))},
		{"one that failed waits a second", "1s", "0s", after(getAttr("/").status(decode.IO), getAttr("/").status(decode.Denied))},
		{"one with no file cannot be told from others", "0s", "40s", after(putFH().status(decode.Jukebox), getAttr("/").status(decode.Jukebox))},
	})
}

func TestMessagesAfterACallWasGivenUpChangeNothing(t *testing.T) {
	checkRules(t, last(func(ev *told) string { return fmt.Sprint(ev.Outcome == exchange.Evicted, ev.Status == decode.OK) }), []rule{
		{"a late reply", "true false", "false true", func(s *script) {
			reply := s.send(getAttr("f"))
			giveUp := func() {
				s.apply(exchange.Message{Kind: exchange.NoReply, Slot: s.slots, Outcome: exchange.Evicted}, nil)
			}
			pick(s, giveUp, reply)()
			pick(s, reply, giveUp)()
		}},
	})
}
