package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
)

var (
	known  = lookup.marked(event.Repeated)
	missed = lookup.got(decode.NoEnt).naming(1, 1)
)

// naming gives the calls a directory, and a number that stands for a name in it.
func (c calls) naming(dir event.FileID, name uint32) calls {
	c.Dir = dir
	c.NameHash = uint32(dir)<<24 | name
	return c
}

// differentNames is so many misses in directory 2, each of another name.
type differentNames uint32

func (n differentNames) play(s *script) {
	for name := range uint32(n) {
		missed.naming(2, name).play(s)
	}
}

func TestRulesOfLookupRepeat(t *testing.T) {
	type e = diagnose.LookupRepeat
	walk := known.times(100)
	plain := func(all ...step) scene { return given(all...).gives(diagnose.KnownNames, 100, 1, 100*ms, e{Mean: ms}) }
	checkRules(t, "lookup-repeat", []rule{
		{"It takes 100 calls.", plain(walk), given(walk.times(99))},
		{"Only names that the client knew count.", plain(walk, lookup), given(walk.times(99), lookup)},
		{"Only names that exist count.", plain(walk, known.got(decode.NoEnt)), given(walk.times(99), known.got(decode.NoEnt))},
		{"The calls must stand out.", plain(walk, otherWork(4900)), given(walk, otherWork(4901))},
		{"The remedy is lookupcache=all.",
			given(walk.savedBy(lookupcacheAll)).gives(diagnose.KnownNames, 100, 1, 100*ms, e{Mean: ms, Remedy: remedy("lookupcache=all", 100, 100, 3, 60)}),
			plain(walk.savedBy(actimeo600))},
	})
}

func TestRulesOfMissingNames(t *testing.T) {
	type e = diagnose.MissingNames
	search, again := missed.times(100), missed.marked(event.Repeated)
	probe, create := missed.naming(1, 2), call(decode.KindCreate).naming(1, 2)
	rename, link := create.as(decode.KindRename), create.as(decode.KindLink)
	misses := func(n uint64, all ...step) scene {
		return given(all...).gives(diagnose.SearchPath, n, 1, int64(n)*ms, e{})
	}
	checkRules(t, "missing-names", []rule{
		{"It takes 100 calls.", misses(100, search), given(search.times(99))},
		{"The calls must stand out.", misses(100, search, otherWork(4900)), given(search, otherWork(4901))},
		{"Only NOENT is a miss.", misses(100, search, probe.got(decode.Stale)), given(search.got(decode.Stale))},
		{"An OPEN searches unless it creates.",
			misses(100, search.as(decode.KindOpen)),
			given(search.times(99), probe.as(decode.KindOpen).flag(decode.Creates))},
		{"Other calls do not search.", misses(100, search, probe.as(decode.KindCreate)), given(search.times(99), probe.as(decode.KindCreate))},
		{"A miss is excused by the create of its name.", misses(100, search, probe, create), misses(101, search, probe, create.naming(1, 3))},
		{"The create must be in the same directory.", misses(100, search, probe, create), misses(101, search, probe, create.naming(2, 2))},
		{"An OPEN that creates excuses a miss, and one that finds the name does not.",
			misses(100, search, probe, create.as(decode.KindOpen).flag(decode.Creates)),
			misses(101, search, probe, create.as(decode.KindOpen))},
		{"A create excuses a miss however many others came since.", misses(100, probe, search, create), misses(101, probe, search)},
		{"A create excuses no miss that comes after it.", misses(100, search, probe, create), misses(101, search, create, probe)},
		{"A create excuses only its own client's misses.", misses(100, search, probe, create), misses(101, search, probe, probe.by(2).naming(1, 3), create.by(2))},
		{"A name is checked for up to four times, and more is a poll.", misses(100, search, probe.times(4), create), misses(104, search, probe.times(5), create)},
		{"Only misses of the latest step can have been checks.",
			misses(100, search, probe.times(2), create),
			misses(101, search, probe, probe.as(decode.KindOpen), create)},
		{"A rename excuses a miss of its new name, and only once.", misses(100, search, probe, rename.times(2)), misses(101, search, probe, rename.naming(1, 3))},
		{"So does a link.", misses(100, search, probe, link), misses(101, search, probe, link.naming(1, 3))},
		{"The names are forgotten once there are 131,072.",
			misses(1<<17-1, probe, differentNames(1<<17-1), create),
			misses(1<<17+1, probe, differentNames(1<<17), create)},
		{"An excused miss is no longer a repeat.",
			misses(100, search, probe.marked(event.Repeated), create),
			given(search, probe.marked(event.Repeated)).gives(diagnose.SearchPath, 101, 1, 101*ms, e{Repeated: 1})},
		{"Misses are uncached if half of them repeat.",
			given(missed.times(50), again.savedBy(lookupcacheAll).times(50)).gives(diagnose.UncachedMisses, 100, 1, 100*ms, e{Repeated: 50, Remedy: remedy("lookupcache=all", 50, 100, 3, 60)}),
			given(missed.times(51), again.savedBy(lookupcacheAll).times(49)).gives(diagnose.SearchPath, 100, 1, 100*ms, e{Repeated: 49})},
		{"Misses are uncached only if lookupcache=all would spare some.",
			given(again.times(99), again.savedBy(lookupcacheAll)).gives(diagnose.UncachedMisses, 100, 1, 100*ms, e{Repeated: 100, Remedy: remedy("lookupcache=all", 1, 100, 3, 60)}),
			given(again.times(100)).gives(diagnose.SearchPath, 100, 1, 100*ms, e{Repeated: 100})},
	})
}

func TestRulesOfStaleHandle(t *testing.T) {
	type e = diagnose.StaleHandle
	const file, export = diagnose.StaleFiles, diagnose.StaleExport
	gone := getattr.got(decode.Stale)
	checkRules(t, "stale-handle", []rule{
		{"One STALE is enough, and no other error is.",
			given(otherWork(1000), gone).gives(file, 1, 1, ms, e{CallsSince: 1}),
			given(getattr.got(decode.NoEnt))},
		{"It takes three files for the export to be gone.",
			given(gone.times(9).over(3)).gives(export, 9, 3, 9*ms, e{CallsSince: 9}),
			given(gone.times(9).over(2)).gives(file, 9, 2, 9*ms, e{CallsSince: 9})},
		{"The export is gone if 90% of the calls from the first failure on have failed.",
			given(getattr.times(50), gone, getattr.times(10), gone.times(89).over(3)).gives(export, 90, 3, 90*ms, e{CallsSince: 100}),
			given(getattr.times(50), gone, getattr.times(11), gone.times(88).over(3)).gives(file, 89, 3, 89*ms, e{CallsSince: 100})},
	})
}
