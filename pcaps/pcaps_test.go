package pcaps_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

func TestEverySampleHasItsTruthAndDescription(t *testing.T) {
	readme, err := os.ReadFile("README.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range sample.Names() {
		if len(sample.Truth(t, name)) == 0 || len(sample.Counts(t, name)) == 0 {
			t.Errorf("%s has no truth or no counts", name)
		}
		if !strings.Contains(string(readme), "`"+name+"`") {
			t.Errorf("README.md does not describe %s", name)
		}
	}
}

func TestTheLabHasAScenarioForEverySampleAndNoOther(t *testing.T) {
	want := append(sample.Names(), "seed-du", "seed-untar") // the benchmarks' inputs, too large to ship
	entries, err := os.ReadDir("lab/scenarios")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".sh"); ok {
			got = append(got, name)
		}
	}
	slices.Sort(want)
	slices.Sort(got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-captures +scenarios:\n%s", diff)
	}
}
