package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
)

func TestAWaitMattersIfItIsLongAndATenthOfTheWork(t *testing.T) {
	half, quiet := otherWait(500*ms), steps{pause(60 * minute), instant}
	twoRuns := func(gap int64) steps {
		return steps{otherWait(1200 * ms), pause(gap), otherWait(1200 * ms).inRun(2), pause(60 * minute), instant.inRun(2)}
	}
	for _, c := range []struct {
		says              string
		matters, nearMiss steps
	}{
		{"It takes 0.5 s.", steps{half}, steps{otherWait(500*ms - 1)}},
		{"It takes a tenth of the work.", steps{half, pause(4500 * ms), instant}, steps{half, pause(4500*ms + 1), instant}},
		{"The gap between two runs is no work.", steps{half, pause(minute), instant.inRun(2)}, steps{half, pause(minute), instant}},
		{"A ping is no work.", steps{half, otherWait(minute).inRun(0)}, steps{half, write.cause(event.Background).taking(minute)}},
		{"Small waits must get 0.25 s ahead of a tenth of the time.", repeat(100, otherWait(10*ms), pause(65*ms)), repeat(100, otherWait(10*ms), pause(66*ms))},
		{"A wait that gets 2 s ahead matters however long the work goes on.", steps{otherWait(2223 * ms), quiet}, steps{otherWait(2222 * ms), quiet}},
		{"It matters after a long quiet time too.", steps{instant, quiet, otherWait(2223 * ms)}, steps{instant, quiet, otherWait(2222 * ms)}},
		{"The gap between two runs takes from that lead.", twoRuns(1600 * ms), twoRuns(1601 * ms)},
		{"An outage is a wait.", steps{outage{length: 500 * ms}}, steps{outage{length: 500*ms - 1}}},
		{"Each client is weighed by itself.", steps{read, half.by(2)}, steps{otherWait(499 * ms), otherWait(499 * ms).by(2)}},
	} {
		wantEqual(t, c.says, [2]bool{doctorAfter(c.matters).WaitMatters(), doctorAfter(c.nearMiss).WaitMatters()}, [2]bool{true, false})
	}
}

func TestManyCallsNamesTheStepsThatOtherFindingsLeave(t *testing.T) {
	removing := func(t int64) calls { return remove.taking(t * ms) }
	// three are steps that are each under a tenth of the wait.
	three := func(rename, look, list int64) steps {
		return steps{call(decode.KindRename).taking(rename * ms), lookup.taking(look * ms), listing.taking(list * ms)}
	}
	ten := removing(100).times(10)
	for _, c := range []struct {
		says  string
		steps steps
		want  string
	}{
		{"A wait that does not matter needs no finding.", steps{removing(499)}, ""},
		{"A step with a tenth of the wait is named.", steps{removing(900), lookup.taking(100 * ms)}, "(remove) (look up)"},
		{"A smaller step is not.", steps{removing(901), lookup.taking(100 * ms)}, "(remove)"},
		{"Such a step is named if a pattern has under half of it.", steps{removing(1799), known.times(100), lookup.taking(101 * ms)}, "(remove) (look up) lookup-repeat"},
		{"It is not if the pattern has half.", steps{removing(1800), known.times(100), lookup.taking(100 * ms)}, "(remove) lookup-repeat"},
		{"What a pattern leaves is named if it is a tenth of the wait.", steps{known.times(900), lookup.taking(100 * ms)}, "lookup-repeat (look up)"},
		{"Less is not.", steps{known.times(901), lookup.taking(100 * ms)}, "lookup-repeat"},
		{"Patterns add up.", steps{known.times(500), missed.times(400), lookup.taking(50 * ms)}, "lookup-repeat missing-names"},
		{"A limit that leaves a quarter of a step explains it.", steps{ten.heldACK(75 * ms), otherWait(1100 * ms)}, "(other) delayed-ack"},
		{"One that leaves more does not.", steps{ten.heldACK(74 * ms), otherWait(1100 * ms)}, "(other) delayed-ack (remove)"},
		{"A limit and a fault add up, for they share no call.", steps{ten.heldACK(95 * ms), removing(1000).got(decode.IO)}, "failing-calls delayed-ack"},
		{"A limit and a pattern do not.", steps{known.times(500).heldACK(ms), lookup.taking(500 * ms)}, "delayed-ack lookup-repeat (look up)"},
		{"Limits do not add up.", steps{ten.heldACK(45 * ms).repaired(45 * ms).tcpResends(1).marked(event.TCPResent)}, "delayed-ack packet-loss (remove)"},
		{"Small steps may have a fifth of the wait.", steps{removing(8000), three(700, 700, 600)}, "(remove)"},
		{"Past that, the largest of them are named until they do.", steps{removing(7999), three(700, 701, 600)}, "(remove) (look up)"},
		{"A small step of 0.1 s is worth naming.", steps{removing(920), three(100, 90, 90)}, "(remove) (rename)"},
		{"A shorter one is not.", steps{removing(920), three(99, 90, 90)}, "(remove)"},
		{"An outage with no known cause is a step.", steps{dropped}, "(reconnect)"},
		{"One that a restart explains is not.", steps{instant, refused}, "server-restart"},
	} {
		wantEqual(t, c.says, kindsOf(doctorAfter(c.steps).Findings()), c.want)
	}
}

func TestRulesOfManyCalls(t *testing.T) {
	type e = diagnose.ManyCalls
	one, serial := remove.across(80*ms).taking(100*ms).served(20*ms), diagnose.Transfer{InFlight: 1}
	whole := e{Step: event.StepRemove, Whole: true, Mean: 100 * ms, Served: 20 * ms, Transfer: serial}
	checkRules(t, "many-calls", []rule{
		{"Under 10 calls are few.",
			given(one.times(9)).gives(diagnose.Few, 9, 1, 900*ms, whole),
			given(one.times(10).over(5)).gives(diagnose.Serial, 10, 5, second, whole)},
		{"Calls are parallel with 1.5 in flight.",
			given(one.times(5), one.sharedBy(2).times(10)).is(diagnose.Parallel),
			given(one.times(6), one.sharedBy(2).times(10)).is(diagnose.Serial)},
		{"A pattern's calls are taken out, and a limit's are not.",
			given(known.times(100), lookup.times(500)).gives(diagnose.Serial, 500, 1, 500*ms, e{Step: event.StepLookUp, Mean: ms, Transfer: serial}),
			given(one.times(10).heldACK(40*ms)).gives(diagnose.Serial, 10, 1, second, whole)},
		{"A call that nobody waits for is not counted.",
			given(one.times(9), one.inRun(0)).gives(diagnose.Few, 9, 1, 900*ms, whole),
			given(one.times(10).inRun(0))},
	})
}

func TestARemainderHasNoFiguresOfAPatternsCalls(t *testing.T) {
	for _, c := range []struct {
		says         string
		steps        steps
		mean, served int64
		way          diagnose.Way
	}{
		{"A pattern's stall is not the remainder's.", steps{getattr.resent().taking(3 * second), getattr.across(ms).times(1000).over(100)}, ms, 0, diagnose.InParallel},
		{"Its own stall is.", steps{known.times(100), lookup.taking(3 * second)}, 3 * second, 0, diagnose.Stalled},
		{"Nor is a pattern's time at the server.", steps{known.atServer(3 * ms).times(900), lookup.atServer(3 * ms).times(110)}, 3 * ms, 3 * ms, diagnose.InParallel},
		{"Its quick calls do not lower the mean.", steps{known.times(900), lookup.across(50 * ms).taking(50 * ms).times(10)}, 50 * ms, 0, diagnose.InParallel},
		{"A pattern of another step takes nothing.", steps{getattr.resent().taking(4 * second), lookup.taking(3 * second)}, 3 * second, 0, diagnose.Stalled},
	} {
		f := findingOf(t, "many-calls", c.steps)
		e := f.Evidence.(diagnose.ManyCalls)
		wantEqual(t, c.says, []any{e.Mean, e.Served, f.Cure.Way}, []any{c.mean, c.served, c.way})
	}
}
