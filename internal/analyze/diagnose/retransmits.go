package diagnose

import (
	"fmt"
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
)

const (
	manyRetransmits = 10
	retransmitCost  = int64(500 * time.Millisecond)
)

// retransmits finds calls that were sent again: under the same XID after a
// timeout, or under a new one because the server asked for that.
type retransmits struct {
	tally
	delayed, reconnected uint64
	recalls              uint64       // delayed while another client had a delegation
	delegate             model.HostID // the latest such client
}

func (d *retransmits) observe(ev *model.Event) {
	switch {
	case ev.Status == decode.Jukebox:
		if d.delayed++; ev.Holder != 0 {
			d.recalls++
			d.delegate = ev.Holder
		}
	case ev.Is(model.Reconnected):
		d.reconnected++
	case ev.Resends == 0:
		return
	}
	d.add(ev)
}

func (d *retransmits) explain(f *Finding) bool {
	restarted := slices.ContainsFunc(d.client.detectors, func(other detector) bool {
		restart, ok := other.(*serverRestart)
		return ok && restart.found()
	})
	if d.calls < manyRetransmits && d.cost < retransmitCost || restarted && d.reconnected == d.calls || !d.standsOut() {
		return false
	}
	f.Title = fmt.Sprintf("Calls that had to be sent again cost %s", units.Duration(d.cost))
	if d.recalls*2 > d.calls {
		f.Title = fmt.Sprintf("Waiting for delegations to be recalled costs %s on %s", units.Duration(d.cost), d.where())
		f.Seen = fmt.Sprintf("%s %s answered DELAY while another client (last %s) had a delegation for the file",
			units.Plural(d.recalls, "call"), were(d.recalls), d.doctor.address(d.delegate))
		f.Likely = "The server must get the delegation back first, and the client pauses before it tries again"
		f.Do = "Use the file from one host, or turn delegations off on the server (on Linux, fs.leases-enable=0)"
		f.Risk = "Without delegations, every open goes to the server"
		return true
	}
	if d.delayed*2 > d.calls {
		f.Seen = fmt.Sprintf("%s of %s %s answered JUKEBOX or DELAY: try again later", units.Count(d.delayed), units.Plural(d.calls, "such call"), were(d.delayed))
		f.Likely = "The server is fetching the file from slow storage, is overloaded, or is recalling another client's delegation"
		f.Do = "Find out on the server what held up " + d.where()
		f.Risk = "None. No mount option shortens the client's pause"
		return true
	}
	f.Seen = fmt.Sprintf("%s %s sent again under the same XID, %s of them on a new connection",
		units.Plural(d.calls-d.delayed, "call"), were(d.calls-d.delayed), units.Count(d.reconnected))
	if d.reconnected == d.calls-d.delayed { // the only way that NFSv4 resends
		f.Likely = "The server stalled, or it or a firewall on the way drops connections"
		f.Do = "Look in the server's log, and check the idle timeouts of whatever lies between"
		f.Risk = "None"
		return true
	}
	f.Likely = "The server or the network stalled for longer than timeo, or something between them drops connections"
	f.Do = "Check the server's load and the network. Use TCP, with timeo at its default of 600 (60 s)"
	f.Risk = "With a longer timeo, a call that is really lost is sent again later"
	return true
}

func were(count uint64) string {
	if count == 1 {
		return "was"
	}
	return "were"
}
