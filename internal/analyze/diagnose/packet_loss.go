package diagnose

import "github.com/nfssniff/nfssniff/internal/event"

const (
	// A healthy TCP also resends now and then, to probe for a lost tail. So it takes
	// lossyCalls, and either a main part of the wait or one call in lossyShare.
	lossyCalls = 5
	lossyShare = 200
)

// The variants of packet-loss.
const (
	TCPResent  Variant = "resent"
	ZeroWindow Variant = "zero-window"
)

// PacketLoss is the evidence of packet-loss.
type PacketLoss struct {
	Mean   int64  `json:"mean_latency"`
	Resent uint64 `json:"resent_calls"`      // during which TCP resent bytes
	Shut   uint64 `json:"zero_window_calls"` // during which a receive window was shut
}

// packetLoss finds calls that waited while TCP resent bytes or a window was shut.
type packetLoss struct {
	tally
	resent, shut uint64
}

func (d *packetLoss) observe(c *event.Call) {
	if !c.Is(event.TCPResent|event.ZeroWindow) || c.Is(event.Reconnected) {
		return
	}
	d.add(c)
	if c.Is(event.TCPResent) {
		d.resent++
	}
	if c.Is(event.ZeroWindow) {
		d.shut++
	}
}

func (d *packetLoss) diagnose() Diagnosis {
	e := PacketLoss{d.mean(), d.resent, d.shut}
	switch {
	case d.calls < lossyCalls || d.cost < noticeable || !d.dominates() && d.calls*lossyShare < d.client.calls:
		return Diagnosis{}
	case d.shut > d.resent:
		return Diagnosis{Variant: ZeroWindow, Evidence: e}
	}
	return Diagnosis{Variant: TCPResent, Evidence: e}
}
