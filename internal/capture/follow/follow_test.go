package follow

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture"
)

const leftOut = "first calls on port 20048"

func TestOnlyTheProgramsOfNFSAreFollowed(t *testing.T) {
	for name, c := range map[string]struct {
		call []byte
		want bool
	}{
		"MOUNT":             {mountCall, true},
		"NLM":               {callTo(decode.NLM, 4, 2), true},
		"statd":             {callTo(statd, 1, 6), true},
		"NFS":               {callTo(decode.NFS, 3, 1), true},
		"NFSACL":            {callTo(decode.NFSACL, 3, 1), true},
		"callback":          {callTo(0x40000000, 1, 1), true},
		"callback, 4":       {callTo(0x5fffffff, 4, 0), true},
		"another version":   {callTo(0x40000000, 2, 1), false},
		"another procedure": {callTo(0x40000000, 1, 2), false},
		"a scanner's probe": {callTo(decode.Portmap, 2, 0), false},
		"NIS":               {callTo(100004, 1, 1), false},
		"half a header":     {mountCall[:24], false},
	} {
		for _, ends := range [][2]string{{"192.0.2.11:800", "192.0.2.1:20048"}, {"[2001:db8::b]:800", "[2001:db8::1]:20048"}} {
			t.Run(name, func(t *testing.T) {
				tcp, udp := &script{unwanted: !c.want}, &script{unwanted: !c.want}
				tcp.between(ends[0], ends[1]).exchange(c.call)
				udp.between(ends[0], ends[1]).udp(client, c.call)
				udp.between(ends[0], ends[1]).udp(server, reply)
				for _, s := range []*script{tcp, udp} {
					s.check(t, "")
					if got := fmt.Sprint(s.filters); (got == "[[2049 111 20048]]") != c.want {
						t.Errorf("the filters are %s", got)
					}
				}
			})
		}
	}
}

func TestAWholeConnectionPassesInItsPlace(t *testing.T) {
	long := record(append(slices.Clone(reply), make([]byte, 100)...))
	for name, play := range map[string]func(*conn){
		"closed": func(c *conn) {
			c.exchange(mountCall)
			c.tcp(client, fin, nil)
			c.tcp(server, fin, nil)
			c.tcp(client, 0, nil)
		},
		"hung on its first call": func(c *conn) {
			c.tcp(server, syn, nil)
			c.tcp(client, 0, record(mountCall))
		},
		"a reply after the filter has changed": func(c *conn) {
			c.tcp(client, 0, record(mountCall))
			c.wait(3 * lag)
			c.tcp(server, 0, record(reply))
		},
		"two calls in a segment": func(c *conn) {
			c.tcp(client, 0, slices.Concat(record(mountCall), record(mountCall)))
			c.tcp(server, 0, record(reply))
		},
		"a reply in pieces": func(c *conn) {
			c.tcp(client, 0, record(mountCall))
			c.tcp(server, 0, long[:4])
			c.tcp(server, 0, long[4:50])
			c.tcp(server, 0, long[50:])
		},
		"padded by Ethernet": func(c *conn) {
			c.exchange(mountCall)
			p := c.tcp(client, fin, nil)
			p.Data = append(p.Data, 0, 0, 0, 0, 0, 0)
			c.want[len(c.want)-1] = *p
		},
		"no length, as from offloading": func(c *conn) {
			clear(c.tcp(client, 0, record(mountCall)).Data[2:4])
			c.tcp(server, 0, record(reply))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := new(script)
			s.nfsd().exchange(mountCall)
			play(s.mountd())
			s.nfsd().exchange(mountCall)
			s.check(t, "")
		})
	}
}

func TestAConnectionThatMayLackDataIsLeftOut(t *testing.T) {
	for name, play := range map[string]func(*conn){
		"half a reply":            func(c *conn) { c.tcp(server, 0, record(reply)[:20]) },
		"half a mark":             func(c *conn) { c.tcp(server, 0, record(reply)[:2]) },
		"a first fragment":        func(c *conn) { c.tcp(server, 0, append(words(uint32(len(reply))), reply...)) },
		"half a call":             func(c *conn) { c.exchange(mountCall); c.tcp(client, 0, record(mountCall)[:30]) },
		"a gap before data":       func(c *conn) { c.unseen(server, 9); c.tcp(server, 0, record(reply)) },
		"a gap before a FIN":      func(c *conn) { c.unseen(server, 9); c.tcp(server, fin, nil) },
		"a gap that an ACK shows": func(c *conn) { c.unseen(client, 9); c.tcp(server, 0, record(reply)) },
		"sent again": func(c *conn) {
			c.tcp(server, 0, record(reply))
			c.unseen(server, -len(record(reply)))
			c.tcp(server, 0, record(reply))
		},
		"cut after a record": func(c *conn) {
			p := c.tcp(server, 0, slices.Concat(record(reply), record(reply)))
			p.Data = p.Data[:len(p.Data)-len(record(reply))]
		},
		"nothing from the server": func(*conn) {},
	} {
		t.Run(name, func(t *testing.T) {
			s := &script{unwanted: true}
			c := s.mountd()
			c.tcp(client, 0, record(mountCall))
			play(c)
			s.unwanted = false
			s.between("192.0.2.12:800", "192.0.2.1:20048").exchange(mountCall)
			s.nfsd().exchange(mountCall)
			s.wait(2*lag + patience)
			c.tcp(server, 0, []byte("From now on, the filter passes it all."))
			s.check(t, leftOut)
		})
	}
}

func TestTheWaitForAServerDoesNotCostTheOtherConnections(t *testing.T) {
	s := &script{unwanted: true}
	s.mountd().tcp(client, 0, record(mountCall))
	s.unwanted = false
	s.between("192.0.2.12:800", "192.0.2.1:20048").exchange(mountCall)
	s.wait(2 * lag)
	for nfsd, data := s.nfsd(), make([]byte, 60_000); len(s.want) < maxHeld/len(data)+10; {
		nfsd.tcp(client, 0, data)
	}
	s.check(t, leftOut)
}

func TestACutDatagramIsLeftOutWithItsCall(t *testing.T) {
	s := &script{unwanted: true}
	s.mountd().udp(client, mountCall)
	p := s.mountd().udp(server, reply)
	p.Data = p.Data[:len(p.Data)-4]
	s.check(t, leftOut)
}

func TestACallWithoutItsMarkStillShowsThePort(t *testing.T) {
	s := &script{unwanted: true}
	c := s.mountd()
	c.tcp(client, 0, record(mountCall)[:markSize])
	c.tcp(client, 0, mountCall)
	c.tcp(server, 0, record(reply))
	s.unwanted = false
	s.wait(2 * lag)
	c.exchange(mountCall)
	s.check(t, leftOut)
}

func TestATrialLastsUntilTheFilterHasItsLatestPort(t *testing.T) {
	s := new(script)
	s.between("192.0.2.11:801", "192.0.2.1:4045").exchange(mountCall)
	s.time += lag / 2
	s.unwanted = true
	c := s.mountd()
	c.exchange(mountCall)
	s.time += lag + disorder/2
	c.tcp(client, 0, record(mountCall)[:30])
	s.check(t, leftOut)
}

func TestAHandshakeComesOnlyInOrderAndBeforeItsOwnCall(t *testing.T) {
	for name, between := range map[string]func(*script){
		"too late": func(s *script) { s.wait(2 * disorder) },
		"replaced": func(s *script) { s.between("192.0.2.12:800", "192.0.2.1:20048").tcp(server, syn, nil) },
	} {
		t.Run(name, func(t *testing.T) {
			s := &script{unwanted: true}
			c := s.mountd()
			c.tcp(server, syn, nil)
			between(s)
			s.unwanted = false
			c.exchange(mountCall)
			s.check(t, "")
		})
	}
}

func TestOtherTrafficOnAFollowedPortStaysOut(t *testing.T) {
	s := new(script)
	s.mountd().exchange(mountCall)
	s.wait(2 * lag)
	s.between("192.0.2.11:801", "192.0.2.2:20048").tcp(client, 0, record(mountCall)) // A second server needs no trial.
	s.between("192.0.2.11:802", "192.0.2.1:111").tcp(client, syn, nil)
	s.between("192.0.2.11:803", "192.0.2.1:22").udp(client, nil).Data[7] = 1 // a later fragment
	s.unwanted = true
	s.between("192.0.2.11:20048", "192.0.2.1:443").tcp(client, 0, []byte("a secret"))
	s.mountd().udp(client, []byte("another protocol"))
	s.between("192.0.2.11:804", "192.0.2.1:0").udp(client, mountCall)
	s.check(t, "")
	if len(s.filters) != 1 {
		t.Errorf("the filters are %v", s.filters)
	}
}

func TestTimePassesAmongUnwantedPackets(t *testing.T) {
	s := &script{unwanted: true}
	for range 100 {
		s.time += 10 * ms
		s.between("192.0.2.11:800", "192.0.2.1:443").tcp(client, fin, nil)
	}
	if got := s.check(t, ""); len(got) < 8 || len(got) > 10 || got[len(got)-1] > s.time-beat {
		t.Errorf("a second has the heartbeats %v", got)
	}
}

func TestATrialEndsWhenTheClockIsSetBack(t *testing.T) {
	s := new(script)
	s.mountd().exchange(mountCall)
	s.wait(-2 * clockStep)
	s.wait(beat)
	if err := s.follow().Next(new(capture.Packet)); err != nil || len(s.packets) != 1 {
		t.Errorf("%v, with %d packets still to read", err, len(s.packets))
	}
}

func TestAFullTrialGivesUpOnlyItsOwnPorts(t *testing.T) {
	s := &script{unwanted: true}
	c := s.mountd()
	c.exchange(mountCall)
	s.unwanted = false
	const size = 60000
	for range maxHeld/size + 5 {
		s.nfsd().tcp(client, 0, make([]byte, size))
	}
	s.unwanted = true
	s.between("192.0.2.11:801", "192.0.2.1:4045").exchange(mountCall)
	s.unwanted = false
	s.wait(2 * lag)
	c.exchange(mountCall)
	s.check(t, "first calls on 2 ports, such as 20048,")
}

func TestItSaysWhatItCannotFollow(t *testing.T) {
	t.Run("ports", func(t *testing.T) {
		s := new(script)
		for i := range maxPorts + 2 {
			s.unwanted = i >= maxPorts
			s.between("192.0.2.11:800", fmt.Sprint("192.0.2.1:", 30000+i)).udp(client, mountCall)
		}
		s.check(t, fmt.Sprint("cannot see the calls on port ", 30000+maxPorts))
	})
	t.Run("services", func(t *testing.T) {
		s := new(script)
		for i := range maxServices + 1 {
			s.unwanted = i == maxServices
			s.between("[2001:db8::b]:800", fmt.Sprintf("[2001:db8:1::%x:%x]:20048", i>>16, i&0xffff)).udp(client, mountCall)
		}
		s.check(t, "services are followed already")
	})
	t.Run("the kernel refuses", func(t *testing.T) {
		s := &script{unwanted: true, filterError: errors.New("no memory")}
		s.mountd().exchange(mountCall)
		s.mountd().exchange(mountCall)
		s.check(t, "port 20048, or on any port found later (no memory)")
		if len(s.filters) != 1 {
			t.Errorf("it tried %d times", len(s.filters))
		}
	})
}

// steady is a ring that gives one packet for ever.
type steady struct {
	script
	packet capture.Packet
}

func (s *steady) Next(p *capture.Packet) error {
	*p = s.packet
	return nil
}

func TestAPacketOutsideATrialAllocatesNothing(t *testing.T) {
	s := &steady{packet: *new(script).nfsd().tcp(client, 0, record(mountCall))}
	f, p := New(s, []uint16{2049}, nil), new(capture.Packet)
	if allocs := testing.AllocsPerRun(100, func() { _ = f.Next(p) }); allocs != 0 {
		t.Errorf("%v allocations", allocs)
	}
}

// FuzzFollow checks that whatever comes out went in, and in that order.
func FuzzFollow(f *testing.F) {
	s := new(script)
	c := s.mountd()
	c.tcp(server, syn, nil)
	c.exchange(mountCall)
	s.between("[2001:db8::b]:800", "[2001:db8::1]:4045").udp(client, mountCall)
	f.Add(s.packets[0].Data, s.packets[1].Data, s.packets[2].Data)
	f.Add(s.packets[3].Data, s.packets[1].Data, s.packets[3].Data)
	f.Fuzz(func(t *testing.T, a, b, c []byte) {
		s := new(script)
		for _, data := range [][]byte{a, b, c} {
			s.add(data)
		}
		rest, source := s.packets, s.follow()
		for p := new(capture.Packet); source.Next(p) == nil; {
			at := slices.IndexFunc(rest, func(in capture.Packet) bool { return slices.Equal(in.Data, p.Data) && in.Time == p.Time })
			var seg segment
			switch {
			case seg.parse(p) && seg.flags&syn != 0: // A handshake may come a little late.
			case at < 0:
				t.Fatalf("%x is new, or out of order", p.Data)
			default:
				rest = rest[at+1:]
			}
		}
	})
}
