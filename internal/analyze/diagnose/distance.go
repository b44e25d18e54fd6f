package diagnose

import (
	"github.com/nfssniff/nfssniff/internal/event"
)

// Distance predicts the wait of the same calls across another round trip. Each call keeps its
// share of the wait, so as many are in flight as before.
type Distance struct {
	// RoundTrip is the one to try, if Moved is set.
	RoundTrip int64
	Moved     bool

	Before, After int64
	Unmeasured    int64 // the part of Before whose round trip is unknown, and that stays as it is
	Moving        int64 // the part of it that moved data, whose rate is taken to stay
	trips, linked int64
}

// Was is the mean round trip of the calls, or 0 if it is unknown.
func (d *Distance) Was() int64 { return d.trips / max(d.linked, 1) }

// Judged reports whether the round trip of most of the wait is known.
func (d *Distance) Judged() bool { return d.linked > 0 && 2*d.Unmeasured <= d.Before }

func (d *Distance) addOutage(o *event.Outage) {
	d.Before += o.Wait
	d.After += o.Wait
}

func (d *Distance) add(c *event.Call) {
	d.Before += c.Wait
	if !c.Waited || c.Saved != 0 {
		return
	}
	d.After += c.Wait
	if c.Link.Vantage == event.UnknownVantage {
		d.Unmeasured += c.Wait
		return
	}
	was := c.Link.RoundTrip.Nanos()
	d.trips += was
	d.linked++
	d.Moving += c.Share(c.TCP.Moving - min(c.TCP.Paused, c.TCP.Moving))
	if !d.Moved {
		return
	}
	// A call takes one round trip, and one more each time that TCP waits for an ACK.
	rounds := 1 + float64(c.TCP.Paused.Nanos())/float64(max(was, 1))
	share := float64(c.Wait) / float64(c.Last()-c.Start)
	d.After += max(int64(share*rounds*float64(d.RoundTrip-was)), -c.Budget[event.Network])
}
