package exchange

import (
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/internal/wire/packet"
)

// Health says how complete the capture is, and what else it holds.
type Health struct {
	Packets     uint64
	Bytes       uint64 // on the wire
	First, Last int64  // packet times, on the clock of Message.Time
	Walk        packet.Stats

	TCPConnections uint64 // that carried RPC
	UDPConnections uint64 // pairs of ports that carried RPC

	// What the network did, on connections with RPC.
	Reordered   uint64 // segments that arrived after later ones
	Resent      uint64 // segments that TCP sent again
	ZeroWindows uint64 // times that a receive window shut

	// What the capture did.
	Duplicates   uint64 // packets captured more than once, as a mirror port does
	Translated   uint64 // packets that were captured on the other side of a NAT too
	Holes        uint64 // runs of TCP bytes that are in no captured packet
	LostBytes    uint64 // in those holes
	CutPackets   uint64 // packets cut by the snap length
	SnapLength   int    // the longest that a cut packet was
	PassedBytes  uint64 // passed over in search of a record's start
	OneDirection uint64 // connections with RPC of which only one direction was captured
	ClockSteps   uint64 // wild stamps, and times that the clock stepped back
	SmallSteps   uint64 // of those, the steps of up to a second, which stay in the durations
	Shift        int64  // what the larger steps back now add to each stamp

	RepliesWithoutCall uint64
	DuplicateReplies   uint64

	Evicted Evictions

	// Traffic that is not RPC.
	TLSPackets uint64  // of RPC over TLS, which cannot be read
	Other      []Other // the rest, most packets first
	OtherRest  uint64  // packets on ports for which Other had no room
}

// Evictions counts what was given up to stay within a limit.
type Evictions struct {
	Connections uint64
	Calls       uint64 // pending calls
	Replies     uint64 // replies that were waiting for their calls
	Holes       uint64 // holes given up early, because too much was held behind them
	Records     uint64 // records of which only the start was kept
	Outages     uint64 // ended connections whose successors will not be reported
}

// Other is the traffic on one server port that is not RPC.
type Other struct {
	TCP     bool // or else UDP
	Port    uint16
	Packets uint64
}

// Transport is "TCP" or "UDP".
func (o Other) Transport() string {
	if o.TCP {
		return "TCP"
	}
	return "UDP"
}

const (
	nfsPort = 2049
	// NFS clients use privileged ports from here up, while services sit below.
	firstClientPort = 512
	firstUserPort   = 1024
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
