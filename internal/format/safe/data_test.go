package safe

import (
	"encoding/json"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/nfssniff/nfssniff/internal/testkit/seeded"
)

func TestAppendCSV(t *testing.T) {
	for raw, want := range map[string]string{
		"": ``, `a,"b"`: `"a,""b"""`, "=1+1": `"'=1+1"`, "/=1": `"/=1"`, "'a": `"''a"`, "\n=1": "\"'\n=1\"",
		"caf\xe9 é\\": `"caf\xe9 é\"`, "\x00\x1b\u009b\u202e": `"\x00\x1b\xc2\x9b\xe2\x80\xae"`,
	} {
		if got := string(AppendCSV(nil, []byte(raw))); got != want {
			t.Errorf("%q: got %s, want %s", raw, got, want)
		}
	}
}

func TestAppendUTF8IsWhatJSONHolds(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		raw := append(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes"), rapid.String().Draw(t, "text")...)
		var want string
		if err := json.Unmarshal(AppendJSON(nil, raw), &want); err != nil || string(AppendUTF8(nil, raw)) != want {
			t.Fatalf("got %q, want %q (%v)", AppendUTF8(nil, raw), want, err)
		}
	})
}
