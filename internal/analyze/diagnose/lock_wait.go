package diagnose

import (
	"slices"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	// namedHolders is as many as a sentence can list.
	namedHolders = 3
	// followedPolls is how many refused requests can wait for their next try at once.
	followedPolls = 16
)

// The variants of lock-wait.
const (
	Queued Variant = "queued"
	Polled Variant = "polled" // The server kept no queue, so the client had to ask again.
)

// LockWait is the evidence of lock-wait.
type LockWait struct {
	Waits       uint64         `json:"waits"`
	Longest     int64          `json:"longest_wait"`
	Denied      uint64         `json:"denied_calls"`
	Holders     []event.Client `json:"holders"` // the first few that were seen
	MoreHolders bool           `json:"more_holders"`
}

// poll is a wait for a lock that goes on with a request at next.
type poll struct {
	since, next int64
	view        event.ViewID
}

// lockWait finds time spent waiting for locks that others hold.
type lockWait struct {
	tally
	LockWait
	holders []event.HostID
	polls   [followedPolls]poll
}

func (d *lockWait) observe(c *event.Call) {
	if !c.Is(event.Refused) || c.Until == c.End {
		return // A refusal that the caller accepted is no wait.
	}
	d.add(c)
	d.Longest = max(d.Longest, c.Until-d.follow(c))
	switch {
	case c.Holder == 0 || slices.Contains(d.holders, c.Holder):
	case len(d.holders) < namedHolders:
		d.holders = append(d.holders, c.Holder)
	default:
		d.MoreHolders = true
	}
}

// follow joins the tries for one lock into one wait, and returns when it began.
func (d *lockWait) follow(c *event.Call) int64 {
	i := slices.IndexFunc(d.polls[:], func(p poll) bool { return p.next == c.Start && p.view == c.View })
	if i < 0 {
		i = int(d.Waits % followedPolls)
		d.polls[i] = poll{since: c.Start, view: c.View}
		d.Waits++
	}
	if c.Status == decode.Denied {
		d.Denied++
	}
	d.polls[i].next = c.Until
	return d.polls[i].since
}

func (d *lockWait) diagnose() Diagnosis {
	e := d.LockWait
	for _, holder := range d.holders {
		e.Holders = append(e.Holders, d.doctor.catalog.Client(holder))
	}
	switch {
	case !d.costs(noticeable) || !d.standsOut():
		return Diagnosis{}
	case e.Denied > 0:
		return Diagnosis{Variant: Polled, Evidence: e}
	}
	return Diagnosis{Variant: Queued, Evidence: e}
}
