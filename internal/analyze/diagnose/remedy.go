package diagnose

import (
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/mount"
)

// The changes of mount options that a cure can offer, as the model numbers its alternatives.
const (
	oneSecond = iota
	tenSeconds
	halfAMinute
	oneMinute
	tenMinutes
	noCTO
	allLookups
)

var proposals = [...]string{
	oneSecond: "actimeo=1", tenSeconds: "acregmin=10", halfAMinute: "acregmin=30", oneMinute: "actimeo=60", tenMinutes: "actimeo=600",
	noCTO: "nocto", allLookups: "lookupcache=all",
}

// mostOfTheGain is the percentage of the best change's gain with which a milder one is
// preferred, since every further second of caching is a risk.
const mostOfTheGain = 90

// Remedies returns the alternatives that the model must replay for the cures to quote predictions.
func Remedies(base mount.Options) []mount.Options {
	base = base.MustWith("ac") // This changes only a mount that caches nothing.
	all := make([]mount.Options, len(proposals))
	for i, change := range proposals {
		all[i] = base.MustWith(change)
		all[i].RegMax = max(all[i].RegMax, all[i].RegMin)
	}
	return all
}

// Remedy is a change of mount options, with what it would have done for one client.
type Remedy struct {
	Options string `json:"options"`
	Saving
	NFSCalls uint64 `json:"nfs_calls"` // the client's
	// Another client's change to a file then goes unseen for between these many seconds.
	RegMin uint32 `json:"acregmin"`
	RegMax uint32 `json:"acregmax"`
}

// mildest returns the first of some changes that gets most of the gain, or nil if none has any.
func (t *tally) mildest(choices ...int) *Remedy {
	savings := &t.client.forecast.savings
	var best uint64
	for _, i := range choices {
		best = max(best, savings[i].Calls)
	}
	if best == 0 {
		return nil
	}
	i := choices[slices.IndexFunc(choices, func(i int) bool { return savings[i].Calls*100 >= best*mostOfTheGain })]
	options := Remedies(t.doctor.mount)[i]
	return &Remedy{proposals[i], savings[i], t.client.calls, options.RegMin, options.RegMax}
}

// onDatabase reports whether a real part of the tally's calls are on files that the client locks or
// syncs. Their program counts on seeing others' changes at once, which a longer timeout would prevent.
func (t *tally) onDatabase() bool { return t.guarded*callShare >= t.calls }

// cure is what a remedy saves, if there is one.
func (r *Remedy) cure() Cure {
	if r == nil {
		return Cure{}
	}
	return Cure{Saves: r.Least}
}

// maxOverhead is the most client time, in multiples of a call's latency, that is
// put down to making the call. A longer pause before it was other work.
const maxOverhead = 10

// Saving is what one set of mount options would have changed.
type Saving struct {
	Calls uint64 `json:"calls_saved"`
	// Least is the wait for those calls. Most adds the client's own time just
	// before each, of which the wire cannot tell how much went into the call.
	Least int64  `json:"least_seconds_saved"`
	Most  int64  `json:"most_seconds_saved"`
	Stale uint64 `json:"stale_answers"` // from the cache, that would have been out of date
}

// forecast adds up one client's savings under each of the model's alternatives.
type forecast struct {
	savings [event.MaxAlternatives]Saving
	lastEnd int64
}

// pause takes the client's next span, and returns its own time before that.
func (f *forecast) pause(s *event.Span) int64 {
	pause := max(s.Start-f.lastEnd, 0)
	f.lastEnd = max(f.lastEnd, s.Last())
	return pause
}

func (f *forecast) add(c *event.Call) {
	pause := f.pause(&c.Span)
	if pause > maxOverhead*c.Latency() {
		pause = 0
	}
	for i := range c.Saved.All {
		s := &f.savings[i]
		s.Calls++
		s.Least += c.Wait
		s.Most += c.Wait + pause
		s.Stale += uint64(c.Stale >> i & 1)
	}
}
