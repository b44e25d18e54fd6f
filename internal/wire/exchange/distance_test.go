package exchange

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func TestDistance(t *testing.T) {
	checkRules(t, []rule{
		{"the place of capture", "{" + onClient + "|" + onServer + "|" + between + "}",
			"client={0s|10ms|4ms}:prompt server={10ms|0s|6ms}:prompt"},
		{"a handshake is never held back", "c,syn 80ms s,syn 50ms c c200 90ms s200", "client=50ms:prompt server=80ms:prompt"},
		{"the handshake ends with its ACK", "c,syn 80ms s,syn c c200 20ms {s200|s s200}", "server=20ms:{answers|prompt}"},
		{"the quickest answer, with no handshake", "c200 13ms s200 3ms c200 11ms s200 2ms c200 12ms s200",
			"client=2ms:answers server=11ms:answers"},
		{"a first call shows nothing of the client", "c200 10ms s200", "client=0s:unmeasured"},
		{"a late ACK may have been held back", "c200 {35ms|34.999ms} s s200", "server={35ms:delayed|34.999ms:prompt}"},
		{"but not that of more than a frame", "c200 50ms s200 c{9004|9000} 50ms s s200", "server=50ms:{prompt|answers}"},
		{"a delayed ACK adds nothing", onClient + "c200 50ms s s200 40ms c c200 50ms s s200", "client=0s:prompt server=10ms:prompt"},
		{"a delayed ACK is still a bound", "c200 100ms s200 c200 {50ms|30ms} s s200", "server={50ms:answers|30ms:prompt}"},
		{"an ACK confirms what it agrees with", "c200 10ms s200 c200 {12.7ms|12.701ms} s s200", "server=10ms:{prompt|answers}"},
		{"a far quicker answer is a new route", onClient + "c200 {7.839ms|7.84ms} s200", "server={7.839ms:answers|7.84ms:prompt}"},
		{"an ACK too late for any path", "c200 {2.000001s|2s} s200", "server={0s:unmeasured|2s:answers}"},
		{"an ACK stamped before its data", onClient + "c200 {-1us|0s} s 10ms s200", "server={10ms|0s}:prompt"},
		{"an ACK of old bytes", onClient + "c200 1ms s,behind={200|0} 9ms s200", "server={10ms|1ms}:prompt"},
		{"an ACK of bytes that were not captured", onClient + "c200 {c200,lost|} 1ms s 9ms s200", "server={10ms|1ms}:prompt"},
		{"a segment is timed while others follow", onClient + "c1000+ 1ms c1000+ 7ms s,behind={1000|1004} c1000 20ms s200",
			"server={8ms|10ms}:prompt"},
		{"each segment is timed once", onClient + "c1000+ c1000+ c1000+ 10ms s,behind=2000 5ms s,behind=1000 c1000 10ms s200", "loaded=10ms"},
		{"the ACK of a resend times nothing", "c200 300ms s200 c200 200ms {c200,back=200|} 1ms s200", "server={300ms|201ms}:answers"},
		{"nor does part of it", "c200 300ms s200 c1000+ c1000 20ms {c1000,back=2000|} 1ms s,behind=1000 1ms s200",
			"server={300ms:answers|21ms:prompt}"},
		{"nor after a late copy of the first", "stamps c200 300ms s200 c200 200ms {c200,back=200|c} c200,back=200,lag=200 1ms s200",
			"server={300ms|201ms}:answers"},
		{"timing goes on after a resend", "c200 300ms s200 c200 200ms c200,back=200 1ms s200 c200 9ms s200", "server=9ms:answers"},
		{"a resent SYN, unlike a mirrored one", "c,syn {5.001ms|5ms} c,syn 10ms s,syn c c200 30ms s200", "server={30ms:answers|15ms:prompt}"},
		{"a keepalive spoils nothing", "c200 30ms s200 1s c1,back=1 10ms s c200 9ms s200", "server=9ms:answers"},
		{"few samples are young", strings.Repeat("c200 10ms s200 ", 15) + "{|c200 10ms s200}", "young={true|false}"},
		{"unless one is prompt", "c200 10ms {s|} s200", "young={false|true}"},
		{"many samples stay mature", strings.Repeat("c200 10ms s200 ", 260), "young=false"},
	})
}

func TestConnectionsShareADistance(t *testing.T) {
	checkRules(t, []rule{
		{"a second connection", between + "port=801 c200 30ms s200", "client=4ms:prompt server=6ms:prompt"},
		{"a quicker handshake", onClient + "port=801 c,syn 3ms s,syn c c200 30ms s200", "server=3ms:prompt"},
		{"a handshake twice as slow", onClient + "port=801 c,syn {22ms|21.999ms} s,syn c c200 30ms s200", "server={22ms|10ms}:prompt"},
		{"a bare ACK is no such handshake", onClient + "port=801 c1000+ {30ms|50ms} s c1000 30ms s200", "server=10ms:prompt"},
		{"nor is the delayed ACK after a resent SYN", onClient + "port=801 c,syn 1s c,syn s,syn c c1000+ 50ms s c1000 30ms s200", "server=10ms:prompt"},
		{"a call that waited for its connection's turn",
			"port=801 c200 port=800 c200 c200 1ms s200 s200 {port=801 c200 port=800|} 5ms c200 1ms s200", "client=5ms:{delayed|answers}"},
		{"a reply never does", "c200 port=801 c200 9ms s200 port=800 c200 5ms s200", "server=5ms:answers"},
	})
}

func TestDistanceRises(t *testing.T) {
	calls := func(n int, call string) string { return strings.Repeat(call+" ", n) }
	before := calls(riseSamples, "c200 10ms s200")
	checkRules(t, []rule{
		{"only with timestamps", "{stamps|} " + before + calls(4, "c200 20ms s200,lag=5"), "server={20ms|10ms}:answers"},
		{"not by the capture's own clock", "{|stamps} " + calls(4, "c200 s200") + calls(4, "c200 20ms s200,lag=5"), "server={0s|12ms}:answers"},
		{"not for a busy server", "stamps " + before + calls(4, "c200 20ms s200,lag={0|5}"), "server={10ms|20ms}:answers"},
		{"after four samples", "stamps " + before + calls(3, "c200 20ms s200,lag=5") + "{c200 20ms s200,lag=5|}", "server={20ms|10ms}:answers"},
		{"by twice what the clock shows, past its rounding", "stamps " + before + calls(4, "c200 20ms s200,lag={2|1}"), "server={16ms|10ms}:answers"},
		{"not if the clock shows more than the ACKs", "stamps " + before + calls(4, "c200 20ms s200,lag={13|12}"), "server={10ms|20ms}:answers"},
		{"not if one packet came in time", "stamps " + before + "c200 20ms s200,lag=5 c200 20ms s200,lag={0|5} " + calls(2, "c200 20ms s200,lag=5"),
			"server={10ms|20ms}:answers"},
		{"to the quickest sample", "stamps " + before + "c200 20ms s200,lag=5 c200 17ms s200,lag=5 " + calls(2, "c200 20ms s200,lag=5"),
			"server=17ms:answers"},
		{"not in a connection's first period", "stamps " + before + "{port=801|} " + calls(4, "c200 20ms s200,lag=5"), "server={10ms|20ms}:answers"},
		{"and falls again at once", "stamps " + before + calls(4, "c200 20ms s200,lag=5") + "c200 10ms s200", "server=10ms:answers"},
		{"for the client too", "stamps c200 " + calls(4, "s200 10ms c200") + calls(4, "s200 20ms c200,lag={5|0}") + "s200", "client={20ms|10ms}:answers"},
	})
}

func TestEachPairOfHostsHasItsOwnDistance(t *testing.T) {
	c := wiretest.New()
	getattr(c.TCP(client, server).Handshake())
	getattr(c.TCP("192.0.2.12:800", server))
	getattr(c.TCP(client, "192.0.2.2:2049"))
	replies := track(t, c.Packets()).replies()
	for i, want := range []Distance{{0, Prompt, false}, {1000, Answers, true}, {1000, Answers, true}} {
		if got := replies[i].Passage.Callee; got != want {
			t.Errorf("reply %d has %+v, want %+v", i, got, want)
		}
	}
}

func TestLinksAreCapped(t *testing.T) {
	tracker := NewTracker()
	for i := range uint32(maxConnections - 1) {
		var key [2]Addr
		binary.BigEndian.PutUint32(key[0][:], i)
		tracker.links[key] = nil
	}
	for i, want := range []int{maxConnections, 1} {
		c := wiretest.New()
		getattr(c.TCP([]string{client, "192.0.2.12:800"}[i], server))
		feed(tracker, c.Packets(), new(Batch))
		if got := len(tracker.links); got != want {
			t.Errorf("%d links, want %d", got, want)
		}
	}
}
