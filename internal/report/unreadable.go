package report

import (
	"fmt"
	"slices"

	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const nfsRDMAPort = 20049

// Unreadable is a kind of traffic that may hold NFS, but cannot be decoded.
type Unreadable struct {
	Key     string // in JSON
	Packets uint64
	What    string // follows "3 packets"
	Advice  string
}

// Unreadables lists every kind, seen or not.
func Unreadables(h *exchange.Health) []Unreadable {
	const useTCP = "to see NFS that uses RDMA, mount with proto=tcp while you capture"
	var iWARP uint64
	if i := slices.IndexFunc(h.Other, isIWARP); i >= 0 {
		iWARP = h.Other[i].Packets
	}
	return []Unreadable{
		{"tls_packets", h.TLSPackets, "of RPC over TLS, which cannot be read", "if policy allows, mount with xprtsec=none while you capture"},
		{"roce_packets", h.Walk.RoCE, "of RDMA (RoCE), which cannot be read", useTCP},
		{"iwarp_packets", iWARP, "of RDMA (iWARP, port 20049), which cannot be read", useTCP},
		{"infiniband_packets", h.Walk.InfiniBand, "of RDMA (native InfiniBand), which cannot be read", useTCP},
		{"ipsec_packets", h.Walk.IPsec, "of IPsec, which cannot be read", "if NFS is inside, capture where it is decrypted"},
		{"unknown_link_packets", h.Walk.UnknownLink, fmt.Sprintf("of link type %d, which cannot be read", h.Walk.UnknownLinkType), "capture with tcpdump -i any"},
	}
}

// OtherPorts is the traffic that is not RPC, less what Unreadables counts.
func OtherPorts(h *exchange.Health) []exchange.Other {
	return slices.DeleteFunc(slices.Clone(h.Other), isIWARP)
}

func isIWARP(o exchange.Other) bool { return o.TCP && o.Port == nfsRDMAPort }
