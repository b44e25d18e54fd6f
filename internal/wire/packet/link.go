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
	linkERF        = 197
	linkIPv4       = 228
	linkIPv6       = 229
	linkInfiniBand = 247
	linkCookedV2   = 276
)

const (
	etherIPv4    = 0x0800
	etherIPv6    = 0x86dd
	etherVLAN    = 0x8100
	etherQinQ    = 0x88a8
	etherOldQinQ = 0x9100
	etherRoCE    = 0x8915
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
	return w.network(be16(b[typeAt:]), b[size:], s)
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
	case linkInfiniBand:
		return skip(&w.Stats.InfiniBand)
	case linkERF: // This is what ibdump writes.
		if len(b) > erfTypeAt && b[erfTypeAt]&0x7f == erfInfiniBand {
			return skip(&w.Stats.InfiniBand)
		}
	}
	w.Stats.UnknownLinkType = link
	return skip(&w.Stats.UnknownLink)
}

func etherTypeOf(ip []byte) uint16 {
	if len(ip) > 0 && ip[0]>>4 == 6 {
		return etherIPv6
	}
	return etherIPv4
}

func (w *Walker) network(etherType uint16, b []byte, s *Segment) bool {
	for {
		switch etherType {
		case etherIPv4:
			return w.ipv4(b, s)
		case etherIPv6:
			return w.ipv6(b, s)
		case etherRoCE:
			return skip(&w.Stats.RoCE)
		case etherVLAN, etherQinQ, etherOldQinQ:
			if len(b) < 4 {
				return w.short()
			}
			etherType, b = be16(b[2:]), b[4:]
		default:
			return skip(&w.Stats.NotIP)
		}
	}
}
