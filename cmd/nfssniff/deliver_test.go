package main

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func gzipped(t *testing.T, data []byte) []byte {
	t.Helper()
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write(data); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return packed.Bytes()
}

func TestNoCommandWritesOverACapture(t *testing.T) {
	zstd, err := os.ReadFile(sample.Path(t, "namespace"))
	if err != nil {
		t.Fatal(err)
	}
	pcap, path := wiretest.New().Pcap(), filepath.Join(t.TempDir(), "precious.txt")
	for form, data := range map[string][]byte{"pcap": pcap, "gzip": gzipped(t, pcap), "zstd": zstd, "cut": pcap[:10], "pcapng": []byte("\n\r\r\n")} {
		writeFile(t, path, data)
		for _, command := range []string{
			"@namespace", "report @namespace", "timeline @namespace", "calls @namespace", "whatif --mount nocto @namespace",
			"diff @namespace @namespace", "demo", "live -r @namespace", "names --port 1 --mount-port 1 127.0.0.1:/x",
		} {
			got := execute(t, nil, command+" -o "+path)
			after, _ := os.ReadFile(path)
			if got.code != exitUsage || !strings.Contains(got.stderr, "would overwrite a capture") || !bytes.Equal(after, data) {
				t.Fatalf("%s over %s: exit %d, %s", command, form, got.code, got.stderr)
			}
		}
	}
	for _, data := range [][]byte{nil, []byte("ab"), []byte("an old report"), gzipped(t, []byte("an old report"))} {
		writeFile(t, path, data)
		got := execute(t, nil, "@namespace -o "+path)
		if after, _ := os.ReadFile(path); got.code != 0 || !bytes.HasPrefix(after, []byte("NFSv3")) {
			t.Errorf("over %q: exit %d, %s", data, got.code, got.stderr)
		}
	}
}
