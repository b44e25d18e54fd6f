package packet

// maxDepth bounds the tunnels and reassemblies inside one another.
const maxDepth = 8

// UDP ports that announce another header.
const (
	portVXLAN      = 4789
	portRoCE       = 4791
	portGeneve     = 6081
	portMPLS       = 6635
	portLinuxVXLAN = 8472
	portNFS        = 2049
)

const (
	etherBridged = 0x6558
	etherERSPAN2 = 0x88be // and type I, which has no sequence number and no header
	etherERSPAN3 = 0x22eb

	greChecksum = 0x80
	greRouting  = 0x40
	greKey      = 0x20
	greSequence = 0x10
)

// inner walks what follows a tunnel's header. b is the captured part of size bytes.
func (w *Walker) inner(etherType uint16, b []byte, header, size int, s *Segment) bool {
	w.uncaptured = size - len(b)
	w.depth++
	if w.depth > maxDepth {
		return skip(&w.Stats.Malformed)
	}
	if len(b) < header {
		return w.short()
	}
	if etherType == etherBridged {
		return w.link(linkEthernet, b[header:], s)
	}
	return w.network(etherType, b[header:], s)
}

// overUDP looks into the datagram s if it is a tunnel's.
func (w *Walker) overUDP(s *Segment) bool {
	b, size := s.Payload, len(s.Payload)+s.Missing
	if len(b) < 8 || s.SrcPort == portNFS { // A client may happen to use a tunnel's port.
		return true
	}
	switch s.DstPort {
	case portVXLAN, portLinuxVXLAN:
		if b[0]&0x08 != 0 && b[7] == 0 {
			return w.inner(etherBridged, b, 8, size, s)
		}
	case portGeneve:
		if b[0]>>6 == 0 && b[7] == 0 {
			return w.inner(be16(b[2:]), b, 8+int(b[0])*4, size, s)
		}
	case portMPLS: // RFC 7510 has no header by which to know it, so what it carries must show.
		if isMPLS(b, size) {
			return w.inner(etherMPLS, b, 0, size, s)
		}
	case portRoCE:
		return skip(&w.Stats.RoCE)
	}
	return true
}

func (w *Walker) gre(b []byte, size int, s *Segment) bool {
	if len(b) < 4 {
		return w.short()
	}
	if version := b[1] & 7; version != 0 || b[0]&greRouting != 0 {
		return skip(&w.Stats.OtherProtocol)
	}
	header, etherType := 4, be16(b[2:])
	for _, field := range [...]byte{greChecksum, greKey, greSequence} {
		if b[0]&field != 0 {
			header += 4
		}
	}
	switch etherType {
	case etherERSPAN2:
		if b[0]&greSequence != 0 {
			header += 8
		}
		etherType = etherBridged
	case etherERSPAN3:
		return w.erspan3(b, header, size, s)
	}
	return w.inner(etherType, b, header, size, s)
}

func (w *Walker) erspan3(b []byte, header, size int, s *Segment) bool {
	const frameIsIP, hasSubheader = 2, 1
	header += 12
	if len(b) < header {
		return w.short()
	}
	flags := be16(b[header-2:])
	if flags&hasSubheader != 0 {
		header += 8
	}
	etherType := uint16(etherBridged)
	if flags>>10&0x1f == frameIsIP && len(b) > header {
		etherType = etherTypeOf(b[header:])
	}
	return w.inner(etherType, b, header, size, s)
}
