package linux

import "testing"

func TestEscapeIsUndoneByUnescape(t *testing.T) {
	if got, want := Escape([]byte("/a b\t\\040~!\x7f\xff")), `/a\040b\011\134040~!\177\377`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	for b := range 256 {
		raw := []byte{byte(b), '1', '0', '1'}
		if got := Unescape(Escape(raw)); got != string(raw) {
			t.Errorf("%q came back as %q", raw, got)
		}
	}
}
