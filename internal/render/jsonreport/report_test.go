package jsonreport

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// oddNamesResult has names that JSON must escape, and many figures that are unknown.
func oddNamesResult() *analyze.Result {
	group := summary.Group{Totals: summary.Totals{Wait: 5e9}}
	return &analyze.Result{
		Mount: mount.Default(),
		Summary: &summary.Summary{
			To: 10e9, NFS: summary.Tally{Calls: 9, Ended: answered(9), TCP: 9}, Everything: summary.Group{Totals: summary.Totals{Wait: 5e9, Calls: 9}},
			Procedures: []summary.Procedure{{Program: decode.NFS, Version: event.Version{Major: 3}, Calls: 9, ProgramCalls: 9}},
			Files:      []summary.File{{Group: group, Path: "caf\xe9"}, {Group: group, Path: "\u202egpj.exe"}},
			Histories: slices.Values([]*summary.History{
				{Path: []byte("caf\xe9\n"), Flushes: []summary.Flush{{Time: 1_700_000_000_000_000_001, Took: 5e8, Cause: event.Close}}},
			}),
		},
		Findings: []diagnose.Finding{{Kind: "stale-handle", Diagnosis: diagnose.Diagnosis{Variant: diagnose.StaleFiles, Evidence: diagnose.StaleHandle{}}}},
	}
}

func compactReport(t *testing.T, r *analyze.Result) string {
	t.Helper()
	var out, compact bytes.Buffer
	if err := Report(&out, report.New(r)); err != nil {
		t.Fatal(err)
	}
	if err := json.Compact(&compact, out.Bytes()); err != nil {
		t.Fatal(err)
	}
	return compact.String()
}

func TestReportJSON(t *testing.T) {
	got := compactReport(t, oddNamesResult())
	for _, want := range []string{
		`{"schema":1,`, `"nfs_calls":9`, `"runs":[]`, `"kind":"stale-handle","variant":"file","client":null`, `"wait":5.0`,
		`"p50":null`, `"dropped_packets":null`, `"path":"caf\\xe9"`, `"path":"\u202egpj.exe"`,
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %s in %s", want, got)
		}
	}
}

func TestDataSafetyIsThereIfEveryWriteWasRefused(t *testing.T) {
	for want, ledger := range map[string]diagnose.Ledger{`"uncommitted_bytes":0,"refused_bytes":100,`: {Refused: 100}, `"data_safety":null`: {}} {
		r := oddNamesResult()
		r.Ledger = ledger
		if got := compactReport(t, r); !strings.Contains(got, want) {
			t.Errorf("no %s in %s", want, got)
		}
	}
}

func TestTimelineJSON(t *testing.T) {
	var out strings.Builder
	if err := Timeline(&out, report.New(oddNamesResult())); err != nil {
		t.Fatal(err)
	}
	const want = `{"path":"caf\\xe9\n","server":null,"inode":null,"directory":false,"wait":0.0,"calls":0,` +
		`"read_bytes":0,"written_bytes":0,"getattrs":{"expired":0,"open":0,"uncached":0,"invalidated":0,"other":0},` +
		`"flushes":[{"cause":"close","close_seen":false,"time":1700000000.000000001,"seconds":0.5,"writes":0,"commits":0,"bytes":0,"frame":0}],` +
		`"flushes_left_out":0,"folded_files":0}` + "\n"
	if out.String() != want {
		t.Errorf("got  %swant %s", &out, want)
	}
}

func TestReportSaysWhetherAVerdictIsPossible(t *testing.T) {
	for want, nfs := range map[string]summary.Tally{
		`true,"verdict_obstacle":null`:             {Calls: 9, Ended: answered(9)},
		`false,"verdict_obstacle":"no-calls"`:      {},
		`false,"verdict_obstacle":"encrypted"`:     {Calls: 9, Ended: answered(9), Encrypted: 5},
		`false,"verdict_obstacle":"undecoded"`:     {Calls: 9, Ended: answered(9), Undecoded: 5},
		`false,"verdict_obstacle":"no-replies"`:    {Calls: 9},
		`false,"verdict_obstacle":"malformed"`:     {Calls: 9, Ended: answered(9), Malformed: 5},
		`false,"verdict_obstacle":"partly-unread"`: {Calls: 9, Ended: answered(9), Encrypted: 4},
	} {
		r := oddNamesResult()
		r.Findings, r.Summary.NFS, r.Summary.Everything.Calls = nil, nfs, nfs.Calls
		if got := compactReport(t, r); !strings.Contains(got, `"verdict_possible":`+want) {
			t.Errorf("no %s in %s", want, got)
		}
	}
}

func answered(calls uint64) exchange.Outcomes { return exchange.Outcomes{exchange.Answered: calls} }
