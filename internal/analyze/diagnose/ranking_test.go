package diagnose_test

import (
	"fmt"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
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
