package packet

const (
	tcpSize = 20
	udpSize = 8

	optionEnd       = 0
	optionNop       = 1
	optionScale     = 3
	optionSACK      = 5
	optionTimestamp = 8
	timestampSize   = 10
	maxScale        = 14 // RFC 7323, section 2.3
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
	case protoMPLS:
		return w.inner(etherMPLS, b, 0, size, s)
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
	s.readOptions(b[tcpSize:kept])
	if w.KeepPieces {
		w.header = b[:kept]
	}
	s.Payload = b[kept:]
	s.Missing = size - header - len(s.Payload)
	return true
}

// readOptions reads as far as the options make sense.
func (s *Segment) readOptions(options []byte) {
	const usualStart = optionNop<<24 | optionNop<<16 | optionTimestamp<<8 | timestampSize
	s.Timestamp, s.Echo, s.Scale, s.DSACK = 0, 0, 0, false
	if len(options) >= 2+timestampSize && be32(options) == usualStart {
		s.Timestamp, s.Echo, options = be32(options[4:]), be32(options[8:]), options[2+timestampSize:]
	}
	for len(options) >= 2 && options[0] != optionEnd {
		kind, size := options[0], int(options[1])
		switch {
		case kind == optionNop:
			size = 1
		case size < 2 || size > len(options):
			return
		case kind == optionTimestamp && size == timestampSize:
			s.Timestamp, s.Echo = be32(options[2:]), be32(options[6:])
		case kind == optionScale && size == 3:
			s.Scale = min(options[2], maxScale) + 1
		case kind == optionSACK:
			s.DSACK = isDuplicate(options[2:size], s.Ack)
		}
		options = options[size:]
	}
}

// isDuplicate reports whether the first SACK block is already acknowledged, or lies within the second.
func isDuplicate(blocks []byte, ack uint32) bool {
	const blockSize = 8
	if len(blocks) < blockSize {
		return false
	}
	from, to := be32(blocks), be32(blocks[4:])
	return int32(to-ack) <= 0 || len(blocks) >= 2*blockSize && int32(from-be32(blocks[8:])) >= 0 && int32(to-be32(blocks[12:])) <= 0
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
	s.TCP, s.Flags, s.Seq, s.Ack, s.Window = false, 0, 0, 0, 0
	s.readOptions(nil)
	s.SrcPort, s.DstPort = be16(b), be16(b[2:])
	s.Payload = b[udpSize:min(length, len(b))]
	s.Missing = length - udpSize - len(s.Payload)
	return true
}
