package top

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/report"
)

// Announcer stands in for the screen off a terminal. It says each kind of finding once for each
// client, and when each server's outages begin and end. So the limit on hosts bounds its memory.
type Announcer struct {
	say     func(line string)
	said    map[subject]bool
	outages map[subject]outageNews
	pace    pace
}

type subject struct {
	kind   string
	step   event.Step // of many-calls
	client event.Client
	server netip.Addr // of an outage
}

// outageNews is what was last said of a server's outages of one kind.
type outageNews struct {
	going *diagnose.Finding // nil unless one was said to go on
	ended int64             // the latest end
}

// NewAnnouncer returns an announcer. The lines hold names from the wire: say
// must escape them.
func NewAnnouncer(say func(line string)) *Announcer {
	return &Announcer{say: say, said: map[subject]bool{}, outages: map[subject]outageNews{}, pace: pace{every: time.Second}}
}

// Update tells of outages at once, and of the new findings at most once a second.
func (a *Announcer) Update(m *analyze.Moment) {
	present := diagnose.Present(m.Outages, m.Catalog)
	going := a.announceOutages(present)
	for about, news := range a.outages {
		if news.going != nil && !going[about] { // It was taken back, or has turned out to be of another kind.
			a.outages[about] = outageNews{ended: news.ended}
			if !slices.ContainsFunc(present, func(f diagnose.Finding) bool { return f.From == news.going.From }) {
				a.say(about.kind + ": That was no outage after all (server " + about.server.String() + ")")
			}
		}
	}
	a.pace.run(func() { a.announce(m.Findings()) })
}

// Finish says those of the final findings that are still new.
func (a *Announcer) Finish(findings []diagnose.Finding) {
	outages := slices.DeleteFunc(slices.Clone(findings), func(f diagnose.Finding) bool { return !isOutage(&f) })
	a.announceOutages(outages)
	a.announce(findings)
}

func isOutage(f *diagnose.Finding) bool {
	_, is := f.Evidence.(diagnose.Outage)
	return is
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
		a.say(f.Kind + ": " + report.OutageNews(f) + report.ByWhom(f))
	}
	return going
}

func (a *Announcer) announce(findings []diagnose.Finding) {
	for i, f := range findings {
		many, _ := f.Evidence.(diagnose.ManyCalls)
		if about := (subject{kind: f.Kind, step: many.Step, client: f.Client}); !a.said[about] && !isOutage(&f) {
			a.said[about] = true
			a.say(f.Kind + ": " + report.Describe(findings[i : i+1])[0].TitleWithClient() + report.ByWhom(&f))
		}
	}
}
