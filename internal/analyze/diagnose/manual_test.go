package diagnose

import (
	"os"
	"strings"
	"testing"
)

func TestEachKindHasASectionInTheManual(t *testing.T) {
	page, err := os.ReadFile("../../../docs/findings.md")
	if err != nil {
		t.Fatal(err)
	}
	sections := map[string]string{}
	for _, section := range strings.Split(string(page), "\n### ")[1:] {
		heading, text, _ := strings.Cut(section, "\n")
		text, _, _ = strings.Cut(text, "\n## ")
		sections[strings.TrimSpace(heading)] = text
	}
	known := map[string]bool{}
	for _, k := range kinds {
		known[k.name] = true
	}
	for _, k := range outageKinds {
		known[k.name] = true
	}
	delete(known, "") // Not every sort of outage is a finding of its own.
	for name := range known {
		for _, label := range []string{"**Reported**", "**Cure:**", "**Risk:**"} {
			if !strings.Contains(sections[name], label) {
				t.Errorf("docs/findings.md needs a section %q with %s", "### "+name, label)
			}
		}
	}
	for name := range sections {
		if !known[name] {
			t.Errorf("docs/findings.md has a section on %s, which is no kind of finding", name)
		}
	}
}
