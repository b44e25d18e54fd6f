// Package follow widens a live capture to the ports that NFS and its side programs turn out to use.
//
// The kernel's filter passes the start of every RPC message on any port. A call to one of NFS's programs
// names a service, whose port is then added to the filter. But packets arrive late, so by then the first calls
// are over, and only some of their packets have passed. A trial holds all packets back until those from before
// the change are in, and lets a connection's through only if none of its data is missing. So later stages
// never see a loss that the filter made.
package follow

import (
	"fmt"
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
)

const (
	// portmapperPort is captured from the start, and never learned: port scanners call that program on every port.
	portmapperPort = 111
	// maxPorts keeps the filter's jumps within their eight bits, and bounds its work for each packet of the host.
	maxPorts = 200
	// maxServices allows for many hosts that use the same ports.
	maxServices = 1 << 16
	// beat is how often a quiet ring gives a heartbeat, and how far that lags.
	beat = int64(100 * time.Millisecond)
)

// FirstPorts returns the ports that the filter must pass from the start, given those of NFS itself.
func FirstPorts(ports []uint16) []uint16 { return append(slices.Clone(ports), portmapperPort) }

type source struct {
	capture.Source
	setPorts func([]uint16) error
	now      func() int64

	first      []uint16
	learned    []uint16
	services   map[service]bool
	handshakes handshakes

	trial  trial
	ready  []capture.Packet // what a trial has let through
	latest int64            // the time of the newest packet or heartbeat that was given or held
	end    error

	leftOut []uint16 // the ports of which a trial did not let all through
	refusal string   // why no more is learned
}

// New narrows packets, which are raw IP, to those of the first ports and of the services that it finds.
// It calls setPorts with all the ports that the filter must pass from then on.
func New(packets capture.Source, ports []uint16, setPorts func([]uint16) error) capture.Source {
	return &source{
		Source: packets, setPorts: setPorts, now: func() int64 { return time.Now().UnixNano() },
		first: FirstPorts(ports), services: map[service]bool{},
	}
}

func (s *source) Next(p *capture.Packet) error {
	for len(s.ready) == 0 {
		s.ready = nil // That frees the packets of the last trial.
		if s.end != nil {
			return s.end
		}
		s.end = s.Source.Next(p)
		if s.end != nil || s.trial.isOverAt(p.Time) {
			s.release()
			s.trial = trial{}
		}
		if s.end != nil || !s.admit(p) {
			continue
		}
		if len(s.ready) == 0 {
			return nil
		}
		s.ready = append(s.ready, clone(p))
	}
	*p, s.ready = s.ready[0], s.ready[1:]
	return nil
}

// admit reports whether p is to be given now. It may turn p into a heartbeat.
func (s *source) admit(p *capture.Packet) bool {
	var seg segment
	var on service
	// What shows no ports, such as a later fragment, is for the stages that can put it together.
	if seg.parse(p) && !slices.Contains(s.first, seg.from.Port()) && !slices.Contains(s.first, seg.to.Port()) {
		on = s.serviceOf(&seg, p)
		if on == (service{}) {
			// Unwanted packets keep the ring from falling quiet. Without heartbeats, a stall would go unnoticed.
			if p.Time-s.latest < 2*beat {
				return false
			}
			*p = capture.Packet{Time: p.Time - beat}
		}
	}
	s.latest = p.Time
	tried := slices.Contains(s.trial.ports, on.Port())
	switch {
	case s.trial.ports == nil:
		return true
	case s.trial.full():
		s.release()
		if tried {
			s.leaveOut(on.Port())
		}
		return !tried
	case tried:
		s.trial.try(p, &seg, on)
	default:
		s.trial.hold(p, nil)
	}
	return false
}

// serviceOf returns the service that a segment is to or from, or the zero value. A call can make it known.
func (s *source) serviceOf(seg *segment, p *capture.Packet) service {
	from, to := service{seg.from, seg.tcp}, service{seg.to, seg.tcp}
	switch {
	case s.services[to]:
		return to
	case s.services[from]:
		return from
	case seg.flags&(syn|ack) == syn|ack:
		s.handshakes.keep(seg, p)
	case seg.callsNFS() && s.learn(to, p.Time):
		s.tryHandshake(seg, to)
		return to
	}
	return service{}
}

// learn reports whether a service is followed from now on.
func (s *source) learn(found service, at int64) bool {
	port := found.Port()
	switch {
	case port == 0:
		return false
	case len(s.services) >= maxServices:
		return s.refuse(port, fmt.Errorf("%d services are followed already", maxServices))
	case slices.Contains(s.learned, port):
	case s.refusal != "":
		return false
	case len(s.learned) >= maxPorts:
		return s.refuse(port, fmt.Errorf("%d ports are followed already", maxPorts))
	default:
		if err := s.setPorts(slices.Concat(s.first, s.learned, []uint16{port})); err != nil {
			return s.refuse(port, err)
		}
		s.learned = append(s.learned, port)
		s.trial.add(port, at, s.now())
	}
	s.services[found] = true
	return true
}

func (s *source) refuse(port uint16, reason error) bool {
	if s.refusal == "" {
		s.refusal = fmt.Sprintf("cannot see the calls on port %d, or on any port found later (%v); capture with --all-ports", port, reason)
	}
	return false
}

// tryHandshake puts the answer to a connection's SYN before its first call, if that keeps the packets in order.
func (s *source) tryHandshake(call *segment, on service) {
	var seg segment
	answer := s.handshakes.find(call)
	if answer != nil && answer.Time >= s.latest-disorder && slices.Contains(s.trial.ports, on.Port()) && seg.parse(answer) {
		s.trial.try(answer, &seg, on)
	}
}

// release makes the packets of the trial ready, but for those of connections that may lack some.
func (s *source) release() {
	for _, held := range s.trial.held {
		switch c := held.connection; {
		case c == nil || !s.trial.full() && c.isWhole():
			s.ready = append(s.ready, held.Packet)
		case c.hasData:
			s.leaveOut(c.port)
		}
	}
	s.trial.held = nil
}

func (s *source) leaveOut(port uint16) {
	if !slices.Contains(s.leftOut, port) {
		s.leftOut = append(s.leftOut, port)
	}
}

func (s *source) Stats() capture.Stats {
	stats := s.Source.Stats()
	stats.Warnings = slices.Clip(stats.Warnings)
	if len(s.leftOut) > 0 {
		stats.Warnings = append(stats.Warnings, fmt.Sprintf(
			"could not see the first calls on %s in full, and left them out; --all-ports has every port from the start", namePorts(s.leftOut)))
	}
	if s.refusal != "" {
		stats.Warnings = append(stats.Warnings, s.refusal)
	}
	return stats
}

func namePorts(ports []uint16) string {
	if len(ports) == 1 {
		return fmt.Sprint("port ", ports[0])
	}
	return fmt.Sprintf("%d ports, such as %d,", len(ports), ports[0])
}
