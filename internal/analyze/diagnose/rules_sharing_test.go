package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
)

var (
	reread  = call(decode.KindRead).marked(event.Reread).bytes(1000)
	waiting = call(decode.KindLock).marked(event.Refused).heldFor(99 * ms)
	denied  = waiting.got(decode.Denied)
)

func TestRulesOfCacheInvalidation(t *testing.T) {
	type e = diagnose.CacheInvalidation
	passes, onward := reread.times(20), reread.with(func(c *calls) { c.Offset = 1000 })
	plain := func(all ...step) scene {
		return given(all...).gives(diagnose.Reread, 20, 1, 20*ms, e{Passes: 20, Bytes: 20_000})
	}
	checkRules(t, "cache-invalidation", []rule{
		{"Cheap passes take 20.", plain(passes), given(passes.times(19))},
		{"Costly passes take 3.",
			given(reread.taking(second).times(3)).gives(diagnose.Reread, 3, 1, 3*second, e{Passes: 3, Bytes: 3000}),
			given(reread.taking(second).times(2))},
		{"A few passes must cost 0.1 s.",
			given(reread.times(2), reread.taking(98*ms)).gives(diagnose.Reread, 3, 1, 100*ms, e{Passes: 3, Bytes: 3000}),
			given(reread.times(2), reread.taking(98*ms-1))},
		{"Only a READ from the start begins a pass.",
			given(passes, onward).gives(diagnose.Reread, 21, 1, 21*ms, e{Passes: 20, Bytes: 21_000}),
			given(passes.times(19), onward)},
		{"Only data that the client had counts.", plain(passes, reread.without(event.Reread)), given(passes.without(event.Reread))},
		{"The passes must stand out.", plain(passes, otherWork(980)), given(passes, otherWork(981))},
		{"Recalls are counted, but are no finding.",
			given(passes, call(decode.KindRecall).times(2)).gives(diagnose.Reread, 20, 1, 20*ms, e{Passes: 20, Bytes: 20_000, Recalls: 2}),
			given(call(decode.KindRecall).times(20))},
	})
}

func TestRulesOfLockWait(t *testing.T) {
	type e = diagnose.LockWait
	const queued, polled = diagnose.Queued, diagnose.Polled
	plain := func(all ...step) scene {
		return given(all...).gives(queued, 1, 1, 100*ms, e{Waits: 1, Longest: 100 * ms})
	}
	oneWait := given(denied.times(2)).gives(polled, 2, 1, 200*ms, e{Waits: 1, Longest: 200 * ms, Denied: 2})
	three, named := steps{waiting.holder(2), waiting.holder(3), waiting.holder(4)}, []event.Client{client(2), client(3), client(4)}
	// Each of the others begins and ends while the client pauses between two tries for file 1.
	amid := func(others int) steps {
		return steps{denied, pause(-50 * ms), waiting.heldFor(ms).on(2).times(others).over(others), pause(50*ms - others*2*ms), denied}
	}
	checkRules(t, "lock-wait", []rule{
		{"It takes 0.1 s.", plain(waiting), given(waiting.heldFor(99*ms - 1))},
		{"The waits must stand out.", plain(waiting, otherWork(49)), given(waiting, otherWork(50))},
		{"Only a lock that another holds is a wait.", plain(waiting, waiting.without(event.Refused)), given(waiting.without(event.Refused))},
		{"A refusal that the caller accepts is no wait.", plain(waiting, denied.heldFor(0)), given(denied.heldFor(0).taking(second))},
		{"A client that is denied polls.", given(denied).gives(polled, 1, 1, 100*ms, e{Waits: 1, Longest: 100 * ms, Denied: 1}), plain(waiting)},
		{"Tries are one wait if each begins as the one before it ends.",
			oneWait,
			given(denied, pause(1), denied).gives(polled, 2, 1, 200*ms, e{Waits: 2, Longest: 100 * ms, Denied: 2})},
		{"Tries are one wait only if they are for one file.",
			oneWait,
			given(denied, denied.on(2)).gives(polled, 2, 2, 200*ms, e{Waits: 2, Longest: 100 * ms, Denied: 2})},
		{"Up to 16 waits are followed at once.",
			given(amid(15)).gives(polled, 17, 16, 230*ms, e{Waits: 16, Longest: 200 * ms, Denied: 2}),
			given(amid(16)).gives(polled, 18, 17, 232*ms, e{Waits: 18, Longest: 100 * ms, Denied: 2})},
		{"A holder is named if it was seen.",
			given(waiting.holder(2)).gives(queued, 1, 1, 100*ms, e{Waits: 1, Longest: 100 * ms, Holders: named[:1]}),
			plain(waiting)},
		{"Three holders are named, each of them once.",
			given(three, waiting.holder(2)).gives(queued, 4, 1, 400*ms, e{Waits: 1, Longest: 400 * ms, Holders: named}),
			given(three, waiting.holder(5)).gives(queued, 4, 1, 400*ms, e{Waits: 1, Longest: 400 * ms, Holders: named, MoreHolders: true})},
	})
}
