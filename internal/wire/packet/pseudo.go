package packet

import "encoding/binary"

// This file reads the headers that a capturing system puts before a packet, in place of the link's or on top of it.

// nflog reads the attributes that Linux's netfilter logs with a packet (LINKTYPE_NFLOG).
func (w *Walker) nflog(b []byte, s *Segment) bool {
	const headerSize, attributeSize, packetHeader, payload = 4, 4, 1, 9
	if len(b) < headerSize {
		return w.short()
	}
	if b[1] != 0 {
		return w.unknownLink(linkNFLOG)
	}
	var etherType uint16
	family, b := b[0], b[headerSize:]
	for len(b) >= attributeSize {
		// Length and type are in the order of the capturing host. Every type is
		// under 64, apart from two flags at its top, so its bytes show that order.
		length, kind := int(be16(b)), b[3]&0x3f
		if kind == 0 {
			length, kind = int(binary.LittleEndian.Uint16(b)), b[2]
		}
		switch {
		case length < attributeSize:
			return skip(&w.Stats.Malformed)
		case kind == payload:
			return w.logged(family, etherType, b[attributeSize:min(length, len(b))], length-attributeSize, s)
		case kind == packetHeader && len(b) >= attributeSize+2:
			etherType = be16(b[attributeSize:])
		}
		b = b[min((length+3)&^3, len(b)):]
	}
	return w.short()
}

// logged reads NFLOG's payload of size bytes. Only the families of IP say what that is; a bridge's has an EtherType.
func (w *Walker) logged(family byte, etherType uint16, b []byte, size int, s *Segment) bool {
	const familyIPv4, familyIPv6 = 2, 10
	if family == familyIPv4 || family == familyIPv6 {
		etherType = etherTypeOf(b)
	}
	return w.inner(etherType, b, 0, size, s)
}

// pktap reads macOS's header, which gives its own length and the link type after it (xnu's bsd/net/pktap.h).
func (w *Walker) pktap(link uint32, b []byte, s *Segment) bool {
	const flagsAt, leastSize, version2, isPacket = 36, 40, 0x80000, 1
	if len(b) < leastSize {
		return w.short()
	}
	order := binary.LittleEndian
	size, next, inner := order.Uint32(b), order.Uint32(b[4:]), order.Uint32(b[8:])
	if order.Uint32(b[flagsAt:])&version2 != 0 {
		size, next, inner = uint32(b[0]), isPacket, uint32(order.Uint16(b[6:]))
	}
	switch {
	case size < leastSize || uint64(size) > uint64(len(b)+w.uncaptured) || next > isPacket || inner == linkPKTAP || inner == linkOldPKTAP:
		if link == linkOldPKTAP { // Others use that number for something else.
			return w.unknownLink(link)
		}
		return skip(&w.Stats.Malformed)
	case next != isPacket:
		return skip(&w.Stats.NotIP)
	case len(b) < int(size):
		return w.short()
	}
	return w.link(inner, b[size:], s)
}

// ipnet reads the header of Solaris's IP observability devices (LINKTYPE_IPNET).
func (w *Walker) ipnet(b []byte, s *Segment) bool {
	const size, familyIPv4, familyIPv6 = 24, 2, 26
	switch {
	case len(b) < size:
		return w.short()
	case b[1] != familyIPv4 && b[1] != familyIPv6:
		return w.unknownLink(linkIPNet)
	}
	return w.network(etherTypeOf(b[size:]), b[size:], s)
}
