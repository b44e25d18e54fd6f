package pseudonym

import (
	"maps"
	"net/netip"
	"strings"
	"testing"
)

// version1 is a key as users have stored it, so it never changes.
const version1 = `nfssniff key 1
# Keep this file to yourself: it translates a scrubbed capture back.
# Each line has a kind of value, a pseudonym, and what that stands for.
secret 0707070707070707070707070707070707070707070707070707070707070707
address "198.18.0.7" "10.1.2.3"
address "2001:db8::7" "fd00::1"
container "1234-5678" "0f6c-5e1a"
handle "aabb" "0102"
id "4711" "1000"
name "abcdefghi" "a \"b\"\n\xffé"
name "qwerty" "export"
end
`

func read(t *testing.T, text string) *Key {
	t.Helper()
	k, err := Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return k
}

func written(k *Key) string {
	var text strings.Builder
	_ = k.Write(&text) // Writing to memory cannot fail.
	return text.String()
}

func TestAStoredKeyGivesItsPseudonyms(t *testing.T) {
	k := read(t, version1)
	got := []any{
		replaced(k.Path, "/export/a \"b\"\n\xffé"), k.ID(1000), replaced(k.Handle, "\x01\x02"), k.Container("0f6c-5e1a"),
		k.Address(netip.MustParseAddr("10.1.2.3")).String(), k.Address(netip.MustParseAddr("fd00::1")).String(),
		replaced(k.Token, "verifier"), // Tokens are in no table, so two releases agree only if they draw them alike.
	}
	for i, want := range []any{"/qwerty/abcdefghi", uint32(4711), "\xaa\xbb", "1234-5678", "198.18.0.7", "2001:db8::7", "\xb3\x11$]\a\xeb\x89\xf7"} {
		if got[i] != want {
			t.Errorf("got %q, want %q", got[i], want)
		}
	}
	if again := written(k); again != version1 {
		t.Errorf("it was written as:\n%s", again)
	}
}

func TestAKeyMayHaveBeenSavedByAnEditor(t *testing.T) {
	for how, text := range map[string]string{
		"for Windows":        "\ufeff" + strings.ReplaceAll(version1, "\n", "\r\n"),
		"with no last break": strings.TrimSpace(version1),
		"with blank lines":   "\n" + strings.ReplaceAll(version1, "\n", " \n\n\t"),
		"with comments":      "# Ticket 7\n" + version1 + "# Sent on Monday.\n",
		"with tabs":          strings.NewReplacer(`" "`, "\"\t\"", "secret ", "secret\t").Replace(version1),
	} {
		if got := written(read(t, text)); got != version1 {
			t.Errorf("%s: got\n%s", how, got)
		}
	}
}

func TestADamagedKeyIsRefused(t *testing.T) {
	with := func(line string) string { return strings.Replace(version1, "end\n", line+"\nend\n", 1) }
	for _, test := range [][2]string{
		{"", "not a key"},
		{"-----BEGIN CERTIFICATE-----\n", "not a key"},
		{"\xff\xfen\x00f\x00s\x00", "UTF-8"},
		{"nfssniff key 2\n", "later version"},
		{"nfssniff key 1\n", "cut short"},
		{strings.TrimSuffix(version1, "end\n"), "cut short"},
		{strings.Replace(version1, "0707", "", 1), "line 4 should have the secret"},
		{version1 + `name "a" "b"`, "line 13 is damaged"},
		{with(`name "abc" "ab"`), "line 12 is damaged"},
		{with(`name "ytrewq" "export"`), "line 12"},
		{with(`name "qwerty" "import"`), "line 12"},
		{with(`name "a" "b" "c"`), "line 12"},
		{with(`name "" ""`), "line 12"},
		{with(`name a b`), "line 12"},
		{with(`token "a" "b"`), "line 12"},
		{with(`id "ab" "12"`), "line 12"},
		{with(`id "01" "12"`), "line 12"},
		{with(`handle "zz" "00"`), "line 12"},
		{with(`address "::2" "10.0.0.1"`), "line 12"},
		{with(strings.Repeat("x", maxLine)), "line 12"},
	} {
		if k, err := Read(strings.NewReader(test[0])); k != nil || err == nil || !strings.Contains(err.Error(), test[1]) {
			t.Errorf("%.600q: got %v, want %q", test[0], err, test[1])
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(version1, "export")
	f.Add("\ufeff"+strings.ReplaceAll(version1, "\n", "\r\n"), "1000")
	f.Fuzz(func(t *testing.T, text, name string) {
		k, err := Read(strings.NewReader(text))
		if err != nil {
			return
		}
		for _, replace := range []func([]byte){k.Path, k.Host, k.Owner, k.Handle} {
			replace([]byte(name))
		}
		if again := read(t, written(k)); !maps.Equal(again.pseudonyms, k.pseudonyms) || len(again.taken) != len(again.pseudonyms) {
			t.Errorf("%q was read back as %q", written(k), written(again))
		}
	})
}
