package main

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// readAnsweredAfter is a capture of three READs, of which the second waits so long for its reply.
func readAnsweredAfter(pause time.Duration) []byte {
	return wiretest.Pcap(wiretest.Script("c,syn 1ms s,syn c c200 1ms s200 c200 1ms s "+pause.String()+" s200 c200 1ms s200 c", wiretest.Origin{}))
}

func TestWhatIfAndTimelineSayWhyThereIsNothing(t *testing.T) {
	unanswered := wiretest.Pcap(wiretest.Script("c,syn 1s c,syn 2s c,syn 4s c,syn", wiretest.Origin{}))
	for _, change := range []string{"--round-trip 1ms", "--mount nocto"} {
		expectAll(t, piped(t, unanswered, "whatif "+change), "nothing to predict: the capture has no calls", "7.00 s of the 7.00 s spent waiting is an outage")
	}
	expectAll(t, piped(t, unanswered, "timeline"), "no file to show: the capture has no calls", "Something is wrong")
}

func TestWhatIfSaysHowMuchIsAnOutage(t *testing.T) {
	stalled := readAnsweredAfter(14 * time.Second)
	expectAll(t, piped(t, stalled, "whatif --round-trip 1ms"), "Outage 14.0 s of the 14.0 s spent waiting is an outage, which no")
	got := decoded[struct{ Wait struct{ Outage float64 } }](t, piped(t, stalled, "whatif --round-trip 1ms --format json"))
	if !within(got.Wait.Outage, 14, 0.01) {
		t.Errorf("the outage is %v s", got.Wait.Outage)
	}
}

func TestDiffNamesAnOutage(t *testing.T) {
	quick := filepath.Join(t.TempDir(), "quick.pcap")
	writeFile(t, quick, readAnsweredAfter(time.Second/10))
	expectAll(t, piped(t, readAnsweredAfter(14*time.Second), "diff "+quick), "An outage: work stood still for 14.0 s longer in B", "The server stalled")
}
