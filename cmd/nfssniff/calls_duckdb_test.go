package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

const callsManual = "../../docs/calls.md"

// warehouse is a directory of calls, with the SQL of docs/calls.md.
type warehouse struct {
	duckdb, directory string
	format, view      string
	queries           []string
}

// inEachFormat runs a test on the calls of some captures, as Parquet and as CSV.
func inEachFormat(t *testing.T, captures []string, test func(*testing.T, warehouse)) {
	var blocks []string
	for _, match := range regexp.MustCompile("(?s)```sql\n(.*?)```").FindAllSubmatch(readFile(t, callsManual), -1) {
		blocks = append(blocks, string(match[1]))
	}
	if len(blocks) != 5 {
		t.Fatalf("%s has %d blocks of SQL, want two views and three queries", callsManual, len(blocks))
	}
	for i, format := range []string{formatParquet, formatCSV} {
		t.Run(format, func(t *testing.T) {
			w := warehouse{sample.Need(t, "duckdb"), t.TempDir(), format, blocks[i], blocks[2:]}
			if err := os.Mkdir(filepath.Join(w.directory, "calls"), 0o700); err != nil {
				t.Fatal(err)
			}
			// The empty file comes first, where DuckDB looks for the types.
			for n, capture := range append([]string{"--uid 77 @healthy"}, captures...) {
				if got := execute(t, nil, fmt.Sprintf("calls -o %s/calls/%03d.%s %s", w.directory, n, format, capture)); got.code != exitResult {
					t.Fatalf("%s: %+v", capture, got)
				}
			}
			test(t, w)
		})
	}
}

func query[Row any](t *testing.T, w warehouse, sql string) []Row {
	t.Helper()
	const settings = "SET autoinstall_known_extensions = false; SET autoload_known_extensions = false; SET TimeZone = 'UTC';"
	command := exec.CommandContext(t.Context(), w.duckdb, "-init", os.DevNull, "-batch", "-bail", "-jsonlines", "-c", settings+w.view+sql)
	var stderr strings.Builder
	command.Dir, command.Stderr = w.directory, &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, &stderr)
	}
	return jsonValues[Row](t, string(out))
}

func TestManualsQueryOfLatency(t *testing.T) {
	names := []string{"untar-sync", "open-cto", "du-all"}
	calls, hours := map[string]int{}, map[string]bool{}
	for _, name := range names {
		for _, rpc := range sample.Truth(t, name) {
			if rpc.Program == "nfsv3" && rpc.Proc != "NULL" {
				calls[rpc.Proc]++
			}
			if rpc.Start != 0 {
				hours[time.Unix(0, rpc.Start).UTC().Format("2006-01-02 15:00:00+00")] = true
			}
		}
	}
	inEachFormat(t, asSamples(names), func(t *testing.T, w warehouse) {
		got := map[string]int{}
		for _, row := range query[struct {
			Hour, Server, Proc string
			Calls              int
			Median             float64 `json:"median_ms"`
			P99                float64 `json:"p99_ms"`
		}](t, w, w.queries[0]) {
			got[row.Proc] += row.Calls
			if !hours[row.Hour] || row.Server != "192.0.2.1" || row.Median <= 0 || row.P99 < row.Median {
				t.Errorf("got %+v, want one of %v", row, hours)
			}
		}
		if diff := cmp.Diff(calls, got); diff != "" {
			t.Error(diff)
		}
	})
}

func TestManualsQueryOfCloses(t *testing.T) {
	writes, closes := 0, map[int64]time.Duration{}
	for _, rpc := range sample.Truth(t, "write-kinds") {
		if rpc.Proc == "WRITE" && rpc.Syscall == "close" {
			writes++
			closes[rpc.Start] = rpc.Duration
		}
	}
	var waited float64
	for _, took := range closes {
		waited += took.Seconds()
	}
	inEachFormat(t, []string{"@write-kinds", "@open-cto"}, func(t *testing.T, w warehouse) {
		rows := query[struct {
			Directory     string
			Files, Writes int
			Wait          float64
		}](t, w, w.queries[1])
		// The wire shows most of a system call's time, and never more.
		if len(rows) != 1 || !strings.HasPrefix(rows[0].Directory, "/export/") || rows[0].Files != len(closes) ||
			rows[0].Writes != writes || rows[0].Wait > waited || rows[0].Wait < 0.8*waited {
			t.Errorf("got %+v, want %d writes in %d closes of %.3f s", rows, writes, len(closes), waited)
		}
	})
}

func TestManualsQueryOfFailures(t *testing.T) {
	names := []string{"namespace", "disk-full", "missing-names"}
	failures := map[string]int{}
	for _, name := range names {
		for _, count := range sample.Counts(t, name) {
			if count.Errors > 0 && count.Proc != "NULL" {
				failures[count.Proc] += count.Errors
			}
		}
	}
	inEachFormat(t, asSamples(names), func(t *testing.T, w warehouse) {
		got := map[string]int{}
		for _, row := range query[struct {
			Proc  string
			Calls int
		}](t, w, w.queries[2]) {
			got[row.Proc] += row.Calls
		}
		if diff := cmp.Diff(failures, got); diff != "" {
			t.Error(diff)
		}
	})
}

func asSamples(names []string) []string {
	return strings.Fields("@" + strings.Join(names, " @"))
}

func TestDuckDBReadsTheValuesOfTheJSON(t *testing.T) {
	built := filepath.Join(t.TempDir(), "formulas.pcap")
	writeFile(t, built, formulaCapture())
	captures := append(asSamples([]string{"namespace", "v42-namespace", "kerberos", "locks", "lossy", "server-restart", "ipv6-nconnect-any", "v42-two-clients"}), built)
	inEachFormat(t, captures, func(t *testing.T, w warehouse) {
		var text string
		for _, capture := range captures {
			text += succeed(t, "calls --format json "+capture)
		}
		text = regexp.MustCompile(`"time":(\d+)\.(\d{6})\d*`).ReplaceAllString(text, `"time":$1$2`)
		if w.format == formatCSV {
			text = strings.ReplaceAll(text, `\u001b`, `\\x1b`)
		}
		want := jsonValues[map[string]any](t, text)
		rows := query[struct{ Row map[string]any }](t, w,
			"SELECT to_json(c) AS row FROM (SELECT * EXCLUDE filename REPLACE (epoch_us(time) AS time) FROM calls) c")
		if len(rows) != len(want) {
			t.Fatalf("got %d rows, want %d", len(rows), len(want))
		}
		for i := range rows {
			if !reflect.DeepEqual(want[i], rows[i].Row) {
				t.Fatalf("row %d: %s", i, cmp.Diff(want[i], rows[i].Row))
			}
		}
	})
}

func TestManualListsEveryColumn(t *testing.T) {
	var listed []string
	for _, match := range regexp.MustCompile("(?m)^\\| `(\\w+)` \\|").FindAllSubmatch(readFile(t, callsManual), -1) {
		listed = append(listed, string(match[1]))
	}
	if header := csvRecords(t, succeed(t, "calls --format csv @healthy"))[0]; !slices.Equal(listed, header) {
		t.Errorf("%s lists %q, want %q", callsManual, listed, header)
	}
}
