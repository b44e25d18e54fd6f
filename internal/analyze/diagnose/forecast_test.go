package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
)

// The doctor and the predictor each keep a forecast, and both must give the same saving.
func TestASavingAddsTheClientsOwnTimeBeforeEachCall(t *testing.T) {
	spared := uncached.savedBy(actimeo1)
	one := func(most int64, stale uint64) diagnose.Saving {
		return diagnose.Saving{Calls: 1, Least: ms, Most: most, Stale: stale}
	}
	for _, c := range []struct {
		says  string
		steps steps
		want  diagnose.Saving
	}{
		{"A pause of ten latencies may have gone into the call.", steps{pause(10 * ms), spared}, one(11*ms, 0)},
		{"A longer pause was other work.", steps{pause(10*ms + 1), spared}, one(ms, 0)},
		{"A call that overlaps another has no pause.", steps{pause(-ms), spared}, one(ms, 0)},
		{"An outage is not the client's own time.", steps{outage{length: 5 * ms}, pause(2 * ms), spared}, one(3*ms, 0)},
		{"Another client's call does not end a pause.", steps{read.by(2), pause(2 * ms), spared}, one(4*ms, 0)},
		{"A stale answer counts under the options that give it.", steps{spared.staleUnder(actimeo1)}, one(ms, 1)},
		{"It does not count under others.", steps{spared.staleUnder(actimeo60)}, one(ms, 0)},
	} {
		all := steps{uncached.times(50), c.steps}
		wantEqual(t, c.says, findingOf(t, "getattr-uncached", all).Evidence.(diagnose.GetAttrUncached).Remedy.Saving, c.want)
		wantEqual(t, c.says, predict(t, "actimeo=60", false, all).Saving, c.want)
	}
}
