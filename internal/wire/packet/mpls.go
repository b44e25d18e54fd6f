package packet

const (
	labelSize       = 4
	controlWordSize = 4
	ethernetSize    = 14
	// An Ethernet frame is padded to leastFrame bytes, and a capture may keep its checksum and a tap's trailer.
	leastFrame   = 60
	longestExtra = 32
)

// mpls walks what follows a label stack (RFC 3032).
func (w *Walker) mpls(etherType uint16, b []byte, s *Segment) bool {
	size := len(b) + w.uncaptured
	inner, header := labelled(b, size)
	switch {
	case inner != 0:
		return w.inner(inner, b, header, size, s)
	case len(b) < header+controlWordSize+ethernetSize+ipv6Size && w.uncaptured > 0, len(b) < header:
		return w.short()
	}
	return w.unread(etherType)
}

// isMPLS reports whether b, the captured part of size bytes, is a label stack and something that can be read.
func isMPLS(b []byte, size int) bool {
	inner, _ := labelled(b, size)
	return inner != 0
}

// labelled finds what a label stack carries, and where that starts. The EtherType is 0 if that is unknown.
//
// Only the routers know what a label means, and the first four bits do not tell: an Ethernet
// address can start as IP or a control word does (RFC 8469). So a reading counts only if it leads
// to an IP header whose length fits, or failing that to a protocol such as ARP.
func labelled(b []byte, size int) (etherType uint16, header int) {
	for bottom := false; !bottom; header += labelSize {
		if len(b) <= header+labelSize {
			return 0, len(b) + 1
		}
		bottom = b[header+2]&1 != 0
	}
	b, size = b[header:], size-header
	plain, withWord := bridged(b, size), noFit
	if b[0]>>4 == 0 && len(b) > controlWordSize { // RFC 4448, section 4.6
		withWord = bridged(b[controlWordSize:], size-controlWordSize)
	}
	// Of readings that fit as well, the one with more headers has more to show for it.
	switch max(withWord, plain, fitOfIP(etherTypeOf(b), b, size)) {
	case noFit:
		return 0, header
	case withWord:
		return etherBridged, header + controlWordSize
	case plain:
		return etherBridged, header
	}
	return etherTypeOf(b), header
}

// fit is how well some bytes suit a way of reading them.
type fit uint8

const (
	noFit     fit = iota
	knownType     // Two bytes are a known EtherType.
	ipLength      // An IP header has the right version and length.
)

// bridged judges b as an Ethernet frame.
func bridged(b []byte, size int) fit {
	if len(b) < ethernetSize {
		return noFit
	}
	etherType, rest, _ := untag(be16(b[ethernetSize-2:]), b[ethernetSize:])
	size -= len(b) - len(rest)
	switch {
	case etherType == etherIPv4, etherType == etherIPv6:
		return fitOfIP(etherType, rest, size)
	case etherType < leastEtherType && !fills(int(etherType), size):
		return noFit
	case isOrdinary(etherType), etherType == etherMPLS, etherType == etherRoCE:
		return knownType
	}
	return noFit
}

// fitOfIP judges b as an IP packet.
func fitOfIP(etherType uint16, b []byte, size int) fit {
	switch {
	case len(b) < ipv4Size:
	case etherType == etherIPv6 && b[0]>>4 == 6 && fills(ipv6Size+int(be16(b[4:])), size),
		etherType == etherIPv4 && b[0]>>4 == 4 && fills(int(be16(b[2:])), size):
		return ipLength
	}
	return noFit
}

// fills reports whether something of a length accounts for the size bytes that are left of a frame.
func fills(length, size int) bool {
	return length > 0 && length <= size && size <= max(length, leastFrame)+longestExtra
}
