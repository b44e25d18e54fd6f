package pipeline

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/internal/analyze/filter"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func filtered(t *testing.T, input Input, flags filter.Flags) Job {
	t.Helper()
	f, err := filter.Parse(flags)
	if err != nil {
		t.Fatal(err)
	}
	return Job{Input: input, Filter: f}
}

func TestFilteredRowsEqualUnfilteredOnes(t *testing.T) {
	c := wiretest.New()
	server, other := c.Server("192.0.2.1", "/export"), c.Server("2001:db8::1", "/srv")
	first := server.Mount("192.0.2.11")                                                 // row 0
	first.Create("a.c")                                                                 // 1
	first.Write("a.c", 0, 10, wiretest.FileSync, wiretest.Latency(50*time.Millisecond)) // 2
	c.Sleep(10 * time.Second)
	second := server.Attach("192.0.2.200")
	second.UID = 0
	second.Lookup("missing.h")              // 3
	second.GetAttr("a.c")                   // 4
	second.GetAttr("a.c", wiretest.NoReply) // 5
	c.Sleep(10 * time.Second)
	other.Attach("2001:db8::11").GetAttr("") // 6
	input := Memory("test", c.Pcap())
	all := listCalls(t, Job{Input: input})

	type list = []string
	for _, c := range []struct {
		flags filter.Flags
		rows  []int
	}{
		{filter.Flags{Clients: list{"192.0.2.200"}}, []int{3, 4, 5}},
		{filter.Flags{Clients: list{"::ffff:192.0.2.11", "2001:db8::/32"}}, []int{0, 1, 2, 6}},
		{filter.Flags{Servers: list{"192.0.2.99/24"}}, []int{0, 1, 2, 3, 4, 5}},
		{filter.Flags{UIDs: list{"0"}}, []int{3, 4, 5}},
		{filter.Flags{Procs: list{"write", "MNT"}}, []int{0, 2}},
		{filter.Flags{Files: list{"*.c"}}, []int{1, 2, 4, 5}},
		{filter.Flags{Files: list{"missing.h"}}, []int{3}},
		{filter.Flags{Files: list{"missing.h/"}}, nil},
		{filter.Flags{From: "5s", To: "15"}, []int{3, 4, 5}},
		{filter.Flags{To: "0s"}, []int{0}},
		{filter.Flags{From: time.Unix(15, wiretest.Start).Format(time.RFC3339)}, []int{6}},
		{filter.Flags{To: "9999-01-01T00:00:00Z"}, []int{0, 1, 2, 3, 4, 5, 6}},
		{filter.Flags{SlowerThan: "10ms"}, []int{2, 5}},
		{filter.Flags{Errors: true}, []int{3, 5}},
		{filter.Flags{Files: list{"a.c"}, UIDs: list{"1000"}, Procs: list{"CREATE", "GETATTR"}}, []int{1}},
	} {
		want := []string{}
		for _, row := range c.rows {
			want = append(want, all[row])
		}
		if diff := cmp.Diff(want, listCalls(t, filtered(t, input, c.flags))); diff != "" {
			t.Errorf("%+v:\n%s", c.flags, diff)
		}
	}
}

func TestFileIsFollowedThroughRenames(t *testing.T) {
	c := wiretest.New()
	client := c.Server("192.0.2.1", "/export").Mount("192.0.2.11")
	client.Create("other")
	client.Lookup("draft") // not there yet: says nothing of the directory's other calls
	client.GetAttr("")
	client.Create("draft")
	client.Write("draft", 0, 10, wiretest.FileSync)
	c.Sleep(time.Hour)
	client.GetAttr("other")
	client.Rename("draft", "final")
	client.GetAttr("final")
	path := filepath.Join(t.TempDir(), "a.pcap")
	if err := os.WriteFile(path, c.Pcap(), 0o600); err != nil {
		t.Fatal(err)
	}
	redirected, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = redirected.Close() }()

	for _, c := range []struct {
		name, pattern string
		input         Input
		calls         uint64
	}{
		{"file", "final", Files([]string{path}, nil), 4},
		{"file", "draft", Files([]string{path}, nil), 5},
		{"redirected file", "final", Files([]string{"-"}, redirected), 4},
		{"pipe", "final", Files([]string{"-"}, bytes.NewReader(c.Pcap())), 2},
		{"pipe", "draft", Files([]string{"-"}, bytes.NewReader(c.Pcap())), 5},
	} {
		if got := resultOf(t, filtered(t, c.input, filter.Flags{Files: []string{c.pattern}})).Selected; got != c.calls {
			t.Errorf("%s, --file %s: %d calls, want %d", c.name, c.pattern, got, c.calls)
		}
	}
}
