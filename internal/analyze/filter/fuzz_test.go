package filter

import (
	"testing"
	"unicode/utf8"
)

// FuzzPattern checks that the quick search for a literal never changes a match.
func FuzzPattern(f *testing.F) {
	f.Add("!/src/**/*.{c,h}", "/src/a/b.c", false)
	f.Add(`[a-c]\x1b?/`, "/export/a\x1bb", true)
	f.Fuzz(func(t *testing.T, text, path string, isDir bool) {
		p, err := parsePattern(text)
		if err != nil {
			return
		}
		quick := p.matches([]byte(path), isDir)
		p.literal = nil
		// To doublestar, all invalid bytes are the same character.
		if full := p.matches([]byte(path), isDir); quick != full && utf8.ValidString(p.self) && utf8.ValidString(path) {
			t.Errorf("%q on %q: %v, but %v without the literal", text, path, quick, full)
		}
	})
}
