package exchange

import (
	"strings"
	"testing"
)

func TestRepairTime(t *testing.T) {
	checkRules(t, []rule{
		{"from the first copy", onClient + "1s c200 200ms {c200,back=200|} 10ms s200", "repair={200ms|0s} resent={1|0}"},
		{"or from the latest ACK", onClient + "c1000+ c1000 10ms s,behind={1000|2000} 200ms c1000,back=1000 10ms s200", "repair={200ms|210ms}"},
		{"later data is no progress", onClient + "c200 50ms c200 150ms c200,back=400 10ms s200", "repair=200ms"},
		{"a resend is", onClient + "c200 200ms c200,back=200 400ms c200,back=200 10ms s200", "repair=600ms resent=1"},
		{"a loss before the place of capture", onClient + "c200 10ms s1000+ s1000+,lost s1000+ c,behind=2000 10ms s1000,back=2000 s1000",
			"repair=10ms resent=1 needless=0"},
		{"a resend that completes the reply", onClient + "c200 10ms s1000+ s1000+,lost s1000 c,behind=2000 200ms s1000,back=2000",
			"held=10ms repair=200ms resent=1"},
		{"a repair before the call's end takes nothing from the server", onClient + "c1000+ 200ms c1000,back=1000 10ms s c1000 30ms s200",
			"held=30ms repair=200ms"},
		{"it is no pause as well", onClient + "c1000+ 15ms {c1000,back=1000|} c1000 10ms s200", "repair={15ms|0s} paused={0s|15ms}"},
		{"nobody waits for bytes that were acknowledged", onClient + "c200 10ms s,behind={0|200} 5s c200,back=200 s200", "repair={0s|5.01s}"},
		{"not for the next call", onClient + "c200 200ms c200,back=200 10ms s200,dsack c200 10ms s200", "repair=0s resent=0 needless=0"},
	})
}

func TestNeedlessResends(t *testing.T) {
	const resend = onClient + "c200 200ms c200,back=200 10ms "
	checkRules(t, []rule{
		{"the ACK echoes the first copy", "stamps " + resend + "s200,echo={210|10}", "resent=1 needless={1|0}"},
		{"without timestamps nothing shows", resend + "s200", "resent=1 needless=0"},
		{"nor if the ACK has none", "stamps " + resend + "{stamps|} s200,echo=210", "needless={0|1}"},
		{"only the ACK of the resend tells", "stamps " + resend + "s,behind={200|0},echo=210 s200", "needless={0|1}"},
		{"a D-SACK", resend + "s s200{,dsack|}", "resent=1 needless={1|0}"},
		{"both tell of one resend", "stamps " + resend + "s,echo=210 s,dsack,echo=210 s200{|,dsack}", "needless={1|2}"},
		{"its bytes were acknowledged", onClient + "c200 10ms s,behind={0|200} 190ms c200,back=200 10ms s200", "resent=1 needless={1|0}"},
		{"and a D-SACK says so again", onClient + "c200 10ms s 190ms c200,back=200 10ms s200,dsack", "resent=1 needless=1"},
		{"segments before the ACK are one repair",
			onClient + "c1000+ c1000 200ms c1000,back=2000 {|10ms s,behind=1000} c1000,back=1000 10ms s200", "resent={1|2} needless=0"},
		{"with one D-SACK that counts", onClient + "c1000+ c1000 200ms c1000,back=2000 c1000,back=1000 10ms s,dsack s200{,dsack|}",
			"resent=1 needless={1|0}"},
		{"a D-SACK that never came hides no later one",
			onClient + "c200 10ms s 190ms c200,back=200 10ms s200 {c200 10ms s200|} c200 200ms c200,back=200 10ms s200,dsack", "needless={1|0}"},
		{"the server's too", "stamps " + onServer + "c200 s1000+ 200ms s1000,back=1000 10ms c,echo={210|10} s1000", "resent=1 needless={1|0}"},
		{"the counts stop at their limit", onClient + "c200 10ms s " + strings.Repeat("c200,back=200 ", 300) + "s200", "resent=255 needless=255"},
	})
}
