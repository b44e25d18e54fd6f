package main

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// record runs live on a capture, with -w in a new directory. It returns that, and what was said.
func record(t *testing.T, capture, flags string) (dir, said string) {
	t.Helper()
	dir = t.TempDir()
	got := execute(t, nil, "live -r "+capture+" -w "+filepath.Join(dir, "nfs.pcapng")+" "+flags)
	if got.code != exitResult {
		t.Fatalf("exit %d: %s", got.code, got.stderr)
	}
	return dir, got.stderr
}

func glob(t *testing.T, dir, pattern string) []string {
	t.Helper()
	names, err := filepath.Glob(filepath.Join(dir, pattern))
	if err != nil {
		t.Fatal(err)
	}
	return names
}

type recordedReport struct {
	Findings []struct {
		Kind, Variant string
		Calls         int
		Processes     json.RawMessage
	}
	Procedures json.RawMessage
}

func reportOnFiles(t *testing.T, names ...string) (r recordedReport) {
	t.Helper()
	if err := json.Unmarshal([]byte(succeed(t, "--format json "+strings.Join(names, " "))), &r); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAFaultIsKeptWithItsReport(t *testing.T) {
	for name, kind := range map[string]string{
		"faults/frozen-two-jobs": "server-stall", "faults/mtu-hole": "mtu-black-hole", "faults/user-denied": "access-denied", "faults/mount-version": "mount-refused",
	} {
		for _, flags := range []string{"", "--no-contents"} {
			dir, said := record(t, "@"+name, "-C 1 -W 3 "+flags)
			kept := glob(t, dir, "nfs_faults/*_"+kind+".pcapng")
			if len(kept) != 1 || !strings.Contains(said, "keeping the packets around it in "+kept[0]) {
				t.Fatalf("%s %s: kept %q, and said:\n%s", name, flags, glob(t, dir, "*/*"), said)
			}
			text := string(readFile(t, strings.TrimSuffix(kept[0], ".pcapng")+".txt"))
			if !strings.Contains(text, "because of:\n  "+kind+": ") || !strings.HasSuffix(text, succeed(t, kept[0])) || reportOnFiles(t, kept...).Findings[0].Kind != kind {
				t.Errorf("%s %s: the report is:\n%s", name, flags, text)
			}
		}
	}
}

func TestSlownessIsNoFaultToKeep(t *testing.T) {
	dir, said := record(t, "@untar-sync", "-C 1 -W 3")
	if kept := glob(t, dir, "nfs_faults"); len(kept) > 0 || !strings.Contains(said, "close-flush") {
		t.Errorf("kept %q, and said:\n%s", kept, said)
	}
}

func TestAFaultIsKeptAfterTheClockWasSetBack(t *testing.T) {
	c := wiretest.New()
	server := c.Server("192.0.2.1", "/export")
	server.AddFile("file", 1)
	client := server.Mount("192.0.2.11")
	poll := func() {
		for range 600 {
			client.GetAttr("file")
			c.Sleep(time.Second)
		}
	}
	poll()
	step := len(c.Packets())
	poll()
	client.GetAttr("file", wiretest.Latency(20*time.Second))
	poll()
	packets := c.Packets()
	for i := range packets[step:] {
		packets[step+i].Time -= int64(5 * time.Minute)
	}
	input := filepath.Join(t.TempDir(), "in.pcap")
	writeFile(t, input, wiretest.Pcap(packets))
	dir, said := record(t, input, "-C 1 -W 3")
	kept := glob(t, dir, "nfs_faults/*.pcapng")
	if len(kept) != 1 || !strings.Contains(succeed(t, kept[0]), "for 20.0 s") {
		t.Errorf("kept %q without the silence, and said:\n%s", kept, said)
	}
}

func TestTheFilesOfARingReadAsOneCapture(t *testing.T) {
	for _, capture := range []string{sample.Saved("processes-v3"), sample.Path(t, "write-kinds")} {
		for _, flags := range []string{"", "--no-contents"} {
			dir, _ := record(t, capture, "-C 100k "+flags)
			files := glob(t, dir, "nfs_*")
			if diff := cmp.Diff(reportOnFiles(t, capture), reportOnFiles(t, files...)); diff != "" || len(files) < 2 {
				t.Errorf("%s %s in %d files (-original +ring):\n%s", capture, flags, len(files), diff)
			}
		}
	}
}

func TestNoContentsLeavesThemOut(t *testing.T) {
	const secret = "the contents of a file "
	c := wiretest.New()
	client := c.Server("192.0.2.1", "/export").Mount("192.0.2.11")
	client.Create("report.txt")
	client.WriteData("report.txt", 0, bytes.Repeat([]byte(secret), 1000), wiretest.FileSync)
	input := filepath.Join(t.TempDir(), "in.pcap")
	writeFile(t, input, c.Pcap())
	for _, flags := range []string{"", "-C 1", "--no-contents", "-C 1 --no-contents"} {
		dir, _ := record(t, input, flags)
		saved := readFile(t, glob(t, dir, "nfs*")[0])
		if bytes.Contains(saved, []byte(secret)) == strings.Contains(flags, "--no-contents") || !bytes.Contains(saved, []byte("report.txt")) {
			t.Errorf("with %q, the file has the wrong parts", flags)
		}
	}
}

func TestARingSparesItsInputs(t *testing.T) {
	dir, _ := record(t, "@write-kinds", "-C 100k -W 3")
	inputs := glob(t, dir, "nfs_*")
	got := execute(t, nil, "live -r "+strings.Join(inputs, " -r ")+" -w "+filepath.Join(dir, "nfs.pcapng")+" -C 100k -W 2")
	if left := glob(t, dir, "nfs_*"); len(left) != 5 || slices.ContainsFunc(inputs, func(in string) bool { return !slices.Contains(left, in) }) {
		t.Errorf("left %q of %q, and said:\n%s", left, inputs, got.stderr)
	}
}

func TestTheUnitsRecorderOptionWorks(t *testing.T) {
	unit := readFile(t, "../../packaging/systemd/nfssniff.service")
	option := regexp.MustCompile(`(?ms)^#StateDirectory=nfssniff$.*^#Environment="NFSSNIFF_RECORDER=([^"]*)"$.*^ExecStart=[^\n]* \$NFSSNIFF_RECORDER `).FindSubmatch(unit)
	if option == nil {
		t.Fatal("the unit has no such option")
	}
	dir := t.TempDir()
	got := execute(t, nil, "live -r @faults/frozen-two-jobs "+strings.Replace(string(option[1]), "/var/lib/nfssniff", dir, 1))
	kept := glob(t, dir, "nfs_faults/*.zst")
	if len(kept) != 1 || reportOnFiles(t, kept...).Findings[0].Kind != "server-stall" || !strings.Contains(got.stderr, "up to 1.0 GB in all") {
		t.Errorf("kept %q, and said:\n%s", kept, got.stderr)
	}
}

func TestSizesAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]byteSize{"100": 100e6, "0.5": 500e3, "500k": 500e3, "2G": 2e9, "2 GB": 2e9, "1GiB": 1 << 30, " 10m ": 10e6, "0": 0} {
		var got byteSize
		if err := got.Set(text); err != nil || got != want {
			t.Errorf("%q is %d, %v", text, got, err)
		}
	}
	for _, text := range []string{"", ".", "1.2.3", "ten", "1e3", "5 files"} {
		if err := new(byteSize).Set(text); err == nil {
			t.Errorf("%q was taken", text)
		}
	}
}
