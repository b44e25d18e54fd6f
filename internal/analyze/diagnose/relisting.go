package diagnose

import (
	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

const (
	// relistings is when a directory begins to count. Two may be a look before a change and one after it.
	relistings = 3
	// loopingCookies is more repeats than come of several programs reading one directory at once.
	loopingCookies = 10
)

// The variants of relisting.
const (
	FromStart  Variant = "from-start"
	CookieLoop Variant = "cookie-loop"
)

// Relisting is the evidence of relisting.
type Relisting struct {
	Passes    uint64       `json:"passes"`
	Names     uint64       `json:"names_listed"`
	Repeats   uint64       `json:"repeated_cookies"`
	ChangedBy event.Client `json:"changed_by"` // a client that was seen to change the costliest directory
}

// listings is how one client has read one directory.
type listings struct {
	uncounted     share // until the directory counts
	passes, names uint64

	// A cookie is kept after 1, 2, 4 and so on calls of a pass, which finds a loop of any length (Brent's method).
	cookie, calls, repeats uint64
}

// changers are the latest two clients that changed a directory's entries.
type changers [2]event.HostID

func (c *changers) add(client event.HostID) {
	if c[0] != client {
		*c = changers{client, c[0]}
	}
}

// other prefers any client but this one.
func (c *changers) other(client event.HostID) event.HostID {
	if c[0] == client && c[1] != 0 {
		return c[1]
	}
	return c[0]
}

// relisting finds directories that are read from their start again and again, or in a loop.
type relisting struct {
	tally
	Relisting
}

// follow takes the cookie of a call.
func (l *listings) follow(cookie uint64) {
	switch {
	case cookie == 0:
		l.passes++
		l.cookie, l.calls, l.repeats = 0, 0, 0
	case cookie == l.cookie:
		l.repeats++
	case l.repeats == 0:
		l.calls++
		if l.calls&(l.calls-1) == 0 {
			l.cookie = cookie
		}
	}
}

func (d *relisting) observe(c *event.Call) {
	if c.Status != decode.OK || c.View == 0 {
		return
	}
	l := d.doctor.listings[c.View]
	l.follow(c.Offset)
	l.names += uint64(c.Names)
	if d.hasCounted(c) || l.passes >= relistings || l.repeats >= loopingCookies {
		d.adjust(c.Step, l.uncounted.calls, l.uncounted.cost)
		d.add(c)
		d.Passes += l.passes
		d.Names += l.names
		d.Repeats = max(d.Repeats, l.repeats)
		l.uncounted, l.passes, l.names = share{}, 0, 0
	} else {
		l.uncounted = share{l.uncounted.calls + 1, l.uncounted.cost + c.Wait}
	}
	d.doctor.listings[c.View] = l
}

func (d *relisting) diagnose() Diagnosis {
	e := d.Relisting
	switch {
	case e.Repeats >= loopingCookies:
		return Diagnosis{Variant: CookieLoop, Evidence: e, Cure: d.spareAll()}
	case !d.weighs():
		return Diagnosis{}
	}
	worst, _ := d.examples.list(d.doctor.catalog)
	e.ChangedBy = d.doctor.catalog.Client(d.doctor.changers.Peek(uint32(worst[0].File)).other(d.client.id))
	return Diagnosis{Variant: FromStart, Evidence: e, Cure: Cure{Saves: d.cost - d.cost*int64(d.files)/int64(max(e.Passes, d.files))}}
}
