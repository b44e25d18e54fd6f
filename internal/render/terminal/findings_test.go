package terminal

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/report"
)

// wordsDrawn is what draw writes, with its wrapping and padding taken out.
func wordsDrawn(draw func(*screen)) string {
	s := newScreen(Style{Width: 100})
	draw(s)
	return strings.Join(strings.Fields(s.out.String()), " ")
}

func TestLikeFindingsAreGrouped(t *testing.T) {
	findings := []diagnose.Finding{
		{Kind: "loss", Client: "a", Title: "Lost", LosesData: true, Filter: "nfs.status == 28"},
		{Kind: "lone", Client: "b", Title: "Lone", Cost: 9e9},
	}
	for i := range 300 {
		findings = append(findings, diagnose.Finding{
			Kind: "common", Client: fmt.Sprint("c", i), Title: "Common", Cost: 1e8,
			Seen: fmt.Sprint("sight", i), Frames: []uint64{1234, 1240}, Filter: "hidden",
		})
	}
	got := wordsDrawn(func(s *screen) { s.findings(findings, true) })
	for _, want := range []string{
		"1. Lost (client a)", "Filter nfs.status == 28",
		"2. 300 clients, 30.0 s in all. The worst: Common",
		"c0 (0.10 s), c1 (0.10 s), c2 (0.10 s), and 297 more (29.7 s) Seen sight0",
		"Frames 1234, 1240", "3. Lone (client b)",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %s", want, got)
		}
	}
	if strings.Count(got, "sight") != 1 || strings.Contains(got, "hidden") {
		t.Errorf("too much in %s", got)
	}
	live := wordsDrawn(func(s *screen) { s.liveFindings(&Live{LiveStatus: LiveStatus{Findings: findings}}, 2) })
	if want := "1. a: Lost 2. 300 clients, 30.0 s in all. The worst: Common +1 more"; live != want {
		t.Errorf("the live screen has %q, want %q", live, want)
	}
}

func TestDataSafetyOwnsUpToDoubt(t *testing.T) {
	const figures = "Data 900 B written: 500 B committed, 100 B written again, 300 B left uncommitted"
	for want, change := range map[string]func(*report.Report){
		"":      func(r *report.Report) { r.Ledger = diagnose.Ledger{} },
		figures: func(r *report.Report) { r.Findings = []diagnose.Finding{{LosesData: true}} },

		figures + " The client may have committed the rest after the capture ended.": func(*report.Report) {},
		figures + " Uncertain: the capture lacks some calls or replies.":             func(r *report.Report) { r.Summary.NFS.ReplyLost = 1 },
		figures + " Uncertain: the filter may leave out WRITEs or their COMMITs.":    func(r *report.Report) { r.Filter = "WRITE" },
	} {
		r := &report.Report{Summary: &summary.Summary{}, Ledger: diagnose.Ledger{Written: 900, Committed: 500, Again: 100}}
		change(r)
		if got := wordsDrawn(func(s *screen) { s.dataSafety(r) }); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
