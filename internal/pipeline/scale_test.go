package pipeline

import (
	"slices"
	"testing"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

// Only past some thousands of files does the model fetch rows ahead and guess at files.
func TestEveryCopyOfAClientGetsTheSameFindings(t *testing.T) {
	const copies = 40
	once, err := Report(t.Context(), Job{Input: Files([]string{sample.Path(t, "du-all")}, nil)}, ReportOptions{})
	if err != nil {
		t.Fatal(err)
	}
	many, err := Report(t.Context(), amplified(t, "du-all", copies), ReportOptions{})
	if err != nil {
		t.Fatal(err)
	}
	// Together, their smaller troubles are findings too.
	many.Findings = slices.DeleteFunc(many.Findings, func(f diagnose.Finding) bool { return f.Kind != "getattr-sweep" })
	if files := many.Summary.Everything.Files; len(once.Findings) != 1 || len(many.Findings) != copies || files < 10_000 {
		t.Fatalf("%d findings, then %d in %d files", len(once.Findings), len(many.Findings), files)
	}
	for _, got := range report.Describe(many.Findings) {
		if want := report.Describe(once.Findings)[0]; got.Calls != want.Calls || got.Files != want.Files || got.Cost != want.Cost || got.Do != want.Do {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}
