package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/capture/tcpdump"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	nfsPort     = 2049
	portsToName = 3
)

// NoWork says in one line why an input's NFS calls leave a report with nothing to say.
func NoWork(s *analyze.Reading, version2, null, otherCalls uint64) string {
	var seen phrases
	seen.add(version2 > 0, units.Plural(version2, "NFSv2 call")+", which cannot be decoded (mount with vers=3)")
	seen.add(null > 0, units.Plural(null, "NULL call")+" (a ping that names no file)")
	h := &s.Health
	line := fmt.Sprintf("no NFS work to report in %s; saw %s", units.Plural(h.Packets, "packet"), strings.Join(append(seen, otherTraffic(h, otherCalls)...), ", "))
	return strings.Join(slices.Concat([]string{line}, noNFSHints(h), s.Capture.Warnings), "; ")
}

// NoNFS says in one line what an input with no NFS call held instead.
func NoNFS(s *analyze.Reading, interrupted bool, otherCalls uint64) string {
	h := &s.Health
	line := "no NFS calls in " + units.Plural(h.Packets, "packet")
	if h.Packets == 0 {
		line = "the capture has no packets"
	}
	if interrupted {
		line = "interrupted after " + units.Plural(h.Packets, "packet") + ", with no NFS calls"
	}
	if seen := otherTraffic(h, otherCalls); len(seen) > 0 {
		line += "; saw " + strings.Join(seen, ", ")
	}
	return strings.Join(slices.Concat([]string{line}, noNFSHints(h), s.Capture.Warnings), "; ")
}

func otherTraffic(h *exchange.Health, otherCalls uint64) []string {
	var seen phrases
	add := func(n uint64, noun, what string) { seen.add(n > 0, units.Plural(n, noun)+" "+what) }
	add(otherCalls, "call", "to other RPC programs")
	add(h.RepliesWithoutCall, "reply", "to calls that were not captured")
	for _, u := range Unreadables(h) {
		add(u.Count, "packet", u.what)
	}
	rest := h.OtherRest
	for i, other := range OtherPorts(h) {
		if i >= portsToName {
			rest += other.Packets
			continue
		}
		add(other.Packets, "packet", fmt.Sprintf("on %s port %d", other.Transport(), other.Port))
	}
	add(rest, "packet", "on other ports")
	add(h.Walk.OtherProtocol, "packet", "of neither TCP nor UDP")
	add(h.Walk.NotIP, "packet", "with no IP")
	add(h.Walk.Cut, "packet", "cut inside the headers")
	add(h.Walk.Malformed, "packet", "with malformed headers")
	add(h.Walk.IncompleteDatagrams, "datagram", "with IP fragments missing")
	return seen
}

func noNFSHints(h *exchange.Health) []string {
	onNFSPort := slices.ContainsFunc(h.Other, func(other exchange.Other) bool { return other.Port == nfsPort })
	switch {
	case h.Walk.Cut > 0 || onNFSPort && h.CutPackets > 0:
		return []string{"the snap length cut the packets, so capture with " + tcpdump.ToFile}
	case analyze.InUnread(h, 0):
		return []string{"the calls seem to be in the packets that cannot be read, so " + captureOnAHost}
	case h.RepliesWithoutCall > 0:
		return []string{"capture both directions, with " + tcpdump.ToFile}
	}
	for _, u := range Unreadables(h) {
		if u.Count > 0 {
			return []string{u.advice}
		}
	}
	if onNFSPort {
		return []string{"a mount that hung before the capture began sends nothing new, so use it while you capture, as with df"}
	}
	return nil
}
