package follow

import (
	"net/netip"

	"github.com/nfssniff/nfssniff/internal/capture"
)

// maxHandshake holds the largest IP and TCP headers.
const maxHandshake = 120

// handshakes remembers the latest answers to SYNs, by the client's port. If a server hangs on its first call, that
// answer is all that shows its side of the connection. A call follows within a round trip, so few need be kept.
type handshakes [1024]handshake

type handshake struct {
	client, server netip.AddrPort
	packet         capture.Packet
}

func (h *handshakes) slot(client netip.AddrPort) *handshake { return &h[int(client.Port())%len(h)] }

func (h *handshakes) keep(answer *segment, p *capture.Packet) {
	if len(p.Data) > maxHandshake {
		return
	}
	slot := h.slot(answer.to)
	*slot = handshake{answer.to, answer.from, capture.Packet{Data: append(slot.packet.Data[:0], p.Data...), Time: p.Time, Length: p.Length, Link: p.Link}}
}

// find returns the answer that opened a call's connection, or nil.
func (h *handshakes) find(call *segment) *capture.Packet {
	if slot := h.slot(call.from); call.tcp && slot.client == call.from && slot.server == call.to {
		return &slot.packet
	}
	return nil
}
