package exchange

import (
	"encoding/binary"
	"math/bits"

	"github.com/nfssniff/nfssniff/internal/wire/packet"
)

// path is one direction between two ports.
type path struct {
	src, dst         Addr
	srcPort, dstPort uint16
	tcp              bool
}

func pathOf(s *packet.Segment) path { return path{s.Src, s.Dst, s.SrcPort, s.DstPort, s.TCP} }

func (p *path) reverse() path { return path{p.dst, p.src, p.dstPort, p.srcPort, p.tcp} }

func (p *path) carries(s *packet.Segment) bool {
	return p.srcPort == s.SrcPort && p.dstPort == s.DstPort && p.src.is(&s.Src) && p.dst.is(&s.Dst) && p.tcp == s.TCP
}

// is compares a word at a time. Copying an address that has just been written
// that way would stall the processor.
func (a *Addr) is(b *[16]byte) bool {
	order := binary.LittleEndian
	return order.Uint64(a[8:]) == order.Uint64(b[8:]) && order.Uint64(a[:8]) == order.Uint64(b[:8])
}

// equals is ==, but inlined.
func (p *path) equals(q *path) bool {
	return p.srcPort == q.srcPort && p.dstPort == q.dstPort && p.src == q.src && p.dst == q.dst && p.tcp == q.tcp
}

func (p *path) flags() Flags {
	if p.tcp {
		return 0
	}
	return UDP
}

func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a^0x9e3779b97f4a7c15, b^0xd6e8feb86659fd93)
	return high ^ low
}

func hashAddr(a *[16]byte) uint64 {
	return mix(binary.LittleEndian.Uint64(a[:8]), binary.LittleEndian.Uint64(a[8:]))
}

// hashEnds is the same for both directions of a connection.
func hashEnds(s *packet.Segment) uint32 {
	return uint32(mix(hashAddr(&s.Src), uint64(s.SrcPort)) + mix(hashAddr(&s.Dst), uint64(s.DstPort)))
}

// hashBriefly tells most directions apart by their ports and the ends of their addresses.
func hashBriefly(s *packet.Segment) uint16 {
	ends := uint64(binary.LittleEndian.Uint32(s.Src[12:]))<<32 | uint64(binary.LittleEndian.Uint32(s.Dst[12:]))
	return uint16(mix(ends, uint64(s.SrcPort)<<16|uint64(s.DstPort)))
}

// hashes returns a hash of the two hosts, and one of the whole path.
func (p *path) hashes() (hosts, ports uint64) {
	hosts = mix(hashAddr((*[16]byte)(&p.src)), hashAddr((*[16]byte)(&p.dst)))
	ends := uint64(p.srcPort)<<24 | uint64(p.dstPort)<<8 | uint64(p.flags())
	return hosts, mix(hosts, ends)
}

func hashXID(seed uint64, xid uint32) uint32 { return uint32(mix(seed, uint64(xid))) }

// xidWithin reports whether xid is from 1 to reach steps past base. Some clients
// count in the other byte order.
func xidWithin(xid, base, reach uint32) bool {
	return xid-base-1 < reach || bits.ReverseBytes32(xid)-bits.ReverseBytes32(base)-1 < reach
}
