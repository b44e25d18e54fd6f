package analyze

import (
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/mount"
)

const (
	// The recent past is at most a minute, like the lanes of the live screen. With three doctors it
	// is at least 40 s, which is more than the 30 s after which a client writes dirty data back.
	recentDoctors = 3
	doctorStep    = int64(time.Minute) / recentDoctors

	// endedAfter is how long a finding has no call before it counts as ended. Writeback comes in rounds
	// 5 s apart and a file's attributes are cached for 3 s, so steady work has shorter pauses.
	endedAfter = int64(10 * time.Second)
)

// Recent is the findings of a stream, by how long ago they were. Each list is ranked.
type Recent struct {
	// Going and Ended are made from the calls since Since alone. Those that have ended have had no call lately.
	Since        int64
	Going, Ended []diagnose.Finding
	// Earlier are those of the whole capture that the other two lack.
	Earlier []diagnose.Finding
}

// Window is an event.Sink that diagnoses the recent past. A doctor cannot forget a call, so a new one
// starts at every step of time and the oldest is dropped. Like a doctor, it takes calls without asking the catalog.
type Window struct {
	catalog event.Catalog
	mounts  *mount.Settings
	doctors event.Sinks // the oldest first; the first step needs none, since the whole capture has a doctor
	begun   bool
	step    int64 // the number of that in which the newest started
}

// NewWindow returns an empty window.
func NewWindow(catalog event.Catalog, mounts *mount.Settings) *Window {
	return &Window{catalog: catalog, mounts: mounts}
}

// Advance moves the window on to a time, unless it is past that.
func (w *Window) Advance(now int64) {
	step := now / doctorStep
	if !w.begun { // The clock is at 0 until the first packet.
		w.begun, w.step = now != 0, step
	}
	for w.step = max(w.step, step-recentDoctors); w.step < step; w.step++ {
		if len(w.doctors) == recentDoctors {
			w.doctors = slices.Delete(w.doctors, 0, 1)
		}
		w.doctors = append(w.doctors, diagnose.New(w.catalog, w.mounts))
	}
}

// Call implements event.Sink. Every doctor takes a call that hindsight has kept for long, or else its finding would never show.
func (w *Window) Call(c *event.Call) {
	w.Advance(c.End)
	w.doctors.Call(c)
}

// Outage implements event.Sink.
func (w *Window) Outage(o *event.Outage) {
	w.Advance(o.End)
	w.doctors.Outage(o)
}

// Fold implements event.Sink.
func (w *Window) Fold(f *event.Folding) {
	w.doctors.Fold(f)
}

// Recent returns the findings as they stand, given those of the whole capture.
func (w *Window) Recent(clock event.Clock, whole []diagnose.Finding) Recent {
	w.Advance(clock.Now())
	r := Recent{Since: max((w.step-recentDoctors+1)*doctorStep, clock.Origin())}
	known, recent := map[diagnose.Topic]bool{}, map[diagnose.Topic]bool{}
	for i := range whole {
		known[whole[i].Topic()] = true
	}
	// Past the horizon, a finding may have calls that are still held.
	lately := min(clock.Now()-endedAfter, clock.Horizon())
	findings := whole
	if len(w.doctors) == recentDoctors {
		findings = w.doctors[0].(*diagnose.Doctor).Findings()
	}
	for _, f := range findings {
		// What came before can excuse a fault: a server that refuses a client with no calls seems to refuse its mount.
		if f.IsFault() && !known[f.Topic()] {
			continue
		}
		recent[f.Topic()] = true
		if !f.IsOutage() { // An outage says itself when it began.
			r.Since = min(r.Since, f.From)
		}
		if f.To < lately && !f.LosesData { // Lost data stays first.
			r.Ended = append(r.Ended, f)
		} else {
			r.Going = append(r.Going, f)
		}
	}
	for i := range whole {
		if !recent[whole[i].Topic()] {
			r.Earlier = append(r.Earlier, whole[i])
		}
	}
	return r
}
