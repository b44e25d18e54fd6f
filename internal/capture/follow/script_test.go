package follow

import (
	"encoding/binary"
	"errors"
	"io"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture"
)

const (
	ms = int64(time.Millisecond)
	// lag is how long after its stamp the script's packet is read.
	lag = 80 * ms
	fin = 0x01
)

func words(values ...uint32) (b []byte) {
	for _, value := range values {
		b = binary.BigEndian.AppendUint32(b, value)
	}
	return b
}

func callTo(program decode.Program, version, procedure uint32) []byte {
	return words(7, 0, 2, uint32(program), version, procedure, 0, 0, 0, 0)
}

func record(message []byte) []byte {
	return append(words(lastFragment|uint32(len(message))), message...)
}

var (
	mountCall = callTo(decode.Mount, 3, 1)
	reply     = words(7, 1, 0, 0, 0, 0)
)

// script plays the ring. Its packets are a microsecond apart, and it notes which of them should come out.
type script struct {
	packets, want []capture.Packet
	time          int64
	unwanted      bool // The packets that are added now should not come out.
	filters       [][]uint16
	filterError   error
}

func (s *script) add(data []byte) *capture.Packet {
	s.time += 1000
	s.packets = append(s.packets, capture.Packet{Data: data, Length: len(data), Time: s.time})
	if !s.unwanted && data != nil {
		s.want = append(s.want, s.packets[len(s.packets)-1])
	}
	return &s.packets[len(s.packets)-1]
}

// wait lets time pass, with a heartbeat at its end.
func (s *script) wait(d int64) {
	s.time += d
	s.add(nil)
}

// Next uses one buffer for all packets, as the ring may.
func (s *script) Next(p *capture.Packet) error {
	clear(p.Data)
	if len(s.packets) == 0 {
		return io.EOF
	}
	*p, s.packets = clone(&s.packets[0]), s.packets[1:]
	s.time = p.Time
	return nil
}

func (*script) Stats() capture.Stats { return capture.Stats{} }
func (*script) Close() error         { return nil }

func (s *script) follow() *source {
	f := New(s, []uint16{2049}, func(ports []uint16) error {
		s.filters = append(s.filters, ports)
		return s.filterError
	}).(*source)
	f.now = func() int64 { return s.time + lag }
	return f
}

// check plays the script. There must be no warning, or else one that has the text.
func (s *script) check(t *testing.T, warning string) (heartbeats []int64) {
	t.Helper()
	f := s.follow()
	var got []capture.Packet
	var p capture.Packet
	err := f.Next(&p)
	for ; err == nil; err = f.Next(&p) {
		if p.Data == nil {
			heartbeats = append(heartbeats, p.Time)
		} else {
			got = append(got, clone(&p))
		}
	}
	same := func(a, b capture.Packet) bool { return a.Time == b.Time && slices.Equal(a.Data, b.Data) }
	if !errors.Is(err, io.EOF) || !slices.EqualFunc(got, s.want, same) {
		t.Errorf("%d packets and %v; want %d others", len(got), err, len(s.want))
	}
	if said := strings.Join(f.Stats().Warnings, "\n"); !strings.Contains(said, warning) || warning == "" && said != "" {
		t.Errorf("the warnings are %q; want %q", said, warning)
	}
	return heartbeats
}

// conn makes the packets between two ports.
type conn struct {
	*script
	ends [2]netip.AddrPort
	next [2]uint32
}

func (s *script) between(from, to string) *conn {
	return &conn{s, [2]netip.AddrPort{netip.MustParseAddrPort(from), netip.MustParseAddrPort(to)}, [2]uint32{1<<32 - 20, 5000}}
}

func (s *script) mountd() *conn { return s.between("192.0.2.11:800", "192.0.2.1:20048") }
func (s *script) nfsd() *conn   { return s.between("192.0.2.11:900", "192.0.2.1:2049") }

func (c *conn) ip(sender int, protocol byte, rest []byte) *capture.Packet {
	from, to := c.ends[sender], c.ends[1-sender]
	body := append(words(uint32(from.Port())<<16|uint32(to.Port())), rest...)
	header := words(0x45<<24|uint32(ipv4Size+len(body)), 0, uint32(protocol)<<16)
	if from.Addr().Is6() {
		header = words(6<<28, uint32(len(body))<<16|uint32(protocol)<<8)
	}
	return c.add(slices.Concat(header, from.Addr().AsSlice(), to.Addr().AsSlice(), body))
}

func (c *conn) udp(sender int, payload []byte) *capture.Packet {
	return c.ip(sender, protocolUDP, append(words(uint32(udpSize+len(payload))<<16), payload...))
}

func (c *conn) tcp(sender int, flags uint32, payload []byte) *capture.Packet {
	header := words(c.next[sender], c.next[1-sender], 5<<28|(flags|ack)<<16, 0)
	c.unseen(sender, len(payload))
	if flags&(syn|fin) != 0 {
		c.next[sender]++
	}
	return c.ip(sender, protocolTCP, append(header, payload...))
}

// unseen sends bytes that the filter does not pass.
func (c *conn) unseen(sender, size int) { c.next[sender] += uint32(size) }

func (c *conn) exchange(call []byte) {
	c.tcp(client, 0, record(call))
	c.tcp(server, 0, record(reply))
}
