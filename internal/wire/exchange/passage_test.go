package exchange

import (
	"math"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func TestHeld(t *testing.T) {
	checkRules(t, []rule{
		{"it includes the server's distance", "{" + onClient + "|" + onServer + "} c200 {30ms|20ms} s200", "held={30ms|20ms}"},
		{"from the call's last byte to the reply's first", onClient + "c1000+ 7ms c1000 30ms s1000+ 9ms s1000", "held=30ms"},
		{"not behind another reply", onClient + "c200 c200 10ms s{1000+|1000} 7ms {s1000|} s200", "held={10ms|17ms}"},
		{"an earlier reply takes nothing off", onClient + "c200 10ms s1000+ 7ms s1000 c200 30ms s200", "held=30ms"},
		{"not while the call queued", onClient + "c200 {25ms s 5ms|10ms s 20ms|30ms} s200", "held={15ms|30ms|30ms}"},
		{"a delayed ACK shows no queue", onClient + "c200 {35ms|34ms} s 5ms s200", "held={40ms|15ms}"},
		{"unless it leaves data out", onClient + "c200 c200 50ms s,behind={200|0} s200", "held={10ms|50ms}"},
		{"an ACK of later calls counts in proportion", onClient + "c1000 c{1000|2000} 30ms s s200", "held={25ms|30ms}"},
		{"an ACK of earlier calls counts in full", onClient + "c1000 c1000 30ms s,behind=1000 s200 s200", "held=10ms"},
		{"a shut window is no queue", onClient + "c200 10ms s,behind=200,win={0|1} 15ms s 5ms s200", "held={30ms|15ms}"},
		{"but the server's time", onClient + "c1000+ 10ms s,win={0|1} 30ms s c1000 10ms s200", "held={40ms|10ms}"},
		{"and is not counted twice", onClient + "c1000+ 2ms c1000 10ms s,win=0 30ms s s200", "held=42ms"},
		{"not while the call was resent", onClient + "c200 200ms {c200,back=200|} 30ms s200", "held={30ms|230ms}"},
		{"never below zero", onClient + "c200 -1ms s200", "held=0s"},
	})
}

func TestTransfer(t *testing.T) {
	checkRules(t, []rule{
		{"the larger record", onClient + "c1000+ 2ms c1000 10ms s1000+ 3ms s{1004|1000}", "moving={3ms|2ms}"},
		{"if it took time", onClient + "c1000+ {2ms|} c1000 10ms s200", "moving={2ms|0s} loaded={10ms|0s} window={65535|0}"},
	})
}

func TestUDPHasNoPassage(t *testing.T) {
	c := wiretest.New()
	getattr(c.TCP(client, server).Handshake())
	write(c.UDP(otherPort, server), 4000)
	replies := track(t, c.Packets()).replies()
	if tcp, udp := replies[0].Passage, replies[1].Passage; tcp == (Passage{}) || udp != (Passage{}) {
		t.Errorf("got %+v over TCP, and %+v over UDP", tcp, udp)
	}
}

func TestOneDirectionMeasuresNothing(t *testing.T) {
	for _, script := range []string{
		"c,syn 10ms s,syn,lost c c1000+ 10ms c1000 10ms s200,lost c200",
		"c,syn,lost s,syn 10ms c200,lost s1000+ 10ms s1000 10ms c200,lost s200",
	} {
		tracker, r, all := NewTracker(), new(result), wiretest.Script(script, origins[0])
		for i := range all {
			tracker.Packet(&all[i], &r.Batch)
		}
		if len(tracker.links) != 1 || len(r.replies()) > 0 {
			t.Fatalf("%s: %d links, and %q", script, len(tracker.links), r.story())
		}
		for _, gauges := range tracker.links {
			if gauges[0].Distance != (Distance{}) || gauges[1].Distance != (Distance{}) {
				t.Errorf("%s: measured %+v", script, *gauges)
			}
		}
	}
}

func TestMicrosStayInRange(t *testing.T) {
	for nanos, want := range map[time.Duration]Micros{-time.Second: 0, 1999: 1, 71 * time.Minute: 71 * 60e6, 72 * time.Minute: math.MaxUint32} {
		if got := micros(int64(nanos)); got != want {
			t.Errorf("%v is %d, want %d", nanos, got, want)
		}
	}
}
