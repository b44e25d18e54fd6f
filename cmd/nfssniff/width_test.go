package main

import (
	"io"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rivo/uniseg"

	"github.com/nfssniff/nfssniff/internal/analyze/compare"
	"github.com/nfssniff/nfssniff/internal/analyze/filter"
	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/render/terminal"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

var (
	// mayBeLong matches what is left whole, to be copied: a command or a line of fstab, or a path or a list of operations in calls.
	mayBeLong    = regexp.MustCompile(`^ +(umount |mount |echo |sudo |sysctl |options |fuser |ping |ps |/|unnamed-|\[|\S+ \S+ nfs4? )`)
	figureOrWord = regexp.MustCompile(`[0-9][0-9.,]*[0-9%]|[A-Za-z]{3,}`)
	// lanes matches from the first heading with a ruler to the end of the legend, which differ with the width.
	lanes    = regexp.MustCompile(`(?ms)^[^\n]*  \|-?[0-9].*?(one column is|the whole lane is) [^\n]*$`)
	anyPath  = regexp.MustCompile(`\S*/\S*`)
	cutShort = regexp.MustCompile(`(?m)\S…( |$)`)
)

// wordsOf returns the words and figures of a screen, but for its lanes and paths.
func wordsOf(screen string) []string {
	return figureOrWord.FindAllString(anyPath.ReplaceAllString(lanes.ReplaceAllString(screen, ""), ""), -1)
}

// screensOf analyses a capture as few times as it can, and returns what lays out each command's screen.
func screensOf(t *testing.T, path string) map[string]func(io.Writer, terminal.Style) error {
	t.Helper()
	job := pipeline.Job{Input: pipeline.Files([]string{path}, nil), LocalPaths: true}
	whole, err := pipeline.Report(t.Context(), job, pipeline.ReportOptions{
		View: summary.View{By: summary.PerClient, ByPath: true}, Runs: runs.Options{Detail: true},
	})
	if err != nil {
		t.Skip("the capture allows no report")
	}
	r := report.New(whole)
	screens := map[string]func(io.Writer, terminal.Style) error{
		"report":   func(w io.Writer, s terminal.Style) error { return terminal.Report(w, r, s) },
		"timeline": func(w io.Writer, s terminal.Style) error { return terminal.Timeline(w, r, s) },
	}
	if list := whole.Runs; report.Incomparable(whole) == "" && len(list.Runs) > 0 {
		d := report.NewDiff(compare.Compare(compare.Side{Work: list.Runs[0].Work, Name: "A"}, compare.Side{Work: list.Total, Name: "B"}))
		screens["diff"] = func(w io.Writer, s terminal.Style) error { return terminal.Diff(w, d, s) }
	}
	if replayed, prediction, err := pipeline.WhatIf(t.Context(), job, "nocto,actimeo=600", new(time.Millisecond), 0); err == nil {
		r := report.New(replayed)
		screens["whatif"] = func(w io.Writer, s terminal.Style) error { return terminal.WhatIf(w, r, r.WhatIf(prediction), s) }
	}
	if len(whole.Summary.Files) == 0 {
		return screens
	}
	job.Filter, _ = filter.Parse(filter.Flags{Files: []string{report.FileName(whole.Summary.Files[0].Path)}}) // An odd name selects all.
	if one, err := pipeline.Report(t.Context(), job, pipeline.ReportOptions{View: summary.View{ByPath: true}}); err == nil {
		screens["timeline --file"] = func(w io.Writer, s terminal.Style) error { return terminal.Timeline(w, report.New(one), s) }
	}
	return screens
}

func TestNothingIsCutOnANarrowScreen(t *testing.T) {
	for _, path := range everySample(t) {
		if strings.Contains(path, ".server.") { // Its screens are like those of the client's capture.
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			for command, write := range screensOf(t, path) {
				at := func(width int) string {
					var screen strings.Builder
					if err := write(&screen, terminal.Style{Width: width}); err != nil {
						t.Fatal(err)
					}
					return screen.String()
				}
				wide := wordsOf(at(300))
				for _, width := range []int{80, minWidth} {
					checkNarrow(t, command, at(width), width, wide)
				}
			}
			checkNarrow(t, "calls", executeArgs(t, nil, nil, "calls", "--ops", "--to", "1s", "--width", "80", path).stdout, 80, nil)
		})
	}
}

func checkNarrow(t *testing.T, command, screen string, width int, wide []string) {
	t.Helper()
	for line := range strings.SplitSeq(screen, "\n") {
		if uniseg.StringWidth(line) > width && !mayBeLong.MatchString(line) || cutShort.MatchString(line) {
			t.Fatalf("%s at %d columns has the line %q", command, width, line)
		}
	}
	shown := map[string]bool{}
	for _, word := range figureOrWord.FindAllString(screen, -1) {
		shown[word] = true
	}
	for _, word := range wide {
		if !shown[word] {
			t.Fatalf("%s at %d columns has lost %q:\n%s", command, width, word, screen)
		}
	}
}

func TestEveryHelpFits(t *testing.T) {
	for _, command := range withDescendants(newRootCommand(new(process))) {
		for _, width := range []int{80, 50} {
			help := succeed(t, "COLUMNS="+strconv.Itoa(width)+strings.TrimPrefix(command.CommandPath(), "nfssniff")+" --help")
			for line := range strings.SplitSeq(help, "\n") {
				laidOut := strings.Contains(command.Example+command.Long, line) && strings.HasPrefix(line, " ")
				if len(line) > helpWidth || len(line) > width && !laidOut {
					t.Errorf("%s --help at %d columns has the line %q", command.CommandPath(), width, line)
				}
			}
		}
	}
}

func TestNoPercentageStandsAlone(t *testing.T) {
	alone := regexp.MustCompile(`(?m)^ +\d+%$`)
	for _, key := range []string{"process", "file"} {
		for _, width := range []string{"78", "80"} {
			out := executeArgs(t, nil, nil, "--by", key, "--width", width, sample.Saved("processes-v3")).stdout
			if alone.MatchString(out) || width == "80" && !strings.Contains(out, "synchronous write 8") {
				t.Errorf("by %s at %s columns:\n%s", key, width, out)
			}
		}
	}
}

func TestTheUsualCallFitsOneLine(t *testing.T) {
	strayDash := regexp.MustCompile(`(?m)^ +-( |$)`)
	for name, want := range map[string]string{
		"locks":        `192\.0\.2\.11  nlm\.LOCK +\S*/queue\.db  BLOCKED\n`,
		"untar-sync":   `WRITE +\S*/pci_84\.c  close  5757 B at 0\n`,
		"v42-untar-du": `^Unless noted:  client 192\.0\.2\.11  server 192\.0\.2\.1  uid 0  status OK\n`,
	} {
		rows := strings.Count(succeed(t, "calls @"+name), "\n")
		out := succeed(t, "calls --width 80 @"+name)
		if strings.Count(out, "\n") > rows*11/10 || strayDash.MatchString(out) || !regexp.MustCompile(want).MatchString(out) {
			t.Errorf("%s has %d lines for %d rows, and should match %s:\n%.2000s", name, strings.Count(out, "\n"), rows, want, out)
		}
	}
}
