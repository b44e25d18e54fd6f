package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func TestListsNameACaptureOfGetAttrs(t *testing.T) {
	c := wiretest.New()
	server := c.Server("192.0.2.1", "/export")
	server.AddFile("src/a.c", 1)
	server.AddFile("doc/b.txt", 1)
	client := server.Attach("192.0.2.11")
	client.GetAttr("src/a.c")
	client.GetAttr("doc/b.txt")
	capture, list := filepath.Join(t.TempDir(), "nfs.pcap"), filepath.Join(t.TempDir(), "list")
	writeFile(t, capture, c.Pcap())

	if got := succeed(t, capture); !strings.Contains(got, "nfssniff names") || !strings.Contains(got, "-printf") {
		t.Errorf("no way to get names in:\n%s", got)
	}
	for _, text := range []string{
		"3 /export/src/a.c\n",
		fmt.Sprintf("nfssniff-names 1\nserver 192.0.2.1\nfile %x 3 /export/src/a.c\nend 1\n", server.Handle("src/a.c")),
	} {
		writeFile(t, list, []byte(text))
		for _, command := range []string{"report", "timeline", "calls"} {
			got := succeed(t, command+" --file src/ --names "+list+" "+capture)
			if !strings.Contains(got, "src/a.c") || strings.Contains(got, "<inode") {
				t.Errorf("%s with %q:\n%s", command, text, got)
			}
		}
		if got := execute(t, nil, "--names "+list+" -o "+list+" "+capture); got.code != exitUsage || string(readFile(t, list)) != text {
			t.Errorf("-o over the list: %+v", got)
		}
	}
}
