package exchange

import "testing"

func TestPausesForTheWindow(t *testing.T) {
	checkRules(t, []rule{
		{"from half a round trip", onClient + "c1000+ {5ms|4.999ms} c1000 10ms s200", "paused={5ms|0s}"},
		{"up to two", onClient + "c1000+ {20ms|20.001ms} c1000 10ms s200", "paused={20ms|0s}"},
		{"of the whole path", between + "c200 6ms s1000+ {5ms|4.999ms} s1000", "paused={5ms|0s}"},
		{"longer than a host's own", "c,syn 1ms s,syn c c1000+ {1ms|999us} c1000 1ms s200", "paused={1ms|0s}"},
		{"not between records", onClient + "c{1000|1000+} 10ms c1000 10ms s200", "paused={0s|10ms}"},
		{"they add up", onServer + "c200 s1000+ 10ms c s1000+ 10ms c s1000", "paused=20ms"},
		{"only those while the call is open", onClient + "c1000+ 10ms c1000 {10ms s200 c200|c200 10ms s200} 10ms s200", "paused=0s"},
		{"but those of other calls too", onClient + "c200 c1000+ 10ms c1000 10ms s200", "paused=10ms"},
		{"not if the way to the receiver queues", onClient + "c1000+ {16.001ms|16ms} s c1000 10ms s200", "paused={0s|16ms} loaded={16.001ms|16ms}"},
		{"nor the way from the sender", "stamps " + onClient + "c1000+ 10ms s {7ms|6ms} c1000 10ms s200", "paused={0s|16ms} loaded={17ms|16ms}"},
	})
}

func TestLoadedRoundTrip(t *testing.T) {
	checkRules(t, []rule{
		{"the sender's part needs timestamps", "{stamps|} " + between + "c1000+ 6ms s 9ms c1000 6ms s200", "loaded={15ms|10ms}"},
		{"and the echo of the ACK", "stamps " + between + "c1000+ 6ms s 9ms c1000,echo={9|10} 6ms s200", "loaded={15ms|10ms}"},
		{"one ACK is timed at a time", "stamps " + between + "c1000+ c1000+ 6ms s,behind=1000 2ms s 7ms c1000 6ms s200", "loaded=17ms"},
		{"and only once", "stamps " + between + "c1000+ 6ms s 9ms c1000+ 5ms c1000 6ms s200", "loaded=15ms"},
		{"not an ACK between records", "stamps " + between + "c1000 6ms s200 90ms c1000+ 1ms c1000 6ms s200", "loaded=10ms"},
		{"nor one from an earlier record", "stamps " + between + "c1000+ 6ms s c1000,echo=6 6ms s200 90ms c1000+ 1ms c1000 6ms s200", "loaded=10ms"},
	})
}

func TestHeldACKs(t *testing.T) {
	checkRules(t, []rule{
		{"in a call", "{" + onClient + "|" + onServer + "} c1000+ {50ms s|40ms s 10ms} c1000 10ms s200", "heldACK=40ms inReply=false paused=0s"},
		{"in a reply", "{" + onServer + "|" + onClient + "} c200 10ms s1000+ {50ms c|40ms c 10ms} s1000", "heldACK=40ms inReply=true paused=0s"},
		{"in both", onClient + "c1000+ 50ms s c1000 10ms s1000+ {41ms|40ms} c 10ms s1000", "heldACK={81ms|80ms} inReply={true|false}"},
		{"the least, past the receiver's distance", onClient + "c1000+ {45ms|44.999ms} s c1000 10ms s200", "heldACK={35ms|0s}"},
		{"the most", onClient + "c1000+ {510ms|510.001ms} s c1000 10ms s200", "heldACK={500ms|0s}"},
		{"the sender goes on at once", between + "c1000+ 46ms s {9ms|9.001ms} c1000 6ms s200", "heldACK={40ms|0s}"},
		{"of one frame at most", onClient + "c{9000|9004}+ 50ms s c1000 10ms s200", "heldACK={40ms|0s}"},
		{"the ACK is bare", onClient + "c200 10ms s c1000+ 50ms {s c1000 s200|s200 c1000} 10ms s200", "heldACK={40ms|0s}"},
		{"and leaves nothing out", onClient + "c1000+ c1000+ 50ms s,behind={0|1000} c1000 10ms s200", "heldACK={40ms|0s}"},
		{"not behind a shut window", onClient + "c1000+ 10ms s,behind=1000,win={0|1} 40ms s c1000 10ms s200", "heldACK={0s|40ms}"},
		{"not between records", onClient + "c200 c{1000|1000+} 50ms s c1000 10ms s200", "heldACK={0s|40ms}"},
		{"counted once", onClient + "c1000+ 50ms s c1000+ c1000 10ms s200", "heldACK=40ms"},
		{"not for the next call", onClient + "c1000+ 50ms s c1000 10ms s200 c200 10ms s200", "heldACK=0s"},
	})
}

func TestShutWindows(t *testing.T) {
	checkRules(t, []rule{
		{"the server's", onClient + "c1000+ 10ms s,win={0|1} 30ms s c1000 10ms s200", "shut={server|none} zeroWindows={1|0}"},
		{"the client's", onServer + "c200 s1000+ 10ms c,win={0|1} 30ms c s1000", "shut={client|none} zeroWindows={1|0}"},
		{"still shut at the reply", onClient + "c200,win={0|1|0} 10ms s,win={1|0|0} s200,win={1|0|0}", "shut={client|server|both}"},
		{"open again before the call", onClient + "s,win=0 c,win=0 30ms s c c200 10ms s200", "shut=none zeroWindows=2"},
		{"counted once while it stays shut", onClient + "c200 10ms s,win=0 10ms s,win={0|1} 10ms s,win=0 10ms s200", "zeroWindows={1|2}"},
	})
}

func TestReceiveWindow(t *testing.T) {
	const call, reply = " 1ms c c1000+ 1ms s,win=100 c1000 1ms s200", " 1ms c c200 s1000+ 1ms c,win=100 s1000"
	checkRules(t, []rule{
		{"by the receiver's scale", "c,syn,scale=2 s,syn,scale=7 {" + call + "|" + reply + "}", "window={12800|400}"},
		{"a shift of zero", "c,syn,scale=2 s,syn,scale=0 {" + call + "|" + reply + "}", "window={100|400}"},
		{"the server refuses to scale", "c,syn,scale=2 s,syn {" + call + "|" + reply + "}", "window=100"},
		{"no handshake", "c200 1ms s200 {" + call + "|" + reply + "}", "window=0"},
		{"no SYN", "s,syn,scale=7 {" + call + "|" + reply + "}", "window=0"},
		{"no answer to it", "c,syn,scale=2 {" + call + "|" + reply + "}", "window=0"},
	})
}
