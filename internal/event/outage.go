package event

import "github.com/nfssniff/nfssniff/internal/wire/exchange"

// MaxHeldUp is how many of its calls an outage lists.
const MaxHeldUp = 64

// Outage is a time in which a client wanted something of a server, and nothing moved. Its wait is
// its own: the calls that it holds up have none of it.
type Outage struct {
	Span
	Home  HostID // the server by its main address, where Server is the address that was silent
	Signs exchange.Signs
	Frame uint64 // a packet that shows it, or 0
	Size  uint32 // of the IP packet that was sent again and again, or 0
	Tries uint8  // how often that, or a SYN, was

	ServerClosed bool // the server ended or refused the connection
	Ongoing      bool // End is only as far as the capture has come
	Untold       bool // No sink has had it yet, so Wait is only its length.

	Calls, Files uint64 // that it held up
	HeldUp       []HeldUp
}

// HeldUp is a call that waited through an outage.
type HeldUp struct {
	Call
	Path string // as on the wire, or "" if it has no file
}

// Kind says what was out.
func (o *Outage) Kind() exchange.OutageKind { return o.Signs.Kind() }

// Step is the step that has the outage's wait.
func (o *Outage) Step() Step {
	if kind := o.Kind(); kind == exchange.Reconnecting || kind == exchange.Closed {
		return StepReconnect
	}
	return StepOutage
}

// Party is whom the client waited for.
func (o *Outage) Party() Party {
	const network = exchange.DataMissing | exchange.DataResent | exchange.ProbesIgnored | exchange.SYNsIgnored
	switch {
	case o.Signs.Has(exchange.Refused):
		return Server
	case o.Signs.Has(network):
		return Network
	case o.Signs.Has(exchange.BrokenOff | exchange.Datagrams): // Either can be a host or the path.
		return Unknown
	case o.ServerClosed || o.Kind() == exchange.Stall:
		return Server
	}
	return Unknown
}

// Shares divides the outage among the calls in HeldUp. With none, all of it goes to an empty call, which has no file.
func (o *Outage) Shares(yield func(*Call, *Span) bool) {
	if len(o.HeldUp) == 0 {
		yield(&Call{}, &o.Span)
	}
	for i := range o.HeldUp {
		share, calls := o.Span, int64(len(o.HeldUp))
		share.Wait = (o.Wait + int64(i)) / calls // These add up to the whole.
		share.Budget = o.Budget.ScaledTo(share.Wait)
		if !yield(&o.HeldUp[i].Call, &share) {
			return
		}
	}
}

// WithoutOutages returns the call as if it had been sent so much later that it met none.
func (c *Call) WithoutOutages() *Call {
	if c.Stalled == 0 && c.Flush.Stalled == 0 {
		return c
	}
	later := *c
	later.Start += c.Stalled
	later.End = max(later.End, later.Start)
	later.Flush.End = max(c.Flush.End+c.Stalled-c.Flush.Stalled, later.Start)
	later.Stalled, later.Flush.Stalled = 0, 0
	return &later
}
