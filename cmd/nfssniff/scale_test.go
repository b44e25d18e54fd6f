package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/internal/testkit/amplify"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func amplified(t *testing.T, name string, clients int) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name+".pcap")
	if _, err := amplify.File(path, sample.Path(t, name), clients); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOutputIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	crowd := amplified(t, "v3-untar-du", 12)
	for _, input := range []string{"@lossy", "@server-restart", "@two-clients", "@v42-untar-du", crowd, "--max-files 500 " + crowd} {
		for _, command := range []string{"report", "report --format json", "timeline", "timeline --format json", "timeline --file *e*", "calls", "calls --format json"} {
			var want outcome
			for _, cores := range []int{1, 2, 8} {
				runtime.GOMAXPROCS(cores)
				got := execute(t, nil, command+" "+input)
				if cores == 1 {
					want = got
				}
				if got.code != exitResult || got.stdout == "" || got != want {
					t.Errorf("%s %s on %d cores: exit %d, %q\n%s", command, input, cores, got.code, got.stderr, cmp.Diff(want.stdout, got.stdout))
				}
			}
		}
	}
}

// head takes one write, and then fails as a pipe does once its reader has gone.
type head struct{ taken bool }

func (h *head) Write(p []byte) (int, error) {
	if h.taken {
		return 0, syscall.EPIPE
	}
	h.taken = true
	return len(p), nil
}

func TestCallsIntoHeadStopsReading(t *testing.T) {
	whole := readFile(t, amplified(t, "du-none", 50))
	for _, format := range []string{formatText, formatJSON} {
		stdin, stdout := &countingReader{Reader: bytes.NewReader(whole)}, new(head)
		var stderr strings.Builder
		code := run(t.Context(), []string{"calls", "--format", format, "-"}, &process{stdin, stdout, &stderr, func(string) string { return "" }})
		if read := stdin.count.Load(); code != exitResult || !stdout.taken || stderr.Len() > 0 || read > int64(len(whole))*3/4 {
			t.Errorf("%s: exit %d and %q, after %d of %d bytes", format, code, &stderr, read, len(whole))
		}
	}
}

type countingReader struct {
	io.Reader
	count atomic.Int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	r.count.Add(int64(n))
	return n, err
}

func TestPastMaxFilesTheColdestFoldIntoTheirDirectories(t *testing.T) {
	const files, limit = 600, 100
	c := wiretest.New()
	client := c.Server("192.0.2.1", "/export").Mount("192.0.2.11")
	client.Mkdir("cold")
	client.Create("hot")
	for i := range files {
		name := fmt.Sprint("cold/f", i)
		client.Create(name)
		client.Write(name, 0, 100, wiretest.FileSync)
		client.GetAttr("hot")
		c.Sleep(time.Second)
	}
	path := filepath.Join(t.TempDir(), "many.pcap")
	writeFile(t, path, c.Pcap())

	type report struct {
		Capture, Procedures any
		TopFiles            []struct {
			Path  string
			Calls int
		} `json:"top_files"`
		Health struct {
			Folded int `json:"folded_files"`
		}
	}
	for _, command := range []string{"report ", "live -r "} {
		var whole, capped report
		for flags, into := range map[string]*report{"": &whole, fmt.Sprint(" --max-files ", limit): &capped} {
			if err := json.Unmarshal([]byte(execute(t, nil, command+path+" --format json --sort calls"+flags).stdout), into); err != nil {
				t.Fatal(err)
			}
		}
		if whole.Health.Folded != 0 || capped.Health.Folded < files-limit {
			t.Errorf("%s: %d files folded, and %d with no cap", command, capped.Health.Folded, whole.Health.Folded)
		}
		if diff := cmp.Diff(whole.Capture, capped.Capture) + cmp.Diff(whole.Procedures, capped.Procedures); diff != "" || whole.Procedures == nil {
			t.Errorf("%s: totals (-whole +capped):\n%s", command, diff)
		}
		calls := map[string]int{}
		for _, file := range capped.TopFiles {
			calls[file.Path] = file.Calls
		}
		if calls["/export/hot"] != 1+files || calls["/export/cold"] != 1+2*capped.Health.Folded {
			t.Errorf("%s: with %d files of 2 calls folded, the calls are %v", command, capped.Health.Folded, calls)
		}
	}
	if text := succeed(t, "--max-files 100 "+path); !strings.Contains(text, "forgotten at the limit of 100") {
		t.Errorf("the report does not tell of the limit:\n%s", text)
	}
	if got := execute(t, nil, "--max-files 0 "+path); got.code != exitUsage {
		t.Errorf("--max-files 0: exit %d", got.code)
	}
}
