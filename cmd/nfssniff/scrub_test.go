package main

import (
	"bytes"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gopacket/gopacket"
	"github.com/gopacket/gopacket/layers"
	"github.com/gopacket/gopacket/pcapgo"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// scrubCopy returns what a command that must succeed has said.
func scrubCopy(t *testing.T, line string) string {
	t.Helper()
	got := execute(t, nil, "scrub "+line)
	if got.code != exitResult || got.stdout != "" {
		t.Fatalf("scrub %s: got %+v", line, got)
	}
	return got.stderr
}

func filesHere(t *testing.T) map[string]string {
	t.Helper()
	entries, err := os.ReadDir(".")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, entry := range entries {
		files[entry.Name()] = string(readFile(t, entry.Name()))
	}
	return files
}

// payroll writes one file.
func payroll(file string) *wiretest.Capture {
	c := wiretest.New()
	m := c.Server("10.11.12.13", "/personnel").Mount("10.11.12.14")
	m.Machine, m.UID = "accounting", 4711
	m.Create(file)
	m.WriteData(file, 0, []byte("The director earns a lot."), wiretest.FileSync)
	return c
}

func TestScrubLeavesOutCommentsAndSaysWhatStays(t *testing.T) {
	t.Chdir(t.TempDir())
	const remark = "remark"
	var file bytes.Buffer
	device := pcapgo.NgInterface{Name: remark, Comment: remark, Description: remark, Filter: remark, OS: remark, LinkType: layers.LinkTypeEthernet}
	w, err := pcapgo.NewNgWriterInterface(&file, device, pcapgo.NgWriterOptions{SectionInfo: pcapgo.NgSectionInfo{Hardware: remark, OS: remark, Application: remark, Comment: remark}})
	for _, p := range payroll("salaries").Packets() {
		if err == nil {
			err = w.WritePacketWithOptions(gopacket.CaptureInfo{Timestamp: time.Unix(0, p.Time), CaptureLength: p.Length, Length: p.Length}, p.Data,
				pcapgo.NgPacketOptions{Comments: []string{remark, "nfssniff/1 host {\"id\":\"a\"}\n" + remark}})
		}
	}
	if err != nil || w.Flush() != nil {
		t.Fatal(err)
	}
	writeFile(t, "in.pcapng", file.Bytes())
	names := []string{"salaries", "personnel", "accounting", "\x0a\x0b\x0c\x0d", "\x00\x00\x12\x67"}
	for flag, reveals := range map[string]string{"": "--anonymize replaces those", "--anonymize": "the tree's shape"} {
		said := scrubCopy(t, flag+" in.pcapng -o out.pcapng")
		if !strings.Contains(said, "with 3 calls to out.pcapng") || !strings.Contains(said, "file contents, which were 28 B") || !strings.Contains(said, reveals) {
			t.Errorf("%q: said %s", flag, said)
		}
		for _, marker := range append(names, remark, "director") {
			if stays := flag == "" && slices.Contains(names, marker); bytes.Contains(readFile(t, "out.pcapng"), []byte(marker)) != stays {
				t.Errorf("%q: want %t for whether %q stays", flag, stays, marker)
			}
		}
		if err := os.Remove("out.pcapng"); err != nil {
			t.Fatal(err)
		}
	}
}

func TestTheKeyTranslatesBackAndIsUsedAgain(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "a.pcap", payroll("salaries").Pcap())
	writeFile(t, "b.pcap", payroll("pensions").Pcap())
	first, second := scrubCopy(t, "--anonymize a.pcap -o a.pcapng.gz"), scrubCopy(t, "--anonymize b.pcap -o b.pcapng.zst --key a.key")
	if !strings.Contains(first, "made a new key in a.key") || !strings.Contains(second, "used the key that was in a.key") {
		t.Errorf("it said:\n%s%s", first, second)
	}
	scrubCopy(t, "--anonymize a.pcap -o again.pcapng.gz --key a.key")
	scrubCopy(t, "--anonymize a.pcap -o other.pcapng.gz")
	if files := filesHere(t); files["a.pcapng.gz"] != files["again.pcapng.gz"] || files["a.pcapng.gz"] == files["other.pcapng.gz"] || len(files) != 8 {
		t.Errorf("among %d files, the copies do not follow their keys", len(files))
	}
	if info, err := os.Stat("a.key"); err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
		t.Errorf("got %v, %v", info, err)
	}
	key := tableOf(t, "a.key")
	for copied, file := range map[string]string{"a.pcapng.gz": "salaries", "b.pcapng.zst": "pensions"} {
		row := jsonValues[struct {
			Client, Server, Path string
			UID                  int
		}](t, succeed(t, "calls --proc WRITE --format json "+copied))[0]
		got := []string{key["address"][row.Client], key["address"][row.Server], key["id"][fmt.Sprint(row.UID)]}
		for name := range strings.SplitSeq(row.Path[1:], "/") {
			got = append(got, key["name"][name])
		}
		if want := []string{"10.11.12.14", "10.11.12.13", "4711", "personnel", file}; !slices.Equal(got, want) {
			t.Errorf("%+v translates to %q, want %q", row, got, want)
		}
	}
}

func TestScrubAsAFilter(t *testing.T) {
	t.Chdir(t.TempDir())
	got := execute(t, bytes.NewReader(payroll("salaries").Pcap()), "scrub - -o -")
	rows := execute(t, strings.NewReader(got.stdout), "calls -")
	if got.code != exitResult || !strings.Contains(got.stderr, "to standard output") || !strings.Contains(rows.stdout, "salaries") || len(filesHere(t)) > 0 {
		t.Errorf("got %q, and then %+v", got.stderr, rows)
	}
}

func TestScrubOfADamagedCaptureWritesWhatItCan(t *testing.T) {
	packets := packetsOf(t, "untar-sync")
	t.Chdir(t.TempDir())
	lossy := packets[:0]
	for some := range slices.Chunk(packets, 47) {
		lossy = append(lossy, some[1:]...)
	}
	file := wiretest.Pcap(lossy)
	writeFile(t, "in.pcap", file[:len(file)/2])
	said := scrubCopy(t, "in.pcap -o out.pcapng")
	for _, want := range []string{"warning: in.pcap is cut short at byte", "whose call was not captured", "in which no start of an RPC message was found"} {
		if !strings.Contains(said, want) {
			t.Errorf("%q is not in: %s", want, said)
		}
	}
	before, after := execute(t, nil, "calls in.pcap").stdout, execute(t, nil, "calls out.pcapng").stdout
	if calls := strings.Count(before, "\n"); calls < 300 || strings.Count(after, "\n") != calls {
		t.Errorf("got %d of %d calls", strings.Count(after, "\n"), calls)
	}
}

func TestScrubNamesOnlyTheDamageThatThereIs(t *testing.T) {
	t.Chdir(t.TempDir())
	c := payroll("salaries")
	c.TCP("192.0.2.11:40000", "192.0.2.1:80").Send([]byte("GET / HTTP/1.1\r\n\r\n"))
	packets := c.Packets()
	writeFile(t, "in.pcap", wiretest.Pcap(packets))
	if said := scrubCopy(t, "in.pcap -o out.pcapng"); !strings.Contains(said, "left out 1 packet of other traffic\n") || strings.Contains(said, "snap length") {
		t.Errorf("of a clean capture it said:\n%s", said)
	}
	packets[0].Data, packets[len(packets)-2].Data = packets[0].Data[:30], packets[len(packets)-2].Data[:100]
	writeFile(t, "in.pcap", wiretest.Pcap(packets))
	if said := scrubCopy(t, "in.pcap -o out.pcapng"); !strings.Contains(said, ", or with damaged headers") || !strings.Contains(said, "the snap length had cut") {
		t.Errorf("of a damaged one it said:\n%s", said)
	}
}

func TestScrubRefusesAndChangesNoFile(t *testing.T) {
	unread := sample.Path(t, "healthy")
	t.Chdir(t.TempDir())
	web := wiretest.New()
	web.TCP("192.0.2.11:40000", "192.0.2.1:80").Send([]byte("GET / HTTP/1.1\r\n\r\n"))
	writeFile(t, "web.pcap", web.Pcap())
	writeFile(t, "in.pcap", payroll("salaries").Pcap())
	writeFile(t, "tls.key", []byte("This belongs to another program.\n"))
	scrubCopy(t, "--anonymize in.pcap -o copy.pcapng")
	writeFile(t, "cut.key", bytes.TrimSuffix(readFile(t, "copy.key"), []byte("end\n")))
	before := fmt.Sprint(filesHere(t))
	for _, test := range []struct {
		line string
		code int
		want string
	}{
		{"in.pcap", exitUsage, "name the copy with -o"},
		{"-o out", exitUsage, "name a capture"},
		{"in.pcap -o ./in.pcap", exitUsage, "would overwrite the capture"},
		{"copy.pcapng -o copy.pcapng", exitUsage, "would overwrite the capture"},
		{". -o copy.pcapng", exitUsage, "would overwrite the capture"},
		{"-o in.pcap " + unread, exitUsage, "in.pcap"},
		{"in.pcap -o copy.key", exitUsage, "would overwrite the key"},
		{"in.pcap -o copy.pcapng", exitUsage, "would have the real names"},
		{"in.pcap -o out.pcapng.xz", exitUsage, "only as .gz or .zst"},
		{"in.pcap -o out --key out.key", exitUsage, "--key needs --anonymize"},
		{"--anonymize in.pcap -o -", exitUsage, "needs a file for its key"},
		{"--anonymize in.pcap -o out --key -", exitUsage, "needs a file for its key"},
		{"--anonymize in.pcap -o out --key=", exitUsage, "needs a file for its key"},
		{"--anonymize in.pcap -o out.key", exitUsage, "would both go to out.key"},
		{"--anonymize in.pcap -o out --key in.pcap", exitUsage, "would be among the captures"},
		{"--anonymize in.pcap -o out --key web.pcap", exitNoResult, "it is not a key"},
		{"--anonymize in.pcap -o tls.pcapng", exitNoResult, "cannot use tls.key as the key: it is not a key"},
		{"--anonymize in.pcap -o out --key cut.key", exitNoResult, "it is cut short"},
		{"--anonymize in.pcap -o out --key .", exitNoResult, "cannot use . as the key"},
		{"--anonymize in.pcap -o out --key missing/key", exitNoResult, "cannot write missing/key"},
		{"--anonymize in.pcap -o missing/out --key new.key", exitNoResult, "cannot write missing/out"},
		{"--anonymize web.pcap -o copy.pcapng", exitNoResult, "TCP port 80"},
		{"--anonymize tls.key -o out", exitNoResult, "tls.key"},
	} {
		got := execute(t, nil, "scrub "+test.line)
		if got.code != test.code || got.stdout != "" || !strings.Contains(got.stderr, test.want) {
			t.Errorf("%s: got %+v, want %q", test.line, got, test.want)
		}
		if fmt.Sprint(filesHere(t)) != before {
			t.Fatalf("%s has changed a file", test.line)
		}
	}
}

// tableOf reads a key as its page describes it: by kind and pseudonym, the original.
func tableOf(t *testing.T, path string) map[string]map[string]string {
	table := map[string]map[string]string{}
	for line := range strings.Lines(string(readFile(t, path))) {
		var kind, pseudonym, original string
		if _, err := fmt.Sscanf(line, "%s %q %q", &kind, &pseudonym, &original); err != nil {
			continue
		}
		if table[kind] == nil {
			table[kind] = map[string]string{}
		}
		table[kind][pseudonym] = original
	}
	return table
}
