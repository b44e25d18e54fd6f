package main

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"strings"
	"testing"
)

func TestAPathOfManyFilesTakesOneRow(t *testing.T) {
	const capture = " @tickets/sqlite-nolock"
	row := regexp.MustCompile(`(?m)app\.db-journal \(41 files\) +3\.44 s .*\b205 `)
	for command, rows := range map[string]int{"report --width 80": 1, "timeline": 1, "report --by file": 2} {
		if got := succeed(t, command+capture); len(row.FindAllString(got, -1)) != rows || strings.Count(got, "app.db-journal") != rows {
			t.Errorf("%s:\n%s", command, got)
		}
	}
	if got := succeed(t, "timeline --top 1 --sort bytes"+capture); !strings.Contains(got, "and 41 files, 1 directory: 251 calls") {
		t.Errorf("what is left out does not add up:\n%s", got)
	}
	if got := succeed(t, "timeline --file app.db-journal"+capture); !strings.Contains(got, "41 files with this path, 205 calls") || strings.Count(got, "REMOVE") < 2 {
		t.Errorf("the story is:\n%s", got)
	}
	if got := strings.Count(succeed(t, "report --format json --top 5"+capture), `"folded_files": 0`); got < 5 {
		t.Errorf("JSON has %d entries, and should have one for each file", got)
	}
}

func TestWhatAScreenShowsWorksAsAFilter(t *testing.T) {
	for _, c := range []struct{ line, name string }{
		{"calls @du-warm", `unnamed-inode-\d+`},
		{"timeline @tickets/sqlite-nolock", `unnamed-inode-\d+/app\.db`},
		{"timeline --width 60 @untar-sync", `\S*…/\S+\.[ch]`},
		{"timeline @faults/export-withdrawn", `unnamed-[0-9a-z]{8}`},
	} {
		screen := succeed(t, c.line)
		name := regexp.MustCompile(c.name).FindString(screen)
		if name == "" || strings.Contains(screen, "<handle") || strings.Contains(screen, "<inode") {
			t.Fatalf("%s has no %s, or has a raw name:\n%.2000s", c.line, c.name, screen)
		}
		for _, format := range []string{"text", "json"} {
			if got := succeed(t, c.line+" --format "+format+" --file "+name); format == "json" && strings.Contains(got, `"path":"unnamed`) {
				t.Errorf("%s: JSON has a screen's label:\n%s", c.line, got)
			}
		}
	}
}

func TestOnePacketHasNoTimeAxis(t *testing.T) {
	capture := onePacket(t)
	for _, command := range []string{"report", "timeline", "timeline --file *"} {
		got := execute(t, bytes.NewReader(capture), command+" -").stdout
		if !strings.Contains(got, "no time axis") || strings.Contains(got, "|0") || strings.Contains(got, "column") {
			t.Errorf("%s:\n%s", command, got)
		}
	}
}

// onePacket is a capture of a GETATTR without its reply.
func onePacket(t *testing.T) []byte {
	t.Helper()
	const fileHeader, recordHeader, lengthAt = 24, 16, 8
	data := plainSample(t, "du-warm")
	return data[:fileHeader+recordHeader+binary.LittleEndian.Uint32(data[fileHeader+lengthAt:])]
}
