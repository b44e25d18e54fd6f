package event

import "github.com/nfssniff/nfssniff/internal/wire/exchange"

// Party is whom a client waited for.
type Party uint8

// The parties. Their names are keys in JSON and labels of metrics.
const (
	Network Party = iota
	Server
	OtherClients // the holders of locks and delegations
	Unknown
	Parties // how many there are
)

var partyNames = [Parties]string{"network", "server", "other_clients", "unknown"}

func (p Party) String() string { return partyNames[p] }

// Budget divides a wait among the parties, in nanoseconds.
type Budget [Parties]int64

// Add adds another budget.
func (b *Budget) Add(other *Budget) {
	for party := range b {
		b[party] += other[party]
	}
}

// Total is the wait that is divided.
func (b *Budget) Total() int64 { return b[Network] + b[Server] + b[OtherClients] + b[Unknown] }

// Largest returns the party with most of the wait, which is Unknown if there is no wait.
func (b *Budget) Largest() Party {
	largest := Unknown
	for party := range Unknown {
		if b[party] > b[largest] {
			largest = party
		}
	}
	return largest
}

// Leads reports whether a party has most of the wait, or nearly as much. Captures at the two
// ends often differ on a party's wait by a tenth, so two parties within a fifth can change places.
func (b *Budget) Leads(party Party) bool { return 5*b[party] >= 4*b[b.Largest()] }

// ScaledTo divides another total in the same proportions. The parts add up to it exactly.
func (b *Budget) ScaledTo(total int64) (scaled Budget) {
	whole := b.Total()
	if whole == total {
		return *b
	}
	ratio := float64(total) / float64(max(whole, 1))
	for party, part := range b {
		scaled[party] = int64(float64(part) * ratio)
	}
	scaled[b.Largest()] += total - scaled.Total()
	return scaled
}

// Vantage is where on the way from a client to its server a capture was taken.
type Vantage uint8

// The vantages. Their names are values in JSON.
const (
	UnknownVantage Vantage = iota
	AtClient
	AtServer
	Between
	Vantages // how many there are
)

var vantageNames = [Vantages]string{"", "client", "server", "between"}

func (v Vantage) String() string { return vantageNames[v] }

// Link is the way between a client and its server at the time of one call.
type Link struct {
	// RoundTrip is all of it if the Vantage is known, and otherwise the part that could be measured.
	RoundTrip exchange.Micros
	Vantage   Vantage
	// ToServer says that the server's distance is known, and with it the server's own time.
	ToServer bool
	// Confirmed says that a handshake or a bare ACK measured it. Otherwise it may include a host's own time.
	Confirmed bool
}

// Share returns the part of a span's wait that some of its length stands for.
func (s *Span) Share(part exchange.Micros) int64 {
	length := s.Length()
	if length == s.Wait {
		return min(part.Nanos(), length)
	}
	return int64(float64(s.Wait) * min(float64(part.Nanos())/float64(max(length, 1)), 1))
}

// Trips is the part of a call's wait that grows and shrinks with the round trip.
func (c *Call) Trips() int64 {
	return min(c.Share(c.Link.RoundTrip+c.TCP.Paused), c.Budget[Network])
}
