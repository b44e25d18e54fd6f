package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

func TestCommandsThatWriteHTML(t *testing.T) {
	for line, want := range map[string]struct {
		text      string
		timelines int
	}{
		"@write-kinds":                         {"closing &#34;close.dat&#34; costs 0.64 s", 1},
		"report --uid 77 @write-kinds":         {"There is no verdict, since no call was selected.", 0},
		"report --file close.dat @write-kinds": {"<b>Only the calls that match:</b> ", 1},
		"report --by dir @namespace":           {"<h2>Where the load comes from</h2>", 1},
		"demo":                                 {"<h1>demo du</h1>", 2},
		"diff @untar-async @untar-sync":        {"B is 5.91 s slower than A", 2},
		"diff --runs 1,5 @write-kinds":         {"Show B in the timelines", 1},
		"live -r @write-kinds":                 {"closing &#34;close.dat&#34; costs 0.64 s", 1},
	} {
		path := filepath.Join(t.TempDir(), "out.html")
		if got := execute(t, nil, line+" -o "+path); got.code != exitResult || got.stdout != "" {
			t.Errorf("%s: %+v", line, got)
			continue
		}
		page := string(readFile(t, path))
		if strings.Count(page, "<!DOCTYPE") != 1 || !strings.Contains(page, want.text) || strings.Count(page, `type="application/json"`) != want.timelines {
			t.Errorf("%s: want one page with %q and %d timelines", line, want.text, want.timelines)
		}
		if got := execute(t, nil, line+" --format html"); got.stdout != page {
			t.Errorf("%s: --format html differs from -o", line)
		}
	}
}

func TestPageHasNoLocalDirectory(t *testing.T) {
	root := t.TempDir()
	whole := readFile(t, sample.Path(t, "untar-sync"))
	a, b := filepath.Join(root, "secret one", "nfs.pcap"), filepath.Join(root, "secret two", "nfs.pcap")
	list := filepath.Join(root, "secret one", "names.txt")
	for path, content := range map[string][]byte{a: whole, b: whole[:len(whole)-20], list: []byte("99999 /x\nnonsense\n")} {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		writeFile(t, path, content)
	}
	for _, test := range []struct{ args, want []string }{
		{[]string{"diff", a, b}, []string{"<dd>nfs.pcap, ", "<dd>nfs.pcap (2), ", "nfs.pcap (2) is "}},
		{[]string{"report", a, b}, []string{"<h1>nfs.pcap, nfs.pcap (2)</h1>"}},
		{[]string{"report", "--names", list, a}, []string{">names.txt: "}},
		{[]string{"report", filepath.Dir(a)}, []string{" names.txt"}},
	} {
		page := executeArgs(t, nil, nil, append(test.args, "--format", "html")...).stdout
		if strings.Contains(page, root) || strings.Contains(page, "secret two") || strings.Contains(page, "secret one/") {
			t.Errorf("%q: the page has a local directory", test.args)
		}
		for _, want := range test.want {
			if !strings.Contains(page, want) {
				t.Errorf("%q: the page lacks %q", test.args, want)
			}
		}
	}
}

func TestFailedPageLeavesTheOldOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out.html")
	writeFile(t, path, []byte("old"))
	got := execute(t, nil, "diff @untar-sync no-such.pcap -o "+path)
	if left, _ := os.ReadDir(filepath.Dir(path)); got.code == exitResult || string(readFile(t, path)) != "old" || len(left) != 1 {
		t.Errorf("got %+v, and left %v", got, left)
	}
}

func TestPageOnAFullDevice(t *testing.T) {
	if _, err := os.Stat("/dev/full"); err != nil {
		t.Skip("there is no /dev/full")
	}
	const want = "nfssniff: cannot write /dev/full: no space left on device\n"
	if got := execute(t, nil, "report @untar-sync --format html -o /dev/full"); got.code == exitResult || got.stderr != want {
		t.Errorf("got %+v, want %q", got, want)
	}
}
