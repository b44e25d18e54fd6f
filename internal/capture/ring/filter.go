package ring

import (
	"math"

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

type program = []bpf.Instruction

var (
	accept = program{bpf.RetConstant{Val: math.MaxInt32}}
	reject = program{bpf.RetConstant{}}
)

// filter is the kernel's program for a cooked socket, where a packet starts
// after its link header. Each part returns if it decides, and else falls through.
func filter(ports []uint16) program {
	protocol := bpf.LoadExtension{Num: bpf.ExtProto}
	// Loopback shows each packet as it leaves and again as it arrives.
	p := when(bpf.LoadExtension{Num: bpf.ExtLinkLayerType},
		when(bpf.LoadExtension{Num: bpf.ExtType}, reject, packetOutgoing), hardwareLoopback)
	p = append(p, when(protocol, append(ipv4(0, ports), reject...), etherIPv4)...)
	p = append(p, when(protocol, append(ipv6(0, ports), reject...), etherIPv6)...)
	p = append(p, unless(protocol, reject, etherVLAN, etherQinQ, etherOldQinQ)...)
	// A tagged packet starts at its inner tags if it arrives, and at IP if it leaves.
	for tags := uint32(maxTags); tags > 0; tags-- {
		at := tags * tagSize
		inner := bpf.LoadAbsolute{Off: at - 2, Size: 2}
		p = append(p, when(inner, ipv4(at, ports), etherIPv4)...)
		p = append(p, when(inner, ipv6(at, ports), etherIPv6)...)
	}
	p = append(p, bpf.LoadAbsolute{Size: 1})
	version := bpf.ALUOpConstant{Op: bpf.ALUOpShiftRight, Val: 4}
	p = append(p, when(version, append(ipv4(0, ports), reject...), 4)...)
	p = append(p, bpf.LoadAbsolute{Size: 1})
	p = append(p, when(version, ipv6(0, ports), 6)...)
	return append(p, reject...)
}

// ipv4 accepts the ports, and every later fragment, as those show no port.
func ipv4(at uint32, ports []uint16) program {
	if len(ports) == 0 {
		return accept
	}
	p := program{bpf.LoadAbsolute{Off: at + 6, Size: 2}}
	p = append(p, unless(bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: ipv4OffsetMask}, accept, 0)...)
	p = append(p, bpf.LoadMemShift{Off: at})
	return when(bpf.LoadAbsolute{Off: at + 9, Size: 1}, append(p, eitherPort(at, ports)...), protocolTCP, protocolUDP)
}

// ipv6 accepts the ports, and all with extension headers, which a filter cannot walk.
func ipv6(at uint32, ports []uint16) program {
	if len(ports) == 0 {
		return accept
	}
	next := bpf.LoadAbsolute{Off: at + 6, Size: 1}
	transport := append(program{bpf.LoadConstant{Dst: bpf.RegX, Val: ipv6HeaderSize}}, eitherPort(at, ports)...)
	return append(when(next, transport, protocolTCP, protocolUDP),
		when(next, accept, protocolHopByHop, protocolRouting, protocolFragment, protocolDestination)...)
}

// eitherPort expects the IP header's size in register X.
func eitherPort(at uint32, ports []uint16) program {
	values := make([]uint32, len(ports))
	for i, port := range ports {
		values[i] = uint32(port)
	}
	return append(when(bpf.LoadIndirect{Off: at, Size: 2}, accept, values...),
		when(bpf.LoadIndirect{Off: at + 2, Size: 2}, accept, values...)...)
}

// when runs body if load gives one of the values.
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
