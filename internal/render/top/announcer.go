package top

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/report"
)

// quietTime is how long a finding must have been gone to be news again. A job that runs every few minutes is one load.
const quietTime = int64(10 * time.Minute)

// Announcer stands in for the screen off a terminal. It says each kind of finding for each client when it
// appears or comes back, and when each server's outages begin and end. So the limit on hosts bounds its memory.
type Announcer struct {
	say     func(about *diagnose.Finding, line string)
	seen    map[diagnose.Topic]int64 // when each that has been said was last recent
	outages map[subject]outageNews
	pace    pace
}

// subject is one kind of outage of one server.
type subject struct {
	kind   string
	server netip.Addr
}

// outageNews is what was last said of a server's outages of one kind.
type outageNews struct {
	going *diagnose.Finding // nil unless one was said to go on
	ended int64             // the latest end
}

// NewAnnouncer returns an announcer. The lines hold names from the wire: say
// must escape them.
func NewAnnouncer(say func(line string)) *Announcer {
	return newAnnouncer(func(_ *diagnose.Finding, line string) { say(line) })
}

// NewAlarm returns an announcer of faults alone.
func NewAlarm(say func(fault *diagnose.Finding, line string)) *Announcer {
	return newAnnouncer(func(f *diagnose.Finding, line string) {
		if f.IsFault() {
			say(f, line)
		}
	})
}

func newAnnouncer(say func(*diagnose.Finding, string)) *Announcer {
	return &Announcer{say: say, seen: map[diagnose.Topic]int64{}, outages: map[subject]outageNews{}, pace: pace{every: time.Second}}
}

// Update tells of outages at once, and of the new findings at most once a second.
func (a *Announcer) Update(m *analyze.Moment) {
	present := diagnose.Present(m.Outages, m.Catalog)
	going := a.announceOutages(present)
	for about, news := range a.outages {
		if news.going != nil && !going[about] { // It was taken back, or has turned out to be of another kind.
			a.outages[about] = outageNews{ended: news.ended}
			if !slices.ContainsFunc(present, func(f diagnose.Finding) bool { return f.From == news.going.From }) {
				a.say(news.going, about.kind+": That was no outage after all (server "+about.server.String()+")")
			}
		}
	}
	a.pace.run(func() { a.announceRecent(m.Recent(), m.Now) })
}

// InOutage reports whether one was going on at the last Update.
func (a *Announcer) InOutage() bool {
	for _, news := range a.outages {
		if news.going != nil {
			return true
		}
	}
	return false
}

// Finish says those of the final findings that are still new.
func (a *Announcer) Finish(findings []diagnose.Finding) {
	outages := slices.DeleteFunc(slices.Clone(findings), func(f diagnose.Finding) bool { return !f.IsOutage() })
	a.announceOutages(outages)
	a.announceUnsaid(findings, 0)
}

// announceOutages returns those that go on. An outage is over once it is for all its clients.
func (a *Announcer) announceOutages(outages []diagnose.Finding) (going map[subject]bool) {
	if len(outages) == 0 {
		return nil
	}
	going = map[subject]bool{}
	for i := range outages {
		if e := outages[i].Evidence.(diagnose.Outage); e.StillGoing {
			going[subject{kind: outages[i].Kind, server: e.Server}] = true
		}
	}
	slices.SortStableFunc(outages, func(a, b diagnose.Finding) int { return cmp.Compare(a.To, b.To) })
	for i := range outages {
		f := &outages[i]
		e := f.Evidence.(diagnose.Outage)
		about := subject{kind: f.Kind, server: e.Server}
		switch news := a.outages[about]; {
		case e.StillGoing && news.going == nil:
			a.outages[about] = outageNews{f, news.ended}
		case !e.StillGoing && f.To > news.ended && (!going[about] || news.going == nil):
			a.outages[about] = outageNews{ended: f.To}
		default:
			continue
		}
		a.say(f, f.Kind+": "+report.OutageNews(f)+report.ByWhom(f))
	}
	return going
}

func (a *Announcer) announceRecent(r analyze.Recent, now int64) {
	for _, f := range slices.Concat(r.Going, r.Ended) {
		if seen, said := a.seen[f.Topic()]; !said || now-seen >= quietTime {
			a.announce(&f)
		}
		a.seen[f.Topic()] = now
	}
	a.announceUnsaid(r.Earlier, now) // A slow trickle is a finding only in the whole capture.
}

func (a *Announcer) announceUnsaid(findings []diagnose.Finding, now int64) {
	for _, f := range findings {
		if _, said := a.seen[f.Topic()]; !said {
			a.announce(&f)
			a.seen[f.Topic()] = now
		}
	}
}

// announce passes over an outage, which has lines of its own.
func (a *Announcer) announce(f *diagnose.Finding) {
	if !f.IsOutage() {
		a.say(f, f.Kind+": "+report.Describe([]diagnose.Finding{*f})[0].TitleWithClient()+report.ByWhom(f))
	}
}
