package diagnose_test

import (
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
)

// predictAcross changes the round trip, and no mount option.
func predictAcross(trip time.Duration, all ...step) *diagnose.Prediction {
	predictor := diagnose.NewPredictor(catalog{}, &trip)
	steps(all).tell(predictor)
	prediction, _ := predictor.Predict(mountedWith(""), "", 0) // Only a change can be wrong.
	return prediction
}

// distant waits 10 ms for the round trip, and 6 ms for the server.
var distant = read.across(10 * ms).taking(16 * ms).served(6 * ms)

func TestAnotherRoundTripChangesEachCallsWait(t *testing.T) {
	type figures struct{ Was, Before, After, Unmeasured, Moving int64 }
	for _, c := range []struct {
		says  string
		trip  time.Duration
		steps steps
		want  figures
	}{
		{"A shorter one leaves the server's time.", 2 * ms, steps{distant}, figures{10 * ms, 16 * ms, 8 * ms, 0, 0}},
		{"A longer one adds to each call.", 30 * ms, steps{distant.times(2)}, figures{10 * ms, 32 * ms, 72 * ms, 0, 0}},
		{"Each call starts from its own round trip.", 2 * ms, steps{distant, distant.across(2 * ms)}, figures{6 * ms, 32 * ms, 24 * ms, 0, 0}},
		{"Calls in flight together share the change.", 2 * ms, steps{distant.sharedBy(2)}, figures{10 * ms, 8 * ms, 4 * ms, 0, 0}},
		{"Each pause for an ACK is one more round trip.", 2 * ms, steps{distant.taking(36 * ms).moving(20 * ms).paused(20 * ms)}, figures{10 * ms, 36 * ms, 12 * ms, 0, 0}},
		{"The time that data takes to move stays.", 2 * ms, steps{distant.taking(36 * ms).moving(20 * ms)}, figures{10 * ms, 36 * ms, 28 * ms, 0, 20 * ms}},
		{"No more is saved than the network took.", 0, steps{distant.served(12 * ms)}, figures{10 * ms, 16 * ms, 12 * ms, 0, 0}},
		{"A call with no known round trip stays as it is.", 2 * ms, steps{distant, read}, figures{10 * ms, 17 * ms, 9 * ms, ms, 0}},
		{"So does an outage.", 2 * ms, steps{distant, outage{length: ms}}, figures{10 * ms, 17 * ms, 9 * ms, 0, 0}},
		{"A call that a mount option spares costs nothing.", 2 * ms, steps{distant, distant.savedBy(proposed)}, figures{10 * ms, 32 * ms, 8 * ms, 0, 0}},
		{"A call that nobody waits for does not count.", 2 * ms, steps{distant, distant.across(ms).cause(event.Background)}, figures{10 * ms, 16 * ms, 8 * ms, 0, 0}},
	} {
		d := predictAcross(c.trip, c.steps).Distance
		wantEqual(t, c.says, figures{d.Was(), d.Before, d.After, d.Unmeasured, d.Moving}, c.want)
	}
}

func TestAWaitIsJudgedOnlyIfTheCaptureCanTell(t *testing.T) {
	for _, c := range []struct {
		says       string
		prediction *diagnose.Prediction
		want       bool
	}{
		{"The round trip of half of the wait is enough.", predictAcross(ms, distant, otherWait(16*ms)), true},
		{"Less is not.", predictAcross(ms, distant, otherWait(16*ms+1)), false},
		{"An outage alone shows no round trip.", predictAcross(ms, dropped), false},
		{"A change of options needs no round trip.", predict(t, "actimeo=60", false, expired.savedBy(proposed)), true},
		{"It needs a replay that can judge it.", predict(t, "noac", false, distant), false},
	} {
		wantEqual(t, c.says, c.prediction.WaitJudged(), c.want)
	}
}

func TestAChangeOfOptionsAloneKeepsTheRoundTrip(t *testing.T) {
	d := predict(t, "actimeo=60", false, distant, distant.savedBy(proposed)).Distance
	wantEqual(t, "the wait before and after", [2]int64{d.Before, d.After}, [2]int64{32 * ms, 16 * ms})
}
