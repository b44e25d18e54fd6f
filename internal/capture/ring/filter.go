package ring

import (
	"math"
	"slices"

	"golang.org/x/net/bpf"
)

const (
	etherIPv4    = 0x0800
	etherIPv6    = 0x86dd
	etherVLAN    = 0x8100
	etherQinQ    = 0x88a8
	etherOldQinQ = 0x9100
	tagSize      = 4
	// maxTags is how many VLAN tags may remain after the kernel has taken off the
	// first. A filter has no loops, so each costs a copy of its rules.
	maxTags = 2

	hardwareLoopback = 772 // ARPHRD_LOOPBACK
	packetOutgoing   = 4   // PACKET_OUTGOING

	protocolHopByHop    = 0
	protocolTCP         = 6
	protocolUDP         = 17
	protocolRouting     = 43
	protocolFragment    = 44
	protocolDestination = 60

	ipv4OffsetMask = 0x1fff
	ipv6HeaderSize = 40
)

// The filter's cells of scratch memory.
const (
	tagsCell = iota
	protocolCell
)

type program = []bpf.Instruction

var (
	accept = program{bpf.RetConstant{Val: math.MaxInt32}}
	reject = program{bpf.RetConstant{}}

	etherTags   = []uint32{etherVLAN, etherQinQ, etherOldQinQ}
	highNibble  = bpf.ALUOpConstant{Op: bpf.ALUOpShiftRight, Val: 4}
	wordsToSize = bpf.ALUOpConstant{Op: bpf.ALUOpShiftLeft, Val: 2}
	advance     = program{bpf.ALUOpX{Op: bpf.ALUOpAdd}, bpf.TAX{}} // moves register X on by A
)

// filter is the kernel's program for a cooked socket, where a packet starts after its link header. It accepts
// the ports, or with none all IP traffic, and leaves the rest of TCP and UDP to otherwise. Each part returns if
// it decides, and else falls through with the offset of the next header in register X.
func filter(ports []uint16, otherwise program) program {
	// Loopback shows each packet as it leaves and again as it arrives.
	p := when(bpf.LoadExtension{Num: bpf.ExtLinkLayerType},
		when(bpf.LoadExtension{Num: bpf.ExtType}, reject, packetOutgoing), hardwareLoopback)
	protocol := bpf.LoadExtension{Num: bpf.ExtProto}
	p = append(p, unless(protocol, reject, etherIPv4, etherIPv6, etherVLAN, etherQinQ, etherOldQinQ)...)
	p = append(p, either(protocol, skipTags(), program{bpf.LoadConstant{Dst: bpf.RegX}}, etherTags...)...)
	first := program{bpf.LoadIndirect{Size: 1}}
	p = slices.Concat(p, first, unless(highNibble, reject, 4, 6))
	if len(ports) == 0 {
		return append(p, accept...)
	}
	return slices.Concat(p, first, either(highNibble, ipv4(), ipv6(), 4), eitherPort(ports), otherwise)
}

// skipTags is tagBytes for the kernel. A tagged packet starts at its inner tags if it arrives, and at IP if it leaves.
func skipTags() program {
	ipAt := func(at uint32) program {
		return program{bpf.LoadConstant{Dst: bpf.RegA, Val: at}, bpf.StoreScratch{Src: bpf.RegA, N: tagsCell}}
	}
	ifVersion := func(at, version uint32, body program) program {
		return append(program{bpf.LoadAbsolute{Off: at, Size: 1}}, when(highNibble, body, version)...)
	}
	var tags program
	for at := uint32(maxTags * tagSize); at > 0; at -= tagSize {
		inner := bpf.LoadAbsolute{Off: at - 2, Size: 2}
		tags = slices.Concat(when(inner, tags, etherTags...),
			when(inner, ifVersion(at, 4, ipAt(at)), etherIPv4), when(inner, ifVersion(at, 6, ipAt(at)), etherIPv6))
	}
	// An IP header that gives the packet's own length is no tag, whatever it looks like.
	fills := when(bpf.ALUOpX{Op: bpf.ALUOpSub}, ipAt(0), 0)
	return slices.Concat(ipAt(0), tags, program{bpf.LoadExtension{Num: bpf.ExtLen}, bpf.TAX{}},
		ifVersion(0, 4, append(program{bpf.LoadAbsolute{Off: 2, Size: 2}}, fills...)),
		ifVersion(0, 6, append(program{bpf.LoadAbsolute{Off: 4, Size: 2}, bpf.ALUOpConstant{Op: bpf.ALUOpAdd, Val: ipv6HeaderSize}}, fills...)),
		program{bpf.LoadScratch{Dst: bpf.RegX, N: tagsCell}})
}

// ipv4 accepts every later fragment, as those show no port.
func ipv4() program {
	return slices.Concat(tcpOrUDP(bpf.LoadIndirect{Off: 9, Size: 1}),
		program{bpf.LoadIndirect{Off: 6, Size: 2}}, unless(mask(ipv4OffsetMask), accept, 0),
		program{bpf.LoadIndirect{Size: 1}, mask(0xf), wordsToSize}, advance)
}

// ipv6 accepts all with extension headers, which a filter cannot walk.
func ipv6() program {
	next := bpf.LoadIndirect{Off: 6, Size: 1}
	return slices.Concat(when(next, accept, protocolHopByHop, protocolRouting, protocolFragment, protocolDestination),
		tcpOrUDP(next), program{bpf.LoadConstant{Dst: bpf.RegA, Val: ipv6HeaderSize}}, advance)
}

// tcpOrUDP rejects other protocols, and notes which of the two it is.
func tcpOrUDP(protocol bpf.Instruction) program {
	return append(unless(protocol, reject, protocolTCP, protocolUDP), bpf.StoreScratch{Src: bpf.RegA, N: protocolCell})
}

func eitherPort(ports []uint16) program {
	values := make([]uint32, len(ports))
	for i, port := range ports {
		values[i] = uint32(port)
	}
	return append(when(bpf.LoadIndirect{Size: 2}, accept, values...),
		when(bpf.LoadIndirect{Off: 2, Size: 2}, accept, values...)...)
}

func mask(bits uint32) bpf.Instruction { return bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: bits} }

// when runs body if load gives one of the values. A jump has eight bits, so there may be up to 255.
func when(load bpf.Instruction, body program, values ...uint32) program {
	p := program{load}
	for i, value := range values {
		p = append(p, bpf.JumpIf{Cond: bpf.JumpEqual, Val: value, SkipTrue: uint8(len(values) - i)})
	}
	return append(append(p, bpf.Jump{Skip: uint32(len(body))}), body...)
}

// unless runs body if load gives none of the values.
func unless(load bpf.Instruction, body program, values ...uint32) program {
	return append(when(load, program{bpf.Jump{Skip: uint32(len(body))}}, values...), body...)
}

// either runs body if load gives one of the values, and else otherwise.
func either(load bpf.Instruction, body, otherwise program, values ...uint32) program {
	return append(when(load, slices.Concat(body, program{bpf.Jump{Skip: uint32(len(otherwise))}}), values...), otherwise...)
}
