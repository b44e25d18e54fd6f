package ring

import (
	"encoding/binary"
	"slices"
	"testing"

	"golang.org/x/net/bpf"
)

func words(values ...uint32) (b []byte) {
	for _, value := range values {
		b = binary.BigEndian.AppendUint32(b, value)
	}
	return b
}

// segment has options, which the filter must step over.
func segment(flags byte, payload []byte) []byte {
	const optionWords = 3
	h := append(transport(800, 20048), make([]byte, 4*optionWords)...)
	h[12], h[13] = (5+optionWords)<<4, flags
	return append(h, payload...)
}

func datagram(payload []byte) []byte {
	return append(transport(800, 20048)[:udpHeaderSize], payload...)
}

func TestSignsOfRPCPassOnAnyPort(t *testing.T) {
	mark := words(markOfLastFragment<<24 | 40)
	call, reply := words(7, rpcCall, rpcVersion, 100005, 3, 1), words(7, rpcReply, rpcAccepted, 0, 0, 0)
	for name, c := range map[string]struct {
		protocol byte
		body     []byte
		want     bool
	}{
		"call":                {protocolTCP, segment(tcpACK, slices.Concat(mark, call)), true},
		"reply":               {protocolTCP, segment(tcpACK, slices.Concat(mark, reply)), true},
		"first of fragments":  {protocolTCP, segment(tcpACK, slices.Concat(words(4000), reply)), true},
		"refusal":             {protocolTCP, segment(tcpACK, slices.Concat(mark, words(7, rpcReply, rpcDenied))), true},
		"mark alone":          {protocolTCP, segment(tcpACK, mark), true},
		"mark and a little":   {protocolTCP, segment(tcpACK, slices.Concat(mark, reply)[:15]), true},
		"call after its mark": {protocolTCP, segment(tcpACK, call), true},
		"FIN":                 {protocolTCP, segment(tcpFIN|tcpACK, nil), true},
		"RST":                 {protocolTCP, segment(tcpRST, nil), true},
		"answer to a SYN":     {protocolTCP, segment(tcpSYN|tcpACK, nil), true},
		"SYN":                 {protocolTCP, segment(tcpSYN, nil), false},
		"ACK":                 {protocolTCP, segment(tcpACK, nil), false},
		"padded ACK":          {protocolTCP, segment(tcpACK, make([]byte, 6)), false},
		"zeros":               {protocolTCP, segment(tcpACK, make([]byte, 100)), false},
		"text":                {protocolTCP, segment(tcpACK, []byte("GET / HTTP/1.1\r\nHost: example\r\n")), false},
		"only like a mark":    {protocolTCP, segment(tcpACK, slices.Concat(mark, words(9, 9, 9))), false},
		"UDP call":            {protocolUDP, datagram(call), true},
		"UDP reply":           {protocolUDP, datagram(reply), true},
		"another version":     {protocolUDP, datagram(words(7, rpcCall, 3, 100005)), false},
		"another status":      {protocolUDP, datagram(words(7, rpcReply, 2, 0)), false},
		"UDP like a FIN":      {protocolUDP, segment(tcpFIN, nil), false},
		"ICMP":                {1, datagram(call), false},
	} {
		for etherType, ip := range map[uint16][]byte{etherIPv4: v4(c.protocol, 0, 8, c.body), etherIPv6: v6(c.protocol, c.body)} {
			for outer, data := range map[uint16][]byte{etherType: ip, etherVLAN: tagged(etherType, ip)} {
				extensions := map[bpf.Extension]uint32{bpf.ExtProto: uint32(outer)}
				if got := kept(t, filter([]uint16{2049}, signsOfRPC()), extensions, data) > 0; got != c.want {
					t.Errorf("%s, ethertype %#x in %#x: passes = %v", name, etherType, outer, got)
				}
				if passes(t, []uint16{2049}, extensions, data) {
					t.Errorf("%s passes although the ports were given", name)
				}
			}
		}
	}
}

func TestBulkDataIsCutUntilItsPortIsAmongMany(t *testing.T) {
	data := v4(protocolTCP, 0, 0, segment(tcpACK, append(words(0, 7, rpcReply, rpcAccepted), make([]byte, 60000)...)))
	extensions := map[bpf.Extension]uint32{bpf.ExtProto: etherIPv4}
	ports := slices.Repeat([]uint16{2049}, 255)
	if got := kept(t, filter(ports, signsOfRPC()), extensions, data); got != signSize {
		t.Errorf("%d bytes are kept on another port", got)
	}
	ports[0] = 20048
	if got := kept(t, filter(ports, signsOfRPC()), extensions, data); got != len(data) {
		t.Errorf("%d bytes are kept on a followed port", got)
	}
}
