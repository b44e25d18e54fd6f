package diagnose

import "github.com/nfssniff/nfssniff/internal/event"

const (
	// A healthy TCP also resends now and then, to probe for a lost tail. So it takes
	// lossyCalls, and either a main part of the wait or one call in lossyShare.
	lossyCalls = 5
	lossyShare = 200
	// Not every needless resend shows as one. So more than one in neededShare must seem needed.
	neededShare = 5
)

// TCPResent is the variant of packet-loss.
const TCPResent Variant = "resent"

// PacketLoss is the evidence of packet-loss.
type PacketLoss struct {
	Mean     int64  `json:"mean_latency"`
	Resends  uint64 `json:"resends"`
	Needless uint64 `json:"needless_resends"` // those of them whose first copy had arrived
}

// packetLoss finds time that calls waited for TCP to resend what was lost.
type packetLoss struct {
	tally
	PacketLoss
}

func (d *packetLoss) observe(c *event.Call) {
	d.Resends += uint64(c.TCP.Resent)
	d.Needless += uint64(c.TCP.Needless)
	if c.Is(event.TCPResent) && !c.Is(event.Reconnected) {
		// After a loss TCP also sends less in each round trip, so its pauses count too.
		d.addPart(c, c.Share(c.TCP.Repair+c.TCP.Paused), event.Network)
	}
}

func (d *packetLoss) diagnose() Diagnosis {
	e := d.PacketLoss
	e.Mean, e.Needless = d.mean(), min(e.Needless, e.Resends)
	switch {
	case (e.Resends-e.Needless)*neededShare <= e.Resends:
	case d.calls < lossyCalls || !d.costs(noticeable) || !d.dominates() && d.calls*lossyShare < d.client.calls:
	default:
		return Diagnosis{Variant: TCPResent, Evidence: e, Cure: d.spareAll()}
	}
	return Diagnosis{}
}
