package livetest

import (
	"os"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSavedFileIsPrivateAndSurvivesAKill(t *testing.T) {
	const saved = "/run/saved.pcapng"
	client, _, m := mountedPair(t)
	capture := client.live("-w", saved)
	want := m.work(3)
	// With no more traffic to push them out, the last packets must still be written.
	capture.until("saving the last call", func() bool {
		reader := client.start(nfssniff(t, "--format", "json", saved)...)
		return reader.wait() == 0 && parseReport(t, reader.stdout.String()).Capture.Answered == want.total()
	})
	capture.signal(os.Kill)
	capture.wait()

	info, err := os.Stat(client.file(saved))
	must(t, err)
	if info.Mode() != 0o600 {
		t.Errorf("the file's mode is %v", info.Mode())
	}
	if diff := cmp.Diff(want, client.tsharkCalls(saved)); diff != "" {
		t.Errorf("calls (-made +read by tshark):\n%s", diff)
	}
}

func TestAnalysisOutlastsAFullDisk(t *testing.T) {
	client, _, m := mountedPair(t)
	client.run("mkdir", "/run/small")
	client.run("mount", "-t", "tmpfs", "-o", "size=64k", "tmpfs", "/run/small")
	capture := client.live("-w", "/run/small/saved.pcapng")
	m.work(5)
	capture.untilItSays("no space left")
	want := m.work(5)
	for proc := range want {
		want[proc] *= 2
	}
	capture.signal(os.Interrupt)
	capture.wait()
	parseReport(t, capture.stdout.String()).expectCalls(t, want)
}
