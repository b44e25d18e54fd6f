package main

import (
	"fmt"
	"strings"
	"testing"
)

// The tests of every output have a full disk under the copy alone.
func TestAFullDiskLeavesNeitherHalfACopyNorHalfAKey(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "a.pcap", payroll("salaries").Pcap())
	writeFile(t, "b.pcap", payroll("pensions").Pcap())
	scrubCopy(t, "--anonymize a.pcap -o old.pcapng")
	before := fmt.Sprint(filesHere(t))
	for flags, full := range map[string]string{
		"-o old.pcapng": "old.pcapng", "-o new.pcapng": "new.pcapng", "-o /dev/null --key old.key": "old.key", "-o /dev/null --key new.key": "new.key",
	} {
		got := finish(t, subprocess(t, "no room", "scrub --anonymize b.pcap "+flags))
		if got.code != exitNoResult || !strings.Contains(got.stderr, "cannot write "+full+": file too large") || fmt.Sprint(filesHere(t)) != before {
			t.Errorf("%s: got %+v, or a file has changed", flags, got)
		}
	}
	got := execute(t, nil, "scrub --anonymize b.pcap -o new.pcapng --key /dev/full")
	if got.code != exitNoResult || !strings.Contains(got.stderr, "no space left") || fmt.Sprint(filesHere(t)) != before {
		t.Errorf("with room for the copy alone, got %+v, or a file has changed", got)
	}
}
