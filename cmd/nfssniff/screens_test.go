package main

import (
	"flag"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

var update = flag.Bool("update", false, "rewrite the golden files in testdata")

// The header gives the time by the local clock.
func init() { time.Local = time.UTC }

func TestScreens(t *testing.T) {
	golden, err := filepath.Abs("testdata")
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Dir(sample.Path(t, "healthy"))) // screens may show the capture's name
	for name, line := range map[string]string{
		"report-write-kinds": "write-kinds.pcap.zst",
		"report-untar":       "untar-sync.pcap.zst",
		"report-du":          "du-doubling.pcap.zst",
		"report-healthy":     "healthy.pcap.zst",
		"report-filtered":    "--file *.log --mounted-with actimeo=60 write-kinds.pcap.zst",
		"report-color":       "--color always write-kinds.pcap.zst",
		"report-ascii":       "--ascii --width 80 write-kinds.pcap.zst",
		"report-json":        "--format json write-kinds.pcap.zst",
		"diff-untar":         "diff untar-async.pcap.zst untar-sync.pcap.zst",
		"diff-json":          "diff --format json untar-async.pcap.zst untar-sync.pcap.zst",
		"diff-runs":          "diff --ascii --width 80 --runs 1,2 du-all.pcap.zst",
		"report-by-client":   "--by client two-clients.pcap.zst",
		"report-by-dir":      "--by dir --sort calls --top 3 --width 80 untar-sync.pcap.zst",
		"timeline":           "timeline --sort bytes --top 3 write-kinds.pcap.zst",
		"timeline-file":      "timeline --file close.dat write-kinds.pcap.zst",
		"timeline-names":     "timeline --top 40 namespace.pcap.zst",
		"timeline-json":      "timeline --format json --file *.dat write-kinds.pcap.zst",
		"whatif-stale":       "whatif --mount nocto,actimeo=600 two-clients.pcap.zst",
		"whatif-json":        "whatif --mount nocto,actimeo=600 --format json two-clients.pcap.zst",
		"whatif-mixed":       "whatif --mount actimeo=10,wsize=4096 du-doubling.pcap.zst",
		"whatif-zero":        "whatif --mount actimeo=600 open-cto.pcap.zst",
		"whatif-unjudged":    "whatif --mount actimeo=60 du-warm.pcap.zst",
		"whatif-round-trip":  "whatif --round-trip 4.3ms tickets/far-copy.server.pcap.zst",
		"whatif-both":        "whatif --round-trip 1ms --mount nocto tickets/append-log.pcap.zst",
		"report-far":         "tickets/far-copy.server.pcap.zst",
		"report-link-full":   "--width 80 tickets/link-full.pcap.zst",
		"diff-far":           "diff tickets/near-copy.pcap.zst tickets/far-copy.server.pcap.zst",
		"report-run":         "--top 3 client/run-du.pcapng.zst",
		"report-processes":   "--by process --top 4 client/processes-v3.pcapng.zst",
		"report-by-cgroup":   "--by cgroup --format json --top 2 client/processes-v42.pcapng.zst",
		"report-v42":         "v42-untar-du.pcap.zst",
		"report-versions":    "--top 3 v3-untar-du.pcap.zst v40-untar-du.pcap.zst v42-untar-du.pcap.zst",
		"report-kerberos":    "--top 3 kerberos.pcap.zst",
		"diff-versions":      "diff v3-untar-du.pcap.zst v42-untar-du.pcap.zst",
		"timeline-file-v42":  "timeline --file block_115.h v42-untar-du.pcap.zst",
		"calls-ops":          "calls --ops --file block_115.h v42-untar-du.pcap.zst",
		"calls-names":        "calls namespace.pcap.zst",
		"calls-color":        "calls --color always --errors namespace.pcap.zst",
		"calls-json":         "calls --format json --proc CREATE,RENAME namespace.pcap.zst",
	} {
		t.Run(name, func(t *testing.T) {
			got, path := succeed(t, line), filepath.Join(golden, name+".golden")
			if *update {
				writeFile(t, path, []byte(got))
			}
			want := strings.ReplaceAll(string(readFile(t, path)), "\r\n", "\n")
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("nfssniff %s has changed; if that is right, run go test ./cmd/nfssniff -update\n%s", line, diff)
			}
		})
	}
}

func TestTheOriginalReportsKeepTheirFindingsAndTimelinesOnTheFirstScreen(t *testing.T) {
	const rows = 24
	for sample, finding := range map[string]string{"@untar-sync": "Write bursts at close", "@du-all": "GETATTR storm"} {
		screen := strings.Join(strings.Split(succeed(t, sample), "\n")[:rows], "\n")
		if !strings.Contains(screen, finding) || !strings.Contains(screen, "\n  mostly ") {
			t.Errorf("the first screen of %s is:\n%s", sample, screen)
		}
	}
}

func TestOddNamesStayText(t *testing.T) {
	isControl := func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) }
	isWide := func(r rune) bool { return r > unicode.MaxASCII }
	for _, command := range []string{"report --top 100", "report --top 100 --by file", "report --top 100 --by dir", "timeline --top 100", "timeline --file *", "calls"} {
		if text := succeed(t, command+" @namespace"); !utf8.ValidString(text) || strings.ContainsFunc(text, isControl) {
			t.Errorf("%s wrote a control character or a byte that is not UTF-8", command)
		}
		if strings.ContainsFunc(succeed(t, command+" --ascii @namespace"), isWide) {
			t.Errorf("%s --ascii wrote more than ASCII", command)
		}
	}
}

func TestFlagsOutrankTheEnvironment(t *testing.T) {
	narrow := succeed(t, "timeline --width 70 @healthy")
	if succeed(t, "COLUMNS=70 timeline @healthy") != narrow || succeed(t, "timeline @healthy") == narrow {
		t.Error("COLUMNS does not set the width")
	}
	if succeed(t, "COLUMNS=200 timeline --width 70 @healthy") != narrow {
		t.Error("COLUMNS outranks --width")
	}
	if !strings.Contains(succeed(t, "NO_COLOR=1 timeline --color always @healthy"), "\x1b[") {
		t.Error("NO_COLOR outranks --color")
	}
}
