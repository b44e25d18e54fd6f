package diagnose

import (
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// A resend or two is the protocol at work. It takes this many, or this cost.
const (
	manyRetransmits = 10
	retransmitCost  = int64(500 * time.Millisecond)
)

// The variants of retransmits, by why most of the calls were sent again.
const (
	Recall    Variant = "recall"    // The server answered DELAY while it recalled a delegation.
	Delay     Variant = "delay"     // It answered JUKEBOX or DELAY for another reason.
	Reconnect Variant = "reconnect" // Every other resend was on a new connection, as in NFSv4 it must be.
	Timeout   Variant = "timeout"
)

// Retransmits is the evidence of retransmits.
type Retransmits struct {
	Delayed     uint64       `json:"delayed_calls"`
	Recalls     uint64       `json:"recall_calls"` // those of them that met another client's delegation
	Delegate    event.Client `json:"delegate"`     // the latest such client
	Reconnected uint64       `json:"reconnected_calls"`
}

// retransmits finds calls that were sent again: under the same XID after a
// timeout, or under a new one because the server asked for that.
type retransmits struct {
	tally
	Retransmits
	delegate  event.HostID
	explained bool         // The latest outage is a finding of its own.
	lost      event.Budget // of the outages that it has taken
}

func (d *retransmits) observe(c *event.Call) {
	switch {
	case c.Status == decode.Jukebox:
		d.Delayed++
		if c.Holder != 0 {
			d.Recalls++
			d.delegate = c.Holder
		}
	case c.Is(event.Interrupted) && d.explained, c.Fault != event.NoFault: // Another finding has these.
		return
	case c.Is(event.Reconnected):
		d.Reconnected++
	case c.Resends == 0:
		return
	}
	d.add(c)
}

// observeOutage takes the time that calls waited for a new connection, unless that is a finding of its own.
func (d *retransmits) observeOutage(o *event.Outage) {
	d.explained = o.Step() == event.StepOutage
	if !d.explained && o.Calls > 0 {
		d.addOutage(o)
		d.lost.Add(&o.Budget)
	}
}

// charged returns the tally without the outages if the client has a server-restart, which has them too.
func (d *retransmits) charged() *tally {
	t := d.tally
	if d.client.restart() != nil {
		t.adjust(event.StepReconnect, 0, -t.steps[event.StepReconnect].cost)
		for party, wait := range d.lost {
			t.budget[party] -= wait
		}
		t.outage = false
	}
	return &t
}

func (d *retransmits) finding(diagnosis Diagnosis) Finding { return d.charged().finding(diagnosis) }

func (d *retransmits) diagnose() Diagnosis {
	e, variant := d.Retransmits, Timeout
	e.Delegate = d.doctor.catalog.Client(d.delegate)
	switch t := d.charged(); {
	case t.calls == 0 || !t.reaches(t.calls, manyRetransmits) && !t.costs(retransmitCost) || !t.standsOut():
		return Diagnosis{}
	case d.client.restart() != nil && e.Reconnected == d.calls: // The restart explains them all.
		return Diagnosis{}
	case e.Recalls*2 > d.calls:
		variant = Recall
	case e.Delayed*2 > d.calls:
		variant = Delay
	case e.Reconnected == d.calls-e.Delayed:
		variant = Reconnect
	}
	return Diagnosis{Variant: variant, Evidence: e}
}
