package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// losses are the reasons why the report is incomplete, in a few words each.
func losses(r *pipeline.Result) []string {
	list := slices.Clone(r.Capture.Warnings)
	for _, y := range symptoms(r) {
		if y.loss && y.count > 0 {
			list = append(list, y.brief())
		}
	}
	return list
}

// briefWarning is the line by the header, or "" if nothing is amiss.
func briefWarning(r *pipeline.Result) string {
	list := losses(r)
	switch len(list) {
	case 0:
		return ""
	case 1:
		return list[0]
	}
	return fmt.Sprintf("%s (and %d more under Capture, below)", list[0], len(list)-1)
}

func (s *screen) health(r *pipeline.Result) { s.remarks(healthRemarks(r)) }

func healthRemarks(r *pipeline.Result) []Remark {
	h := &r.Health
	size := []string{units.Plural(h.Packets, "packet"), units.Bytes(h.Bytes), units.Duration(h.Last - h.First)}
	if h.TCPConnections > 0 {
		size = append(size, units.Plural(h.TCPConnections, "TCP connection"))
	}
	if h.UDPConnections > 0 {
		size = append(size, units.Plural(h.UDPConnections, "UDP flow"))
	}
	overview := strings.Join(size, ", ")
	if len(losses(r)) == 0 {
		overview += "; no sign of gaps"
	}
	remarks := []Remark{{"Capture", overview, plain}}
	say := func(sentence string, in ink) { remarks = append(remarks, Remark{Text: sentence, ink: in}) }
	for _, sentence := range r.Capture.Warnings {
		say(sentence, warning)
	}
	for _, y := range symptoms(r) {
		sentence := y.brief()
		if y.advice != "" {
			sentence += ": " + y.advice
		}
		switch {
		case y.count == 0:
		case y.loss:
			say(sentence, warning)
		default:
			say(sentence, plain)
		}
	}
	if command := recapture(r); command != "" {
		say("For a better capture, run this on the client:", plain)
		say(command, strong)
	}
	return remarks
}

func healthJSON(r *pipeline.Result) object {
	h, command := &r.Health, recapture(r)
	o := object{
		{"complete", len(losses(r)) == 0},
		{"warnings", listOf(losses(r))},
		{"capture_command", orNull(command != "", command)},
		{"packets", h.Packets},
		{"bytes", h.Bytes},
		{"tcp_connections", h.TCPConnections},
		{"udp_connections", h.UDPConnections},
		{"lost_bytes", h.LostBytes},
		{"snap_length", orNull(h.CutPackets > 0, h.SnapLength)},
	}
	for _, y := range symptoms(r) {
		known := y.key != "dropped_packets" || r.Capture.DropsKnown
		o = append(o, field{y.key, orNull(known, y.count)})
	}
	return append(o, field{"other_ports", each(pipeline.OtherPorts(h), func(port exchange.Other) object {
		return object{{"transport", transportName(port.TCP)}, {"port", port.Port}, {"packets", port.Packets}}
	})})
}
