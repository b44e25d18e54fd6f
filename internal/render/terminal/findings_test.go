package terminal

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// wordsDrawn is what draw writes, with its wrapping and padding taken out.
func wordsDrawn(draw func(*screen)) string {
	s := newScreen(Style{Width: 100})
	draw(s)
	return strings.Join(strings.Fields(s.out.String()), " ")
}

func TestLikeFindingsAreGrouped(t *testing.T) {
	stale := diagnose.Diagnosis{Evidence: diagnose.StaleHandle{}}
	findings := []diagnose.Finding{
		{
			Kind: "loss", Client: event.Client{Addr: netip.MustParseAddr("192.0.2.1")}, Files: 2, XIDs: []uint32{28},
			Diagnosis: diagnose.Diagnosis{Evidence: diagnose.StaleHandle{}, LosesData: true},
		},
		{Kind: "lone", Client: event.Client{Addr: netip.MustParseAddr("192.0.2.2")}, Files: 3, Cost: 9e9, Diagnosis: stale},
	}
	for i := range 300 {
		findings = append(findings, diagnose.Finding{
			Kind: "common", Client: event.Client{Addr: netip.AddrFrom4([4]byte{10, 0, byte(i >> 8), byte(i)})}, Files: 4, Cost: 1e8,
			Calls: uint64(500 + i), Frames: []uint64{1234, 1240}, XIDs: []uint32{0xabcdef}, Diagnosis: stale,
		})
	}
	got := wordsDrawn(func(s *screen) { s.findings(report.Entries(findings, true)) })
	for _, want := range []string{
		"1. Stale file handle: the server no longer has 2 files (client 192.0.2.1)", "Filter for Wireshark: ip.addr == 192.0.2.1 && rpc.xid in {0x0000001c}",
		"2. Stale file handle: the server no longer has 4 files (client 10.0.0.0). The same happens on 299 other clients, and costs another 29.9 s",
		"10.0.0.0 (0.10 s), 10.0.0.1 (0.10 s), 10.0.0.2 (0.10 s), and 297 more (29.7 s) Seen 500 calls failed",
		"Frames 1234, 1240", "3. Stale file handle: the server no longer has 3 files (client 192.0.2.2)",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %s", want, got)
		}
	}
	if strings.Count(got, "Seen") != 3 || strings.Contains(got, "abcdef") {
		t.Errorf("too much in %s", got)
	}
	live := wordsDrawn(func(s *screen) {
		s.Width = 160 // The live screen cuts a title at the end of its line.
		liveScreen{s, &Live{LiveStatus: LiveStatus{Findings: analyze.Recent{Going: findings}}}}.drawFindings(2)
	})
	if want := "Findings in the last 1 s +1 more (f shows them) 1. 192.0.2.1: Stale file handle: the server no longer has 2 files 2. Stale file handle: the server no longer has 4 files (client 10.0.0.0). The same happens on 299 other clients, and costs another 29.9 s"; live != want {
		t.Errorf("the live screen has %q, want %q", live, want)
	}
}

func detailsOf(d diagnose.Diagnosis) []report.Remark {
	entries, _ := report.Entries([]diagnose.Finding{{Diagnosis: d}}, false)
	return entries[0].Details
}

func TestRiskIsOfTheCureAndImpactOfTheFault(t *testing.T) {
	for variant, want := range map[diagnose.Variant]string{diagnose.Away: "Impact Programs that use the mount hang", diagnose.Grace: "Risk With a shorter grace period, a client that is slow"} {
		got := wordsDrawn(func(s *screen) {
			s.details(detailsOf(diagnose.Diagnosis{Variant: variant, Evidence: diagnose.ServerRestart{}}))
		})
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %s", want, got)
		}
	}
}

func TestEachCauseHasItsOwnLines(t *testing.T) {
	failed := diagnose.Failed{Failures: []diagnose.Failure{{Proc: "NULL", Status: "PROG_MISMATCH"}, {Proc: "MNT", Status: "NOENT"}}}
	s := newScreen(Style{Width: 100})
	s.details(detailsOf(diagnose.Diagnosis{Evidence: diagnose.MountRefused{Failed: failed}}))
	for _, want := range []string{
		"Seen    (a) The client's test of the service (a NULL call) failed", "\n           (b) The MNT call failed",
		"Likely  (a) The server does not offer", "\n           (b) The server does not have", "Do      (a) See which", "\n           (b) Compare the path",
	} {
		if got := s.out.String(); !strings.Contains(got, want) {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

func TestEveryErrorIsAccountedFor(t *testing.T) {
	failure := func(status, proc string, calls uint64) summary.Failure {
		return summary.Failure{Status: status, Calls: calls, Procs: []string{proc}}
	}
	sum := &summary.Summary{
		NFS:          summary.Tally{Calls: 20, Errors: 11},
		Failures:     []summary.Failure{failure("NO_GRACE", "OPEN", 5), failure("IO", "READ", 3), failure("PERM", "OPEN", 2), failure("EXIST", "OPEN", 1)},
		SideFailures: []summary.Failure{failure("ACCES", "MNT", 1)},
	}
	r := report.New(&analyze.Result{Summary: sum})
	got := wordsDrawn(func(s *screen) { s.header(r); s.figureTable(r.ErrorTable.Rows) })
	for _, want := range []string{"11 errors (5 NO_GRACE, 3 IO and 3 others)", "NO_GRACE 5 too late to reclaim", "ACCES 1 permission denied; from MNT (not an NFS call)"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %s", want, got)
		}
	}
}

func TestDataSafetyOwnsUpToDoubt(t *testing.T) {
	const figures = "Data 900 B was written, and the server confirmed that 500 B of it is stored. 300 B is not confirmed. 100 B had to be written again"
	lost := diagnose.Finding{Diagnosis: diagnose.Diagnosis{Evidence: diagnose.StaleHandle{}, LosesData: true}}
	for want, change := range map[string]func(*analyze.Result){
		"":      func(r *analyze.Result) { r.Ledger = diagnose.Ledger{} },
		figures: func(r *analyze.Result) { r.Findings = []diagnose.Finding{lost} },

		figures + " The server may have confirmed the rest after the capture ended.":                     func(*analyze.Result) {},
		figures + " These figures may be wrong, since the capture lacks some calls or replies.":          func(r *analyze.Result) { r.Summary.NFS.Ended[exchange.ReplyLost] = 1 },
		figures + " These figures may be wrong, since the filter may leave out WRITEs or their COMMITs.": func(r *analyze.Result) { r.Filter = "WRITE" },
	} {
		r := &analyze.Result{Summary: &summary.Summary{}, Ledger: diagnose.Ledger{Written: 900, Committed: 500, Again: 100}}
		change(r)
		if got := wordsDrawn(func(s *screen) { s.remarks(report.New(r).DataRemarks) }); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
