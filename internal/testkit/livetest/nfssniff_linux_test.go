package livetest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var buildDirectory string

func TestMain(m *testing.M) {
	m.Run()
	os.RemoveAll(buildDirectory)
}

var build = sync.OnceValues(func() (program string, err error) {
	if buildDirectory, err = os.MkdirTemp("", "nfssniff-livetest"); err != nil {
		return "", err
	}
	program = filepath.Join(buildDirectory, "nfssniff")
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", program, "../../../cmd/nfssniff")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, output)
	}
	// Some tests run it as another user.
	if err := os.Chmod(program, 0o755); err != nil {
		return "", err
	}
	return program, os.Chmod(buildDirectory, 0o755)
})

// nfssniff returns the command line that runs the program.
func nfssniff(tb testing.TB, args ...string) []string {
	tb.Helper()
	program, err := build()
	must(tb, err)
	return append([]string{program}, args...)
}

// liveCommand gives a duration, which args may override, because a process that
// changes its user no longer dies with a test that crashes.
func liveCommand(tb testing.TB, args ...string) []string {
	tb.Helper()
	return nfssniff(tb, slices.Concat([]string{"live", "--format", "json", "--duration", "5m"}, args)...)
}

// live starts a capture and waits until it is ready.
func (h *host) live(args ...string) *process {
	h.tb.Helper()
	p := h.start(liveCommand(h.tb, args...)...)
	p.untilItSays("listening on")
	return p
}

// interrupt ends a capture at once, as a script would: what is still in the
// kernel's ring must reach the report.
func (p *process) interrupt() report {
	p.tb.Helper()
	p.signal(os.Interrupt)
	return parseReport(p.tb, p.output())
}

// analyse returns the report on a saved capture.
func (h *host) analyse(args ...string) report {
	h.tb.Helper()
	return parseReport(h.tb, h.run(nfssniff(h.tb, append([]string{"--format", "json"}, args...)...)...))
}

type report struct {
	Capture struct {
		NFSCalls int `json:"nfs_calls"`
		Answered int
		Dropped  *int
	}
	Procedures []struct {
		Program, Proc string
		Calls         int
		DataBytes     int `json:"data_bytes"`
	}
	TopFiles []struct{ Path string } `json:"top_files"`
	Health   struct {
		Complete    bool
		Packets     int
		Holes       int
		CutPackets  int `json:"cut_packets"`
		ResentCalls int `json:"resent_calls"`
		Warnings    json.RawMessage
	}
}

func parseReport(tb testing.TB, text string) (r report) {
	tb.Helper()
	if err := json.Unmarshal([]byte(text), &r); err != nil {
		tb.Fatalf("%v in the report:\n%s", err, text)
	}
	return r
}

// calls counts NFS calls by procedure.
type calls map[string]int

func (c calls) total() (sum int) {
	for _, count := range c {
		sum += count
	}
	return sum
}

func (r report) calls() calls {
	counts := calls{}
	for _, row := range r.Procedures {
		if row.Program == "nfs" {
			counts[row.Proc] += row.Calls
		}
	}
	return counts
}

func (r report) dataBytes(proc string) (sum int) {
	for _, row := range r.Procedures {
		if row.Proc == proc {
			sum += row.DataBytes
		}
	}
	return sum
}

// paths lists the busiest files in order of name.
func (r report) paths() (paths []string) {
	for _, file := range r.TopFiles {
		paths = append(paths, file.Path)
	}
	slices.Sort(paths)
	return paths
}

// expectCalls checks for exactly these calls, each seen once and answered.
func (r report) expectCalls(tb testing.TB, want calls) {
	tb.Helper()
	if diff := cmp.Diff(want, r.calls()); diff != "" {
		tb.Errorf("calls (-made +reported):\n%s", diff)
	}
	r.expectTotal(tb, want.total())
}

func (r report) expectTotal(tb testing.TB, want int) {
	tb.Helper()
	if r.Capture.NFSCalls != want || r.Capture.Answered != want || r.Health.ResentCalls != 0 {
		tb.Errorf("%d calls, %d answered, %d resent; want %d, all answered, none resent; warnings: %s",
			r.Capture.NFSCalls, r.Capture.Answered, r.Health.ResentCalls, want, r.Health.Warnings)
	}
}

func (r report) dropped(tb testing.TB) int {
	tb.Helper()
	if r.Capture.Dropped == nil {
		tb.Fatal("the report has no capture.dropped")
	}
	return *r.Capture.Dropped
}

func (r report) expectNoDrops(tb testing.TB) {
	tb.Helper()
	if dropped := r.dropped(tb); dropped != 0 {
		tb.Errorf("the kernel dropped %d packets", dropped)
	}
}
