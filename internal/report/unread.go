package report

import (
	"fmt"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/capture/tcpdump"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	typesToName    = 3
	captureOnAHost = "capture on the client or the server, with " + tcpdump.ToFile
)

// etherTypeNames are those of the unread EtherTypes that are known to carry IP.
var etherTypeNames = map[uint16]string{
	0x22f3: "TRILL", 0x8847: "MPLS", 0x8848: "MPLS", 0x8864: "PPPoE", 0x88e5: "MACsec", 0x88e7: "MAC-in-MAC", 0x8903: "FabricPath",
	0x8909: "Cisco MetaData", 0x892f: "HSR", 0x893f: "E-Tag", 0x894f: "NSH", 0xd28b: "Arista timestamp",
}

// EtherType writes one as tcpdump does.
func EtherType(etherType uint16) string { return fmt.Sprintf("0x%04x", etherType) }

// ofEtherTypes names the EtherTypes that were not read.
func ofEtherTypes(h *exchange.Health) string {
	var names []string
	rest, types := h.Walk.Unread.Packets, h.Walk.Unread.Types()
	for _, t := range types[:min(len(types), typesToName)] {
		name := EtherType(t.EtherType)
		if etherTypeNames[t.EtherType] != "" {
			name += " (" + etherTypeNames[t.EtherType] + ")"
		}
		names, rest = append(names, name), rest-t.Packets
	}
	if rest > 0 {
		names = append(names, "others")
	}
	return "of ethertype " + strings.Join(names, " and ")
}

func ofLinkType(h *exchange.Health) string {
	return fmt.Sprint("of link type ", h.Walk.UnknownLinkType)
}

// unreadFrames are the symptoms of the packets in which not even IP could be found.
func unreadFrames(h *exchange.Health) []Symptom {
	const unread = ", which cannot be read"
	return []Symptom{
		{"unknown_link_packets", h.Walk.UnknownLink, "packet", ofLinkType(h) + unread, "capture with " + tcpdump.ToFile, true},
		{"unknown_ethertype_packets", h.Walk.Unread.Packets, "packet", ofEtherTypes(h) + unread, captureOnAHost, analyze.MuchUnread(h)},
	}
}

// mostUnread counts and names the greater kind of unread packets.
func mostUnread(h *exchange.Health) string {
	if h.Walk.UnknownLink > h.Walk.Unread.Packets {
		return units.Plural(h.Walk.UnknownLink, "packet") + " " + ofLinkType(h)
	}
	return units.Plural(h.Walk.Unread.Packets, "packet") + " " + ofEtherTypes(h)
}

// hiddenByUnread says that what a capture lacks is in the packets that cannot be read.
func hiddenByUnread(h *exchange.Health) string {
	return "the missing calls or replies seem to be in " + mostUnread(h) + ", which cannot be read"
}

// blameUnread makes the symptoms say that unread packets explain the gaps, and not the way in which the capture was taken.
func blameUnread(symptoms []Symptom) {
	for i := range symptoms {
		y := &symptoms[i]
		switch y.Key {
		case "unknown_link_packets", "unknown_ethertype_packets":
			y.loss = true
		case "one_direction_connections":
			y.Count = 0
		case "holes":
			y.advice = "they seem to be in the packets that cannot be read"
		}
	}
}
