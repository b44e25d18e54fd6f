package pcaps_test

import (
	"io/fs"
	"os"
	"path/filepath"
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
	for _, name := range sample.Tickets() {
		sample.Path(t, "tickets/"+name+".server")
		if len(sample.Truth(t, "tickets/"+name)) == 0 || !strings.Contains(string(readme), "`"+name+"`") {
			t.Errorf("the ticket %s has no truth, or README.md does not describe it", name)
		}
	}
	for _, name := range sample.Faults() {
		if !strings.Contains(string(readme), "`"+name+"`") {
			t.Errorf("README.md does not describe the fault %s", name)
		}
	}
}

func TestTheLabHasAScenarioForEverySampleAndNoOther(t *testing.T) {
	wantScenarios(t, "lab/scenarios", append(sample.Names(), "seed-du", "seed-untar")) // Those two are too large to ship.
	wantScenarios(t, "lab/tickets", sample.Tickets())
	wantScenarios(t, "lab/faults", sample.Faults())
	saved, _ := filepath.Glob(sample.Saved("*")) // The pattern is valid.
	for i := range saved {
		saved[i], _, _ = strings.Cut(filepath.Base(saved[i]), ".")
	}
	wantScenarios(t, "lab/client", append(saved, "overhead", "ports", "without")) // Those save nothing that is kept.
}

func TestTheSamplesStayUnder8MB(t *testing.T) {
	var total int64
	err := fs.WalkDir(os.DirFS("."), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			total += info.Size()
		}
		return err
	})
	if err != nil || total >= 8_000_000 {
		t.Errorf("they take %d bytes, which every clone must fetch (error: %v)", total, err)
	}
}

func wantScenarios(t *testing.T, dir string, want []string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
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
