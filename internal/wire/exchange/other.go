package exchange

import (
	"cmp"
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

// otherTraffic counts packets that are not RPC. Its keys have only a protocol and a port,
// of which there are only so many.
type otherTraffic map[Other]uint64

// busiest returns the ports with most packets, and the packets on all the rest.
func (o otherTraffic) busiest() (ports []Other, rest uint64) {
	for port, packets := range o {
		ports = append(ports, Other{port.TCP, port.Port, packets})
	}
	slices.SortFunc(ports, func(a, b Other) int { // In a tie, UDP comes first.
		return cmp.Or(cmp.Compare(b.Packets, a.Packets), cmp.Compare(b.Transport(), a.Transport()), cmp.Compare(a.Port, b.Port))
	})
	listed := min(len(ports), maxOtherPorts)
	for _, port := range ports[listed:] {
		rest += port.Packets
	}
	return ports[:listed], rest
}
