package htmlreport

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/report"
)

const namedInputs = 3

// localNames keeps this machine's directories out of a page, which others will read.
// It has the name of each input, by its path.
type localNames map[string]string

// of returns an input's base name, with a number if another input has that already.
func (l localNames) of(input string) string {
	if input == "-" {
		return "standard input"
	}
	path := filepath.Clean(input)
	if l[path] == "" {
		taken, name := slices.Collect(maps.Values(l)), filepath.Base(path)
		for n := 2; slices.Contains(taken, name); n++ {
			name = fmt.Sprintf("%s (%d)", filepath.Base(path), n)
		}
		l[path] = name
	}
	return l[path]
}

// title names the inputs of one capture in a few words.
func (l localNames) title(inputs []string) string {
	var names []string
	for _, input := range inputs[:min(len(inputs), namedInputs)] {
		names = append(names, l.of(input))
	}
	if more := len(inputs) - len(names); more > 0 {
		names = append(names, "and "+units.Count(more)+" more")
	}
	return strings.Join(names, ", ")
}

// directories matches a path within a sentence, up to its last separator.
var directories = regexp.MustCompile(fmt.Sprintf(`[^\s='(]*[/%[1]s](?:[^:;,]*[/%[1]s])?`, regexp.QuoteMeta(string(filepath.Separator))))

// hide returns the report without the directories in its warnings. Those speak of
// this machine's files, such as captures and lists of names, and of no path from the wire.
func (l localNames) hide(words *report.Report) *report.Report {
	result := *words.Result
	result.Capture.Warnings = nil
	for _, warning := range words.Capture.Warnings {
		result.Capture.Warnings = append(result.Capture.Warnings, l.shorten(warning, result.Inputs))
	}
	if slices.Equal(result.Capture.Warnings, words.Capture.Warnings) {
		return words
	}
	return report.New(&result)
}

func (l localNames) shorten(warning string, inputs []string) string {
	for _, input := range slices.SortedFunc(slices.Values(inputs), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		if path := filepath.Clean(input); path != filepath.Base(path) && strings.Contains(warning, path) {
			warning = strings.ReplaceAll(warning, path, l.of(input))
		}
	}
	return directories.ReplaceAllStringFunc(warning, func(found string) string {
		if found == "input/" { // This begins the words for EIO.
			return found
		}
		return ""
	})
}
