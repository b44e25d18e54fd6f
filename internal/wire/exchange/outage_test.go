package exchange

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

var signNames = strings.Fields(`silent acked alive others shut udp broken missing resent probes syns small
	to-server to-client disconnected refused`)

// outages tells of each as its last message does, such as "silent,acked 1s-5s". One that goes on has no end.
func (r *result) outages() string {
	var all []string
	going := false
	for _, m := range r.Messages {
		if m.Kind != Outage {
			continue
		}
		var signs []string
		for bit, name := range signNames {
			if m.Signs.Has(1 << bit) {
				signs = append(signs, name)
			}
		}
		at := func(t int64) time.Duration { return time.Duration(t - wiretest.Start).Round(100 * time.Millisecond) }
		text := fmt.Sprint(strings.Join(signs, ","), " ", at(m.Since), "-")
		if going {
			all = all[:len(all)-1]
		}
		going = m.Flags&Ongoing != 0
		if !going {
			text += at(m.Time).String()
		}
		if m.Signs.Kind() == BlackHole {
			text += fmt.Sprint(" ", m.Size, "B")
		}
		if m.Signs != 0 {
			all = append(all, text)
		}
	}
	return strings.Join(all, "; ")
}

// withHeartbeats makes a file's packets those of a live capture.
func withHeartbeats(all packets) (live packets) {
	now := all[0].Time
	for _, p := range all {
		for ; now < p.Time; now += int64(90 * time.Millisecond) {
			live = append(live, capture.Packet{Time: now})
		}
		live = append(live, p)
	}
	return live
}

func checkOutages(t *testing.T, all packets, want string) {
	t.Helper()
	for source, all := range map[string]packets{"a file": all, "a live capture": withHeartbeats(all)} {
		if got := track(t, all).outages(); got != want {
			t.Errorf("from %s\ngot  %s\nwant %s", source, got, want)
		}
	}
}

func checkOutageRules(t *testing.T, rules []rule) {
	for _, r := range rules {
		for i := range strings.Count(choice.FindString(r.script), "|") + 1 {
			pick := func(choices string) string { return strings.Split(choices[1:len(choices)-1], "|")[i] }
			t.Run(fmt.Sprint(r.name, " ", i), func(t *testing.T) {
				for _, origin := range origins {
					checkOutages(t, wiretest.Script(choice.ReplaceAllStringFunc(r.script, pick), origin), choice.ReplaceAllStringFunc(r.want, pick))
				}
			})
		}
	}
}

const (
	// mounted takes no time to speak of, and passes only small packets.
	mounted = "c,syn s,syn c c200 1ms s200 c "
	// bulk has passed large ones each way too.
	bulk = mounted + "c1448 1ms s1448 c "
)

// resends has one host send the same bytes at 0.2, 0.6, 1.4 and 3 s, and then waits until 4 s.
func resends(segment string) string {
	return strings.Join([]string{" 200ms", "400ms", "800ms", "1600ms", "1s "}, " "+segment+" ")
}

func TestRulesOfAStall(t *testing.T) {
	checkOutageRules(t, []rule{
		{"A silence takes 3 s.", mounted + "c200 s {3300ms|2900ms} s200 c", "{silent,acked 0s-3.3s|}"},
		{"It ends with the first reply.", mounted + "c200 c200 s 5s s200 c 60ms s200 c", "silent,acked 0s-5s"},
		{"The next call has one of its own.", mounted + "c200 s 5s s200 c 100ms c200 s 5s s200 c", "silent,acked 0s-5s; silent,acked 5.1s-10.1s"},
		{"A call that TCP does not resend has arrived.", mounted + "c200 5s s200 c", "silent 0s-5s"},
		{"The capture's first call can hang, before it has shown any reply.", "c200 1m {s200 c|tick}", "{silent 0s-1m0s|}"},
		{"It goes on until the capture ends.", mounted + "c200 s {10m|0s} tick", "{silent,acked 0s-|}"},
		{"With no call, a silence is nothing.", mounted + "1m c200 1ms s200 c", ""},
		{"An answered probe shows that the server's TCP is alive.", mounted + "c200 s {1s|900ms} c,probe s 4s s200 c", "{silent,acked,alive 0s-5s|silent,acked 0s-4.9s}"},
		{"A client with its window shut holds the reply up itself.", mounted + "c200 s c,win={0|1} 5s c s200 c", "{|silent,acked 0s-5s}"},
		{"A server with its window shut is stalled.", mounted + "c1000+ s,win=0 {5s|2s} s c1000 1ms s200 c", "{shut 0s-5s|}"},
		{"A long reply that keeps moving is no stall.", mounted + "c200 s 2s s1000+ c 2s s1000+ c 2s s1000 c", ""},
		{"Nor is a long call whose ACKs keep coming.", mounted + "c1000+ c1000+ c1000 2s s,behind=2000 2s s,behind=1000 2s s200 c", ""},
		{"But later calls that move do not excuse one that has arrived.", mounted + "c200 s 1s c1000+ s 1s c1000+ s 1s c1000 s 1s s200 s200 c", "silent,acked,alive 0s-4s"},
		{"A queue that moves is no stall.", mounted + "c200 c200 c200 s 2s s200 c 2s s200 c {2s|4s} s200 c", "{|silent,acked 4s-8s}"},
		{"A capture that missed the time in between shows no stall.", mounted + "c200 s 1ms s200,lost c200,lost 5s {c200 1ms s200 s200|s200,lost c200 1ms s200} c", "{|}"},
		{"A capture that lost the reply shows none.", mounted + "c200 1ms s200,lost c 1m tick", ""},
		{"It goes on if the client gives up and starts afresh.", mounted + "c200 s 5s c,rst port=801 c,syn s,syn c c200 s 500ms tick 1500ms tick 3s s200 c", "silent,acked,disconnected 0s-10s"},
		{"It ends when the client gives up.", mounted + "c200 s 5s c,rst 500ms tick 1m tick", "silent,acked,disconnected 0s-5s"},
	})
}

func TestRulesOfANetworkOutage(t *testing.T) {
	checkOutageRules(t, []rule{
		{"A call is resent with no ACK.", mounted + "c200" + resends("c200,back=200") + "s200 c", "silent,resent,to-server 0s-4s"},
		{"A reply is, which a capture on the server sees.", mounted + "c200 1ms s200" + resends("s200,back=200") + "c", "resent,to-client 0s-4s"},
		{"It lasts until the lost reply is resent.", mounted + "c200 1ms s200,lost" + resends("c200,back=200,behind=200") + "s 1500ms s200,back=200 c",
			"silent,acked,alive,missing,resent,to-server,to-client 0s-5.5s"},
		{"Resends that soon have an ACK are a loss.", mounted + "c200 200ms c200,back=200 400ms c200,back=200 800ms c200,back=200 s200 c 5s tick", ""},
		{"One resend is none, unless it comes as late as a later one would.", mounted + "c200 1ms s200 {4s|200ms} s200,back=200 3s tick", "{resent,to-client 0s-|}"},
		{"A mirror's copies are no resends.", mounted + "c200 1ms s200 {99ms|100ms} s200,back=200 {1ms|100ms} s200,back=200 5s tick", "{|resent,to-client 0s-}"},
		{"The capture can begin in the outage.", "c200 7s c200,back=200 14s c200,back=200 1s tick", "silent,resent,to-server 0s-"},
		{"New data shows ACKs that the capture lacks.", "c200 200ms c200,back=200 400ms c200,back=200 {c200|0s} 3s tick", "{|silent,resent,to-server 0s-}"},
		{"It ends with the last resend if the next is overdue.", mounted + "c200 1ms s200" + resends("s200,back=200") + "{16s|14s} tick", "resent,to-client 0s-{3s|}"},
		{"A probe with no answer shows that it was the network all along.", mounted + "c200 s 5s c,probe {4s|2s} tick", "silent,acked{,probes,to-server|} 0s-"},
		{"A stall that was proven stays one.", mounted + "c200 s 5s c,probe s 5s c,probe 4s tick", "silent,acked,alive 0s-5s; silent,acked,alive,probes,to-server 5s-"},
		{"A reply breaks off.", mounted + "c200 1ms s1000+ c 5s s1000 c", "silent,acked,broken,to-client 0s-5s"},
		{"That is a stall if the server's TCP is heard.", mounted + "c200 1ms s1000+ c 1s c,probe s 4s s1000 c", "silent,acked,alive 0s-5s"},
		{"A call breaks off.", mounted + "c1000+ s {5s|2s} c1000 1ms s200 c", "{broken,to-server 0s-5s|}"},
		{"Data that was sent does not arrive.", bulk + "c200 1ms s2000,lost s c,behind=2000 5s s2000,back=2000 c", "silent,acked,missing,to-client 0s-5s"},
		{"SYNs have no answer.", "c,syn 1s c,syn 2s c,syn 1s {tick|s,syn c}", "syns,to-server,disconnected 0s-{|4s}"},
		{"One SYN is no outage.", "c,syn {0s|1s} c,syn 5s tick", "{|syns,to-server,disconnected 0s-}"},
		{"Two are one, however soon the capture ends.", "c,syn 1s c,syn", "syns,to-server,disconnected 0s-"},
		{"One lost SYN is none either.", "c,syn 1s c,syn s,syn c 5s tick", ""},
		{"It ends when the client stops trying.", "c,syn 1s c,syn 2s c,syn 1m tick", "syns,to-server,disconnected 0s-3s"},
		{"Resends and then SYNs are one outage.", mounted + "c200" + resends("c200,back=200") + "c,rst port=801 c,syn 1s c,syn 2s c,syn 1s tick",
			"silent,resent,syns,to-server,disconnected 0s-"},
	})
}

func TestRulesOfABlackHole(t *testing.T) {
	large := resends("c1448,back=1448")
	checkOutageRules(t, []rule{
		{"A large packet is resent, and none as large has passed.", "{" + mounted + "|" + bulk + "} c1448" + large + "tick", "silent,resent{,small|},to-server 0s-{ 1488B|}"},
		{"Every path carries 1,280 bytes.", mounted + "c{1244|1240}" + resends("c{1244|1240},back={1244|1240}") + "tick", "silent,resent{,small|},to-server 0s-{ 1284B|}"},
		{"Large ones passed before, but now the receiver is heard among the resends.",
			bulk + "c1448 200ms c1448,back=1448 {1ms s,behind=1448|0s} 400ms c1448,back=1448 800ms c1448,back=1448 {0s|s,behind=1448} 1600ms c1448,back=1448 1s tick",
			"silent{|,alive},resent{,small|},to-server 0s-{ 1488B|}"},
		{"A receiver that resends too shows that one direction is dead.",
			mounted + "c200 1ms s200,lost c1448,behind=200" + resends("c1448,back=1448,behind=200 s200,back=200,behind=1448") + "tick",
			"silent,alive,resent,to-server,to-client 0s-"},
		{"The receiver's capture sees only the gap.", mounted + "c200 1ms s{2000|1000},lost s 5s tick", "silent,acked,missing{,small|},to-client 0s-{ 0B|}"},
		{"Large ones passed before, but the sender is heard long into the gap.", bulk + "c200 1ms s2000,lost s 3100ms s {4s|2s} tick", "silent,acked,alive,missing{,small|},to-client 0s-{ 0B|}"},
		{"The stream gives up the gap after a minute, and the outage goes on.", mounted + "c200 1ms s2000+,lost s200 2m tick", "silent,acked,missing,small,to-client 0s- 0B"},
	})
}

func TestRulesOfARefusal(t *testing.T) {
	const refusal = "c,syn s,rst "
	checkOutageRules(t, []rule{
		{"A refusal needs no length.", refusal + "{0s|1m} tick", "disconnected,refused 0s-{|0s}"},
		{"It begins with the end of a connection that had calls.", mounted + "{c200|0s} s,rst 2s port=801 " + refusal + "3s port=802 c,syn s,syn c", "disconnected,refused {0s|2s}-5s"},
		{"A stall before it is an outage of its own.", mounted + "c200 s 5s s,rst port=801 " + refusal + "3s port=802 c,syn s,syn c", "silent,acked 0s-5s; disconnected,refused 5s-8s"},
		{"A gap takes 0.1 s.", mounted + "c200 s,rst {100ms|99ms} port=801 c,syn s,syn c", "{disconnected 0s-100ms|}"},
		{"A first connection that is only far is no gap.", "c,syn 300ms s,syn c", ""},
	})
}

func TestACallHangsWhileOthersAreAnswered(t *testing.T) {
	for _, c := range []struct {
		rule   string
		others string // their client
		took   time.Duration
		want   string
	}{
		{"quick replies do not excuse it", otherPort, 290 * time.Millisecond, "silent,others 0s-20s"},
		{"slow ones do, until it has waited ten times as long", otherPort, 450 * time.Millisecond, "silent,others 4.5s-20s"},
		{"slow ones to another client do too", "192.0.2.12:800", 2200 * time.Millisecond, ""},
		{"quick ones to another do not", "192.0.2.12:800", 290 * time.Millisecond, "silent 0s-20s"},
	} {
		t.Run(c.rule, func(t *testing.T) {
			s := wiretest.New()
			s.Think = 0
			hung, other := s.TCP(client, server).Handshake(), s.TCP(c.others, server).Handshake()
			getattr(hung, wiretest.Latency(20*time.Second), wiretest.NoWait)
			for s.Now() < wiretest.Start+int64(18*time.Second) {
				getattr(other, wiretest.Latency(c.took))
			}
			got := track(t, withHeartbeats(s.Packets())).outages()
			if got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestAStallGoesOnAcrossANewConnection(t *testing.T) {
	s := wiretest.New()
	tcp := s.TCP(client, server).Handshake()
	call := getattr(tcp, wiretest.NoReply)
	s.Sleep(5 * time.Second)
	tcp.Reset()
	tcp.Reconnect()
	call.Resend()
	s.Sleep(5 * time.Second)
	call.Reply()
	checkOutages(t, s.Packets(), "silent,alive 0s-10s")
}

func TestAStallOverUDPTakesTwoResends(t *testing.T) {
	for resends, want := range map[int]string{1: "", 2: "udp 0s-7s"} {
		s := wiretest.New()
		udp := s.UDP(client, server)
		getattr(udp)
		call := getattr(udp, wiretest.NoReply)
		for range resends {
			s.Sleep(time.Second)
			call.Resend()
		}
		s.Sleep(time.Duration(7-resends) * time.Second)
		call.Reply()
		checkOutages(t, s.Packets(), want)
	}
}

func TestPacketsOfAnOutageAreNotOtherTraffic(t *testing.T) {
	for script, other := range map[string]int{"c,syn 1s c,syn": 0, "c,syn s,syn c": 1} {
		if h := track(t, wiretest.Script(script, origins[0])).health; len(h.Other) != other {
			t.Errorf("%s: the other traffic is %v", script, h.Other)
		}
	}
}
