package follow

import (
	"encoding/binary"
	"net/netip"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/capture"
)

const (
	ipv4Size, ipv6Size = 20, 40
	tcpSize, udpSize   = 20, 8
	ipv4OffsetMask     = 0x1fff
	protocolTCP        = 6
	protocolUDP        = 17
	syn, ack           = 0x02, 0x10

	statd decode.Program = 100024
)

// service is where a program takes calls. It has an address, since the same port may be a passing one of any other connection.
type service struct {
	netip.AddrPort
	tcp bool
}

// segment is a TCP segment, or a UDP datagram or its first fragment.
type segment struct {
	from, to netip.AddrPort
	tcp      bool
	cut      bool // by the filter
	flags    uint8
	seq, ack uint32
	payload  []byte
}

// parse reads a raw IP packet as far as the kernel's filter does. It reports whether that shows any ports.
func (s *segment) parse(p *capture.Packet) bool {
	var from, to netip.Addr
	var protocol byte
	var header, size int
	switch b := p.Data; {
	case len(b) >= ipv4Size && b[0]>>4 == 4 && be16(b[6:])&ipv4OffsetMask == 0:
		from, to = netip.AddrFrom4([4]byte(b[12:])), netip.AddrFrom4([4]byte(b[16:]))
		protocol = b[9]
		header, size = int(b[0]&0xf)*4, int(be16(b[2:]))
	case len(b) >= ipv6Size && b[0]>>4 == 6:
		from, to = netip.AddrFrom16([16]byte(b[8:])), netip.AddrFrom16([16]byte(b[24:]))
		protocol = b[6]
		header, size = ipv6Size, ipv6Size+int(be16(b[4:]))
	default:
		return false
	}
	if size <= header { // Offloading leaves the length at 0 if it does not fit.
		size = p.Length
	}
	body := p.Data[:min(size, len(p.Data))] // Ethernet pads a short packet.
	body = body[min(header, len(body)):]
	*s = segment{tcp: protocol == protocolTCP, cut: len(p.Data) < size}
	switch {
	case s.tcp && len(body) >= tcpSize:
		s.seq, s.ack = binary.BigEndian.Uint32(body[4:]), binary.BigEndian.Uint32(body[8:])
		s.flags = body[13]
		s.payload = body[min(int(body[12]>>4)*4, len(body)):]
	case protocol == protocolUDP && len(body) >= udpSize:
		s.payload = body[udpSize:]
	default:
		return false
	}
	s.from, s.to = netip.AddrPortFrom(from, be16(body)), netip.AddrPortFrom(to, be16(body[2:]))
	return true
}

// callsNFS reports whether the segment begins with a call to one of NFS's programs. Its record mark may have gone ahead.
func (s *segment) callsNFS() bool {
	return isCallOfNFS(s.payload) || s.tcp && len(s.payload) > markSize && isCallOfNFS(s.payload[markSize:])
}

func isCallOfNFS(message []byte) bool {
	var call decode.Call
	if _, err := decode.ParseHeader(&call.Header, message); err != nil {
		return false
	}
	switch call.Program {
	case decode.NFS, decode.NFSACL, decode.Mount, decode.NLM, statd:
		return true
	}
	// An eighth of all numbers may be a callback program, so its version and procedure must fit too.
	return call.Callback() && (call.Version == 1 || call.Version == 4) && call.Procedure <= 1
}

func be16(b []byte) uint16 { return binary.BigEndian.Uint16(b) }
