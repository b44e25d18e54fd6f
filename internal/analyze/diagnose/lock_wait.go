package diagnose

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
)

const (
	namedHolders = 3
	// followedPolls is how many refused requests can wait for their next try at once.
	followedPolls = 16
)

// poll is a wait for a lock that goes on with a request at next.
type poll struct {
	since, next int64
	view        model.ViewID
}

// lockWait finds time spent waiting for locks that others hold.
type lockWait struct {
	tally
	holders []model.HostID
	more    bool // there were further holders
	longest int64
	waits   uint64
	denied  uint64 // requests that the client had to repeat, as the server kept no queue
	polls   [followedPolls]poll
}

func (d *lockWait) observe(ev *model.Event) {
	if !ev.Is(model.Refused) || ev.Until == ev.End {
		return // a refusal that the caller accepted is no wait
	}
	d.add(ev)
	d.longest = max(d.longest, ev.Until-d.follow(ev))
	switch {
	case ev.Holder == 0 || slices.Contains(d.holders, ev.Holder):
	case len(d.holders) < namedHolders:
		d.holders = append(d.holders, ev.Holder)
	default:
		d.more = true
	}
}

// follow joins the tries for one lock into one wait, and returns when it began.
func (d *lockWait) follow(ev *model.Event) int64 {
	i := slices.IndexFunc(d.polls[:], func(p poll) bool { return p.next == ev.Start && p.view == ev.View })
	if i < 0 {
		i = int(d.waits % followedPolls)
		d.polls[i] = poll{since: ev.Start, view: ev.View}
		d.waits++
	}
	if ev.Status == decode.Denied {
		d.denied++
	}
	d.polls[i].next = ev.Until
	return d.polls[i].since
}

func (d *lockWait) explain(f *Finding) bool {
	if d.cost < noticeable || !d.standsOut() {
		return false
	}
	f.Title = fmt.Sprintf("Waiting for locks costs %s on %s", units.Duration(d.cost), d.where())
	f.Seen = fmt.Sprintf("%s had to wait, for up to %s. %s", units.Plural(d.waits, "lock request"), units.Duration(d.longest), d.heldBy())
	f.Likely = "Several processes take turns on one lock"
	if d.denied > 0 {
		f.Seen += ". The server answered DENIED " + units.Plural(d.denied, "time")
		f.Likely += ". A client that is denied pauses before it asks again, so its wait can outlast the hold"
	}
	f.Do = "Hold the lock for less time, or lock only the byte ranges in use"
	f.Risk = "Narrower locks must still cover all that is changed together"
	return true
}

func (d *lockWait) heldBy() string {
	if len(d.holders) == 0 {
		return "The capture does not show who held the lock"
	}
	var names []string
	for _, holder := range d.holders {
		if names = append(names, d.doctor.address(holder)); holder == d.client.id {
			names[len(names)-1] = "another process on this client"
		}
	}
	if d.more {
		names = append(names, "others")
	}
	return "It was held by " + strings.Join(names, ", ")
}
