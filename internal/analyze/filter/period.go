package filter

import (
	"fmt"
	"strings"
	"time"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/safe"
)

const (
	// justBefore is how long before a capture a time of day still means that day, and not the next. People round
	// down to the hour: 03:00 for a capture begun at 03:20. A stream's end is not known, so that cannot decide.
	justBefore = time.Hour
	// slack is how far a period may reach past its capture with no warning, since times are typed in whole minutes.
	slack = time.Minute
)

// moment is a value of --from or --to.
type moment struct {
	typed string        // with its flag
	clock *clockTime    // nil for a time since the first packet
	since time.Duration // that time
}

func (m *moment) onClock() bool { return m != nil && m.clock != nil }

// period is --from and --to. Either may be nil.
type period struct {
	from, to *moment
	local    *time.Location
}

func parsePeriod(p *parser, from, to string, local *time.Location) period {
	parse := func(flag, text string) *moment {
		return parseOptional(p, flag, text, func(text string) (moment, error) {
			if since, ok := parseDuration(text); ok {
				return moment{since: since}, nil
			}
			clock, err := parseClockTime(text, local, flag == "to")
			return moment{typed: "--" + flag + " " + safe.Shell(text), clock: &clock}, err
		})
	}
	return period{parse("from", from), parse("to", to), local}
}

// backwards reports whether the period ends before it begins in every capture.
func (p *period) backwards() bool {
	switch {
	case p.from == nil || p.to == nil || p.from.onClock() != p.to.onClock():
		return false
	case !p.from.onClock():
		return p.from.since > p.to.since
	case p.from.clock.has != wholeDate || p.to.clock.has != wholeDate:
		return false
	}
	from := p.from.clock.instantsOf(p.from.clock.face)[0]
	return p.to.clock.next(from).Before(from)
}

// datedPeriod is a period in one capture.
type datedPeriod struct {
	*period
	origin     int64
	begin, end time.Time // of from and to, if they are on the clock
}

// in gives the period's times their dates in a capture that begins at origin.
func (p *period) in(origin int64) *datedPeriod {
	d, start := &datedPeriod{period: p, origin: origin}, time.Unix(0, origin)
	switch {
	case p.from.onClock() && p.to.onClock():
		d.begin = p.beginningOfPair(start)
		d.end = p.to.clock.next(d.begin)
	case p.from.onClock():
		d.begin = nearStart(p.from.clock, start)
	case p.to.onClock() && p.from != nil:
		d.end = nearStart(p.to.clock, start.Add(p.from.since))
	case p.to.onClock():
		d.end = nearStart(p.to.clock, start)
	}
	return d
}

// beginningOfPair returns the beginning of the first such period that is not over at start.
func (p *period) beginningOfPair(start time.Time) (begin time.Time) {
	from, to := p.from.clock, p.to.clock
	if from.has == noDate && to.has != noDate { // The one date serves both.
		return from.previous(to.next(start))
	}
	for _, begin = range from.around(start) {
		if !to.next(begin).Before(start) {
			break
		}
	}
	return begin
}

// nearStart returns the next time that the clock reads c, unless it has just done so.
func nearStart(c *clockTime, start time.Time) time.Time {
	previous, next := c.previous(start), c.next(start)
	// A clock that has been put back, or soon will be, gives the reading again.
	again := offsetOf(previous) > offsetOf(start.In(c.zone)) || next.Sub(start) < start.Sub(previous)
	if start.Sub(previous) <= justBefore && !again {
		return previous
	}
	return next
}

// selects reports whether a span begins in the period, or at most so long before it.
func (d *datedPeriod) selects(span *event.Span, before time.Duration) bool {
	return (d.from == nil || d.past(d.from, d.begin, span) >= -before) && (d.to == nil || d.past(d.to, d.end, span) <= 0)
}

// past returns how long after m a span began. A time on the clock is compared
// with the packet's own stamp, which is what `calls` and Wireshark show.
func (d *datedPeriod) past(m *moment, instant time.Time, span *event.Span) time.Duration {
	if m.clock == nil {
		return time.Duration(span.Start-d.origin) - m.since
	}
	return time.Unix(0, span.Stamp()).Sub(instant)
}

// warning says how the times were taken if a capture makes that doubtful, and what the capture covers.
func (p *period) warning(first, last int64) string {
	d, start, end := p.in(first), time.Unix(0, first), time.Unix(0, last)
	show := func(t time.Time) string { return t.In(p.local).Format("2006-01-02 15:04:05 MST") }
	var doubts []string
	check := func(m *moment, taken, earliest, latest time.Time) {
		if !m.onClock() {
			return
		}
		// A date at the period's other end has settled the day.
		settled := m.clock.has == noDate && (p.from.onClock() && p.from.clock.has != noDate || p.to.onClock() && p.to.clock.has != noDate)
		switch again := m.clock.next(taken.Add(time.Nanosecond)); {
		case !settled && again.After(taken) && !again.Before(start) && !again.After(end):
			doubts = append(doubts, fmt.Sprintf("%s is taken as %s, not %s", m.typed, show(taken), show(again)))
		case taken.Before(earliest) || taken.After(latest):
			doubts = append(doubts, fmt.Sprintf("%s is %s, which is outside the capture", m.typed, show(taken)))
		}
	}
	check(p.from, d.begin, start.Add(-slack), end)
	check(p.to, d.end, start, end.Add(slack))
	if len(doubts) == 0 {
		return ""
	}
	return fmt.Sprintf("%s; the capture covers %s to %s", strings.Join(doubts, "; "), show(start), show(end))
}
