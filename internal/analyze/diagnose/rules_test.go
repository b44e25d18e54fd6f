package diagnose_test

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/report"
)

// rule is a case that the rule decides, and a near miss on the other side of it.
type rule struct {
	says              string
	decides, nearMiss scene
}

// scene is some events, and what a doctor must make of them.
type scene struct {
	steps       steps
	want        verdict
	onlyVariant bool
}

// verdict is the figures of a finding. The zero value is no finding.
type verdict struct {
	Variant      diagnose.Variant
	Calls, Files uint64
	Cost         int64
	Evidence     any
	LosesData    bool
}

// given is a scene that gives no finding, unless gives follows.
func given(all ...step) scene { return scene{steps: all} }

func (s scene) gives(variant diagnose.Variant, calls, files uint64, cost int64, evidence any) scene {
	s.want = verdict{Variant: variant, Calls: calls, Files: files, Cost: cost, Evidence: evidence}
	return s
}

// is takes the place of gives where the figures are not the point.
func (s scene) is(variant diagnose.Variant) scene {
	s.want, s.onlyVariant = verdict{Variant: variant}, true
	return s
}

func (s scene) losingData() scene {
	s.want.LosesData = true
	return s
}

func doctorAfter(all ...step) *diagnose.Doctor {
	doctor := newDoctor(catalog{})
	steps(all).tell(doctor)
	return doctor
}

// findingsOf returns the findings of one kind.
func findingsOf(kind string, all ...step) []diagnose.Finding {
	return slices.DeleteFunc(doctorAfter(all...).Findings(), func(f diagnose.Finding) bool { return f.Kind != kind })
}

func findingOf(t *testing.T, kind string, all ...step) diagnose.Finding {
	t.Helper()
	found := findingsOf(kind, all...)
	if len(found) != 1 {
		t.Fatalf("there are %d findings of %s, want 1", len(found), kind)
	}
	return found[0]
}

func wantEqual[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateComparable(netip.Addr{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// checkRules plays both scenes of each rule, and looks at the findings of one kind.
func checkRules(t *testing.T, kind string, rules []rule) {
	t.Helper()
	for _, r := range rules {
		t.Run(r.says, func(t *testing.T) {
			wantEqual(t, "the case", verdictOf(t, kind, r.decides), r.decides.want)
			wantEqual(t, "the near miss", verdictOf(t, kind, r.nearMiss), r.nearMiss.want)
		})
	}
}

func verdictOf(t *testing.T, kind string, s scene) verdict {
	t.Helper()
	if len(findingsOf(kind, s.steps)) == 0 {
		return verdict{}
	}
	f := findingOf(t, kind, s.steps)
	sentencesOf(t, f)
	if s.onlyVariant {
		return verdict{Variant: f.Variant}
	}
	if e, ok := f.Evidence.(diagnose.ServerRestart); ok {
		e.Time = 0 // It would differ in every scene, so it has a test of its own.
		f.Evidence = e
	}
	return verdict{f.Variant, f.Calls, f.Files, f.Cost, f.Evidence, f.LosesData}
}

// garbled matches a wrong verb of fmt, and the gap that an empty word leaves.
var garbled = regexp.MustCompile(`%!|(?m:^[ .,]| $)|  | [,;]| \.( |$)|invalid IP`)

// sentencesOf checks that a finding has its five sentences, and returns them.
func sentencesOf(t *testing.T, f diagnose.Finding) string {
	t.Helper()
	words := report.Describe([]diagnose.Finding{f})[0]
	five := []string{words.Title, words.Seen, words.Likely, words.Do, words.Risk}
	text := strings.Join(five, "\n")
	if slices.Contains(five, "") || garbled.MatchString(text) {
		t.Errorf("a sentence is missing or malformed:\n%s", text)
	}
	return text
}
