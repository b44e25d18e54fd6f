package packet

import (
	"encoding/binary"
	"net"
	"net/netip"
	"reflect"
	"slices"
	"testing"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// Offsets in the frames of wiretest.
const (
	ipAt   = 14
	tcp4At = ipAt + ipv4Size
	tcp6At = ipAt + ipv6Size
)

const payload = "twelve bytes"

func frames() (tcp4, udp4, tcp6, udp6 []byte) {
	c := wiretest.New()
	c.TCP("192.0.2.11:800", "192.0.2.1:2049").Send([]byte(payload))
	c.UDP("192.0.2.11:800", "192.0.2.1:2049").Send([]byte(payload))
	c.TCP("[2001:db8::11]:800", "[2001:db8::1]:2049").Send([]byte(payload))
	c.UDP("[2001:db8::11]:800", "[2001:db8::1]:2049").Send([]byte(payload))
	p := c.Packets()
	return p[0].Data, p[1].Data, p[2].Data, p[3].Data
}

func whole(link uint32, parts ...[]byte) capture.Packet {
	data := slices.Concat(parts...)
	return capture.Packet{Data: data, Length: len(data), Link: link}
}

func patched(frame []byte, at int, with ...byte) []byte {
	frame = slices.Clone(frame)
	copy(frame[at:], with)
	return frame
}

// extended puts an 8-byte extension header into an IPv6 frame.
func extended(frame []byte, kind byte, fragmentBits uint16) []byte {
	header := []byte{frame[ipAt+6], 0, byte(fragmentBits >> 8), byte(fragmentBits), 0, 0, 0, 0}
	return slices.Concat(patched(frame[:tcp6At], ipAt+5, frame[ipAt+5]+8, kind), header, frame[tcp6At:])
}

func oracle(p capture.Packet) (s Segment, ok bool) {
	as16 := func(ip net.IP) [16]byte { address, _ := netip.AddrFromSlice(ip); return address.As16() }
	for _, layer := range gopacket.NewPacket(p.Data, layers.LinkType(p.Link), gopacket.NoCopy).Layers() {
		switch l := layer.(type) {
		case *layers.IPv4:
			s.Src, s.Dst, s.IPID = as16(l.SrcIP), as16(l.DstIP), l.Id
		case *layers.IPv6:
			s.Src, s.Dst = as16(l.SrcIP), as16(l.DstIP)
		case *layers.UDP:
			s.SrcPort, s.DstPort, s.Payload = uint16(l.SrcPort), uint16(l.DstPort), l.Payload
			return s, true
		case *layers.TCP:
			s.SrcPort, s.DstPort, s.Payload = uint16(l.SrcPort), uint16(l.DstPort), l.Payload
			s.TCP, s.Seq, s.Ack, s.Window = true, l.Seq, l.Ack, l.Window
			for flag, set := range map[uint8]bool{FIN: l.FIN, SYN: l.SYN, RST: l.RST, PSH: l.PSH, ACK: l.ACK} {
				if set {
					s.Flags |= flag
				}
			}
			for _, option := range l.Options {
				switch data := option.OptionData; option.OptionType {
				case layers.TCPOptionKindTimestamps:
					s.Timestamp, s.Echo = binary.BigEndian.Uint32(data), binary.BigEndian.Uint32(data[4:])
				case layers.TCPOptionKindWindowScale:
					s.Scale = min(data[0], 14) + 1
				case layers.TCPOptionKindSACK:
					s.DSACK = reportsDuplicate(data, l.Ack)
				}
			}
			return s, true
		}
	}
	return s, false
}

// reportsDuplicate follows RFC 2883, section 5, with each edge counted from the ACK.
func reportsDuplicate(blocks []byte, ack uint32) bool {
	var edges []int32
	for edge := range slices.Chunk(blocks, 4) {
		edges = append(edges, int32(binary.BigEndian.Uint32(edge)-ack))
	}
	return edges[1] <= 0 || len(edges) >= 4 && edges[2] <= edges[0] && edges[1] <= edges[3]
}

func TestSamplesAgreeWithGopacket(t *testing.T) {
	for _, name := range sample.Names() {
		source, err := capture.Open([]string{sample.Path(t, name)}, nil, nil)
		if err != nil {
			t.Fatal(err)
		}
		var (
			w        Walker
			p        capture.Packet
			got      Segment
			segments int
		)
		for n := 1; source.Next(&p) == nil; n++ {
			want, wantOK := oracle(p)
			if ok := w.Walk(&p, &got); ok != wantOK || ok && !reflect.DeepEqual(got, want) {
				t.Fatalf("%s, packet %d: got %t %+v, want %t %+v", name, n, ok, got, wantOK, want)
			} else if ok {
				segments++
			}
		}
		if segments == 0 {
			t.Errorf("%s has no segments", name)
		}
		source.Close()
	}
}

func TestEveryFormGivesTheSameSegment(t *testing.T) {
	tcp4, udp4, tcp6, udp6 := frames()
	for _, f := range [][]byte{tcp4, udp4, tcp6, udp6} {
		want, _ := oracle(whole(linkEthernet, f))
		forms := map[string]capture.Packet{
			"Ethernet":  whole(linkEthernet, f),
			"padded":    whole(linkEthernet, f, make([]byte, 9)),
			"QinQ":      whole(linkEthernet, f[:12], []byte{0x88, 0xa8, 0, 7, 0x81, 0, 0, 42}, f[12:]),
			"cooked":    whole(linkCooked, make([]byte, 14), f[12:]),
			"cooked v2": whole(linkCookedV2, f[12:14], make([]byte, 18), f[ipAt:]),
			"raw":       whole(linkRaw, f[ipAt:]),
		}
		if f[ipAt]>>4 == 4 {
			forms["offloaded"] = whole(linkEthernet, patched(f, ipAt+2, 0, 0))
			forms["IP options"] = whole(linkEthernet, patched(f[:tcp4At], ipAt, 0x46, 0, 0, f[ipAt+3]+4), []byte{1, 1, 1, 1}, f[tcp4At:])
		} else {
			forms["offloaded"] = whole(linkEthernet, patched(f, ipAt+4, 0, 0))
			forms["extensions"] = whole(linkEthernet, extended(extended(f, protoFragment, 0), protoHopByHop, 0))
		}
		for name, p := range forms {
			var got Segment
			if !new(Walker).Walk(&p, &got) || !reflect.DeepEqual(got, want) || string(got.Payload) != payload {
				t.Errorf("%s: got %+v, want %+v", name, got, want)
			}
		}
	}
}

func TestSkippedPacketsAreCounted(t *testing.T) {
	tcp4, udp4, tcp6, _ := frames()
	for name, test := range map[string]struct {
		packet capture.Packet
		want   Stats
	}{
		"heartbeat":        {capture.Packet{}, Stats{}},
		"ARP":              {whole(linkEthernet, patched(tcp4, 12, 8, 6)), Stats{NotIP: 1}},
		"ICMP":             {whole(linkEthernet, patched(tcp4, ipAt+9, 1)), Stats{OtherProtocol: 1}},
		"first fragment":   {whole(linkEthernet, patched(udp4, ipAt+6, 0x20, 0)), Stats{Fragments: 1}},
		"last fragment":    {whole(linkEthernet, patched(udp4, ipAt+6, 0, 185)), Stats{Fragments: 1}},
		"IPv6 fragment":    {whole(linkEthernet, extended(tcp6, protoFragment, 1)), Stats{Fragments: 1}},
		"Wi-Fi":            {whole(105, tcp4), Stats{UnknownLink: 1, UnknownLinkType: 105}},
		"runt":             {whole(linkEthernet, tcp4[:20]), Stats{Malformed: 1}},
		"short IP header":  {whole(linkEthernet, patched(tcp4, ipAt, 0x44)), Stats{Malformed: 1}},
		"wrong IP version": {whole(linkEthernet, patched(tcp6, ipAt, 0x40)), Stats{Malformed: 1}},
		"long TCP header":  {whole(linkEthernet, patched(tcp4, tcp4At+12, 0xf0)), Stats{Malformed: 1}},
		"long UDP length":  {whole(linkEthernet, patched(udp4, tcp4At+4, 1)), Stats{Malformed: 1}},
	} {
		var w Walker
		if w.Walk(&test.packet, new(Segment)) || w.Stats != test.want {
			t.Errorf("%s: got %+v, want %+v", name, w.Stats, test.want)
		}
	}
}

func TestEverySnapLength(t *testing.T) {
	tcp4, udp4, tcp6, udp6 := frames()
	for _, f := range [][]byte{tcp4, udp4, tcp6, udp6, patched(tcp4, ipAt+2, 0, 0)} {
		headers := len(f) - len(payload)
		for snap := range len(f) {
			var w Walker
			var s Segment
			ok := w.Walk(&capture.Packet{Data: f[:snap], Length: len(f), Link: linkEthernet}, &s)
			if snap < headers && (ok || w.Stats != Stats{Cut: 1}) {
				t.Errorf("snap %d of %d: got %t, %+v", snap, len(f), ok, w.Stats)
			}
			if snap >= headers && (!ok || string(s.Payload) != payload[:snap-headers] || s.Missing != len(f)-snap) {
				t.Errorf("snap %d of %d: got %t, %+v", snap, len(f), ok, s)
			}
		}
	}
}

func TestCutInsideTCPOptionsKeepsTheLength(t *testing.T) {
	tcp4, _, _, _ := frames()
	f := patched(tcp4, tcp4At+12, 7<<4) // 8 bytes of the payload become options
	var s Segment
	ok := new(Walker).Walk(&capture.Packet{Data: f[:tcp4At+22], Length: len(f), Link: linkEthernet}, &s)
	if !ok || len(s.Payload) != 0 || s.Missing != len(payload)-8 {
		t.Errorf("got %t, %+v", ok, s)
	}
}

func TestWalkDoesNotAllocate(t *testing.T) {
	tcp4, _, _, udp6 := frames()
	var w Walker
	var s Segment
	for _, p := range []capture.Packet{whole(linkEthernet, tcp4), whole(linkEthernet, udp6), whole(105, tcp4)} {
		if n := testing.AllocsPerRun(100, func() { w.Walk(&p, &s) }); n != 0 {
			t.Errorf("%v allocations for a packet", n)
		}
	}
}

func BenchmarkWalk(b *testing.B) {
	tcp4, _, _, _ := frames()
	p := whole(linkEthernet, tcp4)
	var w Walker
	var s Segment
	for b.Loop() {
		w.Walk(&p, &s)
	}
}
