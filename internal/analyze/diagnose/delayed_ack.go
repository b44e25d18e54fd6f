package diagnose

import (
	"net/netip"

	"github.com/nfssniff/nfssniff/internal/event"
)

// heldCalls is the least that is a habit of the sender. Any connection meets a delayed ACK as it starts.
const heldCalls = 5

// The variants of delayed-ack, by whose messages pause.
const (
	InCalls   Variant = "calls"
	InReplies Variant = "replies"
)

// DelayedACK is the evidence of delayed-ack.
type DelayedACK struct {
	Sender netip.Addr `json:"sender"`
	Pause  int64      `json:"mean_pause"` // of one call
}

// delayedACK finds messages whose sender holds the rest back (Nagle's algorithm) while the receiver holds back its ACK.
type delayedACK struct {
	tally
	paused  int64
	replies uint64
	server  event.HostID
}

func (d *delayedACK) observe(c *event.Call) {
	if c.TCP.HeldACK == 0 {
		return
	}
	d.addPart(c, c.Share(c.TCP.HeldACK), event.Network)
	d.paused += c.TCP.HeldACK.Nanos()
	if c.Is(event.ReplyHeld) {
		d.replies++
		d.server = c.Server
	}
}

func (d *delayedACK) diagnose() Diagnosis {
	if d.calls < heldCalls || !d.weighs() {
		return Diagnosis{}
	}
	variant, sender := InCalls, d.client.id
	if 2*d.replies > d.calls {
		variant, sender = InReplies, d.server
	}
	return Diagnosis{Variant: variant, Evidence: DelayedACK{d.doctor.catalog.Host(sender), d.paused / int64(d.calls)}, Cure: d.spareAll()}
}
