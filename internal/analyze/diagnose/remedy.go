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

// advise fits one of the proposals to a mount.
func advise(s *mount.Setting, proposal int) mount.Advice {
	if tenSeconds <= proposal && proposal <= tenMinutes {
		return s.Raise(proposals[proposal])
	}
	return s.Set(proposals[proposal])
}

// Remedies returns the alternatives that the model must replay for the cures to quote predictions.
func Remedies(s *mount.Setting) []mount.Options {
	all := make([]mount.Options, len(proposals))
	for i := range all {
		all[i] = advise(s, i).To
	}
	return all
}

// Remedy is a change of mount options, with what it would have done for one client.
type Remedy struct {
	Options string   `json:"options"`
	Last    bool     `json:"after_others"` // The mount may have options that would override them.
	Remove  string   `json:"remove"`       // an option that must go if the mount has it, or ""
	Mounts  []string `json:"mounts"`       // those to change, if several were given
	Unsure  bool     `json:"unsure"`       // The capture does not show which of those the calls went through.
	Saving
	NFSCalls uint64 `json:"nfs_calls"` // the client's
	// Another client's change to a file then goes unseen for between these many seconds.
	RegMin uint32 `json:"acregmin"`
	RegMax uint32 `json:"acregmax"`
}

// mount returns the setting under which most of the tally's calls were made.
func (t *tally) mount() *mount.Setting { return t.doctor.mounts.At(t.mounts.Ranked()[0]) }

// mildest returns the first of some changes that gets most of the gain, or nil if none has any.
// It is for the tally's busiest mount, and for those others of its mounts that the same advice fits.
func (t *tally) mildest(choices ...int) *Remedy {
	var savings [event.MaxAlternatives]Saving
	var names []string
	main := t.mount()
	for _, id := range t.mounts.Ranked() {
		s := t.doctor.mounts.At(id)
		if s.Options != main.Options || s.Known != main.Known || s.Doubt != main.Doubt {
			continue
		}
		for _, i := range choices {
			if advise(s, i).Add != "" {
				savings[i].add(t.client.forecast.savings.at(id)[i])
			}
		}
		if id != 0 {
			names = append(names, suspects(s, choices).Places()...)
		}
	}
	var best uint64
	for _, i := range choices {
		best = max(best, savings[i].Calls)
	}
	if best == 0 {
		return nil
	}
	i := choices[slices.IndexFunc(choices, func(i int) bool { return savings[i].Calls*100 >= best*mostOfTheGain })]
	advice := advise(main, i)
	slices.Sort(names)
	r := &Remedy{
		Options: advice.Add, Last: advice.Last, Mounts: slices.Compact(names), Unsure: len(suspects(main, choices).Mounts) > 1,
		Saving: savings[i], NFSCalls: t.client.calls, RegMin: advice.To.RegMin, RegMax: advice.To.RegMax,
	}
	if advice.DropNoAC {
		r.Remove = "noac"
	}
	return r
}

// suspects returns the mounts of a setting that a cure is to name. A timeout of one
// second is the cure for uncached calls, which only a mount that caches nothing sends.
func suspects(s *mount.Setting, choices []int) mount.Match {
	match := s.Match
	uncached := slices.DeleteFunc(slices.Clone(s.Mounts), func(m *mount.Mount) bool { return !m.Options.Uncached() })
	if choices[0] == oneSecond && len(uncached) > 0 {
		match.Mounts = uncached
	}
	return match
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

func (s *Saving) add(more Saving) {
	*s = Saving{s.Calls + more.Calls, s.Least + more.Least, s.Most + more.Most, s.Stale + more.Stale}
}

// forecast adds up one client's savings under each of the model's alternatives.
type forecast struct {
	savings perMount[[event.MaxAlternatives]Saving]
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
		f.savings.at(c.Mount)[i].add(Saving{1, c.Wait, c.Wait + pause, uint64(c.Stale >> i & 1)})
	}
}
