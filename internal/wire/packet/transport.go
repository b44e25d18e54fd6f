package packet

const (
	tcpSize = 20
	udpSize = 8

	optionEnd       = 0
	optionNop       = 1
	optionTimestamp = 8
	timestampSize   = 10
)

// transport reads b, the captured part of an IP payload of size bytes.
func (w *Walker) transport(protocol byte, b []byte, size int, s *Segment) bool {
	switch protocol {
	case protoTCP:
		return w.tcp(b, size, s)
	case protoUDP:
		return w.udp(b, size, s) && w.overUDP(s)
	case protoGRE:
		return w.gre(b, size, s)
	case protoIPv4, protoIPv6:
		return w.inner(etherTypeOf(b), b, 0, size, s)
	case protoESP:
		return skip(&w.Stats.IPsec)
	}
	if isExtension(protocol) {
		return w.extensions(protocol, b, size, s)
	}
	return skip(&w.Stats.OtherProtocol)
}

func (w *Walker) tcp(b []byte, size int, s *Segment) bool {
	if len(b) < tcpSize {
		return w.short()
	}
	header := int(b[12]>>4) * 4
	if header < tcpSize || header > size {
		return skip(&w.Stats.Malformed)
	}
	s.TCP = true
	s.SrcPort, s.DstPort = be16(b), be16(b[2:])
	s.Seq, s.Ack = be32(b[4:]), be32(b[8:])
	s.Flags, s.Window = b[13]&(FIN|SYN|RST|PSH|ACK), be16(b[14:])
	// A segment cut inside its options still says how far the stream has come.
	kept := min(header, len(b))
	s.Timestamp = timestamp(b[tcpSize:kept])
	s.Payload = b[kept:]
	s.Missing = size - header - len(s.Payload)
	return true
}

func timestamp(options []byte) uint32 {
	const usualStart = optionNop<<24 | optionNop<<16 | optionTimestamp<<8 | timestampSize
	if len(options) >= 2+timestampSize && be32(options) == usualStart {
		return be32(options[4:])
	}
	for len(options) >= timestampSize && options[0] != optionEnd {
		size := int(options[1])
		switch {
		case options[0] == optionNop:
			size = 1
		case options[0] == optionTimestamp && size == timestampSize:
			return be32(options[2:])
		case size < 2 || size > len(options):
			return 0
		}
		options = options[size:]
	}
	return 0
}

func (w *Walker) udp(b []byte, size int, s *Segment) bool {
	if len(b) < udpSize {
		return w.short()
	}
	length := int(be16(b[4:]))
	if length == 0 { // It is a jumbogram.
		length = size
	}
	if length < udpSize || length > size {
		return skip(&w.Stats.Malformed)
	}
	s.TCP, s.Flags, s.Seq, s.Ack, s.Timestamp, s.Window = false, 0, 0, 0, 0, 0
	s.SrcPort, s.DstPort = be16(b), be16(b[2:])
	s.Payload = b[udpSize:min(length, len(b))]
	s.Missing = length - udpSize - len(s.Payload)
	return true
}
