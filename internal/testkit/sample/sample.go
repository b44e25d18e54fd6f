// Package sample gives tests the captures in pcaps/, the client kernel's record
// of them, and whatever they need from outside the repository.
package sample

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/klauspost/compress/zstd"
)

const captureSuffix = ".pcap.zst"

// root is found at start-up, before a test can change directory.
var root = findRoot()

func findRoot() string {
	dir, _ := os.Getwd() // On failure, Path reports the missing file.
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// Names lists the sample captures, such as "du-all", in order.
func Names() []string { return capturesIn("pcaps") }

// Tickets lists the captures that were taken at both ends, such as "far-copy", in order. Path and Truth
// know the client's as "tickets/far-copy", and Path knows the server's as "tickets/far-copy.server".
func Tickets() []string { return pairsIn("pcaps/tickets") }

// Faults lists the captures of hangs and failures, which were also taken at both ends. They have no Truth.
func Faults() []string { return pairsIn("pcaps/faults") }

func pairsIn(dir string) []string {
	return slices.DeleteFunc(capturesIn(dir), func(name string) bool { return strings.HasSuffix(name, ".server") })
}

func capturesIn(dir string) []string {
	entries, err := os.ReadDir(filepath.Join(root, dir))
	if err != nil {
		panic(err) // An empty list would let a test pass without checking anything.
	}
	var names []string
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), captureSuffix); ok {
			names = append(names, name)
		}
	}
	return names
}

// Path returns the absolute path of a sample capture.
func Path(tb testing.TB, name string) string {
	tb.Helper()
	path := filepath.Join(root, "pcaps", name+captureSuffix)
	if _, err := os.Stat(path); err != nil {
		tb.Fatal(err)
	}
	return path
}

// Saved returns the path of a file that nfssniff saved on a client, such as "run-untar".
func Saved(name string) string { return filepath.Join(root, "pcaps", "client", name+".pcapng.zst") }

// Need returns the path of an installed program. Without the program the test
// is skipped, or fails if CI=true.
func Need(tb testing.TB, program string) string {
	tb.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Lack(tb, "the program "+program)
	}
	return path
}

// Lack skips a test that cannot have what it needs, or fails it if CI=true.
func Lack(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("CI") == "true" {
		tb.Fatalf("needs %s, which CI must provide", what)
	} else {
		tb.Skipf("needs %s", what)
	}
}

// RPC is the client kernel's record of one call.
type RPC struct {
	Program  string // with its version, such as "nfsv3" or "mountv3"
	Proc     string // the kernel's name, such as "WRITE"
	TID      uint32
	Command  string
	Syscall  string        // such as "close"; "none" for a kernel thread
	Start    int64         // of the system call, in nanoseconds since the Unix epoch; 0 if unknown
	Duration time.Duration // of the system call; 0 if unknown
}

// Truth returns the calls that the client's kernel made in a sample capture, by XID.
func Truth(tb testing.TB, name string) map[uint32]RPC {
	tb.Helper()
	return TruthOf(tb, Path(tb, name))
}

// TruthOf is Truth for a capture that the lab has put anywhere.
func TruthOf(tb testing.TB, capture string) map[uint32]RPC {
	tb.Helper()
	calls := map[uint32]RPC{}
	for _, r := range readTable(tb, capture, ".truth.tsv.zst") {
		calls[uint32(r.number("xid"))] = RPC{
			Program: r.cells["program"], Proc: r.cells["proc"],
			TID: uint32(r.number("pid")), Command: r.cells["command"], Syscall: r.cells["syscall"],
			Start:    r.duration("syscall_start", "s").Nanoseconds(),
			Duration: r.duration("syscall_seconds", "s"),
		}
	}
	return calls
}

// Count is what /proc/self/mountstats counted for one procedure on one mount.
type Count struct {
	Proc        string
	Ops, Errors int
}

// Counts returns the client's counters over a sample capture.
func Counts(tb testing.TB, name string) []Count {
	tb.Helper()
	var counts []Count
	for _, r := range readTable(tb, Path(tb, name), ".counts.tsv") {
		counts = append(counts, Count{Proc: r.cells["proc"], Ops: int(r.number("ops")), Errors: int(r.number("errors"))})
	}
	return counts
}

type row struct {
	tb    testing.TB
	cells map[string]string
}

func (r row) number(column string) int64 {
	n, err := strconv.ParseInt(r.cells[column], 0, 64)
	if err != nil {
		r.tb.Fatalf("column %s: %v", column, err)
	}
	return n
}

func (r row) duration(column, unit string) time.Duration {
	if r.cells[column] == "" {
		return 0
	}
	d, err := time.ParseDuration(r.cells[column] + unit)
	if err != nil {
		r.tb.Fatalf("column %s: %v", column, err)
	}
	return d
}

func readTable(tb testing.TB, capture, suffix string) []row {
	tb.Helper()
	text, err := os.ReadFile(capture[:strings.LastIndex(capture, ".pcap")] + suffix)
	if err == nil && strings.HasSuffix(suffix, ".zst") {
		text, err = zstd.DecodeTo(nil, text)
	}
	if err != nil {
		tb.Fatal(err)
	}
	lines := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	columns := strings.Split(lines[0], "\t")
	var rows []row
	for _, line := range lines[1:] {
		r := row{tb, map[string]string{}}
		for i, cell := range strings.SplitN(line, "\t", len(columns)) {
			r.cells[columns[i]] = cell
		}
		rows = append(rows, r)
	}
	return rows
}
