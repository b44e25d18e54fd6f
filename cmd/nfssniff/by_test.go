package main

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

func TestEveryBreakdownAddsUpToTheReport(t *testing.T) {
	type load struct{ Calls, Errors, Wait float64 }
	for _, key := range summary.KeyNames {
		capture := "@two-clients"
		if summary.Key(key).NeedsCallers() {
			capture = sample.Saved("processes-v42")
		}
		var report struct {
			Wait       float64
			Procedures []load
			By         struct {
				Rows    []load
				LeftOut load `json:"left_out"`
			}
		}
		if err := json.Unmarshal([]byte(succeed(t, "--format json --top 1 --by "+key+" "+capture)), &report); err != nil {
			t.Fatal(err)
		}
		if len(report.By.Rows) != 1 {
			t.Fatalf("--by %s --top 1 has %d rows", key, len(report.By.Rows))
		}
		var want load
		for _, p := range report.Procedures {
			want.Calls += p.Calls
			want.Errors += p.Errors
		}
		top, rest := report.By.Rows[0], report.By.LeftOut
		if top.Calls+rest.Calls != want.Calls || top.Errors+rest.Errors != want.Errors || math.Abs(top.Wait+rest.Wait-report.Wait) > 1e-5 {
			t.Errorf("--by %s: %+v and %+v do not make %+v and %v s", key, top, rest, want, report.Wait)
		}
	}
}

func TestAnOutageIsListedUnderTheCallWhoseReplyWasLost(t *testing.T) {
	for key, never := range map[string]string{"proc": "v0", "uid": "(no uid)"} {
		out := succeed(t, "--top 1 --by "+key+" @faults/replies-dropped.server")
		if strings.Contains(out, never) {
			t.Errorf("--by %s has %q:\n%s", key, never, out)
		}
	}
}
