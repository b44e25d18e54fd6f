package namelist

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func parse(text string) (*List, error) { return read(Source{Path: "list"}, strings.NewReader(text)) }

func mustParse(t *testing.T, text string) *List {
	t.Helper()
	list, err := parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return list
}

func versionOne(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile("testdata/version1.names")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestVersionOneAlwaysOpens(t *testing.T) {
	list := mustParse(t, versionOne(t))
	if got := string(list.path(list.findHandle([]byte{3}))); got != "/home/ann/annual report%\n\xff.txt" || len(list.servers) != 2 {
		t.Errorf("got %q on %v", got, list.servers)
	}
}

func TestEveryCutIsRefused(t *testing.T) {
	whole := strings.TrimSpace(versionOne(t))
	for size := range len(whole) {
		if _, err := parse(whole[:size]); err == nil {
			t.Errorf("%q was accepted", whole[:size])
		}
	}
}

func TestEveryByteSurvives(t *testing.T) {
	for c := range 256 {
		path := "/x/a" + string([]byte{byte(c)}) + "b "
		var out bytes.Buffer
		w := NewWriter(&out, nil)
		if w.Add([]byte{1}, 5, path) != nil || w.Finish() != nil {
			t.Fatal("cannot write")
		}
		if list := mustParse(t, out.String()); string(list.path(list.findHandle([]byte{1}))) != path {
			t.Errorf("%q became %q", path, out.String())
		}
	}
}

func TestFindOutputAsEditorsSaveIt(t *testing.T) {
	const plain = "2 /mnt\n11 /mnt/é b\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	if err != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		plain, wide, "\ufeff" + plain, "\n 2\t/mnt/\n \n11\t/mnt/é b\n\n",
		strings.ReplaceAll(plain, "\n", "\r\n"), strings.ReplaceAll(plain, "\n", "\r"),
	} {
		list := mustParse(t, text)
		if got := string(list.path(list.findInode(11))); got != "/mnt/é b" || list.warnings != nil {
			t.Errorf("%q: got %q and %q", text, got, list.warnings)
		}
	}
}

func TestNameWithALineBreakIsNotCutSilently(t *testing.T) {
	list := mustParse(t, "2 /mnt\n11 /mnt/two\n12 lines\n13 /mnt/d\nfind: '/mnt/d': Permission denied\n")
	if list.findInode(11) != 0 || list.findInode(12) != 0 || list.findInode(13) == 0 {
		t.Error("want only the whole names")
	}
	if len(list.warnings) != 1 || !strings.Contains(list.warnings[0], "list: line 3 ") {
		t.Errorf("warnings: %q", list.warnings)
	}
}

func TestBadLists(t *testing.T) {
	for text, want := range map[string]string{
		"\n":                              "empty",
		"nfssniff-names 2\n":              "upgrade nfssniff",
		"nfssniff-names 1\nfile z 1 /a\n": "line 2: want",
		"nfssniff-names 1\nend 0\nmore\n": "line 3: text after",
		"\n/mnt/a\n":                      "line 2 is not an inode number",
		"12 4 -rw-r--r-- 1 ann /mnt/a\n":  "line 1 is not an inode number",
		"\xd4\xc3\xb2\xa1\x02\x00":        "line 1 is not text",
		strings.Repeat("a", maxLine+1):    "line 1 is too long",
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}
