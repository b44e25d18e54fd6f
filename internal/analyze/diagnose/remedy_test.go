package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
)

func sweepRemedy(t *testing.T, all ...step) *diagnose.Remedy {
	t.Helper()
	return findingOf(t, "getattr-sweep", all...).Evidence.(diagnose.GetAttrSweep).Remedy
}

func TestASweepIsOfferedTheMildestRemedyWithMostOfTheGain(t *testing.T) {
	checks := func(n int, saved event.Alternatives) step { return expired.times(n).over(50).savedBy(saved) }
	const fromMinute = actimeo60 | actimeo600
	for _, c := range []struct {
		says  string
		steps steps
		want  *diagnose.Remedy
	}{
		{"Nothing is offered if no timeout spares a call.", steps{checks(100, nocto)}, nil},
		{"The shortest timeout wins a tie.", steps{checks(100, acregmin10|acregmin30|fromMinute)}, remedy("acregmin=10", 100, 100, 10, 60)},
		{"A milder change needs 90% of the gain.", steps{checks(90, acregmin30|fromMinute), checks(10, fromMinute)}, remedy("acregmin=30", 90, 100, 30, 60)},
		{"With 89% it is passed over.", steps{checks(89, acregmin30|fromMinute), checks(11, fromMinute)}, remedy("actimeo=60", 100, 100, 60, 60)},
		{"The longest timeout is offered if only it helps.", steps{checks(99, 0), checks(1, actimeo600)}, remedy("actimeo=600", 1, 100, 600, 600)},
	} {
		wantEqual(t, c.says, sweepRemedy(t, c.steps), c.want)
	}
}

func TestARemedyCountsOnlyTheClientsNFSCalls(t *testing.T) {
	others := steps{call(decode.KindMount).to(decode.Mount).times(3), call(decode.KindLock).to(decode.NLM), dropped, read.by(2)}
	got := sweepRemedy(t, others, read.times(7), expired.times(100).over(50).savedBy(acregmin10))
	wantEqual(t, "the remedy", got, remedy("acregmin=10", 100, 107, 10, 60))
}
