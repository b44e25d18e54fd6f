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
	found := func(kind string, cost int64, losesData bool) diagnose.Finding {
		return diagnose.Finding{Kind: kind, Calls: 10, Cost: cost, Diagnosis: diagnose.Diagnosis{LosesData: losesData}}
	}
	var got []string
	for _, g := range diagnose.Groups([]diagnose.Finding{
		found("restart", 1, true), found("one", 5, false), found("two", 4, false), found("two", 3, false), found("restart", 2, false),
	}) {
		got = append(got, fmt.Sprintf("%s: %d clients, %d calls, cost %d, loses data %v", g.Findings[0].Kind, len(g.Findings), g.Calls, g.Cost, g.LosesData))
	}
	wantEqual(t, "groups", got, []string{
		"restart: 2 clients, 20 calls, cost 3, loses data true",
		"two: 2 clients, 20 calls, cost 7, loses data false",
		"one: 1 clients, 10 calls, cost 5, loses data false",
	})
}
