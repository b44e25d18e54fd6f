package ring

import (
	"encoding/binary"
	"math"
	"net"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/bpf"

	"github.com/nfssniff/nfssniff/internal/capture"
)

func transport(from, to uint16) []byte {
	return append(binary.BigEndian.AppendUint16(binary.BigEndian.AppendUint16(nil, from), to), make([]byte, 16)...)
}

func v4(protocol, offset byte, options int, body []byte) []byte {
	h := make([]byte, 20+options)
	h[0], h[3], h[7], h[9] = byte(0x40+len(h)/4), byte(len(h)+len(body)), offset, protocol
	return append(h, body...)
}

func v6(next byte, body []byte) []byte {
	h := make([]byte, ipv6HeaderSize)
	h[0], h[5], h[6] = 0x60, byte(len(body)), next
	return append(h, body...)
}

// tagged adds a tag whose first byte looks like IPv4's.
func tagged(etherType uint16, body []byte) []byte {
	return append(binary.BigEndian.AppendUint16([]byte{0x45, 7}, etherType), body...)
}

// kept runs a filter, and returns how many bytes it keeps. The VM has only one extension, so the others become constants.
func kept(t *testing.T, p program, extensions map[bpf.Extension]uint32, data []byte) int {
	t.Helper()
	for i, instruction := range p {
		if load, ok := instruction.(bpf.LoadExtension); ok && load.Num != bpf.ExtLen {
			p[i] = bpf.LoadConstant{Dst: bpf.RegA, Val: extensions[load.Num]}
		}
	}
	vm, err := bpf.NewVM(p)
	if err != nil {
		t.Fatal(err)
	}
	size, err := vm.Run(data)
	if err != nil {
		t.Fatal(err)
	}
	return min(size, len(data))
}

func passes(t *testing.T, ports []uint16, extensions map[bpf.Extension]uint32, data []byte) bool {
	t.Helper()
	return kept(t, filter(ports, reject), extensions, data) == len(data)
}

func TestFilterKeepsThePortsUnderAnyTags(t *testing.T) {
	call, reply, ssh := transport(800, 2049), transport(2049, 800), transport(800, 22)
	for name, c := range map[string]struct {
		etherType uint16
		ip        []byte
		want      bool
	}{
		"call":           {etherIPv4, v4(protocolTCP, 0, 0, call), true},
		"UDP, options":   {etherIPv4, v4(protocolUDP, 0, 8, reply), true},
		"later fragment": {etherIPv4, v4(protocolUDP, 185, 0, ssh), true},
		"other port":     {etherIPv4, v4(protocolTCP, 0, 0, ssh), false},
		"ICMP":           {etherIPv4, v4(1, 0, 0, call), false},
		"v6 reply":       {etherIPv6, v6(protocolTCP, reply), true},
		"v6 fragment":    {etherIPv6, v6(protocolFragment, ssh), true},
		"v6 other port":  {etherIPv6, v6(protocolUDP, ssh), false},
	} {
		once := tagged(c.etherType, c.ip)
		for i, data := range [][]byte{c.ip, c.ip, once, tagged(etherVLAN, once)} {
			extensions := map[bpf.Extension]uint32{bpf.ExtProto: etherVLAN}
			if i == 0 {
				extensions[bpf.ExtProto] = uint32(c.etherType)
			}
			if got := passes(t, []uint16{111, 2049}, extensions, data); got != c.want {
				t.Errorf("%s, form %d: passes = %v", name, i, got)
			}
			if !passes(t, nil, extensions, data) {
				t.Errorf("%s, form %d: not among all ports", name, i)
			}
			if !slices.Equal(data[tagBytes(data, len(data)):], c.ip) {
				t.Errorf("%s, form %d: tags were not taken off", name, i)
			}
		}
	}
}

func TestAnIPHeaderThatLooksLikeATagIsNone(t *testing.T) {
	four := append(v4(protocolTCP, 0, 0, transport(800, 2049)), make([]byte, etherIPv4-40)...)
	copy(four[2:], []byte{0x08, 0x00, 0x45}) // the length, and the start of the ID
	six := append(v6(protocolTCP, transport(800, 2049)), make([]byte, 0x4500-20)...)
	copy(six[2:], []byte{0x08, 0x00, 0x45, 0x00}) // the end of the flow label, and the length
	for _, data := range [][]byte{four, six} {
		if !passes(t, []uint16{2049}, map[bpf.Extension]uint32{bpf.ExtProto: etherVLAN}, data) || tagBytes(data, len(data)) != 0 {
			t.Errorf("IPv%d was taken for a tag", data[0]>>4)
		}
	}
}

func TestLoopbackPassesOnce(t *testing.T) {
	for kind, want := range map[uint32]bool{0: true, packetOutgoing: false} {
		extensions := map[bpf.Extension]uint32{bpf.ExtProto: etherIPv4, bpf.ExtLinkLayerType: hardwareLoopback, bpf.ExtType: kind}
		if got := passes(t, nil, extensions, v4(protocolTCP, 0, 0, transport(1, 2))); got != want {
			t.Errorf("packet type %d: passes = %v", kind, got)
		}
	}
}

func TestACopyIsOnAnotherInterfaceAndSoonAfter(t *testing.T) {
	c, data := new(copies), v4(protocolUDP, 0, 0, transport(800, 2049))
	for i, step := range []struct {
		time    int64
		ifindex int
		want    bool
	}{{1, 2, false}, {2, 3, true}, {3, 2, false}, {4, 3, true}, {4 + copyWindow, 3, false}} {
		data[8]-- // the hop limit
		if got := c.seen(&capture.Packet{Data: data, Length: len(data), Time: step.time}, step.ifindex); got != step.want {
			t.Errorf("step %d: seen = %v", i, got)
		}
	}
}

func TestDropsOutgrowThirtyTwoBits(t *testing.T) {
	var d dropCount
	d.update(math.MaxUint32)
	d.update(4)
	if d.total != 1<<32+4 {
		t.Errorf("total = %d", d.total)
	}
}

func TestABadInterfaceGetsTheChoices(t *testing.T) {
	all := []net.Interface{{Name: "lo", Flags: net.FlagUp}, {Name: "eth0"}}
	for name, want := range map[string]string{"eth9": "any, lo, eth0 (down)", "eth0": "eth0 is down"} {
		if err := checkInterface(name, all); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestASmallBufferHasSmallBlocks(t *testing.T) {
	for bufferMiB, wantKiB := range map[int]int{2: 128, 3: 128, 8: 512, 15: 512, 16: 1024, 2047: 1024} {
		if got := (Options{BufferMiB: bufferMiB}).blockSize(); got != wantKiB<<10 {
			t.Errorf("%d MiB has blocks of %d bytes, want %d KiB", bufferMiB, got, wantKiB)
		}
	}
}
