package timeline_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/flows"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
	"github.com/nfssniff/nfssniff/timeline"
)

func TestAFileHasItsLastNameAndItsHistory(t *testing.T) {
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

	reader, err := flows.NewReader(bytes.NewReader(c.Pcap()))
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	builder, err := timeline.NewBuilder("")
	if err != nil {
		t.Fatal(err)
	}
	for call, err := reader.Next(); err == nil; call, err = reader.Next() {
		builder.Add(call)
	}
	want := []timeline.File{{Path: "/export", GetAttrs: map[timeline.Cause]int{}}, {
		Path: "/export/final",
		Wait: 6 * time.Millisecond, // seven calls, of which two overlap
		Flushes: []timeline.Flush{{
			Cause: timeline.Close, Time: time.Unix(0, first.Sent), Duration: time.Duration(commit.Replied - first.Sent), Writes: 2, Bytes: 5000,
		}},
		GetAttrs: map[timeline.Cause]int{timeline.Open: 1, timeline.Expired: 1},
	}}
	if diff := cmp.Diff(want, builder.Files()); diff != "" {
		t.Error(diff)
	}
}

func TestUnknownMountOptionsAreRefused(t *testing.T) {
	if _, err := timeline.NewBuilder("actimo=3"); err == nil {
		t.Error("no error")
	}
}
