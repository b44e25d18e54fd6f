package main

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

// The tests in this file produce what the manual shows of the program. CONTRIBUTING.md describes the markup.

var (
	consoleBlock   = regexp.MustCompile("(?ms)^(?:<!-- excerpt: ([^\n]*) -->\n)?```console\n(.*?)^```$")
	generatedPart  = regexp.MustCompile(`(?ms)^<!-- generated: (\S+) -->\n.*?^<!-- end -->$`)
	fencedBlock    = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")
	commandInProse = regexp.MustCompile("`(nfssniff [^`]+)`")
	commandWord    = regexp.MustCompile(`'[^']*'|\S+`)
	findingNumber  = regexp.MustCompile(`^ *(\d+)\. `)
	timeRuler      = regexp.MustCompile(`[|│]\d.* [|│]\d`)
	colourCode     = regexp.MustCompile(`\x1b\[([0-9;]*)m`)
)

// manualPages enters the repository's root, and returns the pages that people write.
func manualPages(t *testing.T) []string {
	t.Helper()
	t.Chdir("../..")
	pages, err := filepath.Glob("docs/*.md")
	if err != nil || len(pages) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	pages = slices.DeleteFunc(pages, func(page string) bool { return filepath.Base(page) == "commands.md" })
	return append(pages, "README.md", "CONTRIBUTING.md", "pcaps/README.md")
}

func readPage(t *testing.T, path string) string {
	t.Helper()
	return strings.ReplaceAll(string(readFile(t, path)), "\r\n", "\n")
}

// expectPage fails unless a file holds this text. Under -update, it writes the text.
func expectPage(t *testing.T, path, text string) {
	t.Helper()
	diff := cmp.Diff(readPage(t, path), text)
	switch {
	case diff == "":
	case *update:
		writeFile(t, path, []byte(text))
	default:
		t.Errorf("%s is out of date; run go test ./cmd/nfssniff -run Manual -update\n%s", path, diff)
	}
}

func TestManualShowsWhatTheProgramPrints(t *testing.T) {
	generators := map[string]func(*testing.T) string{
		"lane-letters": laneLetterTable, "live-screen": liveScreenBlock, "whatif-errors": whatIfErrorTable, "api-example": apiExampleBlock,
	}
	for _, page := range manualPages(t) {
		t.Run(page, func(t *testing.T) {
			text := consoleBlock.ReplaceAllStringFunc(readPage(t, page), func(block string) string {
				match := consoleBlock.FindStringSubmatch(block)
				marker, _, _ := strings.Cut(block, "```")
				prompt, _, _ := strings.Cut(match[2], "\n")
				return marker + "```console\n" + transcript(t, prompt, match[1]) + "\n```"
			})
			text = generatedPart.ReplaceAllStringFunc(text, func(part string) string {
				name := generatedPart.FindStringSubmatch(part)[1]
				if generators[name] == nil {
					t.Fatalf("nothing generates %q", name)
				}
				return "<!-- generated: " + name + " -->\n" + generators[name](t) + "<!-- end -->"
			})
			expectPage(t, page, text)
		})
	}
}

// A block with no language, or of plain text, is most likely output that somebody pasted.
func TestManualHasNoPastedOutput(t *testing.T) {
	for _, page := range manualPages(t) {
		for _, block := range fencedBlock.FindAllStringSubmatch(generatedPart.ReplaceAllString(readPage(t, page), ""), -1) {
			if !slices.Contains([]string{"console", "sh", "sql", "yaml", "go", "diagram"}, block[1]) {
				t.Errorf("%s: make this a console block, or name its language:\n%s", page, block[0])
			}
		}
	}
}

func TestManualCommandsOnSamplesSucceed(t *testing.T) {
	for _, page := range manualPages(t) {
		text := readPage(t, page)
		var lines []string
		for _, block := range fencedBlock.FindAllStringSubmatch(text, -1) {
			if block[1] == "sh" {
				lines = append(lines, strings.Split(block[2], "\n")...)
			}
		}
		for _, match := range commandInProse.FindAllStringSubmatch(text, -1) {
			lines = append(lines, match[1])
		}
		for _, line := range lines {
			args, ok := programArguments(line)
			if ok && (strings.Contains(line, " pcaps/") || slices.Contains(args, "demo")) {
				t.Run(page, func(t *testing.T) { runExample(t, args) })
			}
		}
	}
}

// programArguments returns the arguments of a shell line that starts nfssniff, up to any pipe or comment.
func programArguments(line string) (args []string, ok bool) {
	line = strings.Replace(strings.TrimPrefix(line, "time "), "go run ./cmd/nfssniff", "nfssniff", 1)
	line, ok = strings.CutPrefix(line, "nfssniff ")
	for _, word := range commandWord.FindAllString(line, -1) {
		if word == "#" || word == "|" {
			break
		}
		args = append(args, strings.Trim(word, "'"))
	}
	return args, ok
}

// runExample runs a command that must succeed. Any file that it writes goes to a temporary directory.
func runExample(t *testing.T, args []string) outcome {
	t.Helper()
	if i := slices.Index(args, "-o"); i >= 0 {
		args[i+1] = filepath.Join(t.TempDir(), args[i+1])
	}
	got := executeArgs(t, nil, nil, args...)
	if got.code != exitResult {
		t.Fatalf("nfssniff %s: exit %d: %s", strings.Join(args, " "), got.code, got.stderr)
	}
	return got
}

// transcript returns a prompt, and under it the chosen parts of what its command prints.
func transcript(t *testing.T, prompt, parts string, moreArgs ...string) string {
	t.Helper()
	args, ok := programArguments(strings.TrimPrefix(prompt, "$ "))
	if !ok {
		t.Fatalf("a console block must begin with $ nfssniff, not %q", prompt)
	}
	got := runExample(t, append(args, moreArgs...))
	if parts == "" {
		return prompt + "\n" + strings.TrimRight(got.stderr+got.stdout, "\n")
	}
	all := outputParagraphs(got.stdout)
	chosen := make([]bool, len(all))
	for part := range strings.SplitSeq(parts, ", ") {
		from, to := locatePart(all, part)
		if from < 0 || to <= from {
			t.Fatalf("%s prints no %q:\n%s", prompt, part, got.stdout)
		}
		for i := from; i < to; i++ {
			chosen[i] = true
		}
	}
	var shown []string
	for i, paragraph := range all {
		if chosen[i] {
			shown = append(shown, paragraph)
		} else if i == 0 || chosen[i-1] {
			shown = append(shown, "…")
		}
	}
	return prompt + "\n" + strings.NewReplacer("\n\n…\n\n", "\n…\n", "\n\n…", "\n…", "…\n\n", "…\n").Replace(strings.Join(shown, "\n\n"))
}

// outputParagraphs splits at blank lines. A finding stays whole, even if it has one before an indented line.
func outputParagraphs(output string) (all []string) {
	for paragraph := range strings.SplitSeq(strings.Trim(output, "\n"), "\n\n") {
		last := len(all) - 1
		plain := withoutColour(paragraph)
		if last >= 0 && findingNumber.MatchString(withoutColour(all[last])) && strings.HasPrefix(plain, "   ") && !timeRuler.MatchString(plain) {
			all[last] += "\n\n" + paragraph
		} else {
			all = append(all, paragraph)
		}
	}
	return all
}

func withoutColour(text string) string { return colourCode.ReplaceAllString(text, "") }

// locatePart returns the range of paragraphs that an excerpt names. It goes by structure, so that rewording breaks no page.
func locatePart(all []string, part string) (from, to int) {
	first := func(match func(string) bool) int {
		return slices.IndexFunc(all, func(paragraph string) bool { return match(withoutColour(paragraph)) })
	}
	kind, value, _ := strings.Cut(part, " ")
	from = -1
	switch kind {
	case "top":
		return 0, first(findingNumber.MatchString)
	case "paragraphs":
		count, _ := strconv.Atoi(value)
		return 0, min(count, len(all))
	case "finding":
		from = first(func(p string) bool { return strings.HasPrefix(strings.TrimSpace(p), value+". ") })
	case "table":
		from = first(func(p string) bool { return strings.HasPrefix(strings.TrimSpace(p), value+" ") })
	case "lanes":
		for i, paragraph := range all {
			if timeRuler.MatchString(withoutColour(paragraph)) {
				from = i
			}
		}
	}
	return from, from + 1
}

func laneLetterTable(*testing.T) string {
	var labels []string
	letters := map[string][]string{}
	for _, glyph := range report.Glyphs {
		letter := "`" + glyph.Letter + "`"
		if letters[glyph.Label] == nil {
			labels = append(labels, glyph.Label)
		}
		if !slices.Contains(letters[glyph.Label], letter) {
			letters[glyph.Label] = append(letters[glyph.Label], letter)
		}
	}
	table := "| Letter | Work |\n|---|---|\n"
	for _, label := range labels {
		table += fmt.Sprintf("| %s | %s |\n", strings.Join(letters[label], " "), label)
	}
	return table
}

// liveScreenBlock returns the first screen of a golden file, in which each screen follows a line of "===".
func liveScreenBlock(t *testing.T) string {
	_, screens, _ := strings.Cut(readPage(t, "internal/render/top/testdata/du-all-80x24.txt"), "\n")
	first, _, _ := strings.Cut(screens, "\n===")
	return "```text\n" + first + "\n```\n"
}

// apiExampleBlock returns an example whose output the tests of its own package check.
func apiExampleBlock(t *testing.T) string {
	example := regexp.MustCompile(`(?ms)^func Example.*?^}\n`).FindString(readPage(t, "timeline/example_test.go"))
	if !strings.Contains(example, "// Output:") {
		t.Fatal("timeline has no example with output")
	}
	return "```go\n" + example + "```\n"
}

// whatIfErrorTable compares predictions with recordings of the same job after the change.
func whatIfErrorTable(t *testing.T) string {
	var table strings.Builder
	table.WriteString("| Capture | Change | Re-run | Before | Predicted saving | Real saving | Error, as a share of before |\n|---|---|---|--:|--:|--:|--:|\n")
	row := func(capture, change, rerun, unit string, before, predicted, after float64) {
		saved := before - after
		fmt.Fprintf(&table, "| `%s` | `%s` | `%s` | "+unit+" | "+unit+" | "+unit+" | %.1f%% |\n",
			capture, change, rerun, before, predicted, saved, 100*max(predicted-saved, saved-predicted)/before)
	}
	for _, c := range [][3]string{
		{"du-all", "actimeo=600", "du-actimeo"},
		{"du-doubling", "actimeo=10", "du-actimeo10"},
		{"open-cto", "nocto,actimeo=600", "open-nocto"},
		{"v42-open-cto", "nocto,actimeo=600", "v42-open-nocto"},
		{"du-none", "lookupcache=all", "du-all"},
	} {
		calls := func(name string) float64 { return float64(len(sample.Truth(t, name))) }
		row(c[0], "--mount "+c[1], c[2], "%.0f calls", calls(c[0]), float64(*whatIf(t, c[1]+" @"+c[0]).Calls), calls(c[2]))
	}
	for _, c := range [][3]string{
		{"far-copy", "4.3ms", "near-copy"},
		{"far-copy.server", "4.3ms", "near-copy.server"},
		{"near-copy", "20.7ms", "far-copy"},
		{"near-copy.server", "20.7ms", "far-copy.server"},
	} {
		wait := decoded[struct {
			Wait struct{ Before, After float64 }
		}](t, succeed(t, "whatif --format json --round-trip "+c[1]+" @tickets/"+c[0])).Wait
		row(c[0], "--round-trip "+c[1], c[2], "%.2f s", wait.Before, wait.Before-wait.After, verdictOn(t, "@tickets/"+c[2]).Wait)
	}
	return table.String()
}
