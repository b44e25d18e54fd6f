package filter

import (
	"bytes"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/nfssniff/nfssniff/internal/event"
)

// pattern is one --file value. It follows gitignore, but for one rule: as no
// directory is the obvious root, only a leading slash anchors a pattern.
type pattern struct {
	self, below string // globs for the file itself and for all that is under it
	literal     []byte // is in every path that matches, and is far quicker to look for
	onlyDirs    bool
	negated     bool
}

// shownEscape matches the escapes that the output uses for what is not text, so
// that a name can be pasted from it. It also steps over an escaped backslash.
var shownEscape = regexp.MustCompile(`\\(\\|[nrt]|x([0189a-f][0-9a-f]|7f)|u[0-9a-f]{4}|U[0-9a-f]{8})`)

// shownServer matches the address that a screen with several servers puts before an unnamed file.
var shownServer = regexp.MustCompile(`^\[?[0-9a-f.:]+\]?:(` + event.UnnamedPrefix + `)`)

// shownGaps turns the gap in a path that a screen has shortened into a wildcard.
var shownGaps = strings.NewReplacer("…/", "**/", "…", "*")

func unescape(escape string) string {
	raw, err := strconv.Unquote(`"` + escape + `"`)
	if err != nil || raw == `\` {
		return escape
	}
	return raw
}

func parsePattern(text string) (pattern, error) {
	var p pattern
	text, p.negated = strings.CutPrefix(text, "!")
	text = shownGaps.Replace(shownServer.ReplaceAllString(text, "$1"))
	if text == "" || !doublestar.ValidatePattern(text) {
		return p, errors.New(`want a name or a pattern, such as a.c, '*.log' or '/export/src/**/*.o'; write \[ for a plain [`)
	}
	text = shownEscape.ReplaceAllStringFunc(text, unescape)
	text, anchored := strings.CutPrefix(text, "/")
	text, p.onlyDirs = strings.CutSuffix(strings.TrimPrefix(text, "./"), "/")
	p.literal = []byte(literalOf(text))
	switch {
	case text == "":
		text = "**"
	case !anchored:
		text = "**/" + text
	}
	p.self, p.below = text, text+"/**/*"
	return p, nil
}

// literalOf returns the longer of a glob's plain beginning and its plain end.
func literalOf(glob string) string {
	const special = `*?[]{}\`
	first := strings.IndexAny(glob, special)
	if first < 0 {
		return glob
	}
	literal, end := glob[:first], glob[strings.LastIndexAny(glob, special)+1:]
	if len(end) > len(literal) {
		literal = end
	}
	return strings.Trim(literal, "/") // "**" may swallow a slash beside it.
}

func (p *pattern) matches(path []byte, isDir bool) bool {
	if !bytes.Contains(path, p.literal) {
		return false
	}
	// doublestar does not keep the name, so it need not be copied.
	name := strings.TrimPrefix(unsafe.String(unsafe.SliceData(path), len(path)), "/")
	return (isDir || !p.onlyDirs) && doublestar.MatchUnvalidated(p.self, name) ||
		doublestar.MatchUnvalidated(p.below, name)
}

// patterns are read as the lines of a .gitignore: the last that matches decides.
type patterns []pattern

// match reports whether a file is selected, by its path or by those that it has on its client,
// so that a pattern selects the same in every format. A list that begins with an exception selects all the rest.
func (list patterns) match(path []byte, aliases [][]byte, isDir bool) bool {
	if len(path) == 0 {
		return false
	}
	for i := range slices.Backward(list) {
		if list[i].matches(path, isDir) || slices.ContainsFunc(aliases, func(alias []byte) bool { return list[i].matches(alias, isDir) }) {
			return !list[i].negated
		}
	}
	return list[0].negated
}
