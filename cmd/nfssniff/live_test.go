package main

import (
	"io"
	"os"
	"strings"
	"testing"
)

func TestLiveRefusesWrongUsageBeforeCapturing(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("in", nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for line, want := range map[string]string{
		"-i none0 port 2049":                 "only flags",
		"live -i none0 --port 70000":         "1 to 65535",
		"live -i none0 --port 1 --all-ports": "not both",
		"live -i none0 --buffer 1K":          "from 2M",
		"live -r in --duration 0":            "above zero",
		"live -r in -i none0":                "cannot go with -r",
		"-r in -w ./in":                      "overwrite the capture",
		"live -r in -w out -o ./out":         "both name",
		"live -r in -w -":                    "standard output",
		"live -r other -w in --names ./in":   "overwrite the list",
		"live -r in -C 100":                  "-C is about the saved packets",
		"live -r in --no-contents":           "needs -w",
		"run --no-contents true":             "needs -w",
		"-r in -w out -W 5":                  "need -C",
		"-r in -w out --keep 1G":             "need -C",
		"-r in -w out -C 0":                  "at least 100 KB",
		"-r in -w out -C 1,5":                "such as 100",
		"-r in -w out -C -1":                 "such as 100",
		"-r in -w out -C 11T":                "up to 10T",
		"-r in -w out -C 1 -W 1":             "from 2",
		"-r in -w out -C 1 --keep 10k":       "at least 1.0 MB",
		"-r in -w . -C 1":                    "is not a file",
		"-r in -w new/ -C 1":                 "is not a file",
	} {
		var stderr strings.Builder
		code := run(t.Context(), strings.Fields(line), &process{strings.NewReader(""), io.Discard, &stderr, func(string) string { return "" }})
		if code != exitUsage || !strings.Contains(stderr.String(), want) {
			t.Errorf("%s: exit %d, %s", line, code, &stderr)
		}
	}
}
