package livetest

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"
)

// glob returns the paths that match on the host, as the host sees them.
func (h *host) glob(pattern string) []string {
	h.tb.Helper()
	names, err := filepath.Glob(h.file(pattern))
	must(h.tb, err)
	for i, name := range names {
		names[i] = strings.TrimPrefix(name, strings.TrimSuffix(h.file("/run"), "/run"))
	}
	return names
}

// readInALoop reads a file again and again until it is told to stop, and returns what it met.
func (m mounted) readInALoop(name string) (stop func() error) {
	var stopped atomic.Bool
	ended := make(chan error, 1)
	go func() {
		file, err := m.Open(name)
		for ; err == nil && !stopped.Load(); time.Sleep(5 * time.Millisecond) {
			_, _ = file.Seek(0, io.SeekStart) // It sends nothing.
			_, err = io.ReadFull(file, make([]byte, 16<<10))
		}
		ended <- err
	}()
	return func() error {
		stopped.Store(true)
		return <-ended
	}
}

func TestAStallOutlastsTheRing(t *testing.T) {
	const secret = "the contents of a file "
	client, server := newPair(t)
	g := server.serveGanesha()
	pid := g.pid()
	must(t, os.WriteFile(g.export+"/file", bytes.Repeat([]byte(secret), 1000), 0o644))
	client.run("mkdir", "-m", "700", "/run/closed")
	client.run("mkdir", "-m", "1777", "/run/closed/open")
	// The first is where nobody, whom root becomes, cannot write. The second is where nobody cannot reach.
	recorders := map[string]*process{
		"/run/closed/nfs_ring": client.live("-w", "/run/closed/nfs.pcapng", "-C", "300k", "-W", "3"),
		"/run/closed/open":     client.live("-w", "/run/closed/open/nfs.pcapng", "-C", "300k", "-W", "3", "--no-contents"),
	}
	turnOver := func() {
		for dir, p := range recorders {
			p.until("beginning its ring", func() bool { return len(client.glob(dir+"/nfs_0*")) > 1 })
			newest := slices.Max(client.glob(dir + "/nfs_0*"))
			p.until("turning its ring", func() bool {
				files := client.glob(dir + "/nfs_0*")
				return len(files) > 0 && files[0] > newest
			})
		}
	}

	stop := client.mount(serverAddress).readInALoop("file")
	turnOver()
	must(t, syscall.Kill(pid, syscall.SIGSTOP))
	for _, p := range recorders {
		p.untilItSays("keeping the packets")
	}
	must(t, syscall.Kill(pid, syscall.SIGCONT))
	turnOver()
	turnOver()
	must(t, stop())

	for dir, p := range recorders {
		p.interrupt()
		ring, kept, reports := client.glob(dir+"/nfs_0*"), client.glob(dir+"/nfs_faults/*.pcapng"), client.glob(dir+"/nfs_faults/*_server-stall.txt")
		if len(ring) != 3 || len(kept) != 1 || len(reports) != 1 {
			t.Fatalf("the ring is %q, and %q are kept with %q", ring, kept, reports)
		}
		stallsIn := func(files []string) []bool {
			return stalls(t, client.run(nfssniff(t, append([]string{"--format", "json"}, files...)...)...))
		}
		if inRing, inKept := stallsIn(ring), stallsIn(kept); len(inRing) != 0 || len(inKept) != 1 || inKept[0] {
			t.Errorf("%s: want one stall that is over, in the kept file alone; the ring has %v and that %v", dir, inRing, inKept)
		}
		packets, err := os.ReadFile(client.file(kept[0]))
		must(t, err)
		if len(packets) > 500e3 || bytes.Contains(packets, []byte(secret)) != strings.HasSuffix(dir, "_ring") || client.tsharkCalls(kept[0])["READ"] == 0 {
			t.Errorf("%s has %d bytes, the wrong contents, or no READ for tshark", kept[0], len(packets))
		}
		if text := client.run("cat", reports[0]); !strings.Contains(text, "1. The server stopped answering") {
			t.Errorf("the report is:\n%s", text)
		}
	}
}

func TestARingThatIsLargerThanItsDiskGoesOnTurning(t *testing.T) {
	client, _, m := mountedPair(t)
	client.run("mkdir", "/run/small")
	client.run("mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", "/run/small")
	capture := client.live("-w", "/run/small/nfs.pcapng", "-C", "200k", "-W", "100")
	capture.until("turning", func() bool {
		m.work(1)
		return len(client.glob("/run/small/nfs_0002*")) > 0
	})
	capture.interrupt()
	if said := capture.stderr.String(); !strings.Contains(said, "room for only 1.0 MB") || !strings.Contains(said, "fewer files") || strings.Contains(said, "could not be saved") {
		t.Errorf("it said:\n%s", said)
	}
}

func TestARingOutlastsAFullDisk(t *testing.T) {
	client, _, m := mountedPair(t)
	client.run("mkdir", "/run/small")
	client.run("mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", "/run/small")
	must(t, os.WriteFile(client.file("/run/small/ballast"), make([]byte, 900<<10), 0o600))
	capture := client.live("-w", "/run/small/nfs.pcapng", "-C", "200k", "-W", "3")
	capture.until("filling the disk", func() bool {
		m.work(1)
		return strings.Contains(capture.stderr.String(), "no space left")
	})
	m.work(1)
	first := client.glob("/run/small/nfs_0*")
	if got := client.analyse(first...); bytes.Contains(got.Health.Warnings, []byte("cut short")) {
		t.Errorf("a file is not whole: %s", got.Health.Warnings)
	}
	client.run("rm", "/run/small/ballast")
	capture.until("saving again", func() bool {
		m.work(1)
		files := client.glob("/run/small/nfs_0*")
		return len(files) > 0 && files[0] > first[len(first)-1]
	})
	capture.interrupt()
	if said := capture.stderr.String(); !strings.Contains(said, "could not be saved") {
		t.Errorf("it did not count what it lost:\n%s", said)
	}
}
