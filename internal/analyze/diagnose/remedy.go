package diagnose

import (
	"slices"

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

var changes = [...]string{
	oneSecond: "actimeo=1", tenSeconds: "acregmin=10", halfAMinute: "acregmin=30", oneMinute: "actimeo=60", tenMinutes: "actimeo=600",
	noCTO: "nocto", allLookups: "lookupcache=all",
}

// mostOfTheGain is the percentage of the best change's gain with which a milder one is
// preferred, since every further second of caching is a risk.
const mostOfTheGain = 90

// Remedies returns the alternatives that the model must replay for the cures to quote predictions.
func Remedies(base mount.Options) []mount.Options {
	base = base.MustWith("ac") // This changes only a mount that caches nothing.
	all := make([]mount.Options, len(changes))
	for i, change := range changes {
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
	return &Remedy{changes[i], savings[i], t.client.calls, options.RegMin, options.RegMax}
}
