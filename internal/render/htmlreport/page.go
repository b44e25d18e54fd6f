// Package htmlreport writes reports and comparisons as one self-contained page.
// Its words are the report's, and its timelines are drawn by the script in page/.
package htmlreport

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze/chart"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/report"
)

// The captures of a page share these, which keep it near 5 MB.
const maxMarks, maxFiles = 100_000, 25_000

// Page gathers captures. Give Observe to the analysis of each, and then Add its report.
type Page struct {
	view     summary.View
	limits   chart.Limits
	wanted   int
	captures []*capture
	local    localNames

	// These belong to the analysis under way.
	recorder *chart.Recorder
	hosts    event.Catalog
}

// capture is what the template shows of one input.
type capture struct {
	*report.Report
	ID, Name, Began string
	FindingSpots    []spot // one for each of Entries
	RunSpots        []spot // one for each of ListedRuns
	LeftOut         []string
	Merged          bool // a mark may be several calls
	Legend          []report.LegendItem
	Data            *data // nil if there is nothing to draw
}

// NewPage returns a page for so many captures.
func NewPage(captures int, view summary.View) *Page {
	return &Page{view: view, wanted: captures, local: localNames{}, limits: chart.Limits{Marks: maxMarks / captures, Files: maxFiles / captures}}
}

// Observe is one of pipeline.ReportOptions.Observers.
func (p *Page) Observe(catalog event.Catalog, _ event.Clock) event.Sink {
	p.recorder, p.hosts = chart.NewRecorder(catalog, p.limits, p.view.Sort), catalog
	return p.recorder
}

// Add takes the report of the analysis that was last observed, and reports whether the page has all its captures.
func (p *Page) Add(words *report.Report) (full bool) {
	name := p.local.title(words.Inputs)
	original := words.Result
	words = p.local.hide(words)
	r := words.Result
	c := &capture{
		Report: words, ID: fmt.Sprint("capture", len(p.captures)+1), Name: name,
		Began: time.Unix(0, r.Origin).UTC().Format("2006-01-02 15:04:05.000 MST"),
	}
	if drawn := p.recorder.Chart(namedFiles(r)); len(drawn.Rows) > 1 {
		c.Data = newData(drawn, r, p.view, p.hosts)
		c.Legend, c.LeftOut, c.Merged = legend(drawn), leftOut(drawn, r.Losses), drawn.Step > 0
		c.addFindingSpots(drawn)
		for _, run := range c.ListedRuns {
			c.RunSpots = append(c.RunSpots, c.addRunSpot(run))
		}
	}
	// The next capture's tables are about to be built, so let go of what reaches into this one's.
	original.FilesOf, r.FilesOf, r.Summary.Histories = nil, nil, nil
	p.captures, p.recorder, p.hosts = append(p.captures, c), nil, nil
	return len(p.captures) == p.wanted
}

// Remarks are those that close the page.
func (c *capture) Remarks() []report.Remark {
	return slices.Concat(c.LinkRemarks, c.TransferRemarks, c.DataRemarks, c.HealthRemarks, c.MountRemarks)
}

// WriteReport writes a report for each capture.
func (p *Page) WriteReport(w io.Writer) error { return p.write(w, nil) }

// WriteDiff writes a comparison, and the timelines of the one or two captures that it was made from.
func (p *Page) WriteDiff(w io.Writer, c *report.Diff) error {
	return p.write(w, newDiff(c, p.captures))
}

//go:embed page/*.html page/*.css page/*.js
var assets embed.FS

// scripts are joined in this order into one, so they share their top-level names.
var scripts = []string{
	"format.js", "dom.js", "model.js", "shares.js", "search.js", "view.js", "listing.js", "lanes.js", "latency.js",
	"describe.js", "details.js", "rows.js", "notice.js", "timelines.js", "pointer.js", "keyboard.js", "history.js", "main.js",
}

// document is what the template gets.
type document struct {
	Title    string
	Policy   string
	Style    template.CSS
	Script   template.JS
	Diff     *diff
	Captures []*capture
}

var functions = template.FuncMap{
	"text": safe.Text,
	"add":  func(a, b int) int { return a + b },
	// A heading reads better as "Median ms" than as "MEDIAN ms".
	"heading": func(s string) string {
		first := strings.IndexFunc(s, func(r rune) bool { return r >= 'A' && r <= 'Z' }) + 1
		if s == "UID" {
			first = len(s)
		}
		return s[:first] + strings.ToLower(s[first:])
	},
}

func (p *Page) write(w io.Writer, d *diff) error {
	page := template.Must(template.New("page.html").Funcs(functions).ParseFS(assets, "page/*.html"))
	style, script := join("page.css", "timelines.css", "print.css"), "\"use strict\";\n"+join(scripts...)
	var names []string
	for _, c := range p.captures {
		names = append(names, c.Name)
	}
	out := bufio.NewWriterSize(w, 64<<10)
	err := page.Execute(out, document{
		Title: strings.Join(names, " and "), Diff: d, Captures: p.captures,
		Style: template.CSS(style), Script: template.JS(script),
		Policy: fmt.Sprintf("default-src 'none'; style-src %s; script-src %s; img-src data:; base-uri 'none'; form-action 'none'", hash(style), hash(script)),
	})
	return cmp.Or(err, out.Flush())
}

// join drops the carriage returns of a Windows checkout, as a browser does before it checks a hash.
func join(names ...string) string {
	var all strings.Builder
	for _, name := range names {
		text, _ := assets.ReadFile("page/" + name) // They are built in, and the tests run the page.
		all.Write(text)
	}
	return strings.ReplaceAll(all.String(), "\r", "")
}

// hash lets a content security policy allow one inline element.
func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
