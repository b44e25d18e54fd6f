package capture_test

import (
	"bytes"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func inDirectoryOf(t *testing.T, files map[string][]byte) (size int64) {
	t.Chdir(t.TempDir())
	for name, content := range files {
		check(os.WriteFile(name, content, 0o600))
		size += int64(len(content))
	}
	return size
}

func TestBadInputGetsOneLine(t *testing.T) {
	good := wiretest.Pcap(packets(60))
	inDirectoryOf(t, map[string][]byte{
		"good": good, "empty": nil, "tiny": []byte("a\n"), "text": []byte("some words\n"), "header": good[:10],
		"text.gz": compress("gzip", []byte("some words\n")), "empty.gz": compress("gzip"),
	})
	for names, want := range map[string]string{
		"missing":   "missing: ",
		"empty":     "empty: is empty",
		"empty.gz":  "empty.gz: gzip content: is empty",
		"tiny":      "tiny: not a capture",
		"text":      "text: not a capture",
		"text.gz":   "text.gz: gzip content: not a capture",
		"header":    "header: cut short before the first packet",
		"good text": "text: not a capture",
		"good/x":    "good/x: ",
		"-":         "standard input: is empty",
		"- -":       "standard input can be read only once",
		"":          "no capture was named",
	} {
		source, err := capture.Open(strings.Fields(names), strings.NewReader(""), nil)
		if source != nil || err == nil || !strings.HasPrefix(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%q: got %v, want %q", names, err, want)
		}
	}
}

func TestFilesAreMergedByTime(t *testing.T) {
	p := packets(60, 61, 62, 63, 64, 65, 66)
	size := inDirectoryOf(t, map[string][]byte{
		"late": append(wiretest.Pcap(p[5:]), "cut"...),
		"odd":  compress("zstd", pcapng([]capture.Packet{p[1], p[3]}, 4)),
		"even": wiretest.Pcap([]capture.Packet{p[0], p[2], p[4]}),
		"none": wiretest.Pcap(nil),
	})
	var progress capture.Progress
	got, stats := drain(t, must(capture.Open([]string{"late", "odd", "none", "even"}, nil, &progress)))
	if !reflect.DeepEqual(got, p) {
		t.Errorf("got %v", got)
	}
	if stats.Dropped != 4 || stats.DropsKnown || len(stats.Warnings) != 1 || !strings.HasPrefix(stats.Warnings[0], "late is cut") {
		t.Errorf("got %+v", stats)
	}
	if done, total := progress.Done.Load(), progress.Total.Load(); done != size || total != size {
		t.Errorf("progress is %d of %d, want %d", done, total, size)
	}
}

func TestStdinMergesWithFilesAndHasNoTotal(t *testing.T) {
	p := packets(60, 61, 62)
	inDirectoryOf(t, map[string][]byte{"file": wiretest.Pcap(p[1:2])})
	stdin := bytes.NewReader(wiretest.Pcap([]capture.Packet{p[0], p[2]}))
	var progress capture.Progress
	got, _ := drain(t, must(capture.Open([]string{"file", "-"}, stdin, &progress)))
	if !reflect.DeepEqual(got, p) || progress.Total.Load() != 0 {
		t.Errorf("got %v, total %d", got, progress.Total.Load())
	}
}
