package packet

import "encoding/binary"

// IP protocol numbers.
const (
	protoHopByHop    = 0
	protoIPv4        = 4
	protoTCP         = 6
	protoUDP         = 17
	protoIPv6        = 41
	protoRouting     = 43
	protoFragment    = 44
	protoGRE         = 47
	protoESP         = 50
	protoAH          = 51
	protoDestination = 60
	protoMPLS        = 137
)

const (
	ipv4Size         = 20
	ipv6Size         = 40
	ipv4FragmentBits = 0x3fff // "more fragments" and the offset
	ipv6FragmentBits = 0xfff9
)

func (w *Walker) ipv4(b []byte, s *Segment) bool {
	if len(b) < ipv4Size {
		return w.short()
	}
	header, size := int(b[0]&0xf)*4, int(be16(b[2:]))
	if size == 0 { // Segmentation offload leaves the length to the card.
		size = len(b) + w.uncaptured
	}
	switch {
	case b[0]>>4 != 4 || header < ipv4Size || size < header:
		return skip(&w.Stats.Malformed)
	case len(b) < header:
		return w.short()
	}
	mapIPv4(&s.Src, be32(b[12:]))
	mapIPv4(&s.Dst, be32(b[16:]))
	s.IPID, w.ttl = be16(b[4:]), b[8]
	data := b[header:min(size, len(b))]
	if bits := be16(b[6:]); bits&ipv4FragmentBits != 0 {
		return w.fragment(&fragment{
			key: datagramKey{s.Src, s.Dst, uint32(s.IPID), b[9]}, protocol: b[9],
			more: bits&0x2000 != 0, offset: int(bits&0x1fff) * 8, size: size - header, data: data,
		}, s)
	}
	return w.transport(b[9], data, size-header, s)
}

func mapIPv4(to *[16]byte, address uint32) {
	binary.BigEndian.PutUint64(to[:], 0)
	binary.BigEndian.PutUint64(to[8:], 0xffff<<32|uint64(address))
}

func (w *Walker) ipv6(b []byte, s *Segment) bool {
	if len(b) < ipv6Size {
		return w.short()
	}
	if b[0]>>4 != 6 {
		return skip(&w.Stats.Malformed)
	}
	s.Src, s.Dst, s.IPID = [16]byte(b[8:]), [16]byte(b[24:]), 0
	w.ttl = b[7]
	next, size := b[6], int(be16(b[4:]))
	b = b[ipv6Size:]
	if size == 0 { // It is offloaded, or a jumbogram.
		size = len(b) + w.uncaptured
	}
	return w.transport(next, b[:min(size, len(b))], size, s)
}

func isExtension(protocol byte) bool {
	switch protocol {
	case protoHopByHop, protoRouting, protoFragment, protoAH, protoDestination:
		return true
	}
	return false
}

// extensions passes over the headers between IP and its payload.
func (w *Walker) extensions(next byte, b []byte, size int, s *Segment) bool {
	for isExtension(next) {
		header := 8
		if len(b) < header {
			return w.short()
		}
		switch bits := be16(b[2:]); {
		case next == protoAH:
			header += int(b[1]) * 4
		case next != protoFragment:
			header += int(b[1]) * 8
		case bits&ipv6FragmentBits != 0:
			return w.fragment(&fragment{
				key: datagramKey{src: s.Src, dst: s.Dst, id: be32(b[4:])}, protocol: b[0],
				more: bits&1 != 0, offset: int(bits &^ 7), size: size - header, data: b[header:],
			}, s)
		}
		if len(b) < header {
			return w.short()
		}
		next, b, size = b[0], b[header:], size-header
	}
	return w.transport(next, b, size, s)
}
