package packet

// Link types, from tcpdump.org/linktypes.html.
const (
	linkNull       = 0
	linkEthernet   = 1
	linkOldRaw     = 12
	linkOldRawBSD  = 14
	linkRaw        = 101
	linkLoop       = 108
	linkCooked     = 113
	linkOldPKTAP   = 149 // It is one for private use, under which macOS writes PKTAP.
	linkERF        = 197
	linkIPNet      = 226
	linkIPv4       = 228
	linkIPv6       = 229
	linkNFLOG      = 239
	linkInfiniBand = 247
	linkPKTAP      = 258
	linkCookedV2   = 276
)

func (w *Walker) link(link uint32, b []byte, s *Segment) bool {
	var size, typeAt int
	switch link {
	case linkEthernet:
		size, typeAt = 14, 12
	case linkCooked:
		size, typeAt = 16, 14
	case linkCookedV2:
		size, typeAt = 20, 0
	default:
		return w.untyped(link, b, s)
	}
	if len(b) < size {
		return w.short()
	}
	w.toMany = toMany(link, b)
	switch link {
	case linkCooked:
		w.port = uint64(b[1])
	case linkCookedV2:
		w.port = uint64(be32(b[4:]))<<8 | uint64(b[10])
	}
	return w.network(be16(b[typeAt:]), b[size:], s)
}

// toMany reports whether a link's header shows a broadcast or a multicast.
func toMany(link uint32, header []byte) bool {
	const broadcast, multicast = 1, 2 // Linux's packet types
	switch link {
	case linkCooked:
		return header[1] == broadcast || header[1] == multicast
	case linkCookedV2:
		return header[10] == broadcast || header[10] == multicast
	}
	return header[0]&1 != 0
}

// untyped reads the links whose header has no EtherType.
func (w *Walker) untyped(link uint32, b []byte, s *Segment) bool {
	const familySize, erfTypeAt, erfInfiniBand = 4, 8, 21
	switch link {
	case linkNull, linkLoop:
		// The family's value and byte order vary by system, so the IP version decides.
		if len(b) < familySize {
			return w.short()
		}
		b = b[familySize:]
		fallthrough
	case linkRaw, linkOldRaw, linkOldRawBSD, linkIPv4, linkIPv6:
		return w.network(etherTypeOf(b), b, s)
	case linkNFLOG:
		return w.nflog(b, s)
	case linkPKTAP, linkOldPKTAP:
		return w.pktap(link, b, s)
	case linkIPNet:
		return w.ipnet(b, s)
	case linkInfiniBand:
		return skip(&w.Stats.InfiniBand)
	case linkERF: // This is what ibdump writes.
		if len(b) > erfTypeAt && b[erfTypeAt]&0x7f == erfInfiniBand {
			return skip(&w.Stats.InfiniBand)
		}
	}
	return w.unknownLink(link)
}

func (w *Walker) unknownLink(link uint32) bool {
	w.Stats.UnknownLinkType = link
	return skip(&w.Stats.UnknownLink)
}

func etherTypeOf(ip []byte) uint16 {
	if len(ip) > 0 && ip[0]>>4 == 6 {
		return etherIPv6
	}
	return etherIPv4
}
