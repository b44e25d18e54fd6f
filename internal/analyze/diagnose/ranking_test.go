package diagnose_test

import (
	"fmt"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
)

func TestWhatLosesDataComesFirstAndThenTheCostliest(t *testing.T) {
	gone, full := getattr.got(decode.Stale), write.got(decode.NoSpc)
	var got []string
	for _, f := range doctorAfter(gone.by(1).taking(3*ms), full.by(2), gone.by(3).taking(4*ms), full.by(4).taking(2*ms), gone.by(5)).Findings() {
		got = append(got, fmt.Sprint(f.Kind, " ", f.Client))
	}
	wantEqual(t, "order", got, []string{
		"write-error 192.0.2.4", "write-error 192.0.2.2", "stale-handle 192.0.2.3", "stale-handle 192.0.2.1", "stale-handle 192.0.2.5",
	})
}

func TestGroupsRankByTheSumOverTheirClients(t *testing.T) {
	uncommitted := steps{write.bytes(1000), outage{length: ms}, newVerifier}
	doctor := doctorAfter(
		uncommitted, inGrace.by(2).taking(2*ms), getattr.got(decode.Stale).by(3).taking(4*ms),
		known.by(4).times(150), uncached.by(5).times(100), uncached.by(6).times(70),
	)
	var got []string
	for _, g := range diagnose.Groups(doctor.Findings()) {
		got = append(got, fmt.Sprintf("%s: %d clients, %d calls, %d ms, loses data %v", g.Findings[0].Kind, len(g.Findings), g.Calls, g.Cost/ms, g.LosesData))
	}
	wantEqual(t, "groups", got, []string{
		"server-restart: 2 clients, 1 calls, 3 ms, loses data true",
		"stale-handle: 1 clients, 1 calls, 4 ms, loses data false",
		"getattr-uncached: 2 clients, 170 calls, 170 ms, loses data false",
		"lookup-repeat: 1 clients, 150 calls, 150 ms, loses data false",
	})
}

func TestALimitComesBeforeWhatItSlows(t *testing.T) {
	walk := known.taking(8 * ms).times(100)
	lost := func(c calls, t int64) calls { return c.marked(event.TCPResent).tcpResends(1).repaired(t) }
	for _, c := range []struct {
		says  string
		steps steps
		want  string
	}{
		{"A limit with a quarter of a pattern's cost comes first.", steps{walk.heldACK(2 * ms)}, "delayed-ack lookup-repeat"},
		{"One with less keeps its place by cost.", steps{walk.heldACK(1999 * us)}, "lookup-repeat delayed-ack"},
		{"So does a limit on other calls, even in a tie.", steps{walk, nagled.heldACK(100 * ms).times(8)}, "lookup-repeat delayed-ack"},
		{"A limit does not pass a costlier finding that it has no part in.", steps{walk.heldACK(2 * ms), otherWait(900 * ms)}, "(other) delayed-ack lookup-repeat"},
		{"Of two limits on the same calls, the deeper cause comes first.", steps{lost(walk, 6*ms).heldACK(2 * ms)}, "delayed-ack packet-loss lookup-repeat"},
		{"It does so even if only the other slows the pattern enough.", steps{lost(walk, 4*ms).heldACK(ms)}, "delayed-ack packet-loss lookup-repeat"},
		{"It does not if it has under a quarter of the other.", steps{lost(walk, 6*ms).heldACK(ms)}, "packet-loss lookup-repeat delayed-ack"},
		{"A limit is not raised if another party has a quarter more of the wait.",
			steps{walk.across(8 * ms).heldACK(2 * ms), remove.atServer(1001 * ms)}, "(remove) lookup-repeat delayed-ack"},
		{"It is in a near tie.", steps{walk.across(8 * ms).heldACK(2 * ms), remove.atServer(second)}, "(remove) delayed-ack lookup-repeat"},
		{"A pattern is not raised over the rest of its step.", steps{walk, lookup.taking(900 * ms)}, "(look up) lookup-repeat"},
		{"A fault still comes before a limit.", steps{walk.heldACK(2 * ms), lookup.got(decode.Stale).heldACK(ms)}, "stale-handle delayed-ack lookup-repeat"},
	} {
		wantEqual(t, c.says, kindsOf(doctorAfter(c.steps).Findings()), c.want)
	}
}

func TestGroupsKeepALimitFirstAndTheStepsApart(t *testing.T) {
	slowed := remove.taking(100 * ms).heldACK(30 * ms).times(10)
	var got []string
	for _, g := range diagnose.Groups(doctorAfter(slowed, slowed.by(2), otherWait(second).by(3)).Findings()) {
		got = append(got, kindsOf(g.Findings))
	}
	wantEqual(t, "groups", got, []string{"delayed-ack delayed-ack", "(remove) (remove)", "(other)"})
}

func TestFindingsThatNoDoctorMadeAreGroupedByName(t *testing.T) {
	groups := diagnose.Groups([]diagnose.Finding{{Kind: "stale-handle"}, {Kind: "write-error"}, {Kind: "stale-handle"}})
	wantEqual(t, "the number of groups", len(groups), 2)
}
