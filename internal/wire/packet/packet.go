// Package packet walks a frame's link, IP and transport headers, in place and
// without allocating. Only IP fragments are copied, to reassemble them.
//
// There is a file for each layer. To add an encapsulation, give it a case in
// the layer that announces it, and pass on what follows its header.
package packet

import (
	"encoding/binary"

	"github.com/nfssniff/nfssniff/internal/capture"
)

// The TCP flags in Segment.Flags.
const (
	FIN = 1 << iota
	SYN
	RST
	PSH
	ACK
)

// Segment is a TCP segment or a UDP datagram.
type Segment struct {
	Src, Dst         [16]byte // IPv4 is IPv6-mapped
	SrcPort, DstPort uint16
	TCP              bool
	Flags            uint8  // 0 for UDP, as is all else that only TCP has
	Seq, Ack         uint32 // as on the wire
	Timestamp, Echo  uint32 // the TSval and TSecr options; 0 if there are none
	Scale            uint8  // of a SYN: one more than the shift in its window scale option, or 0 if there is none
	DSACK            bool   // its first SACK block reports bytes that came twice (RFC 2883)
	Window           uint16 // unscaled
	IPID             uint16 // 0 for IPv6, unless it was fragmented
	Payload          []byte // valid until the next call to the Walker
	Missing          int    // bytes after Payload that were on the wire but not captured
}

// Stamp places a packet in its capture.
type Stamp struct {
	Time  int64
	Shift int64 // Time-Shift is the packet's own stamp
	Frame uint64
}

// Stats counts the packets that held no segment, by reason, and what became of fragments.
type Stats struct {
	NotIP           uint64 // ARP, LLDP and the like, which never hold NFS
	OtherProtocol   uint64 // IP, but neither TCP nor UDP
	Malformed       uint64 // headers that contradict themselves
	Cut             uint64 // the snap length fell inside the headers
	RoCE            uint64 // RDMA over Ethernet, version 1 or 2
	InfiniBand      uint64 // native, not IP over InfiniBand
	IPsec           uint64 // encrypted with ESP
	UnknownLink     uint64
	UnknownLinkType uint32 // the latest such link type; valid if UnknownLink > 0
	Unread          Unread // other EtherTypes

	Fragments           uint64 // pieces of IP datagrams
	SpareFragments      uint64 // of those, copies and latecomers
	IncompleteDatagrams uint64 // whose other fragments did not come in time
	EvictedDatagrams    uint64 // given up early, for lack of room
}

// MayHoldNFS counts the packets of an unknown link type or EtherType, but for those to many hosts.
func (s *Stats) MayHoldNFS() uint64 { return s.UnknownLink + s.Unread.Packets - s.Unread.ToMany }

// Walker finds the segments in packets. The zero value is ready to use.
type Walker struct {
	Stats Stats
	Now   Stamp // of the packet to be walked; the caller sets it
	// KeepPieces is for those who will ask for Pieces or TCPHeader.
	KeepPieces bool

	uncaptured int // bytes that the snap length took from the current packet
	depth      int
	fragmented bool
	toMany     bool   // The innermost link header is not of a frame to one host.
	port       uint64 // the interface and the direction, if the link's header has them
	ttl        uint8
	header     []byte  // see TCPHeader
	pieces     []Piece // of the latest reassembled datagram
	piecesAt   int     // the depth of that datagram
	began      Stamp   // of the latest reassembled datagram
	datagrams  datagrams
}

// Walk fills s from p. If p completes no TCP or UDP segment, it counts the reason,
// returns false and leaves s unspecified. A heartbeat is not counted.
func (w *Walker) Walk(p *capture.Packet, s *Segment) bool {
	if p.Data == nil {
		return false
	}
	w.uncaptured, w.depth, w.fragmented, w.toMany = max(p.Length-len(p.Data), 0), 0, false, false
	w.port = 0
	return w.link(p.Link, p.Data, s)
}

// Hop differs between two sightings of the latest packet if a host passed it on between them.
func (w *Walker) Hop() uint64 { return w.port<<8 | uint64(w.ttl) }

// TCPHeader returns what was captured of the latest TCP segment's header. It is valid as long as the payload.
func (w *Walker) TCPHeader() []byte { return w.header }

// short counts a packet that ends inside a header.
func (w *Walker) short() bool {
	if w.uncaptured > 0 {
		return skip(&w.Stats.Cut)
	}
	return skip(&w.Stats.Malformed)
}

func skip(reason *uint64) bool {
	*reason++
	return false
}

func be16(b []byte) uint16 { return binary.BigEndian.Uint16(b) }
func be32(b []byte) uint32 { return binary.BigEndian.Uint32(b) }
