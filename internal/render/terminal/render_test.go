package terminal

import (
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
	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

var (
	oddNames   = []string{"a.c", "two\nlines", "\x1b[2Jwipe", "caf\xe9", "\u202egpj.exe", "e\u0301", "日本語", strings.Repeat("長い", 90)}
	colorCodes = regexp.MustCompile("\x1b\\[[0-9;]+m")
)

// oddResult has an odd name in every place that can hold one.
func oddResult() *analyze.Result {
	odd, host := strings.Join(oddNames, " "), event.Client{Addr: netip.MustParseAddr("2001:db8:1234:5678:9abc:def0:1234:5678")}
	group := summary.Group{
		Totals: summary.Totals{Files: 1_234_567, Wait: 5e9, Calls: 123_456_789, Written: 1 << 40},
		Lane:   summary.Lane{{From: 0, To: 10e9, Wait: 5e9, Glyph: summary.SyncWrite}},
	}
	sum := &summary.Summary{
		To: 10e9, Clients: []summary.Host{{Client: host, Addresses: []netip.Addr{host.Addr}}}, Servers: []summary.Host{{Client: host, Addresses: []netip.Addr{host.Addr}}}, Exports: []string{odd},
		NFS:        summary.Tally{Calls: 9, Ended: exchange.Outcomes{exchange.Answered: 9}, TCP: 9},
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
	r := &analyze.Result{
		Inputs: []string{odd}, Filter: odd, Mount: mount.Default(), Summary: sum,
		Findings: []diagnose.Finding{{
			Kind: "stale-handle", Files: 1, Examples: []diagnose.Example{{Path: odd}},
			Diagnosis: diagnose.Diagnosis{Evidence: diagnose.StaleHandle{}},
		}},
	}
	r.Capture.Warnings = []string{odd}
	return r
}

type writer func(io.Writer, *report.Report, Style) error

func show(t *testing.T, write writer, result *analyze.Result, style Style) string {
	t.Helper()
	r, odd := report.New(result), strings.Join(oddNames, " ")
	for _, entry := range r.Entries {
		for i := range entry.Details {
			entry.Details[i].Text += odd // Any sentence of a finding may hold a name.
		}
	}
	var out strings.Builder
	if err := write(&out, r, style); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestNoMoreClientsWaitThanThereAre(t *testing.T) {
	result := oddResult()
	result.Summary.Everything.Lane = summary.Lane{{From: 0, To: 10e9, Wait: 13e9}}
	if out := show(t, Report, result, Style{Width: 200}); !strings.Contains(out, "a full bar █ is waiting 100% of the time") {
		t.Errorf("one client has the scale of several:\n%s", out)
	}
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
		previous := ""
		for line := range strings.SplitSeq(show(t, Report, oddResult(), Style{Width: columns}), "\n") {
			overview := strings.HasPrefix(previous, "WHEN") // It has an axis of its own.
			previous = line
			if at := strings.Index(line, "SSSSS"); at >= 0 && width(line) == columns && strings.HasSuffix(line, "S") && !overview {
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
	for want, change := range map[string]func(*analyze.Result){
		"Nothing stands out. If the work was slow, NFS is not why: the client waited for it only 0.40 s out\nof 10.0 s": func(r *analyze.Result) {
			r.Runs.Total.Wait, r.Runs.Total.Wall = 4e8, 10e9
		},
		"the client waited 5.00 s for NFS (50%)":              func(*analyze.Result) {},
		"nfssniff names SERVER:/EXPORT":                       func(*analyze.Result) {},
		"There is no verdict, since the capture has no reply": func(r *analyze.Result) { r.Summary.NFS.Ended[exchange.Answered] = 0 },
		"There is no verdict, since no call was selected":     func(r *analyze.Result) { r.Summary = &summary.Summary{} },
		"! 3 packets dropped while capturing\n":               func(r *analyze.Result) { r.Capture.Dropped = 3 },
		"! 9 NFSv2 calls counted and timed, but not decoded\n\nThere is no verdict": func(r *analyze.Result) {
			r.Summary.NFS.Undecoded, r.Summary.Procedures[0].Version.Major = 9, 2
		},
		"! 9 calls encrypted by krb5p\n\nThere is no verdict, since most of these calls are encrypted": func(r *analyze.Result) { r.Summary.NFS.Encrypted = 9 },
		"There is no verdict, since 2 calls cannot be read. The other 7 waited little":                 func(r *analyze.Result) { r.Summary.NFS.Encrypted = 2 },
		"but not\nNFSv4's operations, files": func(r *analyze.Result) {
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
	for room, want := range map[int]string{22: path, 21: "src/…/scheduler.c", 16: "…/scheduler.c", 12: "scheduler.c", 9: "sch…ler.c"} {
		if got := newScreen(Style{}).shorten(path, room); got != want {
			t.Errorf("in %d columns: %q, want %q", room, got, want)
		}
	}
}

func TestWrapKeepsFiguresWithUnits(t *testing.T) {
	if got := fmt.Sprintf("%q", Wrap("it took 14 ms, abcdefghijklm", 10)); got != `["it took" "14 ms," "abcdefghij" "klm"]` {
		t.Error(got)
	}
}

func TestALineTooLongGoesOnInTheNext(t *testing.T) {
	s := newScreen(Style{Width: minWidth})
	got := s.lines(func() { s.line(text{s: "Findings in the last 18 s"}, text{s: "   +1 more (f shows them)"}) })
	if want := []string{"Findings in the last 18 s", "+1 more (f shows them)"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestLanesHaveFewLettersAndALegendForEach(t *testing.T) {
	var used [summary.Glyphs]bool
	for glyph := range used {
		used[glyph] = true
	}
	labels := map[string]string{}
	for _, item := range report.Legend(&used) {
		labels[item.Letters] = item.Label
	}
	const letters, signs = 9, 3
	if len(labels) != letters+signs {
		t.Errorf("the legend is %v", labels)
	}
	for glyph, words := range report.Glyphs {
		if words.Label == "" || labels[words.Letter] != words.Label {
			t.Errorf("glyph %d is %+v, and the legend says %q", glyph, words, labels[words.Letter])
		}
	}
}

func TestEveryLetterHasAnInkOfItsOwn(t *testing.T) {
	letters := map[ink]string{}
	for glyph := range summary.Glyphs {
		in, letter := inkOf(glyph), report.Glyphs[glyph].Letter
		if letters[in] != "" && letters[in] != letter {
			t.Errorf("%s and %s have one ink", letters[in], letter)
		}
		letters[in] = letter
	}
}
