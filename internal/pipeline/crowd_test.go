package pipeline

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/filter"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func crowd(server *wiretest.Server, size int) []*wiretest.Client {
	clients := make([]*wiretest.Client, size)
	for i := range clients {
		clients[i] = server.Attach(fmt.Sprintf("198.18.%d.%d", 1+i/250, 1+i%250))
	}
	return clients
}

func TestSmallTroublesAddUpOverAFleet(t *testing.T) {
	for size, want := range map[int]uint64{1: 0, 1000: 60_000} {
		c := wiretest.New()
		clients := crowd(c.Server("198.18.0.1", "/export"), size)
		for name := range 60 {
			for _, client := range clients {
				client.Lookup(fmt.Sprintf("module%d.so", name), wiretest.Latency(1500*time.Microsecond), wiretest.NoWait)
				c.Sleep(time.Microsecond)
			}
			c.Wait()
		}
		var calls uint64
		for _, g := range diagnose.Groups(resultOf(t, Job{Input: Memory("fleet", c.Pcap())}).Findings) {
			if calls += g.Calls; g.Findings[0].Kind != "missing-names" || len(g.Findings) != size {
				t.Errorf("%d of %d clients have %s", len(g.Findings), size, g.Findings[0].Kind)
			}
		}
		if calls != want {
			t.Errorf("the findings of %d clients have %d calls, want %d", size, calls, want)
		}
	}
}

// The quick calls that pass while the READs hang are twice as many as the model holds back.
func TestSlowCallsAreKeptOnABusyServer(t *testing.T) {
	const size, files, quickCalls = 100, 50, 600_000
	c := wiretest.New()
	server := c.Server("198.18.0.1", "/export")
	server.AddFile("slow", 4)
	for i := range files {
		server.AddFile(fmt.Sprint(i), 0)
	}
	clients := crowd(server, size)
	for n := range quickCalls {
		client := clients[n%size]
		if n/size == 10 {
			client.Read("slow", 0, 4, wiretest.Latency(10*time.Second), wiretest.NoWait)
		}
		client.GetAttr(fmt.Sprint(n/size%files), wiretest.Latency(200*time.Microsecond), wiretest.NoWait)
		c.Sleep(20 * time.Microsecond)
	}
	input := Memory("busy", c.Pcap())

	rows := listCalls(t, filtered(t, input, filter.Flags{SlowerThan: "1s"}))
	if all := strings.Join(rows, "\n"); len(rows) != size || strings.Count(all, `"proc":"READ"`) != size || strings.Count(all, `"seconds":10.0`) != size {
		t.Errorf("%d calls are slow:\n%.2000s", len(rows), all)
	}
	groups := diagnose.Groups(resultOf(t, Job{Input: input}).Findings)
	if first := groups[0]; first.Findings[0].Kind != "server-stall" || len(first.Findings) != 1 || first.Calls != size {
		t.Errorf("first come %d findings of %s, with %d calls", len(first.Findings), first.Findings[0].Kind, first.Calls)
	}
}
