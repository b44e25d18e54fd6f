package scrub

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/gopacket/gopacket"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/scrub/pseudonym"
)

// Link is the pcap link type of every scrubbed packet: Ethernet, with no tags, no tunnels and zeros for addresses.
const Link = 1

const (
	etherIPv4 = 0x0800
	etherIPv6 = 0x86dd
	// An empty frame has one of these. The analysis takes the first, which is for experiments, for
	// a form that may hold NFS. The second, which is for tests of a link, it takes for harmless.
	etherUnread = 0x88b5
	etherOther  = 0x9000

	protoTCP      = 6
	protoUDP      = 17
	protoFragment = 44
)

// frames builds packets. Each is valid until the next.
type frames struct{ bytes []byte }

func (f *frames) begin(etherType uint16) {
	const addresses = 12
	f.bytes = f.bytes[:0]
	f.zeros(addresses)
	f.bytes = order.AppendUint16(f.bytes, etherType)
}

// zeros adds n of them, and returns them.
func (f *frames) zeros(n int) []byte {
	at := len(f.bytes)
	f.bytes = slices.Grow(f.bytes, n)[:at+n]
	clear(f.bytes[at:])
	return f.bytes[at:]
}

// empty makes a frame that shows only that there was a packet.
func (f *frames) empty(p *capture.Packet, etherType uint16) {
	const leastPayload = 46
	f.begin(etherType)
	f.zeros(leastPayload)
	p.Data, p.Length = f.bytes, len(f.bytes)
}

// build makes a packet as long as the original, and cuts it where that was cut.
func (f *frames) build(p *capture.Packet, h *held, key *pseudonym.Key) {
	from, to := h.flow.from.address.IP(), h.flow.to.address.IP()
	protocol := byte(protoUDP)
	if h.flow.from.tcp {
		protocol = protoTCP
	}
	var addresses []byte
	if from.Is4() && to.Is4() {
		addresses = f.ipv4(h, protocol, key.Address(from), key.Address(to))
	} else {
		addresses = f.ipv6(h, protocol, key.Address(from), key.Address(to))
	}
	pseudoHeader := gopacket.ComputeChecksum(addresses, uint32(protocol)+uint32(int(h.headerSize)+h.payloadSize))
	p.Length = len(f.bytes) + h.piece.Size
	f.transport(h, pseudoHeader)
	p.Data = f.bytes[:p.Length-h.piece.Missing]
}

func (h *held) isFragment() bool { return h.piece.More || h.piece.Offset > 0 }

// ipv4 adds the header of RFC 791, and returns its addresses.
func (f *frames) ipv4(h *held, protocol byte, from, to netip.Addr) []byte {
	const size, dontFragment, moreFragments = 20, 0x4000, 0x2000
	f.begin(etherIPv4)
	bits := uint16(h.piece.Offset / 8)
	if h.piece.More {
		bits |= moreFragments
	} else if !h.isFragment() {
		bits = dontFragment
	}
	header, src, dst := f.zeros(size), from.As16(), to.As16()
	header[0], header[8], header[9] = 4<<4|size/4, h.ttl, protocol
	order.PutUint16(header[2:], lengthField(size+h.piece.Size))
	order.PutUint16(header[4:], h.ipid)
	order.PutUint16(header[6:], bits)
	copy(header[12:], src[12:])
	copy(header[16:], dst[12:])
	order.PutUint16(header[10:], gopacket.FoldChecksum(gopacket.ComputeChecksum(header, 0)))
	return header[12:]
}

// ipv6 does the same with those of RFC 8200.
func (f *frames) ipv6(h *held, protocol byte, from, to netip.Addr) []byte {
	const size, fragmentSize = 40, 8
	f.begin(etherIPv6)
	header, src, dst := f.zeros(size), from.As16(), to.As16()
	header[0], header[6], header[7] = 6<<4, protocol, h.ttl
	order.PutUint16(header[4:], lengthField(h.piece.Size))
	copy(header[8:], src[:])
	copy(header[24:], dst[:])
	if h.isFragment() {
		header[6] = protoFragment
		order.PutUint16(header[4:], lengthField(fragmentSize+h.piece.Size))
		fragment := f.zeros(fragmentSize)
		fragment[0] = protocol
		order.PutUint16(fragment[2:], uint16(h.piece.Offset))
		if h.piece.More {
			fragment[3] |= 1
		}
		order.PutUint32(fragment[4:], h.piece.ID)
	}
	return header[8:]
}

// transport adds the packet's piece of its segment. For the checksum, one with the header builds all of it first.
func (f *frames) transport(h *held, pseudoHeader uint32) {
	headerSize := int(h.headerSize)
	if h.piece.Offset >= headerSize {
		h.flow.fill(f.zeros(h.piece.Size), h.offset+int64(h.piece.Offset-headerSize))
		return
	}
	// Only what was captured is built, since the length on the wire is a claim that may be of gigabytes.
	size := h.piece.Offset + h.piece.Size - h.piece.Missing
	if h.isFragment() {
		size = max(size, headerSize+h.payloadSize)
	}
	start, whole := len(f.bytes), f.zeros(max(size, headerSize))
	copy(whole, h.header[:headerSize])
	reach := headerSize + h.payload(whole[headerSize:])
	checksum, at := gopacket.FoldChecksum(gopacket.ComputeChecksum(whole[:reach], pseudoHeader)), tcpChecksumAt
	if !h.flow.from.tcp {
		at = udpChecksumAt
		checksum = cmp.Or(checksum, 0xffff) // There, 0 says that there is none.
	}
	order.PutUint16(whole[at:], checksum)
	f.bytes = append(f.bytes[:start], whole[h.piece.Offset:]...)
}

// payload fills zeros with the start of the segment's payload, and returns how far any other bytes reach.
func (h *held) payload(zeros []byte) int {
	const applicationData, headerSize, longest = "\x17\x03\x03", 5, 1 << 14 // RFC 8446, section 5.2
	reach := h.flow.fill(zeros, h.offset)
	if h.tls && reach == 0 && len(zeros) >= headerSize { // So a reader can still say why it sees no calls.
		order.PutUint16(zeros[copy(zeros, applicationData):], uint16(min(h.payloadSize-headerSize, longest)))
		return headerSize
	}
	return reach
}
