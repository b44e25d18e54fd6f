package pipeline_test

import (
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// endedSource is a file that records its end.
type endedSource struct {
	capture.Source
	end int64
}

func (s endedSource) Stats() capture.Stats { return capture.Stats{End: s.end} }

func TestACaptureThatEndsWithACallOpenMayHideAHang(t *testing.T) {
	busy := func(latency string) string { return strings.Repeat("c200 "+latency+" s200 c ", 400) }
	for name, c := range map[string]struct {
		script  string
		goesOn  time.Duration // or 0 if the file does not say
		mayHang bool
	}{
		"little wait":                       {"c200 1ms s", 0, true},
		"little wait, and no call open":     {"c200 1ms s200 c", 0, false},
		"the file says that it ends there":  {"c200 1ms s", time.Millisecond, false},
		"busy, with a delayed ACK":          {busy("2ms") + "c200 40ms s", 0, true},
		"busy, with a later call too":       {busy("2ms") + "c200 40ms c200", 0, true},
		"busy, and too soon to tell":        {busy("2ms") + "c200 30ms s", 0, false},
		"busy, where such a delay is usual": {busy("15ms") + "c200 40ms s", 0, false},
	} {
		packets := wiretest.Script("c,syn s,syn c c200 s200 "+c.script, wiretest.Origin{})
		source := wiretest.Source(packets)
		if c.goesOn > 0 {
			source = endedSource{source, packets[len(packets)-1].Time + int64(c.goesOn)}
		}
		r, text, err := reportOn(t, source)
		if err != nil {
			t.Fatal(err)
		}
		text = strings.Join(strings.Fields(text), " ")
		if (r.Obstacle() == analyze.OpenCall) != c.mayHang || strings.Contains(text, "if the mount had hung") != c.mayHang {
			t.Errorf("%s: the obstacle is %q:\n%s", name, r.Obstacle(), text)
		}
	}
}

func TestAttemptsToConnectAreEnoughForAReport(t *testing.T) {
	for script, want := range map[string]string{"c,syn 1s c,syn 2s c,syn": "network-outage", "c,syn s,rst": "mount-refused"} {
		r, text, err := reportOn(t, wiretest.Source(wiretest.Script(script, wiretest.Origin{})))
		if err != nil || len(r.Findings) != 1 || r.Findings[0].Kind != want || !strings.Contains(text, "Something is wrong") {
			t.Errorf("%s: %v\n%s", script, err, text)
		}
	}
}
