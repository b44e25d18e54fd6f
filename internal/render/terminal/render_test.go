package terminal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/netip"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/report"
)

var (
	oddNames   = []string{"a.c", "two\nlines", "\x1b[2Jwipe", "caf\xe9", "\u202egpj.exe", "e\u0301", "日本語", strings.Repeat("長い", 90)}
	colorCodes = regexp.MustCompile("\x1b\\[[0-9;]+m")
)

// oddResult has an odd name in every place that can hold one.
func oddResult() *report.Report {
	odd, host := strings.Join(oddNames, " "), netip.MustParseAddr("2001:db8:1234:5678:9abc:def0:1234:5678")
	group := summary.Group{
		Totals: summary.Totals{Files: 1_234_567, Wait: 5e9, Calls: 123_456_789, Written: 1 << 40},
		Lane:   summary.Lane{{From: 0, To: 10e9, Wait: 5e9, Glyph: summary.SyncWrite}},
	}
	sum := &summary.Summary{
		To: 10e9, Clients: []summary.Host{{Addr: host}}, Servers: []summary.Host{{Addr: host}}, Exports: []string{odd},
		NFS:        summary.Tally{Calls: 9, Answered: 9, TCP: 9},
		Procedures: []summary.Procedure{{Program: decode.NFS, Version: event.Version{Major: 3}, Calls: 123_456_789, ProgramCalls: 123_456_789}},
		Everything: group, Rest: group, LeftOut: group.Totals, ManyFiles: true,
	}
	for _, name := range oddNames {
		sum.Files = append(sum.Files, summary.File{Group: group, Path: name, Inode: 812})
	}
	sum.Directories = sum.Files
	rows := []summary.Row{{Calls: 126, Kind: decode.KindWrite, Bytes: 8e6, EndOffset: 8e6}, {Calls: 1}}
	sum.Stories = []summary.Story{{
		File: summary.File{Path: odd}, To: 10e9, Last: 20e9, Zoomed: true, Lane: group.Lane, Peak: 17, Clients: 2,
		Scenes: []summary.Scene{{Kind: summary.Buffering}, {Kind: summary.Flushing, Client: host, Cause: event.Close, Rows: rows}},
	}}
	sum.Histories = slices.Values([]*summary.History{
		{Path: []byte("caf\xe9\n"), Flushes: []summary.Flush{{Time: 1_700_000_000_000_000_001, Took: 5e8, Cause: event.Close}}},
	})
	r := &report.Report{
		Inputs: []string{odd}, Filter: odd, Mount: mount.Default(), Summary: sum,
		Findings: []diagnose.Finding{{Kind: "sync-writes", Title: odd, Seen: odd, Likely: odd, Do: odd, Risk: odd}},
	}
	r.Capture.Warnings = []string{odd}
	return r
}

type writer func(io.Writer, *report.Report, Style) error

func show(t *testing.T, write writer, r *report.Report, style Style) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out, r, style); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestScreensFitAndStayText(t *testing.T) {
	for _, write := range []writer{Report, Timeline} {
		for columns := minWidth; columns <= 200; columns += 5 {
			for _, ascii := range []bool{false, true} {
				out := show(t, write, oddResult(), Style{Width: columns, ASCII: ascii})
				for line := range strings.SplitSeq(out, "\n") {
					unsafe := func(r rune) bool { return !unicode.IsGraphic(r) || r == utf8.RuneError || ascii && r > '~' }
					if width(line) > columns || strings.ContainsFunc(line, unsafe) || strings.HasSuffix(line, " ") {
						t.Fatalf("at width %d, ASCII %v: %q", columns, ascii, line)
					}
				}
				colored := show(t, write, oddResult(), Style{Width: columns, ASCII: ascii, Color: true})
				if colored == out || colorCodes.ReplaceAllString(colored, "") != out {
					t.Fatalf("at width %d, colour is missing or changes the text:\n%s", columns, colored)
				}
			}
		}
	}
}

func TestOddNamesKeepLanesInLine(t *testing.T) {
	for columns := minWidth; columns <= 120; columns++ {
		starts := map[int]int{}
		for line := range strings.SplitSeq(show(t, Report, oddResult(), Style{Width: columns}), "\n") {
			if at := strings.Index(line, "SSSSS"); at >= 0 && width(line) == columns && strings.HasSuffix(line, "S") {
				starts[width(line[:at])]++
			}
		}
		for _, lanes := range starts {
			if lanes != len(oddNames)+1 {
				t.Fatalf("at width %d, lanes start at %v", columns, starts)
			}
		}
		if len(starts) == 0 {
			t.Fatalf("no lanes at width %d", columns)
		}
	}
}

func TestReportSaysWhatItKnows(t *testing.T) {
	for want, change := range map[string]func(*report.Report){
		"Nothing stands out.\nThe client waited 5.00 s of 10.0 s (50%)": func(*report.Report) {},
		"nfssniff names SERVER:/EXPORT":                                 func(*report.Report) {},
		"No verdict: the capture has no reply":                          func(r *report.Report) { r.Summary.NFS.Answered = 0 },
		"No verdict: no call was selected":                              func(r *report.Report) { r.Summary = &summary.Summary{} },
		"! 3 packets dropped while capturing\n":                         func(r *report.Report) { r.Capture.Dropped = 3 },
		"! 9 NFSv2 calls counted and timed, but not decoded\n\nNo verdict": func(r *report.Report) {
			r.Summary.NFS.Undecoded, r.Summary.Procedures[0].Version.Major = 9, 2
		},
		"! 9 calls encrypted by krb5p\n\nNo verdict: most of these calls are encrypted": func(r *report.Report) { r.Summary.NFS.Encrypted = 9 },
		"No verdict on 2 calls that cannot be read, and no finding in the other 7":      func(r *report.Report) { r.Summary.NFS.Encrypted = 2 },
		"but not NFSv4's operations, files": func(r *report.Report) {
			r.Summary.NFS.Encrypted, r.Summary.Procedures[0].Version.Major = 9, 4
		},
	} {
		r := oddResult()
		r.Findings, r.Capture.Warnings = nil, nil
		change(r)
		if out := show(t, Report, r, Style{}); !strings.Contains(out, want) {
			t.Errorf("no %q in:\n%s", want, out)
		}
	}
}

func TestEveryEvictionIsShown(t *testing.T) {
	for i := range reflect.TypeOf(oddResult().Health.Evicted).NumField() {
		r := oddResult()
		evicted := reflect.ValueOf(&r.Health.Evicted).Elem()
		evicted.Field(i).SetUint(4321)
		if !strings.Contains(show(t, Report, r, Style{}), "4,321") {
			t.Errorf("the report hides evicted %s", evicted.Type().Field(i).Name)
		}
	}
}

func TestRulerMarksFallInTheirColumns(t *testing.T) {
	for want, a := range map[string]axis{
		"|0 s      |10       |20": {from: 0, to: 30e9, columns: 30},
		"     |14.8 s   |14.9":    {origin: 1e9, from: 15_745e6, to: 15_985e6, columns: 24},
	} {
		if got := a.ruler(); got != want {
			t.Errorf("ruler is %q, want %q", got, want)
		}
	}
}

func TestRulerSkipsNoMark(t *testing.T) {
	for columns := 20; columns < 150; columns++ {
		ruler := axis{from: 14_726e6, to: 15_372e6, columns: columns}.ruler()
		var gaps []int
		for _, label := range strings.Split(ruler, "|")[1:] {
			gaps = append(gaps, len(label))
		}
		if gaps = gaps[:len(gaps)-1]; len(gaps) > 0 && slices.Max(gaps)-slices.Min(gaps) > 1 {
			t.Errorf("uneven marks in %q", ruler)
		}
	}
}

func TestShorten(t *testing.T) {
	const path = "src/kernel/scheduler.c"
	for room, want := range map[int]string{22: path, 21: "…/kernel/scheduler.c", 19: "…/scheduler.c", 12: "scheduler.c", 9: "sch…ler.c"} {
		if got := newScreen(Style{}).shorten(path, room); got != want {
			t.Errorf("in %d columns: %q, want %q", room, got, want)
		}
	}
}

func TestWrapKeepsFiguresWithUnits(t *testing.T) {
	if got := fmt.Sprintf("%q", wrap("it took 14 ms, abcdefghijklm", 10)); got != `["it took" "14 ms," "abcdefghij" "klm"]` {
		t.Error(got)
	}
}

func TestReportJSON(t *testing.T) {
	var out bytes.Buffer
	if err := ReportJSON(&out, oddResult()); err != nil {
		t.Fatal(err)
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, out.Bytes()); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`{"schema":1,`, `"nfs_calls":9`, `"runs":[]`, `"kind":"sync-writes","client":null`, `"wait":5.0`,
		`"p50":null`, `"dropped_packets":null`, `"path":"caf\\xe9"`, `"path":"\u202egpj.exe"`,
	} {
		if !strings.Contains(compact.String(), want) {
			t.Errorf("no %s in %s", want, &compact)
		}
	}
}

func TestTimelineJSON(t *testing.T) {
	var out strings.Builder
	if err := TimelineJSON(&out, oddResult()); err != nil {
		t.Fatal(err)
	}
	const want = `{"path":"caf\\xe9\n","server":null,"inode":null,"directory":false,"wait":0.0,"calls":0,` +
		`"read_bytes":0,"written_bytes":0,"getattrs":{"expired":0,"open":0,"uncached":0,"other":0},` +
		`"flushes":[{"cause":"close","close_seen":false,"time":1700000000.000000001,"seconds":0.5,"writes":0,"commits":0,"bytes":0,"frame":0}],` +
		`"flushes_left_out":0,"folded_files":0}` + "\n"
	if out.String() != want {
		t.Errorf("got  %swant %s", &out, want)
	}
}
