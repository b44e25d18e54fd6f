package wiretest

import (
	"bytes"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

func TestXDR(t *testing.T) {
	got := XDR(1, true, uint64(2), "abcde", XDR([]byte{}))
	want := "\x00\x00\x00\x01" + "\x00\x00\x00\x01" + "\x00\x00\x00\x00\x00\x00\x00\x02" +
		"\x00\x00\x00\x05abcde\x00\x00\x00" + "\x00\x00\x00\x00"
	if string(got) != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRepliesComeWhenTheyAreDue(t *testing.T) {
	c := New()
	m := c.Server("192.0.2.1", "/export").Attach("192.0.2.11")
	slow := m.GetAttr("", NoWait, Latency(5*time.Millisecond))
	quick := m.GetAttr("")
	never := m.GetAttr("", NoReply)
	c.Wait()
	lost := m.GetAttr("", NoWait)
	m.Reconnect()
	c.Wait()
	got := []int64{slow.Replied, quick.Replied, never.Sent, never.Replied, lost.Replied}
	if want := []int64{Start + 5e6, Start + 1e6, Start + 1e6 + int64(c.Think), 0, 0}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func everyCall() *Capture {
	c := New()
	server := c.Server("192.0.2.1", "/export")
	server.AddFile("src/old", 100)
	m := server.Mount("192.0.2.11")
	m.Mkdir("dir")
	m.Create("dir/new")
	m.Write("dir/new", 0, 5, FileSync)
	m.Commit("dir/new")
	m.Truncate("dir/new", 3)
	m.GetAttr("dir/new")
	m.Lookup("src/missing")
	m.Read("src/old", 90, 4096)
	m.Rename("dir/new", "moved")
	m.Link("moved", "linked")
	m.Remove("moved")
	m.Access("linked", Status(70))
	m.ReadDirPlus("")
	return c
}

func TestTcpdumpReadsIt(t *testing.T) {
	tcpdump := exec.Command(sample.Need(t, "tcpdump"), "-nvv", "-r", "-")
	tcpdump.Stdin = bytes.NewReader(everyCall().Pcap())
	out, err := tcpdump.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	rest := string(out)
	for _, want := range []string{
		"Flags [S]", "mkdir", `"dir"`, "create", `"new"`, "5 (5) bytes @ 0 <filesync>", "commit", "setattr",
		"getattr REG 644 ids 1000/1000 sz 3", `"missing"`, "ERROR: No such file", "4096 bytes @ 90", "10 bytes EOF",
		"rename", `"moved"`, "link", `"linked"`, "remove", "access ERROR: Stale", "readdirplus",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("%q is missing or out of order in:\n%s", want, out)
		}
	}
}
