package main

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

// These match where a number begins, and the rest of a sentence.
const (
	numberStart  = `(?:^|[^\d.,])`
	sameSentence = `(?:[^.]|\.\S)*`
)

// nonsense has what no sentence may contain. Each has a sentence with it, and a near miss.
var nonsense = []struct {
	pattern   *regexp.Regexp
	bad, good string
}{
	{regexp.MustCompile(numberStart + `0(?:\.0+)?%`), "For 0% of those", "For 10% of those"},
	{regexp.MustCompile(numberStart + `0(?:\.0+)? m?s\b`), "Reading costs 0 s", "Reading costs 10.0 s"},
	{regexp.MustCompile(numberStart + `0 B\b`), "It wrote 0 B again", "It wrote 100 B again"},
	{regexp.MustCompile(numberStart + `0 (?:\w+ )?` + plurals), "It sent 0 calls", "It sent 1,000 calls"},
	{regexp.MustCompile(numberStart + `1 (?:[A-Z_]+ |other |more |further |lock )?` + plurals), "It read 1 files", "It read 11 files"},
	{regexp.MustCompile(numberStart + `1 (?:[A-Z_]+ )?call\b` + sameSentence + `\b[Ee]ach\b`), "1 call took 0.2 s each", "1 call took 0.2 s. Each file"},
	{regexp.MustCompile(`%!`), "It took %!s(int=1)", "It took 5%"},
	{regexp.MustCompile(`  `), "It  took", "It took"},
	{regexp.MustCompile(`\.\.`), "It ended..", "It ended."},
}

const plurals = `(?:files|directories|calls|replies|clients|times|bytes|packets|requests|pieces|bursts|names|occasions|cases|slots|delegations)\b`

func TestEachPatternOfNonsenseTellsItsExamplesApart(t *testing.T) {
	for _, n := range nonsense {
		if !n.pattern.MatchString(n.bad) || n.pattern.MatchString(n.good) {
			t.Errorf("%s does not tell %q from %q", n.pattern, n.bad, n.good)
		}
	}
}

func reportOnSample(t *testing.T, name string) *report.Report {
	t.Helper()
	result, err := pipeline.Report(t.Context(), pipeline.Job{Input: pipeline.Files([]string{sample.Path(t, name)}, nil)}, pipeline.ReportOptions{})
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return report.New(result)
}

// sentencesIn returns the headline, the findings as people and as scripts get them, and the remarks.
func sentencesIn(r *report.Report) []string {
	all := []string{r.Headline.Text, r.Grouping, r.Warning}
	remarks := slices.Concat(r.Conclusion, r.LinkRemarks, r.TransferRemarks, r.DataRemarks, r.HealthRemarks, r.MountRemarks)
	for _, f := range r.Findings {
		all = append(all, f.Title, f.Seen, f.Likely, f.Do, f.Risk)
	}
	for _, e := range r.Entries {
		all = append(all, e.Title)
		remarks = append(remarks, e.Details...)
	}
	for _, remark := range remarks {
		all = append(all, remark.Text)
	}
	return all
}

func TestNoSampleGivesASenselessSentence(t *testing.T) {
	names := sample.Names()
	for dir, pairs := range map[string][]string{"tickets/": sample.Tickets(), "faults/": sample.Faults()} {
		for _, name := range pairs {
			names = append(names, dir+name, dir+name+".server")
		}
	}
	for _, name := range names {
		for _, sentence := range sentencesIn(reportOnSample(t, name)) {
			for _, n := range nonsense {
				if found := n.pattern.FindString(sentence); found != "" {
					t.Errorf("%s has %q in %q", name, found, sentence)
				}
			}
		}
	}
}

func TestTheHeadlineNamesTheOtherClient(t *testing.T) {
	for name, want := range map[string]string{
		"locks":                          ". 192.0.2.11 waits for locks that 192.0.2.12 holds (finding 1).",
		"two-clients":                    ". 192.0.2.12 keeps changing what 192.0.2.11 reads (finding 1).",
		"tickets/noisy-neighbour.server": ". 192.0.2.12 keeps the server busy, so 192.0.2.11 waits (finding 3).",
		"faults/same-host-name.server":   ". 192.0.2.11 and 192.0.2.12 go by the same name (finding 1).",
	} {
		if got := verdictOn(t, "@"+name).Headline; !strings.HasSuffix(got, want) {
			t.Errorf("%s says %q, want %q at its end", name, got, want)
		}
	}
	for _, name := range []string{"untar-sync", "tickets/noisy-neighbour", "tickets/busy-directory", "faults/same-host-name", "faults/removed-in-use"} {
		if got := verdictOn(t, "@"+name).Headline; strings.Contains(got, "(finding") {
			t.Errorf("%s shows one client, and says %q", name, got)
		}
	}
}

func TestACommandIsALineToCopyAndIsInTheJSON(t *testing.T) {
	const name, command = "tickets/readahead-128", "echo 4096 > /sys/class/bdi/$(mountpoint -d DIR)/read_ahead_kb"
	if details := reportOnSample(t, name).Entries[0].Details; !slices.Contains(details, report.Remark{Text: command, Tone: report.Verbatim}) {
		t.Errorf("the command is no line of %+v", details)
	}
	if do := verdictOn(t, "@"+name).Findings[0].Do; !strings.Contains(do, "in place of DIR: "+command) {
		t.Errorf("the command is not in %q", do)
	}
}
