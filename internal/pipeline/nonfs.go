package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	nfsPort     = 2049
	portsToName = 3
)

// NoNFSError says that an input was read, but held no NFS call.
type NoNFSError struct{ error }

// idleCalls counts the NFS calls from which no report can be made.
type idleCalls struct {
	null, version2 uint64
	work           bool // there was another call, so the counts no longer matter
}

func (c *idleCalls) add(ev *model.Event) {
	switch {
	case c.work:
	case ev.Version == 2:
		c.version2++
	case ev.Proc.String() == "NULL":
		c.null++
	default:
		c.work = true
	}
}

// requireWork fails if the input's NFS calls leave a report with nothing to say.
func (p *pass) requireWork() error {
	idle := p.idle
	if idle.work {
		return nil
	}
	var seen []string
	if idle.version2 > 0 {
		seen = append(seen, units.Plural(idle.version2, "NFSv2 call")+", which cannot be decoded (mount with vers=3)")
	}
	if idle.null > 0 {
		seen = append(seen, units.Plural(idle.null, "NULL call")+" (a ping that names no file)")
	}
	h := &p.status.health
	line := fmt.Sprintf("no NFS work to report in %s; saw %s",
		units.Plural(h.Packets, "packet"), strings.Join(append(seen, otherTraffic(h, p.otherCalls)...), ", "))
	return fmt.Errorf("%s: %s", p.job.Input, strings.Join(slices.Concat([]string{line}, noNFSHints(h), p.status.capture.Warnings), "; "))
}

// describeNoNFS says in one line what an input with no NFS call held instead.
func describeNoNFS(s *status, otherCalls uint64) string {
	h := &s.health
	line := "no NFS calls in " + units.Plural(h.Packets, "packet")
	if h.Packets == 0 {
		line = "the capture has no packets"
	}
	if s.interrupted {
		line = "interrupted after " + units.Plural(h.Packets, "packet") + ", with no NFS calls"
	}
	if seen := otherTraffic(h, otherCalls); len(seen) > 0 {
		line += "; saw " + strings.Join(seen, ", ")
	}
	return strings.Join(append(append([]string{line}, noNFSHints(h)...), s.capture.Warnings...), "; ")
}

func otherTraffic(h *exchange.Health, otherCalls uint64) []string {
	var seen []string
	add := func(n uint64, noun, what string) {
		if n > 0 {
			seen = append(seen, units.Plural(n, noun)+" "+what)
		}
	}
	add(otherCalls, "call", "to other RPC programs")
	add(h.RepliesWithoutCall, "reply", "to calls that were not captured")
	for _, u := range Unreadables(h) {
		add(u.Packets, "packet", u.What)
	}
	rest := h.OtherRest
	for i, other := range OtherPorts(h) {
		if i >= portsToName {
			rest += other.Packets
			continue
		}
		transport := "UDP"
		if other.TCP {
			transport = "TCP"
		}
		add(other.Packets, "packet", fmt.Sprintf("on %s port %d", transport, other.Port))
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
		return []string{"the snap length cut the packets, so capture with tcpdump -i any -s 0 -w FILE host SERVER"}
	case h.RepliesWithoutCall > 0:
		return []string{"capture both directions, with tcpdump -i any -w FILE host SERVER"}
	}
	for _, u := range Unreadables(h) {
		if u.Packets > 0 {
			return []string{u.Advice}
		}
	}
	return nil
}
