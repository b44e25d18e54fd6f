package diagnose

import (
	"fmt"

	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model/mount"
)

// rung is a change of mount options that a cure can offer.
type rung struct {
	options string
	timeout uint32 // the least seconds for which files are then trusted; 0 if unchanged
}

var rungs = []rung{
	{"actimeo=1", 1}, {"acregmin=10", 10}, {"acregmin=30", 30}, {"actimeo=60", 60}, {"actimeo=600", 600},
	{"nocto", 0}, {"lookupcache=all", 0},
}

// The rungs that each cure chooses from, mildest first.
var (
	shortRungs   = []int{0}
	timeoutRungs = []int{1, 2, 3, 4}
	noctoRungs   = []int{5}
	lookupRungs  = []int{6}
)

// A rung is good enough with this percentage of the best rung's gain.
const mostOfTheGain = 90

// Ladder returns the alternatives that the engine must try for the cures to
// quote predictions.
func Ladder(base mount.Options) []mount.Options {
	if base.Uncached() {
		base = base.MustWith("ac")
	}
	ladder := make([]mount.Options, len(rungs))
	for i, r := range rungs {
		ladder[i] = base.MustWith(r.options)
		ladder[i].RegMax = max(ladder[i].RegMax, ladder[i].RegMin)
	}
	return ladder
}

// cure is a rung with what it would have done for one client.
type cure struct {
	rung
	Saving
	calls   uint64 // the client's
	longest uint32 // seconds that a change can then go unseen
}

// smallestCure returns the first of the rungs that gets most of the gain.
func (t *tally) smallestCure(choices []int) (cure, bool) {
	savings, tried := &t.client.forecast.savings, t.doctor.engine.Options().Alternatives
	var best uint64
	for _, i := range choices {
		best = max(best, savings[i].Calls)
	}
	for _, i := range choices {
		if best > 0 && savings[i].Calls*100 >= best*mostOfTheGain {
			return cure{rungs[i], savings[i], t.client.calls, tried[i].RegMax}, true
		}
	}
	return cure{}, false
}

func (c cure) gain() string {
	return fmt.Sprintf("about %s fewer of %s, and %s less", units.Count(c.Calls), units.Plural(c.calls, "call"), c.TimeRange())
}

// TimeRange writes the time saved.
func (s Saving) TimeRange() string {
	least, most := units.Duration(s.Least), units.Duration(s.Most)
	if least == most {
		return least
	}
	return least + " to " + most
}

func (c cure) risk() string {
	limit := fmt.Sprintf("up to %d s", c.longest)
	if c.timeout < c.longest {
		limit = fmt.Sprintf("%d s, and up to %d s on files that seldom change", c.timeout, c.longest)
	}
	return "Other clients' changes go unseen for " + limit + c.staleness()
}

// staleness is a sentence to append to a risk.
func (c cure) staleness() string {
	if c.Stale == 0 {
		return ". No answer in this capture would have been stale"
	}
	return fmt.Sprintf(". In this capture, %s would have been stale", units.Plural(c.Stale, "answer"))
}
