package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

// The sample du-all covers 03:54:02 to 03:54:17 on 2026-12-25, in the tests' zone, which is UTC.
const duAllCovers = "the capture covers 2026-12-25 03:54:02 UTC to 2026-12-25 03:54:17 UTC"

func TestClockTimesSelectWhatRFC3339Does(t *testing.T) {
	want := succeed(t, "calls --format csv --from 2026-12-25T03:54:05Z --to 2026-12-25T03:54:15Z @du-all")
	if all := succeed(t, "calls --format csv @du-all"); len(want) >= len(all) || strings.Count(want, "\n") < 2 {
		t.Fatalf("the period has %d of %d bytes", len(want), len(all))
	}
	for _, period := range [][2]string{{"03:54:05", "03:54:15"}, {"2026-12-25 03:54:05", "04:54:15 +01:00"}} {
		got := executeArgs(t, nil, nil, "calls", "--format", "csv", "--from", period[0], "--to", period[1], sample.Path(t, "du-all"))
		if got.stdout != want || got.stderr != "" {
			t.Errorf("%q gives %d bytes, not %d, and %q", period, len(got.stdout), len(want), got.stderr)
		}
	}
}

func TestEveryPrintedTimeCanBeGivenBack(t *testing.T) {
	printed := regexp.MustCompile(`(\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d(\.\d+)?( UTC)?`)
	for _, format := range []string{"text", "html"} {
		times := printed.FindAllString(succeed(t, "--width 1000 --format "+format+" @faults/dead-link"), -1)
		if len(times) < 3 {
			t.Fatalf("the %s report has only the times %q", format, times)
		}
		for _, text := range times {
			got := executeArgs(t, nil, nil, "--format", "json", "--from", text, sample.Path(t, "faults/dead-link"))
			if got.stderr != "" || !strings.Contains(got.stdout, "network-outage") {
				t.Errorf("--from %q loses the outage, or says %q", text, got.stderr)
			}
		}
	}
}

func TestATimeOutsideTheCaptureSaysWhatItCovers(t *testing.T) {
	for line, code := range map[string]int{
		"--from 04:00 @du-all":              exitResult,
		"calls --to 03:50 @du-all":          exitResult,
		"live --from 04:00 -r @du-all":      exitResult,
		"diff --from 04:00 @du-all @du-all": exitNoResult,
	} {
		if got := execute(t, nil, line); got.code != code || !strings.Contains(got.stderr, "which is outside the capture; "+duAllCovers) {
			t.Errorf("%s: exit %d, and %q", line, got.code, got.stderr)
		}
	}
	got := execute(t, nil, "--format json --to 2030-01-01T00:00:00Z @du-all")
	if !strings.Contains(got.stderr, duAllCovers) || !regexp.MustCompile(`"complete": ?true`).MatchString(got.stdout) {
		t.Errorf("the warning is %q, or the report is not complete", got.stderr)
	}
}

func TestADateAndTimeWithoutQuotesGetsThem(t *testing.T) {
	for _, line := range []string{"--from 2026-12-25 03:54 @du-all", "calls @du-all --to 2026-12-25 03:54"} {
		if got := execute(t, nil, line); got.code != exitUsage || !strings.Contains(got.stderr, "'2026-12-25 03:54'") {
			t.Errorf("%s: exit %d, and %q", line, got.code, got.stderr)
		}
	}
}
