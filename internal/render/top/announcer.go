package top

import (
	"net/netip"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/report"
)

// Announcer stands in for the screen off a terminal. It says each kind of
// finding once for each client, so the limit on hosts bounds its memory.
type Announcer struct {
	say  func(line string)
	said map[subject]bool
	pace pace
}

type subject struct {
	kind   string
	step   event.Step // of many-calls
	client netip.Addr
}

// NewAnnouncer returns an announcer. The lines hold names from the wire: say
// must escape them.
func NewAnnouncer(say func(line string)) *Announcer {
	return &Announcer{say: say, said: map[subject]bool{}, pace: pace{every: time.Second}}
}

// Update says the new findings, at most once a second.
func (a *Announcer) Update(m *analyze.Moment) {
	a.pace.run(func() { a.announce(m.Findings()) })
}

// Finish says those of the final findings that are still new.
func (a *Announcer) Finish(findings []diagnose.Finding) { a.announce(findings) }

func (a *Announcer) announce(findings []diagnose.Finding) {
	for i, f := range findings {
		many, _ := f.Evidence.(diagnose.ManyCalls)
		if about := (subject{f.Kind, many.Step, f.Client}); !a.said[about] {
			a.said[about] = true
			a.say(f.Kind + ": " + report.Describe(findings[i : i+1])[0].TitleWithClient())
		}
	}
}
