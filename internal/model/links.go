package model

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	// youngTime is how long a call waits for the distances of its link to settle. A client
	// that is silent for longer has ended its run.
	youngTime = runGap
	// A host is where the capture was taken if the other is nearFactor times as far. If its own
	// time to answer is part of its distance, it is nearer than it seems, and half of that will do.
	nearFactor = 4
	// Below clearTrip, a busy host's jitter can pass for distance, so it takes plainFactor and prompt ACKs.
	clearTrip   = exchange.Micros(1000)
	plainFactor = 10
	// maxServers is how many servers of one client have their latest distances kept.
	maxServers = 64
)

// distances are those of a client and its server from the place of capture.
type distances struct{ client, server exchange.Distance }

func (d *distances) young() bool { return d.client.Young || d.server.Young }

// link is the latest that is known of one client and one server.
type link struct {
	distances
	server event.HostID
	quick  bool // The server has answered a call that changes nothing, and so need not have waited for its disk.
}

// links turns the distances that TCP shows into each call's round trip and the server's own time.
type links struct {
	clock    *clock
	byClient table.Rows[[]link]
}

func (l *links) of(h *held) *link {
	list := l.byClient.At(uint32(h.Client))
	for i := range *list {
		if (*list)[i].server == h.Server {
			return &(*list)[i]
		}
	}
	if len(*list) == maxServers {
		*list = (*list)[1:]
	}
	*list = append(*list, link{server: h.Server})
	return &(*list)[len(*list)-1]
}

// answered takes the passage of a call that its client made.
func (l *links) answered(h *held, p *exchange.Passage) {
	if p.Callee.Basis == exchange.Unmeasured && p.Caller.Basis == exchange.Unmeasured {
		return
	}
	latest := l.of(h)
	latest.quick = latest.quick || !h.Modifies()
	latest.distances = distances{p.Caller, p.Callee}
	if d := &latest.distances; d.server.Basis == exchange.Answers && !latest.quick {
		d.server.Basis, d.server.Young = exchange.Delayed, true
	}
	latest.client.Young = latest.client.Young || p.Caller.Basis == exchange.Unmeasured // The first reply has yet to be acknowledged.
	h.distances, h.Served, h.TCP = latest.distances, p.Held, p.TCP
}

// settle gives a call of a young link the distances that later calls found. It reports
// whether those are final.
func (l *links) settle(h *held) bool {
	if h.young() {
		h.distances = l.of(h).distances
	}
	return !h.young() || l.clock.now-h.End >= youngTime
}

func measured(d exchange.Distance) bool { return d.Basis >= exchange.Answers }

// isNear reports whether one host is where the capture was taken, to judge by the other's distance.
func isNear(host, other exchange.Distance) bool {
	switch {
	case other.Trip < clearTrip:
		return other.Basis == exchange.Prompt && host.Trip*plainFactor < other.Trip
	case host.Basis == exchange.Prompt:
		return host.Trip*nearFactor < other.Trip
	}
	return host.Trip*nearFactor/2 < other.Trip
}

// place sets a settled call's link, and the times that follow from it. What lies between
// a host and a capture on that host is the host's own time, and not the network's.
func (h *held) place() {
	client, server := h.client, h.server
	switch {
	case !measured(client) || !measured(server):
	case isNear(client, server):
		h.Link.Vantage, client = event.AtClient, exchange.Distance{Basis: exchange.Prompt}
	case isNear(server, client):
		h.Link.Vantage, server = event.AtServer, exchange.Distance{Basis: exchange.Prompt}
	default:
		h.Link.Vantage = event.Between
	}
	if measured(client) {
		h.Unseen = client.Trip
	}
	h.Link.RoundTrip, h.Link.ToServer = h.Unseen, measured(server)
	if h.Link.ToServer {
		h.Link.RoundTrip += server.Trip
	}
	h.Link.Confirmed = client.Basis == exchange.Prompt && server.Basis == exchange.Prompt
	h.Served -= min(server.Trip, h.Served)
}

// divide shares out the wait of a call, in proportion to the parts of its length.
func (h *held) divide() {
	var parts event.Budget
	latency := max(h.Latency()-h.Stalled, 0)
	exchanged := latency + h.Unseen.Nanos()
	switch {
	case !h.Is(event.Timed) || h.Resends > 0 || h.server.Basis == exchange.Unmeasured:
		parts[event.Unknown] = exchanged
	default:
		parts[event.Server] = min(h.Served.Nanos(), latency)
		if !h.Link.ToServer {
			parts[event.Unknown] = min(h.server.Trip.Nanos(), latency-parts[event.Server])
		}
		parts[event.Network] = exchanged - parts.Total()
	}
	parts[h.keptWaitingBy()] += max(h.Length()-exchanged, 0)
	h.Budget = parts.ScaledTo(h.Wait)
}

// keptWaitingBy says whom the client waited for after the reply, or in place of one.
func (h *held) keptWaitingBy() event.Party {
	switch {
	case h.Is(event.Refused) || h.Holder != 0:
		return event.OtherClients
	case h.Is(event.Retried), h.Flags&decode.Deferred != 0:
		return event.Server
	}
	return event.Unknown
}
