package timeline_test

import (
	"bytes"
	"net/netip"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/flows"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
	"github.com/nfssniff/nfssniff/timeline"
)

// draft returns the calls that write and rename a file, and the history that they make.
func draft(t *testing.T) ([]*flows.Call, []timeline.File) {
	t.Helper()
	c := wiretest.New()
	client := c.Server("192.0.2.1", "/export").Mount("192.0.2.11")
	client.Create("draft")
	first := client.Write("draft", 0, 3000, wiretest.Unstable, wiretest.NoWait)
	client.Write("draft", 3000, 2000, wiretest.Unstable, wiretest.NoWait)
	c.Wait()
	commit := client.Commit("draft")
	client.Rename("draft", "final")
	client.GetAttr("final")
	c.Sleep(time.Minute)
	client.GetAttr("final")

	return callsIn(t, bytes.NewReader(c.Pcap())), []timeline.File{{Path: "/export", GetAttrs: map[timeline.Cause]int{}}, {
		Path: "/export/final",
		Wait: 6 * time.Millisecond, // seven calls, of which two overlap
		Flushes: []timeline.Flush{{
			Cause: timeline.Close, Time: time.Unix(0, first.Sent), Duration: time.Duration(commit.Replied - first.Sent), Writes: 2, Bytes: 5000,
		}},
		GetAttrs: map[timeline.Cause]int{timeline.Invalidated: 1, timeline.Expired: 1},
	}}
}

func checkFiles(t *testing.T, calls []*flows.Call, want []timeline.File) {
	t.Helper()
	if diff := cmp.Diff(want, build(t, calls)); diff != "" {
		t.Error(diff)
	}
}

func TestAFileHasItsLastNameAndItsHistory(t *testing.T) {
	calls, want := draft(t)
	checkFiles(t, calls, want)
}

func TestCallsCopiedFieldByFieldGiveTheSameHistory(t *testing.T) {
	for _, every := range []int{1, 2, 3} {
		calls, want := draft(t)
		for i, c := range calls {
			if i%every == 0 {
				calls[i] = &flows.Call{Call: c.Call, Client: c.Client, Server: c.Server, Time: c.Time, Duration: c.Duration}
			}
		}
		checkFiles(t, calls, want)
	}
}

func TestHandMadeCalls(t *testing.T) {
	start := time.Unix(1_800_000_000, 0)
	call := func(at, took time.Duration, status decode.Status, op decode.Op) *flows.Call {
		op.Handle, op.Status = []byte{0xab}, status
		return &flows.Call{
			Call:   decode.Call{Header: decode.Header{Program: decode.NFS, Version: 3}, Status: status, Ops: []decode.Op{op}},
			Client: netip.MustParseAddr("192.0.2.11"), Server: netip.MustParseAddr("192.0.2.1"), Time: start.Add(at), Duration: took,
		}
	}
	const ms = time.Millisecond
	files := build(t, []*flows.Call{
		new(flows.Call),
		call(0, 2*ms, decode.OK, decode.Op{Kind: decode.KindWrite, Count: 100}),
		call(2*ms, 3*ms, decode.OK, decode.Op{Kind: decode.KindCommit}),
		call(9*ms, 0, decode.NoReply, decode.Op{Kind: decode.KindAccess}),
	})
	if len(files) != 1 || files[0].Wait != 5*ms {
		t.Fatalf("got %+v, want one file with a wait of 5ms", files)
	}
	want := []timeline.Flush{{Cause: timeline.Close, Time: start, Duration: 5 * ms, Writes: 1, Bytes: 100}}
	if diff := cmp.Diff(want, files[0].Flushes); diff != "" {
		t.Error(diff)
	}
}

func TestChangedTimesCount(t *testing.T) {
	calls, want := draft(t)
	for _, c := range calls {
		c.Time = c.Time.Add(-time.Hour)
	}
	want[1].Flushes[0].Time = want[1].Flushes[0].Time.Add(-time.Hour)
	checkFiles(t, calls, want)

	calls, want = draft(t)
	last := calls[len(calls)-1]
	last.Time = last.Time.Add(time.Second - time.Minute) // The attributes are still fresh then.
	want[1].GetAttrs = map[timeline.Cause]int{timeline.Invalidated: 1, timeline.Open: 1}
	checkFiles(t, calls, want)

	calls, want = draft(t)
	calls[len(calls)-1].Duration += time.Second
	want[1].Wait += time.Second
	checkFiles(t, calls, want)
}

func TestReplyTakenAwayAddsNoWait(t *testing.T) {
	calls, want := draft(t)
	last := calls[len(calls)-1]
	want[1].Wait -= last.Duration
	last.Status, last.Duration = decode.NoReply, 0
	checkFiles(t, calls, want)
}

func TestChangedClientsCount(t *testing.T) {
	c := wiretest.New()
	server := c.Server("192.0.2.1", "/export")
	server.AddFile("a", 1)
	one, other := server.Attach("192.0.2.11"), server.Attach("192.0.2.12")
	one.Read("a", 0, 1, wiretest.NoWait)
	other.Read("a", 0, 1, wiretest.NoWait)
	c.Wait()
	for merge, want := range map[bool]time.Duration{false: 2 * time.Millisecond, true: time.Millisecond} {
		calls := callsIn(t, bytes.NewReader(c.Pcap()))
		if merge {
			calls[1].Client = calls[0].Client // One client waits for both at once.
		}
		if files := build(t, calls); len(files) != 1 || files[0].Wait != want {
			t.Errorf("as one client: %v; got %+v, want a wait of %v", merge, files, want)
		}
	}
}

func TestUnknownMountOptionsAreRefused(t *testing.T) {
	if _, err := timeline.NewBuilder("actimo=3"); err == nil {
		t.Error("no error")
	}
}

func TestEachMountAppliesToItsOwnServer(t *testing.T) {
	c := wiretest.New()
	for _, address := range []string{"192.0.2.1", "192.0.2.2"} {
		client := c.Server(address, "/export").Mount("192.0.2.11")
		client.Create("f")
		client.GetAttr("f")
	}
	builder, err := timeline.NewBuilder("192.0.2.2:/export /b nfs noac,noextend\n192.0.2.1:/export /a nfs rw\n192.0.2.3:/\\033 /c nfs rw")
	if err != nil {
		t.Fatal(err)
	}
	reader, err := flows.NewReader(bytes.NewReader(c.Pcap()))
	if err != nil {
		t.Fatal(err)
	}
	for call, err := reader.Next(); err == nil; call, err = reader.Next() {
		builder.Add(call)
	}
	var got []map[timeline.Cause]int
	for _, file := range builder.Files() {
		if file.Path == "/export/f" {
			got = append(got, file.GetAttrs)
		}
	}
	if len(got) != 2 || got[0][timeline.Open] != 1 || got[1][timeline.Uncached] != 1 {
		t.Errorf("the GETATTRs are %v", got)
	}
	if warnings := builder.Warnings(); len(warnings) != 1 || warnings[0] != `No call in the capture matches 192.0.2.3:/\x1b.` {
		t.Errorf("the warnings are %q", warnings)
	}
}
