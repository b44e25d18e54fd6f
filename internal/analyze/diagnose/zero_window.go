package diagnose

import (
	"net/netip"

	"github.com/nfssniff/nfssniff/internal/event"
)

// shutCalls is more than meet the window that a receiver shuts while its buffer still grows.
const shutCalls = 5

// ZeroWindow is the variant of slow-server for a window that the server shuts, and of tcp-window for the client's.
const ZeroWindow Variant = "zero-window"

// ShutWindow is the evidence of that variant.
type ShutWindow struct {
	Host netip.Addr `json:"host"`
	Mean int64      `json:"mean_latency"`
}

// shutTally is a tally of the calls during which one host kept its receive window shut.
type shutTally struct {
	tally
	host event.HostID
}

func (t *shutTally) diagnose() Diagnosis {
	if t.calls < shutCalls || !t.weighs() {
		return Diagnosis{}
	}
	return Diagnosis{Variant: ZeroWindow, Evidence: ShutWindow{t.doctor.catalog.Host(t.host), t.mean()}}
}

// clientShut finds a client that does not take its replies as fast as they come.
type clientShut struct{ shutTally }

func (d *clientShut) observe(c *event.Call) {
	if c.Is(event.ClientShut) {
		d.host = c.Client
		d.addPart(c, c.Budget[event.Network], event.Network)
	}
}

// serverShut finds a server that does not take its calls as fast as they come.
type serverShut struct{ shutTally }

func (d *serverShut) observe(c *event.Call) {
	if c.Is(event.ServerShut) {
		d.host = c.Server
		d.addPart(c, c.Budget[event.Server], event.Server)
	}
}

func (d *serverShut) diagnose() Diagnosis {
	for _, other := range d.client.detectors {
		if s, ok := other.(*slowStorage); ok && s.diagnose().Variant != "" { // Then its threads are waiting for the disk.
			return Diagnosis{}
		}
	}
	return d.shutTally.diagnose()
}
