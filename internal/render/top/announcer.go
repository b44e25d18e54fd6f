package top

import (
	"strings"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/pipeline"
)

// Announcer stands in for the screen off a terminal. It says each kind of
// finding once for each client, so the limit on hosts bounds its memory.
type Announcer struct {
	say  func(line string)
	said map[subject]bool
	pace pace
}

type subject struct{ kind, client string }

// NewAnnouncer returns an announcer. The lines hold names from the wire: say
// must escape them.
func NewAnnouncer(say func(line string)) *Announcer {
	return &Announcer{say: say, said: map[subject]bool{}, pace: pace{every: time.Second}}
}

// Update says the new findings, at most once a second.
func (a *Announcer) Update(m *pipeline.Moment) {
	a.pace.run(func() { a.announce(m.Findings()) })
}

// Finish says those of the final findings that are still new.
func (a *Announcer) Finish(findings []diagnose.Finding) { a.announce(findings) }

func (a *Announcer) announce(findings []diagnose.Finding) {
	for _, f := range findings {
		if a.said[subject{f.Kind, f.Client}] {
			continue
		}
		a.said[subject{f.Kind, f.Client}] = true
		line := f.Kind + ": " + f.Title
		if !strings.Contains(line, f.Client) {
			line += " (client " + f.Client + ")"
		}
		a.say(line)
	}
}
