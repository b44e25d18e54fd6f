package safe

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestEscapes(t *testing.T) {
	for _, c := range []struct{ raw, text, ascii, json, shell string }{
		{"a.c", "a.c", "a.c", `"a.c"`, "a.c"},
		{"", "", "", `""`, "''"},
		{"a\nb", `a\nb`, `a\nb`, `"a\nb"`, `$'a\012b'`},
		{"\x1b[2J", `\x1b[2J`, `\x1b[2J`, `"\u001b[2J"`, `$'\033[2J'`},
		{"caf\xe9", `caf\xe9`, `caf\xe9`, `"caf\\xe9"`, `$'caf\351'`},
		{"日本", "日本", `\u65e5\u672c`, `"日本"`, "'日本'"},
		{"\u202egpj", `\u202egpj`, `\u202egpj`, `"\u202egpj"`, `$'\342\200\256gpj'`},
		{"\u009b", `\u009b`, `\u009b`, `"\u009b"`, `$'\302\233'`},
		{`it's "$x"\`, `it's "$x"\`, `it's "$x"\`, `"it's \"$x\"\\"`, `'it'\''s "$x"\'`},
	} {
		got := [...]string{Text(c.raw), ASCII(c.raw), string(AppendJSON(nil, []byte(c.raw))), Shell(c.raw)}
		if want := [...]string{c.text, c.ascii, c.json, c.shell}; got != want {
			t.Errorf("%q gives %q, want %q", c.raw, got, want)
		}
	}
}

func TestEveryPairOfBytesStaysText(t *testing.T) {
	for pair := range 1 << 16 {
		raw := string([]byte{byte(pair >> 8), byte(pair)})
		quoted := AppendJSON(nil, []byte(raw))
		for _, out := range []string{Text(raw), ASCII(raw), Shell(raw), string(quoted)} {
			if !utf8.ValidString(out) || strings.ContainsFunc(out, unicode.IsControl) {
				t.Fatalf("%q gives %q", raw, out)
			}
		}
		if once := Text(raw); Text(once) != once {
			t.Fatalf("%q changes when escaped twice", raw)
		}
		var back string
		if err := json.Unmarshal(quoted, &back); err != nil || utf8.ValidString(raw) && back != raw {
			t.Fatalf("%q comes back from JSON as %q, %v", raw, back, err)
		}
	}
}
