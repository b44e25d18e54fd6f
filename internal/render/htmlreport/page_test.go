package htmlreport

import (
	"bytes"
	"html"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/analyze/chart"
	"github.com/nfssniff/nfssniff/internal/analyze/compare"
	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/render/terminal"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func sampleInput(t *testing.T, name string) pipeline.Input {
	return pipeline.Files([]string{sample.Path(t, name)}, nil)
}

func add(t *testing.T, p *Page, input pipeline.Input) *report.Report {
	t.Helper()
	r, err := pipeline.Report(t.Context(), pipeline.Job{Input: input, LocalPaths: true}, pipeline.ReportOptions{
		View: p.view, Runs: runs.Options{Detail: true}, Observers: []event.Observer{p.Observe},
	})
	if err != nil {
		t.Fatal(err)
	}
	words := report.New(r)
	p.Add(words)
	return words
}

func written(t *testing.T, p *Page, c *report.Diff) string {
	t.Helper()
	var out bytes.Buffer
	write := func() error { return p.WriteReport(&out) }
	if c != nil {
		write = func() error { return p.WriteDiff(&out, c) }
	}
	if err := write(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func reportPage(t *testing.T, input pipeline.Input) string {
	t.Helper()
	p := NewPage(1, summary.View{})
	add(t, p, input)
	return written(t, p, nil)
}

// tightPage has too little room for its capture.
func tightPage(t *testing.T) string {
	t.Helper()
	p := NewPage(1, summary.View{})
	p.limits = chart.Limits{Marks: 700, Files: 40}
	add(t, p, sampleInput(t, "untar-sync"))
	return written(t, p, nil)
}

// widePage has the tables with the longest rows.
func widePage(t *testing.T) string {
	t.Helper()
	p := NewPage(1, summary.View{By: summary.PerProcess})
	add(t, p, pipeline.Files([]string{sample.Saved("processes-v3")}, nil))
	return written(t, p, nil)
}

// longPathPage has a path in its tables that is wider than any paper.
func longPathPage(t *testing.T) string {
	t.Helper()
	const acces = 13
	c := wiretest.New()
	m := c.Server("192.0.2.1", "/export").Mount("192.0.2.11")
	m.Create(strings.Repeat("long", 50))
	m.Create("denied", wiretest.Status(acces))
	p := NewPage(1, summary.View{By: summary.PerFile})
	add(t, p, pipeline.Memory("long", c.Pcap()))
	return written(t, p, nil)
}

func diffPage(t *testing.T) (string, *report.Diff) {
	t.Helper()
	p := NewPage(2, summary.View{})
	a, b := add(t, p, sampleInput(t, "untar-async")), add(t, p, sampleInput(t, "untar-sync"))
	c := report.NewDiff(compare.Compare(compare.Side{Work: a.Runs.Total, Name: "A", Input: a.Inputs[0], Runs: 1}, compare.Side{Work: b.Runs.Total, Name: "B", Input: b.Inputs[0], Run: 1, Runs: 1}))
	return written(t, p, c), c
}

var markup = regexp.MustCompile(`(?s)<script.*?</script>|<style.*?</style>|<button.*?</button>|<[^>]*>`)

// squeeze leaves only the words and figures, in lower case.
func squeeze(text string) string { return strings.ToLower(strings.Join(strings.Fields(text), " ")) }

// checkSays wants each line of text among what a page says without its script.
func checkSays(t *testing.T, page string, lines []string) {
	t.Helper()
	said := squeeze(html.UnescapeString(markup.ReplaceAllString(page, " ")))
	for _, line := range lines {
		if !strings.Contains(said, squeeze(strings.Trim(line, " !█"))) {
			t.Errorf("the page lacks %q", line)
		}
	}
}

func TestPageSaysWhatTheTextSays(t *testing.T) {
	notInPage := regexp.MustCompile(`^(WHEN|WHERE|TOP PATHS|FILE) `) // the lanes
	barCells := regexp.MustCompile(`^[█▓▒░?]+|[█▓▒░]| \? `)
	for _, name := range sample.Names() {
		t.Run(name, func(t *testing.T) {
			p := NewPage(1, summary.View{By: summary.PerClient})
			var text strings.Builder
			if err := terminal.Report(&text, add(t, p, sampleInput(t, name)), terminal.Style{Width: 1000}); err != nil {
				t.Fatal(err)
			}
			var lines []string
			for section := range strings.SplitSeq(text.String(), "\n\n") {
				if !notInPage.MatchString(section) {
					lines = append(lines, strings.Split(section, "\n")...)
				}
			}
			for i := range lines { // The page draws the bar, and has the same legend.
				lines[i] = barCells.ReplaceAllString(lines[i], "")
			}
			// The text puts the headings of the procedures beside the first program.
			lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasSuffix(line, " MAX") })
			checkSays(t, written(t, p, nil), lines)
		})
	}
}

func TestDiffSaysWhatTheTextSays(t *testing.T) {
	page, c := diffPage(t)
	var text strings.Builder
	if err := terminal.Diff(&text, c, terminal.Style{Width: 1000}); err != nil {
		t.Fatal(err)
	}
	named := strings.ReplaceAll(text.String(), filepath.Dir(c.A.Input)+string(filepath.Separator), "")
	checkSays(t, page, strings.Split(named, "\n"))
}

func TestPageSaysWhatItLeftOut(t *testing.T) {
	checkSays(t, reportPage(t, sampleInput(t, "untar-sync")), []string{"Nothing is left out"})
	page := tightPage(t)
	checkSays(t, page, []string{"have no row and cannot be searched for", "are drawn as one", "Each dot is the slowest"})
	if strings.Contains(page, "Nothing is left out") {
		t.Error("the page claims to be whole")
	}
}

func TestEveryScriptIsInThePage(t *testing.T) {
	files, err := fs.Glob(assets, "page/*.js")
	if err != nil || len(files) != len(scripts) {
		t.Errorf("scripts lists %v, and there are %v (%v)", scripts, files, err)
	}
}
