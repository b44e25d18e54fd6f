package pipeline

import (
	"regexp"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/analyze/filter"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

func TestAdviceCountsTheCallsThatTheHeaderCounts(t *testing.T) {
	advised, checked := regexp.MustCompile(`of the client's ([\d,]+ calls)`), 0
	for _, name := range sample.Names() {
		input := Files([]string{sample.Path(t, name)}, nil)
		for _, f := range report.New(resultOf(t, Job{Input: input})).Findings {
			match := advised.FindStringSubmatch(f.Do)
			if match == nil {
				continue
			}
			checked++
			header := report.New(resultOf(t, filtered(t, input, filter.Flags{Clients: []string{f.Client.String()}}))).Header
			if outcomes := header[3].Text; !strings.HasPrefix(outcomes, match[1]+", ") {
				t.Errorf("%s: the header of %s says %q, and its advice %q", name, f.Client, outcomes, f.Do)
			}
		}
	}
	if checked < 5 {
		t.Errorf("only %d findings count calls in their advice", checked)
	}
}
