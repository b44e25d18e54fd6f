package main

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

type predicted struct {
	Calls       *int     `json:"calls_saved"`
	Stale       *int     `json:"stale_answers"`
	NotJudged   []string `json:"not_judged"`
	NotModelled []string `json:"not_modelled"`
}

func whatIf(t *testing.T, line string) (p predicted) {
	t.Helper()
	if err := json.Unmarshal([]byte(succeed(t, "whatif --format json --mount "+line)), &p); err != nil {
		t.Fatal(err)
	}
	return p
}

func TestWhatIfAgreesWithRealReruns(t *testing.T) {
	for _, c := range []struct {
		capture, change, rerun string
		percent                int // the error allowed, of the capture's calls
	}{
		{"du-all", "actimeo=600", "du-actimeo", 1},
		{"du-doubling", "actimeo=10", "du-actimeo10", 1},
		{"du-none", "lookupcache=all", "du-all", 7},
		{"open-cto", "nocto,actimeo=600", "open-nocto", 1},
		{"open-cto", "actimeo=600", "open-cto", 0},
		{"du-all", "lookupcache=all", "du-all", 0},
	} {
		p, before := whatIf(t, c.change+" @"+c.capture), len(sample.Truth(t, c.capture))
		if p.Calls == nil {
			t.Fatalf("%+v: not judged", c)
		}
		saved := before - len(sample.Truth(t, c.rerun))
		if off := max(*p.Calls-saved, saved-*p.Calls); off*100 > c.percent*before || *p.Stale != 0 {
			t.Errorf("%+v: predicts %d calls saved and %d stale; the re-run saved %d", c, *p.Calls, *p.Stale, saved)
		}
	}
}

func TestWhatIfNamesWhatItCannotJudge(t *testing.T) {
	for line, want := range map[string]struct {
		judged bool
		named  string
	}{
		"actimeo=1 @du-all":                    {false, "acregmin from 3 to 1 s"},
		"noac @du-all":                         {false, "sends each write at once"},
		"lookupcache=positive @du-all":         {false, "keeps fewer names"},
		"cto --mounted-with nocto @open-nocto": {false, "do not show how many opens"},
		"wsize=4096,async @du-all":             {false, "wsize=4096 async"},
		"actimeo=60 @du-warm":                  {false, "had not shown before"},
		"actimeo=10 @du-doubling":              {true, "acregmax from 60 to 10 s"},
		"actimeo=600,wsize=4096 @du-all":       {true, "wsize=4096"},
		"ac --mounted-with noac @stat-noac":    {true, "writes synchronous"},
		"actimeo=1 @stat-noac":                 {true, ""},
		"lookupcache=positive @du-none":        {true, ""},
	} {
		p := whatIf(t, line)
		named := strings.Join(append(p.NotJudged, p.NotModelled...), " ")
		if (p.Calls != nil) != want.judged || (p.Stale != nil) != want.judged ||
			!strings.Contains(named, want.named) || (named == "") != (want.named == "") {
			t.Errorf("%s: got %+v, want %+v", line, p, want)
		}
	}
}
