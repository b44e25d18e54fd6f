package packet

// EtherTypes that are read.
const (
	etherIPv4          = 0x0800
	etherIPv6          = 0x86dd
	etherVLAN          = 0x8100
	etherMPLS          = 0x8847
	etherMPLSMulticast = 0x8848
	etherQinQ          = 0x88a8
	etherRoCE          = 0x8915
	etherVNTag         = 0x8926
	etherTimeTag       = 0x8988 // Cisco's ttag
	etherOldQinQ       = 0x9100

	// Below leastEtherType, the field is the length of an IEEE 802.3 frame.
	leastEtherType = 0x0600
	// snapPrefix is the LLC and SNAP header of such a frame that has an EtherType after all (RFC 1042).
	snapPrefix = "\xaa\xaa\x03\x00\x00\x00"
)

// network walks what an EtherType announces.
func (w *Walker) network(etherType uint16, b []byte, s *Segment) bool {
	switch etherType {
	case etherIPv4:
		return w.ipv4(b, s)
	case etherIPv6:
		return w.ipv6(b, s)
	case etherMPLS, etherMPLSMulticast:
		return w.mpls(etherType, b, s)
	case etherRoCE:
		return skip(&w.Stats.RoCE)
	}
	inner, rest, whole := untag(etherType, b)
	switch {
	case !whole:
		return w.short()
	case len(rest) < len(b):
		return w.network(inner, rest, s)
	case isOrdinary(etherType):
		return skip(&w.Stats.NotIP)
	}
	return w.unread(etherType)
}

// untag passes over all tags, and returns the EtherType after them. It reports false if b ends inside one.
func untag(etherType uint16, b []byte) (inner uint16, rest []byte, whole bool) {
	for size := tagSize(etherType, b); size > 0; size = tagSize(etherType, b) {
		if len(b) < size {
			return etherType, b, false
		}
		etherType, b = be16(b[size-2:]), b[size:]
	}
	return etherType, b, true
}

// tagSize is how far b reaches to the end of the next EtherType, or 0 if it does not start with a tag.
func tagSize(etherType uint16, b []byte) int {
	switch etherType {
	case etherVLAN, etherQinQ, etherOldQinQ:
		return 4
	case etherVNTag:
		return 6
	case etherTimeTag:
		return 8
	}
	if etherType < leastEtherType && len(b) >= len(snapPrefix) && string(b[:len(snapPrefix)]) == snapPrefix {
		return 8
	}
	return 0
}

// isOrdinary reports whether an EtherType is of a protocol that is at home on a LAN and carries no IP.
func isOrdinary(etherType uint16) bool {
	switch etherType {
	case 0x0806, 0x8035, 0x0842: // ARP, RARP, Wake-on-LAN
	case 0x88cc, 0x88d9, 0x893a, 0x6001, 0x6002, 0x8863: // discovery: LLDP, LLTD, IEEE 1905.1, DEC MOP, PPPoE's
	case 0x8808, 0x8809, 0x888e, 0x88f7, 0x88f8: // pause frames, LACP, 802.1X, PTP, NC-SI
	case 0x9000, 0x8902, 0x8899, 0x8102, 0x88e3: // tests for loops and faults: Ethernet's own, CFM, Realtek's, SLPP, MRP
	case 0x22ea, 0x88f5, 0x88f6, 0x22f4: // registration and routing: MSRP, MVRP, MMRP, IS-IS
	case 0x886d, 0x886f, 0xcafe: // the heartbeats of Intel's teams, Microsoft's NLB and Veritas
	case 0x8906, 0x8914, 0x88a2: // block storage: FCoE, FIP, ATA over Ethernet
	case 0x809b, 0x80f3, 0x8137, 0x887b, 0x88e1: // AppleTalk, IPX, HomePlug
	case 0x8892, 0x88a4, 0x88b8, 0x88ba, 0x22f0: // machines and media: PROFINET, EtherCAT, IEC 61850, AVTP
	default:
		return etherType < leastEtherType // STP, CDP and whatever else uses LLC
	}
	return true
}
