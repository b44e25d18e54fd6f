package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
)

var (
	expired  = getattr.cause(event.Expired).marked(event.Unchanged).aged(20 * second)
	unseen   = getattr.cause(event.Expired).marked(event.Likely)
	atOpen   = getattr.cause(event.Open).marked(event.Unchanged)
	uncached = getattr.cause(event.Uncached)
	open     = call(decode.KindOpen).marked(event.Unchanged)
)

// remedy is a change that spares n calls of 1 ms, which had no pauses between them.
func remedy(options string, n, of uint64, regMin, regMax uint32) *diagnose.Remedy {
	saving := diagnose.Saving{Calls: n, Least: int64(n) * ms, Most: int64(n) * ms}
	return &diagnose.Remedy{Options: options, Saving: saving, NFSCalls: of, RegMin: regMin, RegMax: regMax}
}

func TestRulesOfGetAttrSweep(t *testing.T) {
	type e = diagnose.GetAttrSweep
	sweep := expired.times(100).over(50)
	swept := func(changed, unchanged, unseen uint64) e {
		return e{Mean: ms, Changed: changed, Unchanged: unchanged, Unseen: unseen, MinAge: 20 * second, MaxAge: 20 * second, RegMin: 3}
	}
	plain := func(all ...step) scene {
		return given(all...).gives(diagnose.Expired, 100, 50, 100*ms, swept(0, 100, 0))
	}
	checkRules(t, "getattr-sweep", []rule{
		{"It takes 100 calls.", plain(sweep), given(sweep.times(99))},
		{"It takes 50 files.", plain(sweep), given(sweep.over(49))},
		{"The checks must stand out.", plain(sweep, otherWork(4900)), given(sweep, otherWork(4901))},
		{"Only checks of expired attributes count.", plain(sweep, uncached), given(sweep.times(99), uncached)},
		{"A check that may be an open does not count.",
			plain(sweep, expired.marked(event.Reopened)),
			given(sweep.times(99), expired.marked(event.Reopened))},
		{"At most one check in six may find a change.",
			given(sweep, expired.marked(event.Changed).times(20)).gives(diagnose.Expired, 100, 50, 100*ms, swept(20, 100, 0)),
			given(sweep, expired.marked(event.Changed).times(21))},
		{"A check that fails has found a change.",
			given(sweep, expired.got(decode.Stale).mended().times(20)).gives(diagnose.Expired, 100, 50, 100*ms, swept(20, 100, 0)),
			given(sweep, expired.got(decode.Stale).mended().times(21))},
		{"The files may be opened at most twice for each check.", plain(sweep, atOpen.times(200)), given(sweep, atOpen.times(201))},
		{"Opens of directories do not speak against a sweep.",
			plain(sweep, atOpen.marked(event.OnDirectory).times(201)),
			given(sweep, atOpen.times(201))},
		{"Opens of other files do not speak against a sweep.", plain(sweep, atOpen.on(51).times(201)), given(sweep, atOpen.on(50).times(201))},
		{"A check is unchanged only if its reply shows that.",
			given(sweep.without(event.Unchanged)).gives(diagnose.Expired, 100, 50, 100*ms, swept(0, 0, 0)),
			plain(sweep)},
		{"Expiry is a guess if no file had been seen before.",
			given(unseen.times(100).over(100)).gives(diagnose.NoHistory, 100, 100, 100*ms, e{Mean: ms, Unseen: 100, RegMin: 3}),
			given(unseen.times(99).over(99), expired).gives(diagnose.Expired, 100, 99, 100*ms, swept(0, 1, 99))},
		{"The ages are those of the checks that found no change.",
			given(sweep, expired.aged(4*second), expired.aged(minute)).gives(diagnose.Expired, 102, 50, 102*ms, e{Mean: ms, Unchanged: 102, MinAge: 4 * second, MaxAge: minute, RegMin: 3}),
			given(sweep, expired.aged(minute).marked(event.Changed)).gives(diagnose.Expired, 100, 50, 100*ms, swept(1, 100, 0))},
	})
}

func TestRulesOfGetAttrReopen(t *testing.T) {
	type e = diagnose.GetAttrReopen
	const cto, none, lost = diagnose.CloseToOpen, diagnose.NoDelegation, diagnose.LostDelegation
	loop, closing := atOpen.times(100), call(decode.KindClose)
	plain := func(all ...step) scene { return given(all...).gives(cto, 100, 1, 100*ms, e{Mean: ms}) }
	opens := func(cost int64, all ...step) scene {
		return given(all...).gives(none, 100, 1, cost, e{Mean: ms, Opens: 100})
	}
	checkRules(t, "getattr-reopen", []rule{
		{"It takes 100 calls.", plain(loop), given(loop.times(99))},
		{"The opens must stand out.", plain(loop, otherWork(4900)), given(loop, otherWork(4901))},
		{"A file counts from its third open, and then with the two before.",
			given(loop, atOpen.on(2).times(3)).gives(cto, 103, 2, 103*ms, e{Mean: ms}),
			plain(loop, atOpen.on(2).times(2))},
		{"A directory counts from its tenth open.",
			given(loop, atOpen.on(2).marked(event.OnDirectory).times(10)).gives(cto, 110, 2, 110*ms, e{Mean: ms}),
			plain(loop, atOpen.on(2).marked(event.OnDirectory).times(9))},
		{"A folded file's opens are not put down to the file that gets its number.",
			plain(loop, atOpen.on(2).times(2), fold(2), atOpen.on(2)),
			given(loop, atOpen.on(2).times(2), fold(3), atOpen.on(2)).gives(cto, 103, 2, 103*ms, e{Mean: ms})},
		{"Only opens that find no change count.", plain(loop, atOpen.without(event.Unchanged)), given(loop.without(event.Unchanged))},
		{"An expired check counts only if it may be an open.", plain(expired.marked(event.Reopened).times(100)), given(expired.times(100))},
		{"An OPEN counts only if it succeeds.", opens(100*ms, open.times(100)), given(open.times(99), open.got(decode.Stale).mended())},
		{"It is close-to-open unless most of the opens are OPENs.",
			given(atOpen.times(50), open.on(2).times(50)).gives(cto, 100, 2, 100*ms, e{Mean: ms, Opens: 50}),
			given(atOpen.times(49), open.on(2).times(51)).gives(none, 100, 2, 100*ms, e{Mean: ms, Opens: 51})},
		{"One delegation shows that the server grants them.",
			given(open.times(99), open.flag(decode.Delegated)).gives(lost, 100, 1, 100*ms, e{Mean: ms, Opens: 100, Delegations: 1}),
			opens(100*ms, open.times(100))},
		{"An OPEN costs its CLOSE too, and a GETATTR does not.",
			opens(200*ms, repeat(100, open, closing)),
			plain(repeat(100, atOpen, closing))},
		{"An OPEN costs one CLOSE, of its own file.",
			opens(200*ms, repeat(100, open, closing.times(2))),
			opens(100*ms, repeat(100, open, closing.on(2)))},
		{"The CLOSEs of a file that does not count cost nothing.",
			opens(100*ms, open.times(100), repeat(2, open.on(2), closing.on(2))),
			given(open.times(100), repeat(3, open.on(2), closing.on(2))).gives(none, 103, 2, 106*ms, e{Mean: ms, Opens: 103})},
		{"The remedy is nocto, which spares no OPEN.",
			given(loop.savedBy(nocto)).gives(cto, 100, 1, 100*ms, e{Mean: ms, Remedy: remedy("nocto", 100, 100, 3, 60)}),
			opens(100*ms, open.times(100), getattr.savedBy(nocto))},
	})
}

func TestRulesOfGetAttrUncached(t *testing.T) {
	type e = diagnose.GetAttrUncached
	walk, oneSecond := uncached.times(50), remedy("actimeo=1", 50, 50, 1, 1)
	oneSecond.Last, oneSecond.Remove = true, "noac"
	plain := func(all ...step) scene { return given(all...).gives(diagnose.NoAC, 50, 1, 50*ms, e{}) }
	checkRules(t, "getattr-uncached", []rule{
		{"It takes 50 calls.", plain(walk), given(walk.times(49))},
		{"Only uncached GETATTRs count.", plain(walk, expired), given(walk.times(49), expired)},
		{"The calls must stand out.", plain(walk, otherWork(2450)), given(walk, otherWork(2451))},
		{"Calls for directories and calls that find a change are counted apart.",
			given(walk.times(47), uncached.marked(event.OnDirectory).times(2), uncached.marked(event.Changed)).gives(diagnose.NoAC, 50, 1, 50*ms, e{Directories: 2, Changed: 1}),
			plain(walk)},
		{"The remedy is a timeout of one second.",
			given(walk.savedBy(actimeo1)).gives(diagnose.NoAC, 50, 1, 50*ms, e{Remedy: oneSecond}),
			plain(walk.savedBy(actimeo60))},
	})
}
