package main

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// removals is a capture of so many REMOVEs of 10 ms each, over UDP or TCP.
func removals(count int, udp bool) []byte {
	c := wiretest.New()
	c.Latency = 10 * time.Millisecond
	server := c.Server("192.0.2.1", "/export")
	client := server.Over(c.UDP("192.0.2.11:800", "192.0.2.1:2049"))
	if !udp {
		client = server.Mount("192.0.2.11")
	}
	for n := range count {
		server.AddFile(fmt.Sprint(n), 0)
		client.Remove(fmt.Sprint(n))
	}
	return c.Pcap()
}

func piped(t *testing.T, capture []byte, line string) string {
	t.Helper()
	return strings.Join(strings.Fields(execute(t, bytes.NewReader(capture), line+" -").stdout), " ")
}

func TestTimeOverUDPIsUnknown(t *testing.T) {
	long := removals(200, true)
	v := decoded[verdict](t, piped(t, long, "--format json"))
	if v.Bottleneck != "unknown" || v.Budget["unknown"] != v.Wait || v.Links[0].RoundTrip != nil || v.Links[0].Vantage != nil || v.kinds() != "many-calls" {
		t.Errorf("the verdict is %+v", v)
	}
	for line, want := range map[string]string{
		"report":                                "UDP has no acknowledgements to time",
		"whatif --round-trip 1ms":               "cannot tell what a round trip of 1.0 ms would change",
		"whatif --round-trip 1ms --format json": `"after": null`,
	} {
		if got := piped(t, long, line); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q: %s", line, want, got)
		}
	}
}

func TestASmallWaitClearsNFSOnlyIfNothingCouldHideMore(t *testing.T) {
	writeback := func(length time.Duration) []byte {
		c := wiretest.New()
		client := c.Server("192.0.2.1", "/export").Mount("192.0.2.11")
		client.Create("big")
		for n := range uint64(4) { // Writes that go on through a COMMIT are writeback.
			client.Write("big", n*4096, 4096, wiretest.Unstable, wiretest.Latency(length/4))
			client.Commit("big", wiretest.NoWait)
		}
		c.Sleep(time.Second)
		return c.Pcap()
	}
	for _, c := range []struct {
		capture              []byte
		obstacle, bottleneck string
	}{
		{removals(3, false), "", "none"},
		{removals(3, true), "unmeasured-link", "unknown"},
		{writeback(400 * time.Millisecond), "", "none"},
		{writeback(600 * time.Millisecond), "writeback", "unknown"},
	} {
		v := decoded[verdict](t, piped(t, c.capture, "--format json"))
		if v.Obstacle != c.obstacle || v.Bottleneck != c.bottleneck || strings.HasPrefix(v.Headline, "There is no verdict") != (c.obstacle != "") {
			t.Errorf("want %q and %s, got %+v", c.obstacle, c.bottleneck, v)
		}
	}
}

func TestTheHeadlineClaimsOnlyWhatTheSelectionShows(t *testing.T) {
	const disk, far = " @tickets/slow-disk-copy", " @tickets/far-copy"
	for line, want := range map[string]string{
		"--proc ACCESS" + disk:         "There is no verdict, since the selected calls waited too little to judge the whole job by.",
		"--file *.h" + disk:            "The selected calls wait mostly for the server:",
		"--from 2s --to 2.5s" + disk:   "NFS took little time: the client waited for it only 0.44 s in all.",
		"--client 192.0.2.11" + far:    "This is slow because of the network's round trip:",
		"@du-warm":                     "This is slow because of the round trip: 643 calls went out one at a time, and each needed 0.30 ms to get to the server and back. Some of that may be",
		"--from 0s @tickets/cpu-bound": "Nothing stands out.",
	} {
		if v := verdictOn(t, line); !strings.HasPrefix(v.Headline, want) {
			t.Errorf("%s says %q, want %q", line, v.Headline, want)
		}
	}
	for filter, want := range map[string]bool{"--proc WRITE": false, "--to 5s": true} {
		if got := strings.Contains(succeed(t, filter+disk), "░ client"); got != want {
			t.Errorf("with %s, the bar has the client's own time: %v", filter, got)
		}
	}
}

func TestCuresAndReasonsFitTheJob(t *testing.T) {
	for line, want := range map[string]string{
		"@tickets/readahead-8192":                        "keep a copy on a local disk",
		"@tickets/cold-grep":                             "Pack the data into a few large files",
		"@tickets/small-rsize":                           "max_block_size, while the service is stopped). Saves Up to",
		"diff @tickets/far-copy @tickets/slow-disk-copy": "apart from its shorter round trip, 0.58 ms against 20.7 ms",
	} {
		if got := strings.Join(strings.Fields(succeed(t, line)), " "); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q: %s", line, want, got)
		}
	}
}

func TestANearTieNamesBothParties(t *testing.T) {
	for held, want := range map[string]string{"18ms": "of the network and the server: they account for", "17.9ms": "of the network's round trip:"} {
		script := "c,syn 10ms s,syn c " + strings.Repeat("c200 "+held+" s200 ", 40)
		if got := piped(t, wiretest.Pcap(wiretest.Script(script, wiretest.Origin{Seq: 1})), "report"); !strings.Contains(got, want) {
			t.Errorf("with calls of %s: %s", held, got)
		}
	}
}

func TestTimeWithoutRepliesIsUnknown(t *testing.T) {
	got := piped(t, wiretest.Pcap(wiretest.Script("c200 1s c200 1s c200", wiretest.Origin{Seq: 1})), "report")
	if !strings.Contains(got, "There is no verdict, since the capture has no reply") || !strings.Contains(got, "? unknown 2.00 s") || strings.Contains(got, "░ client") {
		t.Error(got)
	}
}

func TestRoundTripTakesATimeAsPeopleWriteIt(t *testing.T) {
	for text, want := range map[string]time.Duration{"4ms": 4e6, "4 ms": 4e6, "0.2MS": 2e5, "200us": 2e5, "200µs": 2e5, "0": 0, "10s": 1e10} {
		var trip roundTrip
		if err := trip.Set(text); err != nil || *trip.value != want {
			t.Errorf("%q gives %s and %v", text, trip.String(), err)
		}
	}
	for _, text := range []string{"4", "-1ms", "11s", "", "fast"} {
		if err := new(roundTrip).Set(text); err == nil || !strings.Contains(err.Error(), "with its unit") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
