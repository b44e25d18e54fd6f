package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestCommandsThatWriteHTML(t *testing.T) {
	for line, want := range map[string]struct {
		text      string
		timelines int
	}{
		"@write-kinds":                         {"closing &#34;close.dat&#34; costs 0.64 s", 1},
		"report --file close.dat @write-kinds": {"<b>Only:</b> ", 1},
		"report --by dir @namespace":           {"<h2>Load</h2>", 1},
		"report --uid 77 @write-kinds":         {"There is no verdict, since no call was selected.", 0},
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
