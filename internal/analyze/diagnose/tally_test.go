package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
)

func TestRulesOfEveryTally(t *testing.T) {
	walk, quick := known.times(100), call(decode.KindOther).taking(0).times(5000)
	found := func(calls, files uint64, cost int64, all ...step) scene {
		return given(all...).gives(diagnose.KnownNames, calls, files, cost, diagnose.LookupRepeat{Mean: ms})
	}
	plain := func(all ...step) scene { return found(100, 1, 100*ms, all...) }
	checkRules(t, "lookup-repeat", []rule{
		{"A pattern stands out with 1% of the wait.", plain(walk, quick, read.taking(9900*ms)), given(walk, quick, read.taking(9900*ms+1))},
		{"An outage is part of the client's wait.", plain(walk, quick, outage{length: 9900 * ms}), given(walk, quick, outage{length: 9900*ms + 1})},
		{"A pattern stands out with 2% of the calls.", plain(walk, otherWork(4900)), given(walk, otherWork(4901))},
		{"Only NFS calls can bury a pattern.", plain(walk, otherWork(4901).to(decode.NLM)), given(walk, otherWork(4901))},
		{"Another client's work does not bury a pattern.", plain(walk, otherWork(4901).by(2)), given(walk, otherWork(4901))},
		{"The mean is of the calls that were timed.",
			found(101, 1, 202*ms, walk, known.taking(102*ms).without(event.Timed)),
			given(walk, known.taking(102*ms)).gives(diagnose.KnownNames, 101, 1, 202*ms, diagnose.LookupRepeat{Mean: 2 * ms})},
		{"A call on no known file counts no file.", found(100, 0, 100*ms, walk.on(0)), plain(walk)},
		{"A folded file's number stands for a new file.", found(101, 2, 101*ms, walk, fold(1), known), found(101, 1, 101*ms, walk, fold(2), known)},
	})
}

func TestAFindingSpansItsCallsInWhateverOrderTheyCome(t *testing.T) {
	gone := getattr.got(decode.Stale)
	f := findingOf(t, "stale-handle", getattr, pause(9*ms), gone, pause(-6*ms), gone.heldFor(20*ms), pause(-10*ms), gone, pause(second), getattr)
	wantEqual(t, "span", []int64{f.From - origin, f.To - origin}, []int64{5 * ms, 26 * ms})
}

func TestAFindingCitesItsFirstFiveCalls(t *testing.T) {
	f := findingOf(t, "stale-handle", getattr, getattr.got(decode.Stale).times(6))
	wantEqual(t, "frames", f.Frames, []uint64{2, 3, 4, 5, 6})
	wantEqual(t, "XIDs", f.XIDs, []uint32{0x102, 0x103, 0x104, 0x105, 0x106})
}

func TestAFindingSaysWhetherAnOutageIsPartOfItsCost(t *testing.T) {
	wantEqual(t, "with an outage", findingOf(t, "server-restart", dropped, inGrace).Outage, true)
	wantEqual(t, "without one", findingOf(t, "server-restart", inGrace).Outage, false)
}

func TestAFindingsMeansLeaveOutTheCallsThatCannotTell(t *testing.T) {
	slow := commit.across(10 * ms).taking(210 * ms).served(200 * ms)
	f := findingOf(t, "slow-storage", slow.times(5), commit, slow.cause(event.Background))
	wantEqual(t, "the calls", f.Calls, 7)
	wantEqual(t, "the round trip, which one call lacks", f.RoundTrip, 10*ms)
	wantEqual(t, "the calls in flight, of which one is not waited for", f.InFlight, 1)
}
