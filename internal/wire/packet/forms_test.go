package packet

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func u16(n int) []byte { return binary.BigEndian.AppendUint16(nil, uint16(n)) }

// inIP is an Ethernet frame whose IPv4 packet holds parts.
func inIP(protocol byte, parts ...[]byte) []byte {
	tcp4, _, _, _ := frames()
	body := slices.Concat(parts...)
	return append(patched(patched(tcp4[:tcp4At], ipAt+2, u16(ipv4Size+len(body))...), ipAt+9, protocol), body...)
}

func inUDP(port int, parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	return inIP(protoUDP, u16(50000), u16(port), u16(udpSize+len(body)), u16(0), body)
}

func tunnels(f []byte) map[string][]byte {
	zeros := func(n int) []byte { return make([]byte, n) }
	return map[string][]byte{
		"VXLAN":            inUDP(portVXLAN, []byte{8}, zeros(7), f),
		"Geneve":           inUDP(portGeneve, []byte{1, 0}, u16(etherBridged), zeros(8), f),
		"IP in IP":         inIP(map[byte]byte{4: protoIPv4, 6: protoIPv6}[f[ipAt]>>4], f[ipAt:]),
		"GRE":              inIP(protoGRE, []byte{greChecksum | greKey, 0}, f[12:14], zeros(8), f[ipAt:]),
		"GRE bridge":       inIP(protoGRE, zeros(2), u16(etherBridged), f),
		"ERSPAN I":         inIP(protoGRE, zeros(2), u16(etherERSPAN2), f),
		"ERSPAN II":        inIP(protoGRE, []byte{greSequence, 0}, u16(etherERSPAN2), zeros(12), f),
		"ERSPAN III":       inIP(protoGRE, []byte{greSequence, 0}, u16(etherERSPAN3), zeros(16), f),
		"ERSPAN III, long": inIP(protoGRE, zeros(2), u16(etherERSPAN3), zeros(10), u16(1), zeros(8), f),
		"ERSPAN III, IP":   inIP(protoGRE, zeros(2), u16(etherERSPAN3), zeros(10), u16(2<<10), f[ipAt:]),
	}
}

func TestTunnelsAndLoopback(t *testing.T) {
	tcp4, udp4, tcp6, udp6 := frames()
	for _, f := range [][]byte{tcp4, udp4, tcp6, udp6} {
		want, _ := oracle(whole(linkEthernet, f))
		forms := map[string]capture.Packet{
			"BSD loopback":      whole(linkNull, []byte{2, 0, 0, 0}, f[ipAt:]),
			"OpenBSD loopback":  whole(linkLoop, []byte{0, 0, 0, 2}, f[ipAt:]),
			"InfiniBand cooked": whole(linkCooked, u16(0), u16(32), u16(20), make([]byte, 8), f[12:]),
		}
		for name, frame := range tunnels(f) {
			forms[name] = whole(linkEthernet, frame)
		}
		for name, p := range forms {
			var got Segment
			if !new(Walker).Walk(&p, &got) || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %+v, want %+v", name, got, want)
			}
			p.Data = p.Data[:len(p.Data)-5]
			if !new(Walker).Walk(&p, &got) || got.Missing != 5 || string(got.Payload) != payload[:7] {
				t.Errorf("%s, cut: got %+v", name, got)
			}
		}
	}
}

func TestUnreadableTrafficIsNamed(t *testing.T) {
	tcp4, _, _, _ := frames()
	deep := tcp4
	for range maxDepth + 1 {
		deep = inIP(protoIPv4, deep[ipAt:])
	}
	for name, test := range map[string]struct {
		packet capture.Packet
		want   Stats
	}{
		"RoCE v1":    {whole(linkEthernet, patched(tcp4, 12, u16(etherRoCE)...)), Stats{RoCE: 1}},
		"RoCE v2":    {whole(linkEthernet, inUDP(portRoCE, make([]byte, 16))), Stats{RoCE: 1}},
		"InfiniBand": {whole(linkInfiniBand, tcp4), Stats{InfiniBand: 1}},
		"ibdump":     {whole(linkERF, patched(tcp4, 8, 21)), Stats{InfiniBand: 1}},
		"ESP":        {whole(linkEthernet, inIP(protoESP, tcp4)), Stats{IPsec: 1}},
		"too deep":   {whole(linkEthernet, deep), Stats{Malformed: 1}},
	} {
		var w Walker
		if w.Walk(&test.packet, new(Segment)) || w.Stats != test.want {
			t.Errorf("%s: got %+v, want %+v", name, w.Stats, test.want)
		}
	}
}

const pieceSize = 64

// split cuts a frame's IP packet into fragments.
func split(frame []byte, id int) (pieces []capture.Packet) {
	v6, at := frame[ipAt]>>4 == 6, tcp4At
	if v6 {
		at = tcp6At
	}
	for offset := 0; at+offset < len(frame); offset += pieceSize {
		data := frame[at+offset : min(at+offset+pieceSize, len(frame))]
		more := min(len(frame)-at-offset-len(data), 1)
		head := patched(frame[:at], ipAt+2, slices.Concat(u16(ipv4Size+len(data)), u16(id), u16(more<<13|offset/8))...)
		if v6 {
			head = slices.Concat(patched(frame[:at], ipAt+4, append(u16(8+len(data)), protoFragment)...),
				[]byte{frame[ipAt+6], 0}, u16(offset|more), u16(0), u16(id))
		}
		pieces = append(pieces, whole(linkEthernet, head, data))
	}
	return pieces
}

func longDatagrams() (data []byte, both [][]byte) {
	data = bytes.Repeat([]byte("0123456"), 40)
	c := wiretest.New()
	c.UDP("192.0.2.11:800", "192.0.2.1:2049").Send(data)
	c.UDP("[2001:db8::11]:800", "[2001:db8::1]:2049").Send(data)
	return data, [][]byte{c.Packets()[0].Data, c.Packets()[1].Data}
}

// walkAll returns the segments in packets, and the first frame of each.
func walkAll(w *Walker, packets []capture.Packet) (found []Segment, began []uint64) {
	var s Segment
	keep := func() {
		s.Payload = slices.Clone(s.Payload)
		found, began = append(found, s), append(began, w.Began().Frame)
	}
	for i := range packets {
		for w.Overdue(packets[i].Time, &s) {
			keep()
		}
		w.Now = Stamp{Time: packets[i].Time, Frame: uint64(i + 1)}
		if w.Walk(&packets[i], &s) {
			keep()
		}
	}
	for w.Overdue(math.MaxInt64, &s) {
		keep()
	}
	return found, began
}

func TestFragmentsInAnyOrderAndTwice(t *testing.T) {
	data, both := longDatagrams()
	random := rand.New(rand.NewPCG(1, 1))
	for n := range 100 {
		var w Walker
		pieces := slices.Repeat(split(both[n%2], 7), 2)
		random.Shuffle(len(pieces), reflect.Swapper(pieces))
		got, began := walkAll(&w, pieces)
		if len(got) != 1 || !bytes.Equal(got[0].Payload, data) || got[0].Missing != 0 || began[0] != 1 ||
			w.Stats != (Stats{Fragments: 10, SpareFragments: 5}) {
			t.Fatalf("got %+v from frame %v, %+v", got, began, w.Stats)
		}
	}
}

func TestDamagedDatagramYieldsItsHead(t *testing.T) {
	data, both := longDatagrams()
	for _, frame := range both {
		pieces := split(frame, 7)
		cut, late := slices.Clone(pieces), slices.Clone(pieces)
		for i := range pieces {
			cut[i].Data = cut[i].Data[:len(cut[i].Data)-10]
		}
		late[4].Time = fragmentTimeout + 1
		for name, test := range map[string]struct {
			packets []capture.Packet
			head    int
		}{
			"first only":  {pieces[:1], pieceSize},
			"middle lost": {slices.Concat(pieces[:2], pieces[3:]), 2 * pieceSize},
			"last late":   {late, 4 * pieceSize},
			"cut":         {cut, pieceSize - 10},
		} {
			got, _ := walkAll(new(Walker), test.packets)
			if n := test.head - udpSize; len(got) != 1 || !bytes.Equal(got[0].Payload, data[:n]) || got[0].Missing != len(data)-n {
				t.Errorf("%s: got %+v", name, got)
			}
		}
		var w Walker
		if got, _ := walkAll(&w, pieces[1:]); len(got) != 0 || w.Stats.IncompleteDatagrams != 1 {
			t.Errorf("first lost: got %+v, %+v", got, w.Stats)
		}
	}
}

func TestEvictedDatagramsAreCountedAndKeepTheirHeads(t *testing.T) {
	_, both := longDatagrams()
	var heads []capture.Packet
	for id := range 3 * maxDatagrams {
		heads = append(heads, split(both[0], id)[0])
	}
	var w Walker
	got, _ := walkAll(&w, heads)
	if len(got) != len(heads) || w.Stats.EvictedDatagrams < 2*maxDatagrams || w.Holding() {
		t.Errorf("got %d heads, %+v", len(got), w.Stats)
	}
}

func TestReassemblyDoesNotAllocate(t *testing.T) {
	_, both := longDatagrams()
	pieces := split(both[0], 7)
	var w Walker
	var s Segment
	if n := testing.AllocsPerRun(1, func() {
		for range maxDatagrams {
			for i := range pieces {
				w.Walk(&pieces[i], &s)
			}
			w.Overdue(math.MaxInt64, &s)
		}
	}); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func FuzzWalk(f *testing.F) {
	tcp4, _, tcp6, _ := frames()
	_, both := longDatagrams()
	for _, frame := range tunnels(tcp4) {
		f.Add(frame, tcp4, extended(tcp6, protoRouting, 0), uint16(linkEthernet), uint8(0))
	}
	for _, p := range wrappings(tcp4) {
		f.Add(p.Data, p.Data[:len(p.Data)/2], tcp6, uint16(p.Link), uint8(0))
	}
	for _, test := range optionTests {
		f.Add(withOptions(test.options), tcp4, tcp6, uint16(linkEthernet), uint8(0))
	}
	for _, frame := range both {
		p := split(frame, 7)
		f.Add(p[0].Data, p[4].Data, p[1].Data, uint16(linkEthernet), uint8(0))
	}
	f.Fuzz(func(t *testing.T, a, b, c []byte, link uint16, cut uint8) {
		var packets []capture.Packet
		for _, data := range [][]byte{a, b, c} {
			packets = append(packets, capture.Packet{Data: append([]byte{}, data...), Length: len(data) + int(cut), Link: uint32(link)})
		}
		var w Walker
		found, _ := walkAll(&w, packets)
		if len(found) > len(packets) || len(found) < len(packets) && w.Stats == (Stats{}) || w.Holding() {
			t.Errorf("got %d segments, %+v", len(found), w.Stats)
		}
		for _, s := range found {
			if s.Missing < 0 || s.Scale > maxScale+1 || len(s.Payload) > len(a)+len(b)+len(c) {
				t.Errorf("got %+v", s)
			}
		}
	})
}
