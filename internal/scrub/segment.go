package scrub

import (
	"encoding/binary"

	"github.com/nfssniff/nfssniff/internal/wire/packet"
)

var order = binary.BigEndian

// The headers of TCP (RFC 9293, section 3.1) and UDP (RFC 768).
const (
	tcpAckAt      = 8
	tcpOffsetAt   = 12
	tcpFlagsAt    = 13
	tcpChecksumAt = 16
	tcpSize       = 20
	tcpMaxSize    = 60

	udpChecksumAt = 6
	udpSize       = 8

	optionEnd = 0
	optionNop = 1
)

// segment is what may stay of a TCP segment or a UDP datagram, apart from its payload.
type segment struct {
	flow        *flow
	offset      int64 // of the payload
	payloadSize int
	headerKept  int // by the snap length
	header      [tcpMaxSize]byte
	headerSize  uint8
	ipid        uint16
	ttl         uint8
	tls         bool
}

func (s *segment) end() int64 { return s.offset + int64(s.payloadSize) }

// segmentOf leaves the checksum out, since it is a digest of the payload.
func segmentOf(from *packet.Segment, w *packet.Walker) segment {
	s := segment{payloadSize: len(from.Payload) + from.Missing, ipid: from.IPID, ttl: uint8(w.Hop())}
	if !from.TCP {
		s.headerSize, s.headerKept = udpSize, udpSize
		order.PutUint16(s.header[0:], from.SrcPort)
		order.PutUint16(s.header[2:], from.DstPort)
		order.PutUint16(s.header[4:], lengthField(udpSize+s.payloadSize))
		return s
	}
	header := w.TCPHeader()
	s.headerSize, s.headerKept = header[tcpOffsetAt]>>4*4, len(header)
	copy(s.header[:], header[:tcpChecksumAt]) // the ports, the sequence numbers, the flags and the window
	s.header[tcpOffsetAt] &= 0xf0
	copyOptions(s.header[tcpSize:], header[tcpSize:])
	return s
}

// lengthField is 0 for a packet that is too long for one, as offloading makes them.
func lengthField(n int) uint16 {
	if n > 0xffff {
		return 0
	}
	return uint16(n)
}

// copyOptions puts padding in place of those that may not stay. Multipath TCP's, for one, hold addresses.
func copyOptions(zeros, options []byte) {
	for at := 0; at < len(options) && options[at] != optionEnd; {
		size := 1
		if options[at] != optionNop {
			if at+1 == len(options) || options[at+1] < 2 || at+int(options[at+1]) > len(options) {
				return
			}
			size = int(options[at+1])
		}
		for i := range size {
			zeros[at+i] = optionNop
		}
		if mayStay(options[at], size) {
			copy(zeros[at:], options[at:at+size])
		}
		at += size
	}
}

func mayStay(option byte, size int) bool {
	const maxSegmentSize, windowScale, sackPermitted, sack, timestamps = 2, 3, 4, 5, 8
	switch option {
	case maxSegmentSize:
		return size == 4
	case windowScale:
		return size == 3
	case sackPermitted:
		return size == 2
	case sack:
		return size%8 == 2
	case timestamps:
		return size == 10
	}
	return false
}
