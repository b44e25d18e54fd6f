package main

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

func TestDiffTellsTheSamplesApart(t *testing.T) {
	for _, c := range []struct {
		line, verdict, says string
		same                bool
	}{
		{"@untar-async @untar-sync", "slower-calls", "sync in B and async in A", true},
		{"@untar-sync @untar-async", "slower-calls", "sync in A and async in B", true},
		{"@du-all @du-none", "more-calls", "lookupcache=none", true},
		{"--runs 1,2 @du-all", "more-calls", "along with each listing", true},
		{"@healthy @healthy", "no-difference", "about as long", true},
		{"@du-all @untar-sync", "more-calls", "not the same work", false},
	} {
		var got struct {
			Verdict string
			Same    bool    `json:"same_work"`
			Client  float64 `json:"extra_from_client"`
			Extra   float64
			Steps   []struct{ Extra float64 }
		}
		out := succeed(t, "diff --format json "+c.line)
		if err := json.Unmarshal([]byte(out), &got); err != nil {
			t.Fatal(err)
		}
		rest := got.Extra - got.Client
		for _, step := range got.Steps {
			rest -= step.Extra
		}
		if got.Verdict != c.verdict || got.Same != c.same || math.Abs(rest) > 1e-9 || !strings.Contains(out, c.says) {
			t.Errorf("diff %s: %+v leaves %g s; want %s and %q", c.line, got, rest, c.verdict, c.says)
		}
	}
}

func TestDiffRejectsWrongUsage(t *testing.T) {
	for flag, want := range map[string]string{
		"--runs=1,9": "the runs are 1 to 3", "--runs=0,1": "no run 0", "--runs=1": "two run numbers", "--ascii": "name two captures",
	} {
		var stdout, stderr bytes.Buffer
		p := &process{stdout: &stdout, stderr: &stderr, getenv: func(string) string { return "" }}
		code := run(t.Context(), []string{"diff", flag, sample.Path(t, "du-all")}, p)
		if code != exitUsage || stdout.Len() > 0 || !strings.Contains(stderr.String(), want) {
			t.Errorf("diff %s: exit %d, %q", flag, code, &stderr)
		}
	}
}
