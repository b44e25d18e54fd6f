package exchange

import (
	"cmp"
	"maps"
	"slices"
)

const (
	nfsPort = 2049
	// NFS clients use privileged ports from here up, while services sit below.
	firstClientPort = 512
)

// likelyServerPort guesses when no handshake tells.
func likelyServerPort(a, b uint16) uint16 {
	low, high := min(a, b), max(a, b)
	if high == nfsPort && low >= firstClientPort {
		return high
	}
	return low
}

// startsTLS reports whether payload starts with a TLS record (RFC 8446, section 5.1).
func startsTLS(payload []byte) bool {
	const changeCipherSpec, applicationData, maxLengthByte = 20, 23, 0x48
	return len(payload) >= 5 && payload[0] >= changeCipherSpec && payload[0] <= applicationData &&
		payload[1] == 3 && payload[2] <= 4 && payload[3] <= maxLengthByte
}

// otherTraffic counts packets that are not RPC, by protocol and port, of which
// there are only so many.
type otherTraffic struct{ packets map[uint32]uint64 }

const tcpBit = 1 << 16

func (o *otherTraffic) add(tcp bool, port uint16, packets uint64) {
	if o.packets == nil {
		o.packets = map[uint32]uint64{}
	}
	key := uint32(port)
	if tcp {
		key |= tcpBit
	}
	o.packets[key] += packets
}

func (o *otherTraffic) clone() otherTraffic { return otherTraffic{maps.Clone(o.packets)} }

// busiest returns the ports with most packets, and the packets on all the rest.
func (o *otherTraffic) busiest() (ports []Other, rest uint64) {
	keys := slices.SortedFunc(maps.Keys(o.packets), func(a, b uint32) int {
		return cmp.Or(cmp.Compare(o.packets[b], o.packets[a]), cmp.Compare(a, b))
	})
	for _, key := range keys {
		if len(ports) < maxOtherPorts {
			ports = append(ports, Other{TCP: key&tcpBit != 0, Port: uint16(key), Packets: o.packets[key]})
		} else {
			rest += o.packets[key]
		}
	}
	return ports, rest
}
