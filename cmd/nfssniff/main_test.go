package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

type outcome struct {
	code           int
	stdout, stderr string
}

// execute runs the whole program. The word @NAME stands for that sample capture,
// and a leading NAME=VALUE sets the environment.
func execute(t *testing.T, stdin io.Reader, line string) outcome {
	t.Helper()
	var args []string
	environment := map[string]string{}
	for word := range strings.FieldsSeq(line) {
		if name, value, ok := strings.Cut(word, "="); ok && args == nil {
			environment[name] = value
		} else if name, ok := strings.CutPrefix(word, "@"); ok {
			args = append(args, sample.Path(t, name))
		} else {
			args = append(args, word)
		}
	}
	return executeArgs(t, stdin, environment, args...)
}

func executeArgs(t *testing.T, stdin io.Reader, environment map[string]string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	code := run(t.Context(), args, &process{stdin, &stdout, &stderr, func(name string) string { return environment[name] }})
	return outcome{code, stdout.String(), stderr.String()}
}

// succeed returns the output of a command that has nothing to warn of.
func succeed(t *testing.T, line string) string {
	t.Helper()
	got := execute(t, nil, line)
	if got.code != exitResult || got.stderr != "" || got.stdout == "" {
		t.Fatalf("%s: exit %d, %d bytes, and %q", line, got.code, len(got.stdout), got.stderr)
	}
	return got.stdout
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func writeFile(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

func plainSample(t *testing.T, name string) []byte {
	t.Helper()
	data, err := zstd.DecodeTo(nil, readFile(t, sample.Path(t, name)))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestWrongUsage(t *testing.T) {
	for line, want := range map[string]string{
		"":                                  "nfssniff demo",
		"calls":                             "name a capture",
		"timelin a.pcap":                    "did you mean timeline?",
		"explain a.pcap":                    "the commands are calls,",
		"top":                               "did you mean live?",
		"compare a.pcap b.pcap":             "did you mean diff?",
		"vrsion":                            "did you mean version?",
		"hlep":                              "did you mean help?",
		"--frobnicate a.pcap":               "unknown flag",
		"report --errors a.pcap":            "unknown flag",
		"--format xml a.pcap":               "want one of text, json",
		"--color pink a.pcap":               "auto, always, never",
		"timeline --sort size a.pcap":       "wait, calls, bytes",
		"--top 0 a.pcap":                    "from 1 to",
		"--width 5 a.pcap":                  "from 40 to",
		"--client nas a.pcap":               "want an IP address",
		"calls --proc fsync a.pcap":         "GETATTR",
		"--mounted-with actimeo=ten a.pcap": "actimeo",
		"- -":                               "only once",
		"help timelin":                      "no command",
		"completion tcsh":                   "bash, fish, powershell, zsh",
		"report --client= a.pcap":           "--client is empty",
		"calls --uid= a.pcap":               "--uid is empty",
		"calls --proc op_read a.pcap":       "GETATTR",
		"demo tar":                          "untar or du",
	} {
		if got := execute(t, nil, line); got.code != exitUsage || got.stdout != "" || !strings.Contains(got.stderr, want) {
			t.Errorf("%s: got %+v, want %q", line, got, want)
		}
	}
}

func TestALoneUnknownWordListsTheCommands(t *testing.T) {
	if got := execute(t, nil, "frobnicate"); got.code != exitNoResult || !strings.Contains(got.stderr, "the commands are calls,") {
		t.Errorf("got %+v", got)
	}
}

func TestOtherExtensionsOfAFormat(t *testing.T) {
	directory := t.TempDir()
	for name, command := range map[string]string{
		"a.jsonl": "calls --format json", "a.ndjson": "timeline --format json", "a.HTM": "report --format html",
	} {
		path := filepath.Join(directory, name)
		got := execute(t, nil, strings.Fields(command)[0]+" @write-kinds -o "+path)
		if got.code != exitResult || string(readFile(t, path)) != succeed(t, command+" @write-kinds") {
			t.Errorf("-o %s is not the output of %s: %+v", name, command, got)
		}
	}
}

func TestNoResultIsOneLine(t *testing.T) {
	t.Chdir(t.TempDir())
	web := wiretest.New()
	web.TCP("192.0.2.11:40000", "192.0.2.1:80").Send([]byte("GET / HTTP/1.1\r\nHost: example.org\r\n\r\n"))
	writeFile(t, "web.pcap", web.Pcap())
	writeFile(t, "header.pcap", web.Pcap()[:24])
	writeFile(t, "zero.pcap", nil)
	writeFile(t, "notes.txt", []byte("These are some notes on why NFS is slow.\n"))
	for name, want := range map[string]string{
		"missing": "", "zero.pcap": "empty", "notes.txt": "not a", t.TempDir(): "directory is empty",
		"header.pcap": "no packets", "web.pcap": "TCP port 80",
	} {
		for _, command := range []string{"", "timeline --file a", "calls", "report -o out.json"} {
			got := execute(t, nil, command+" "+name)
			if got.code != exitNoResult || got.stdout != "" || strings.Count(got.stderr, "\n") != 1 ||
				!strings.HasPrefix(got.stderr, "nfssniff: "+name) || !strings.Contains(got.stderr, want) {
				t.Errorf("%s %s: got %+v, want %q", command, name, got, want)
			}
		}
	}
	if files, err := os.ReadDir("."); err != nil || len(files) != 4 {
		t.Errorf("left behind: %v, %v", files, err)
	}
}

func TestCutCaptureIsReportedUpToTheCut(t *testing.T) {
	data := plainSample(t, "untar-sync")
	for _, command := range []string{"report", "timeline", "calls"} {
		got := execute(t, bytes.NewReader(data[:len(data)/2]), command+" -")
		if got.code != exitResult || !strings.Contains(got.stdout, "/") || !strings.HasPrefix(got.stderr, "nfssniff: warning: standard input") {
			t.Errorf("%s: exit %d, %d bytes, and %q", command, got.code, len(got.stdout), got.stderr)
		}
	}
}

func TestEveryWayToNameACapture(t *testing.T) {
	want := succeed(t, "report @healthy")
	for _, line := range []string{"@healthy", "-r @healthy", "report -r @healthy", "--top 10 report @healthy", "@healthy -o -"} {
		if succeed(t, line) != want {
			t.Errorf("%s differs from report", line)
		}
	}
	piped := execute(t, bytes.NewReader(plainSample(t, "healthy")), "calls -r -")
	if piped.stdout != succeed(t, "calls @healthy") {
		t.Errorf("a pipe differs from a file: %q", piped.stderr)
	}
}

func TestFilterThatMatchesNothing(t *testing.T) {
	for _, command := range []string{"report", "timeline", "calls", "timeline --format json"} {
		got := execute(t, nil, command+" --file nothing.here @healthy")
		if got.code != exitResult || got.stdout != "" || !strings.Contains(got.stderr, "no call matches --file nothing.here") {
			t.Errorf("%s: got %+v", command, got)
		}
	}
}

func TestOutputFile(t *testing.T) {
	t.Chdir(t.TempDir())
	data := plainSample(t, "healthy")
	writeFile(t, "in.pcap", data)
	if got := execute(t, nil, "-o out.json in.pcap"); got != (outcome{}) || !json.Valid(readFile(t, "out.json")) {
		t.Errorf("-o out.json: got %+v", got)
	}
	if got := execute(t, nil, "-o no/such/out in.pcap"); got.code != exitNoResult || !strings.Contains(got.stderr, "cannot write no/such/out") {
		t.Errorf("a missing directory: got %+v", got)
	}
	stdin, err := os.Open("in.pcap")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = stdin.Close() }()
	for _, line := range []string{"-o ./in.pcap in.pcap", "calls -o in.pcap -r in.pcap", "-o in.pcap -"} {
		if got := execute(t, stdin, line); got.code != exitUsage || !bytes.Equal(readFile(t, "in.pcap"), data) {
			t.Errorf("%s: got %+v", line, got)
		}
	}
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) { return 0, w.err }

func TestOnlyAClosedPipeIsQuiet(t *testing.T) {
	for err, want := range map[error]int{syscall.EPIPE: exitResult, syscall.ENOSPC: exitNoResult} {
		for _, command := range []string{"report", "calls"} {
			var stderr strings.Builder
			code := run(t.Context(), []string{command, sample.Path(t, "healthy")}, &process{nil, failingWriter{err}, &stderr, os.Getenv})
			if code != want || (stderr.Len() == 0) != (want == exitResult) {
				t.Errorf("%s with %v: exit %d and %q", command, err, code, stderr.String())
			}
		}
	}
}

func TestJSONOfEverySample(t *testing.T) {
	for _, name := range sample.Names() {
		for _, command := range []string{"timeline", "calls"} {
			got := execute(t, nil, command+" --format json @"+name)
			if got.code != exitResult || got.stderr != "" {
				t.Errorf("%s %s: exit %d and %q", command, name, got.code, got.stderr)
			}
			for line := range strings.Lines(got.stdout) {
				if !json.Valid([]byte(line)) {
					t.Fatalf("%s %s: %s", command, name, line)
				}
			}
		}
	}
}

func TestDemoShowsBothReports(t *testing.T) {
	both := succeed(t, "demo")
	for name, kind := range map[string]string{"untar": "close-flush", "du": "getattr-sweep"} {
		if !strings.Contains(both, succeed(t, "demo "+name)) || !strings.Contains(succeed(t, "demo --format json "+name), kind) {
			t.Errorf("demo %s is not in demo, or has no %s", name, kind)
		}
	}
}
