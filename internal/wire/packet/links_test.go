package packet

import (
	"encoding/binary"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// labels is a stack of so many.
func labels(n int) []byte {
	return append(slices.Repeat([]byte{0, 1, 0x30, 64}, n-1), 0, 1, 0x51, 64)
}

func attribute(order binary.AppendByteOrder, kind uint16, value []byte) []byte {
	header := order.AppendUint16(order.AppendUint16(nil, uint16(4+len(value))), kind)
	return slices.Concat(header, value, make([]byte, -len(value)&3))
}

// logged is the frame's IP packet as NFLOG has it, after a prefix of odd length and a nested attribute.
func logged(order binary.AppendByteOrder, family byte, f []byte) []byte {
	return slices.Concat([]byte{family, 0, 0, 5}, attribute(order, 1, []byte{f[12], f[13], 3, 0}),
		attribute(order, 10, []byte("nfs:\x00")), attribute(order, 0x8000|20, attribute(order, 1, u16(1))), attribute(order, 9, f[ipAt:]))
}

func tapped(size int, link byte, rest ...[]byte) []byte {
	return append(patched(make([]byte, size), 0, byte(size), 0, 0, 0, 1, 0, 0, 0, link), slices.Concat(rest...)...)
}

// wrappings are the frame f in each form of this file's tests. Those whose names end in * are unknown to tshark.
func wrappings(f []byte) map[string]capture.Packet {
	ip, word, v6 := f[ipAt:], make([]byte, 4), f[ipAt]>>4 == 6
	ether := func(etherType int, parts ...[]byte) capture.Packet {
		return whole(linkEthernet, f[:12], u16(etherType), slices.Concat(parts...))
	}
	wire, bareWire := []byte{0, 1, 0xe1, 64}, []byte{0, 1, 0xf1, 64} // Their labels are 30 and 31.
	linux, solaris := byte(2), byte(2)
	if v6 {
		linux, solaris = 10, 26
	}
	return map[string]capture.Packet{
		"MPLS":                 ether(etherMPLS, labels(1), ip),
		"MPLS, three labels":   ether(etherMPLS, labels(3), ip),
		"MPLS, multicast":      ether(etherMPLSMulticast, labels(2), ip),
		"MPLS in a VLAN":       ether(etherVLAN, u16(7), u16(etherMPLS), labels(2), ip),
		"MPLS in UDP":          whole(linkEthernet, inUDP(portMPLS, labels(1), ip)),
		"MPLS in GRE":          whole(linkEthernet, inIP(protoGRE, u16(0), u16(etherMPLS), labels(2), ip)),
		"MPLS in IP":           whole(linkEthernet, inIP(protoMPLS, labels(1), ip)),
		"pseudowire":           ether(etherMPLS, wire, word, f),
		"pseudowire, no word":  ether(etherMPLS, bareWire, f),
		"pseudowire in UDP":    whole(linkEthernet, inUDP(portMPLS, wire, word, f)),
		"pseudowire of a VLAN": ether(etherMPLS, wire, word, f[:12], u16(etherVLAN), u16(7), f[12:]),
		"VN-Tag":               ether(etherVNTag, []byte{0x80, 1, 0, 0}, f[12:]),
		"VN-Tag and VLAN":      ether(etherVNTag, word, u16(etherVLAN), u16(7), f[12:]),
		"ttag":                 ether(etherTimeTag, []byte{1, 2, 3, 4, 5, 6}, f[12:]),
		"SNAP":                 ether(8+len(ip), []byte(snapPrefix), f[12:]),
		"NFLOG":                whole(linkNFLOG, logged(binary.LittleEndian, linux, f)),
		"NFLOG, big-endian*":   whole(linkNFLOG, logged(binary.BigEndian, linux, f)),
		"NFLOG of a bridge":    whole(linkNFLOG, logged(binary.LittleEndian, 7, f)),
		"PKTAP":                whole(linkPKTAP, tapped(108, linkEthernet, f)),
		"PKTAP of loopback":    whole(linkPKTAP, tapped(156, linkNull, []byte{map[bool]byte{false: 2, true: 30}[v6], 0, 0, 0}, ip)),
		"PKTAP as type 149*":   whole(linkOldPKTAP, tapped(156, linkOldRaw, ip)),
		"PKTAP, version 2*":    whole(linkPKTAP, patched(patched(make([]byte, 44), 0, 44, 0, 0, 40, 0, 0, linkEthernet), 38, 8), f),
		"ipnet":                whole(linkIPNet, []byte{2, solaris, 0, 0, 0, 0}, u16(len(ip)), make([]byte, 16), ip),
	}
}

func TestLabelsTagsAndPseudoHeaders(t *testing.T) {
	tcp4, udp4, tcp6, udp6 := frames()
	for _, f := range [][]byte{tcp4, udp4, tcp6, udp6} {
		want, _ := oracle(whole(linkEthernet, f))
		for name, p := range wrappings(f) {
			var w Walker
			var got Segment
			if n := testing.AllocsPerRun(2, func() { w.Walk(&p, &got) }); n != 0 || w.Stats != (Stats{}) || !reflect.DeepEqual(got, want) {
				t.Errorf("%s: got %+v, %+v and %v allocations, want %+v", name, got, w.Stats, n, want)
			}
			all, headers := p.Data, len(p.Data)-len(payload)
			for snap := range len(all) {
				w, p.Data = Walker{}, all[:snap]
				ok := w.Walk(&p, &got)
				if snap >= headers && (!ok || got.Missing != len(all)-snap) {
					t.Errorf("%s, cut at %d: got %t, %+v", name, snap, ok, got)
				}
				// A datagram that is cut too soon to be known as MPLS is plain UDP.
				if snap < headers && w.Stats != (Stats{Cut: 1}) && (!ok || got.DstPort != portMPLS) && name != "SNAP" {
					t.Errorf("%s, cut at %d: got %t, %+v", name, snap, ok, w.Stats)
				}
			}
		}
	}
}

func TestTsharkReadsTheSameForms(t *testing.T) {
	tshark := sample.Need(t, "tshark")
	tcp4, _, tcp6, _ := frames()
	packets, names := map[uint32][]capture.Packet{}, map[uint32][]string{}
	for _, f := range [][]byte{tcp4, tcp6} {
		for name, p := range wrappings(f) {
			if !strings.HasSuffix(name, "*") {
				packets[p.Link], names[p.Link] = append(packets[p.Link], p), append(names[p.Link], name)
			}
		}
	}
	for link := range packets {
		file := filepath.Join(t.TempDir(), "forms.pcap")
		if err := os.WriteFile(file, wiretest.Pcap(packets[link]), 0o600); err != nil {
			t.Fatal(err)
		}
		out, err := exec.CommandContext(t.Context(), tshark, "-n", "-r", file, "-d", "ethertype==0x8988,ttag",
			"-d", "mpls.label==30,pwethcw", "-d", "mpls.label==31,pwethnocw", "-T", "fields", "-e", "tcp.dstport", "-e", "tcp.len").Output()
		lines := strings.Split(string(out), "\n")
		if err != nil || len(lines) <= len(names[link]) {
			t.Fatalf("tshark: %v, %q", err, out)
		}
		for i, name := range names[link] {
			if lines[i] != "2049\t12" {
				t.Errorf("%s: tshark finds %q", name, lines[i])
			}
		}
	}
}

// Without a control word, an Ethernet address stands where MPLS has its only hint.
func TestPseudowireWithAnyAddresses(t *testing.T) {
	tcp4, udp4, tcp6, _ := frames()
	random := rand.NewChaCha8([32]byte{})
	for n := range 30000 {
		f := slices.Clone([][]byte{tcp4, udp4, tcp6}[n%3])
		want, _ := oracle(whole(linkEthernet, f))
		_, _ = random.Read(f[:12])
		switch n % 7 {
		case 0: // It starts as a control word does.
			copy(f, []byte{0, 0, 0, 0})
		case 1: // With a control word before it, this address stands where ARP's EtherType would without one.
			copy(f[8:], u16(0x0806))
		case 2: // It starts as an IPv4 header of just the right length does.
			copy(f, append([]byte{0x45, 0}, u16(len(f))...))
		}
		for _, word := range [][]byte{nil, {0, 0, f[1], f[2]}} {
			p := whole(linkEthernet, tcp4[:12], u16(etherMPLS), labels(2), word, f)
			var got Segment
			if !new(Walker).Walk(&p, &got) || !reflect.DeepEqual(got, want) {
				t.Fatalf("% x: got %+v", p.Data, got)
			}
		}
	}
}

func TestWhatIsNotReadIsCountedAsItself(t *testing.T) {
	tcp4, _, _, _ := frames()
	typed := func(etherType int, parts ...[]byte) capture.Packet {
		return whole(linkEthernet, tcp4[:12], u16(etherType), slices.Concat(parts...))
	}
	unread := func(etherType uint16) (s Stats) { s.Unread.add(etherType); return s }
	noise, word := slices.Repeat([]byte{0x77}, 90), make([]byte, 4)
	for name, test := range map[string]struct {
		packet capture.Packet
		want   Stats
	}{
		"LLDP":                    {typed(0x88cc, noise), Stats{NotIP: 1}},
		"LACP":                    {typed(0x8809, noise), Stats{NotIP: 1}},
		"STP":                     {typed(38, []byte{0x42, 0x42, 3}, noise[:43]), Stats{NotIP: 1}},
		"CDP":                     {typed(98, []byte{0xaa, 0xaa, 3, 0, 0, 0x0c, 0x20, 0}, noise), Stats{NotIP: 1}},
		"ARP in a VLAN":           {typed(etherVLAN, u16(7), u16(0x0806), noise), Stats{NotIP: 1}},
		"ARP in a pseudowire":     {typed(etherMPLS, labels(2), word, typed(0x0806, noise[:46]).Data), Stats{NotIP: 1}},
		"STP in a pseudowire":     {typed(etherMPLS, labels(2), typed(38, noise[:46]).Data), Stats{NotIP: 1}},
		"MACsec":                  {typed(0x88e5, noise), unread(0x88e5)},
		"MACsec in a VLAN":        {typed(etherVLAN, u16(7), u16(0x88e5), noise), unread(0x88e5)},
		"NSH in GRE":              {whole(linkEthernet, inIP(protoGRE, u16(0), u16(0x894f), noise)), unread(0x894f)},
		"MPLS of something else":  {typed(etherMPLS, labels(1), noise), unread(etherMPLS)},
		"MPLS with too short IP":  {typed(etherMPLS, labels(1), tcp4[ipAt:], noise), unread(etherMPLS)},
		"MPLS with no bottom":     {typed(etherMPLS, make([]byte, 40)), Stats{Malformed: 1}},
		"NFLOG of ARP":            {whole(linkNFLOG, logged(binary.BigEndian, 3, typed(0x0806, noise).Data)), Stats{NotIP: 1}},
		"NFLOG, empty attribute":  {whole(linkNFLOG, []byte{2, 0, 0, 0, 0, 0, 1, 0}), Stats{Malformed: 1}},
		"NFLOG, version 1":        {whole(linkNFLOG, []byte{2, 1, 0, 0}), Stats{UnknownLink: 1, UnknownLinkType: linkNFLOG}},
		"PKTAP of Wi-Fi":          {whole(linkPKTAP, tapped(108, 105, tcp4)), Stats{UnknownLink: 1, UnknownLinkType: 105}},
		"PKTAP in PKTAP":          {whole(linkPKTAP, tapped(108, linkOldPKTAP, tapped(108, 1, tcp4))), Stats{Malformed: 1}},
		"PKTAP with no packet":    {whole(linkPKTAP, patched(tapped(108, 1), 4, 0)), Stats{NotIP: 1}},
		"another use of type 149": {whole(linkOldPKTAP, noise), Stats{UnknownLink: 1, UnknownLinkType: linkOldPKTAP}},
		"ipnet of another family": {whole(linkIPNet, noise), Stats{UnknownLink: 1, UnknownLinkType: linkIPNet}},
	} {
		var w Walker
		if w.Walk(&test.packet, new(Segment)) || w.Stats != test.want {
			t.Errorf("%s: got %+v, want %+v", name, w.Stats, test.want)
		}
	}
}

func TestOnlyAFrameToOneHostMayHoldNFS(t *testing.T) {
	for first, want := range map[byte]uint64{0: 3, 1: 0, 2: 1, 4: 3} {
		var w Walker
		for _, p := range []capture.Packet{
			whole(linkEthernet, patched(make([]byte, 12), 0, first), u16(0x88b5)),
			whole(linkCooked, patched(make([]byte, 14), 1, first), u16(0x88b5)),
			whole(linkCookedV2, u16(0x88b5), patched(make([]byte, 18), 8, first)),
		} {
			w.Walk(&p, new(Segment))
		}
		if w.Stats.Unread.Packets != 3 || w.Stats.MayHoldNFS() != want {
			t.Errorf("with a first byte or packet type of %d: got %+v", first, w.Stats)
		}
	}
}

func TestRPCToThePortOfMPLSStaysUDP(t *testing.T) {
	p := whole(linkEthernet, inUDP(portMPLS, wiretest.XDR(0x101, 0, 2, 100005, 3, 0, 0, 0, 0, 0)))
	var s Segment
	if !new(Walker).Walk(&p, &s) || s.DstPort != portMPLS {
		t.Errorf("got %+v", s)
	}
}

func TestNoiseDoesNotHideABusyEtherType(t *testing.T) {
	var u Unread
	for noise := range uint16(100) {
		u.add(0x7000 + noise)
	}
	for noise := range uint16(100) {
		u.add(0x88e5)
		u.add(0x88e5)
		u.add(0x7100 + noise)
	}
	if got := u.Types(); u.Packets != 400 || len(got) != listedTypes || got[0] != (EtherTypeCount{0x88e5, 200}) {
		t.Errorf("got %d packets, %+v", u.Packets, got)
	}
}
