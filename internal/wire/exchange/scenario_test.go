package exchange

import (
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

const (
	client, otherPort = "192.0.2.11:800", "192.0.2.11:801"
	server            = "192.0.2.1:2049"
	windowAt          = 48 // in an Ethernet frame with IPv4
)

type packets = []capture.Packet

// scene is a capture with a TCP connection whose handshake it does not hold.
type scene struct {
	*wiretest.Capture
	tcp *wiretest.Conn
}

func getattr(c *wiretest.Conn, options ...wiretest.Option) *wiretest.Call {
	return c.Call(wiretest.NFS, 3, 1, wiretest.XDR("a handle"), wiretest.XDR(70), options...)
}

func write(c *wiretest.Conn, size int, options ...wiretest.Option) *wiretest.Call {
	args := wiretest.XDR("a handle", uint64(0), size, 0, make([]byte, size))
	return c.Call(wiretest.NFS, 3, 7, args, wiretest.XDR(70, 0, 0), options...)
}

// idle lets time pass, and ends with a heartbeat.
func (s scene) idle(d time.Duration) packets {
	s.Sleep(d)
	return append(s.Packets(), capture.Packet{Time: s.Now()})
}

func twice(all packets) (doubled packets) {
	for _, p := range all {
		doubled = append(doubled, p, p)
	}
	return doubled
}

var scenarios = map[string]struct {
	build  func(s scene) packets
	story  string
	health Health
}{
	"no SYN": {func(s scene) packets {
		getattr(s.tcp)
		return s.Packets()
	}, "call reply", Health{TCPConnections: 1}},

	"calls both ways": {func(s scene) packets {
		getattr(s.tcp)
		s.tcp.Receive(s.tcp.Record(s.tcp.CallMessage(7, 0x40000000, 1, 0, nil)))
		s.tcp.Send(s.tcp.Record(wiretest.ReplyMessage(7, nil)))
		return s.Packets()
	}, "call reply call reply", Health{TCPConnections: 1}},

	"mirrored over TCP": {func(s scene) packets {
		getattr(s.tcp.Handshake())
		return twice(s.Packets())
	}, "call reply", Health{TCPConnections: 1, Duplicates: 2}},

	"mirrored over UDP": {func(s scene) packets {
		getattr(s.UDP(client, server))
		return twice(s.Packets())
	}, "call reply", Health{UDPConnections: 1, Duplicates: 1, DuplicateReplies: 1}},

	"reordered": {func(s scene) packets {
		getattr(s.tcp)
		write(s.tcp, 4000)
		all := s.Packets()
		all[2], all[3] = all[3], all[2]
		return all
	}, "call reply call reply", Health{TCPConnections: 1, Reordered: 1}},

	"resent by TCP": {func(s scene) packets {
		s.tcp.SetSeq(1000, 1000)
		call := getattr(s.tcp, wiretest.NoReply)
		s.Sleep(200 * time.Millisecond)
		s.tcp.SetSeq(1000, 1000)
		call.Resend()
		call.Reply()
		return s.Packets()
	}, "call reply+resent", Health{TCPConnections: 1, Resent: 1}},

	"a shut window": {func(s scene) packets {
		getattr(s.tcp)
		all := s.Packets()
		clear(all[1].Data[windowAt : windowAt+2])
		getattr(s.tcp)
		getattr(s.tcp)
		return append(all, s.Packets()[2:]...)
	}, "call reply call reply+shut call reply", Health{TCPConnections: 1, ZeroWindows: 1}},

	"resent over UDP, before and after the reply": {func(s scene) packets {
		call := getattr(s.UDP(client, server), wiretest.NoReply)
		for range 2 {
			s.Sleep(time.Second)
			call.Resend()
			call.Reply()
		}
		return s.Packets()
	}, "call resend reply resend+answered", Health{UDPConnections: 1, DuplicateReplies: 1}},

	"answered calls resent in order, long after": {func(s scene) packets {
		first, second := getattr(s.tcp, wiretest.XID(1)), getattr(s.tcp, wiretest.XID(2))
		getattr(s.tcp, wiretest.XID(4000))
		getattr(s.tcp, wiretest.XID(8000))
		first.Resend()
		second.Resend()
		return s.Packets()
	}, "call reply call reply call reply call reply resend+answered resend+answered", Health{TCPConnections: 1}},

	"an old XID with new arguments": {func(s scene) packets {
		getattr(s.tcp, wiretest.XID(5))
		s.tcp.Call(wiretest.NFS, 3, 1, wiretest.XDR("another"), wiretest.XDR(70), wiretest.XID(5))
		return s.Packets()
	}, "call reply call reply", Health{TCPConnections: 1}},

	"one XID on two live connections": {func(s scene) packets {
		getattr(s.tcp, wiretest.XID(5), wiretest.NoWait)
		getattr(s.TCP(otherPort, server), wiretest.XID(5), wiretest.NoWait)
		return s.Packets()
	}, "call call reply reply", Health{TCPConnections: 2}},

	"a reconnect from the same port": {func(s scene) packets {
		call := getattr(s.tcp.Handshake(), wiretest.NoReply)
		s.tcp.Reset()
		s.Sleep(7 * time.Second)
		s.tcp.Reconnect()
		call.Resend()
		call.Reply()
		return s.Packets()
	}, "call outage+server(7s) resend+moved reply", Health{TCPConnections: 2}},

	"a reconnect from another port": {func(s scene) packets {
		getattr(s.tcp.Handshake(), wiretest.NoReply, wiretest.XID(5))
		s.tcp.Reset()
		s.Sleep(3 * time.Second)
		getattr(s.TCP(otherPort, server).Handshake(), wiretest.XID(5))
		return s.Packets()
	}, "call outage+server(3s) resend+moved reply", Health{TCPConnections: 2}},

	"a half-sent call on a connection that dies silently": {func(s scene) packets {
		write(s.tcp.Handshake(), 4000, wiretest.NoReply, wiretest.XID(5))
		s.Sleep(30 * time.Second)
		write(s.TCP(otherPort, server).Handshake(), 4000, wiretest.XID(5))
		return slices.Delete(s.Packets(), 4, 6)
	}, "call resend+moved reply", Health{TCPConnections: 2}},

	"a start in file data that holds a call, and then a gap": {func(s scene) packets {
		copied := s.tcp.Record(s.tcp.CallMessage(9, wiretest.NFS, 3, 1, wiretest.XDR("a handle")))
		s.tcp.Send(append(copied, make([]byte, 1000)...))
		getattr(s.tcp)
		all := s.Packets()
		all[0].Data = all[0].Data[:54+len(copied)]
		return all
	}, "call reply", Health{TCPConnections: 1, CutPackets: 1, SnapLength: 54 + 84, PassedBytes: 80}},

	"a first call that only its reply vouches for": {func(s scene) packets {
		write(s.tcp, 2000)
		return slices.Delete(s.Packets(), 1, 2)
	}, "call reply", Health{TCPConnections: 1, Holes: 1}},

	"an idle disconnect is no outage": {func(s scene) packets {
		getattr(s.tcp.Handshake())
		s.tcp.Close()
		s.Sleep(time.Minute)
		s.tcp.Reconnect()
		getattr(s.tcp)
		return s.Packets()
	}, "call reply hangup call reply", Health{TCPConnections: 2}},

	"a reply before its call": {func(s scene) packets {
		getattr(s.tcp)
		all := s.Packets()
		all[0].Data, all[1].Data = all[1].Data, all[0].Data
		all[0].Length, all[1].Length = all[1].Length, all[0].Length
		return all
	}, "call reply+first", Health{TCPConnections: 1}},

	"a lost call": {func(s scene) packets {
		for range 3 {
			getattr(s.tcp)
		}
		return slices.Delete(s.Packets(), 2, 3)
	}, "call reply call reply", Health{TCPConnections: 1, Holes: 1, RepliesWithoutCall: 1}},

	"a lost reply": {func(s scene) packets {
		getattr(s.tcp)
		getattr(s.tcp)
		getattr(s.tcp)
		return slices.Delete(s.idle(11*time.Second), 3, 4)
	}, "call reply call call reply lost tick", Health{TCPConnections: 1, Holes: 1}},

	"a call that no mount waits for is given up after three minutes": {func(s scene) packets {
		s.tcp.Handshake().Call(wiretest.Portmap, 2, 0, nil, nil, wiretest.NoReply)
		return append(s.idle(179*time.Second), capture.Packet{Time: s.Now() + 2e9})
	}, "call tick unanswered tick", Health{TCPConnections: 1}},

	"a reply after an hour": {func(s scene) packets {
		getattr(s.tcp.Handshake(), wiretest.Latency(time.Hour))
		return s.idle(time.Second)
	}, "call reply outage(1h0m0s) tick", Health{TCPConnections: 1}},

	"a call that is not resent on the next connection is given up after 30 s": {func(s scene) packets {
		getattr(s.tcp.Handshake(), wiretest.NoReply)
		s.tcp.Reset()
		s.Sleep(10 * time.Millisecond)
		getattr(s.TCP(otherPort, server).Handshake())
		return append(s.idle(29*time.Second), capture.Packet{Time: s.Now() + 2e9})
	}, "call call reply tick unanswered tick", Health{TCPConnections: 2}},

	"one stamp leaps ahead": {func(s scene) packets {
		getattr(s.tcp)
		getattr(s.tcp)
		all := s.Packets()
		all[1].Time += 1 << 40
		return all
	}, "call reply call reply", Health{TCPConnections: 1, ClockSteps: 1}},

	"a mount's NULL from an unprivileged port": {func(s scene) packets {
		s.TCP("192.0.2.11:1024", server).Call(wiretest.NFS, 3, 0, nil, nil)
		s.TCP("192.0.2.11:1023", server).Call(wiretest.NFS, 3, 0, nil, nil)
		return s.Packets()
	}, "call+high reply call reply", Health{TCPConnections: 2}},

	"cut off": {func(s scene) packets {
		getattr(s.tcp.Handshake(), wiretest.NoReply)
		return s.Packets()
	}, "call cutoff", Health{TCPConnections: 1}},

	"one direction": {func(s scene) packets {
		getattr(s.tcp)
		getattr(s.tcp, wiretest.NoReply)
		return slices.Delete(s.idle(6*time.Second), 1, 2)
	}, "call call lost lost tick", Health{TCPConnections: 1, OneDirection: 1}},

	"a one-way lock call": {func(s scene) packets {
		s.tcp.Handshake().Call(100021, 4, 10, nil, nil, wiretest.NoReply)
		return s.idle(2 * time.Second)
	}, "call lost tick", Health{TCPConnections: 1}},

	"a short snap length": {func(s scene) packets {
		write(s.tcp, 1000)
		s.tcp.Call(wiretest.NFS, 3, 3, wiretest.XDR("a handle", make([]byte, 200)), wiretest.XDR(2, 0))
		all := s.Packets()
		for i := range all {
			all[i].Data = all[i].Data[:min(len(all[i].Data), 256)]
		}
		return all
	}, "call reply call+cut reply", Health{TCPConnections: 1, CutPackets: 2, SnapLength: 256}},

	"the clock steps back": {func(s scene) packets {
		getattr(s.tcp)
		all := s.Packets()
		all[1].Time -= int64(time.Hour)
		return all
	}, "call reply", Health{TCPConnections: 1, ClockSteps: 1}},

	"not RPC": {func(s scene) packets {
		s.TCP("192.0.2.11:2049", "192.0.2.1:80").Handshake().Send([]byte("GET / HTTP/1.1\r\n\r\n"))
		s.UDP(client, "192.0.2.1:53").Send(make([]byte, 40))
		return s.Packets()
	}, "", Health{Other: []Other{{true, 80, 4}, {false, 53, 1}}}},

	"TLS on the NFS port": {func(s scene) packets {
		s.tcp.Send([]byte{23, 3, 3, 0, 2, 9, 9})
		return s.Packets()
	}, "", Health{TLSPackets: 1}},

	"TLS after a probe": {func(s scene) packets {
		c := s.TCP(client, "192.0.2.1:20049")
		c.Send(c.Record(wiretest.XDR(1, 0, 2, wiretest.NFS, 4, 0, 7, 0, 0, 0)))
		c.Receive(c.Record(wiretest.XDR(1, 1, 0, 0, "STARTTLS", 0)))
		c.Send([]byte{22, 3, 1, 0, 2, 9, 9})
		c.Receive([]byte("the middle of a TLS record"))
		return s.Packets()
	}, "call reply", Health{TCPConnections: 1, TLSPackets: 2}},
}

func TestScenarios(t *testing.T) {
	ignored := cmpopts.IgnoreFields(Health{}, "Packets", "Bytes", "First", "Last", "LostBytes")
	for name, test := range scenarios {
		t.Run(name, func(t *testing.T) {
			c := wiretest.New()
			r := track(t, test.build(scene{c, c.TCP(client, server)}))
			if got := r.story(); got != test.story {
				t.Errorf("got  %s\nwant %s", got, test.story)
			}
			if diff := cmp.Diff(test.health, r.health, ignored); diff != "" {
				t.Errorf("health (-want +got):\n%s", diff)
			}
		})
	}
}

func TestTimesAndFrames(t *testing.T) {
	c := wiretest.New()
	write(c.TCP(client, server).Handshake(), 4000)
	all := c.Packets()
	for i := range all {
		all[i].Time = int64(i+1) * 1000
	}
	r := track(t, all)
	call, reply := r.Messages[0], r.Messages[1]
	if call.FirstFrame != 4 || call.Frame != 6 || call.Time != 4000 || call.Skipped != 1 || call.Size-call.Length != 4000 {
		t.Errorf("the call is %+v", call)
	}
	if reply.Frame != 7 || reply.Time != 7000 || reply.Passage.Callee.Trip != 1 {
		t.Errorf("the reply is %+v", reply)
	}
}
