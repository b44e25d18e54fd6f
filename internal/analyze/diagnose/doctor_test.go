package diagnose_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/testkit/modeltest"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func defaults() model.Options {
	return model.Options{Alternatives: diagnose.Remedies}
}

func newDoctor(catalog event.Catalog) *diagnose.Doctor { return diagnose.New(catalog, mountedWith("")) }

// mountedWith returns the settings of a text that is a constant of the test.
func mountedWith(text string) *mount.Settings {
	table, err := mount.Parse(text)
	if err != nil {
		panic(err)
	}
	return mount.NewSettings(table)
}

func findings(tb testing.TB, source capture.Source) []report.Finding {
	tb.Helper()
	return report.Describe(modeltest.Run(tb, source, defaults(), newDoctor).Findings())
}

// kindsOf lists some findings by their kinds, and each many-calls by its step in brackets.
func kindsOf(found []diagnose.Finding) string {
	var kinds []string
	for _, f := range found {
		if e, ok := f.Evidence.(diagnose.ManyCalls); ok {
			f.Kind = "(" + e.Step.String() + ")"
		}
		kinds = append(kinds, f.Kind)
	}
	return strings.Join(kinds, " ")
}

func kindsIn(tb testing.TB, source capture.Source) string {
	tb.Helper()
	return kindsOf(modeltest.Run(tb, source, defaults(), newDoctor).Findings())
}

// lab is a capture with one server and one client that has mounted it.
type lab struct {
	*wiretest.Capture
	*wiretest.Client
	server *wiretest.Server
}

func newLab() lab {
	c := wiretest.New()
	server := c.Server("192.0.2.1", "/export")
	return lab{c, server.Mount("192.0.2.11"), server}
}

// listed makes files that the client has seen in a listing.
func (l lab) listed(count int) []string {
	names := make([]string, count)
	for n := range names {
		names[n] = fmt.Sprint("f", n)
		l.server.AddFile(names[n], 1000)
	}
	l.ReadDirPlus("")
	return names
}

// firesOnlyIf plays a scenario twice: it must give the finding, and its near
// miss must not. It returns the finding.
func firesOnlyIf(t *testing.T, kind string, play func(l lab, miss bool)) report.Finding {
	t.Helper()
	var found report.Finding
	for _, miss := range []bool{true, false} {
		l := newLab()
		play(l, miss)
		all := findings(t, l.Source())
		at := slices.IndexFunc(all, func(f report.Finding) bool { return f.Kind == kind })
		if at >= 0 == miss {
			t.Fatalf("%s, with near miss %v, among %+v", kind, miss, all)
		}
		if !miss {
			found = all[at]
		}
	}
	if slices.Contains([]string{found.Title, found.Seen, found.Likely, found.Do, found.Risk, found.Filter}, "") || len(found.Frames) == 0 {
		t.Errorf("incomplete: %+v", found)
	}
	return found
}

func wantFigures(t *testing.T, f report.Finding, calls, files uint64, cost time.Duration) {
	t.Helper()
	if f.Calls != calls || f.Files != files || (time.Duration(f.Cost)-cost).Abs() > cost/100 {
		t.Errorf("%d calls, %d files, %v; want %d, %d, %v", f.Calls, f.Files, time.Duration(f.Cost), calls, files, cost)
	}
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%q lacks %q", got, want)
	}
}

func TestSamplesGiveTheirFindingsInOrder(t *testing.T) {
	for name, want := range map[string]string{
		"healthy": "", "open-nocto": "", "du-actimeo": "",
		"untar-sync": "slow-storage close-flush", "write-kinds": "slow-storage sync-writes close-flush",
		"untar-gnu": "(create) close-flush (set attributes) (set times)",
		"du-all":    "getattr-sweep", "du-warm": "getattr-sweep",
		"open-cto": "getattr-reopen", "open-slow": "getattr-reopen", "stat-noac": "getattr-uncached",
		"du-none": "lookup-repeat", "missing-names": "missing-names", "two-clients": "cache-invalidation close-flush",
		"locks": "lock-wait lock-wait", "server-restart": "server-restart link-full close-flush",
		"lossy":     "(read) (create) close-flush (check access) (set times) packet-loss",
		"namespace": "stale-handle", "disk-full": "write-error", "ipv6-nconnect-any": "(create) close-flush (set times)",
		"v40-untar-du": "slow-storage close-flush getattr-sweep", "v42-untar-du": "slow-storage close-flush getattr-sweep",
		"v41-write-kinds": "sync-writes close-flush", "v42-restart": "server-restart", "v42-krb5": "",
		"v42-open-cto": "getattr-reopen", "v42-open-nocto": "getattr-reopen", "v42-open-delegated": "",
		"v42-two-clients": "lock-wait retransmits", "v42-namespace": "stale-handle",
		"v40-two-clients": "lock-wait retransmits (other) (open and close) (read) cache-invalidation (look up)",
	} {
		if got := kindsIn(t, modeltest.Sample(t, name)); got != want {
			t.Errorf("%s gives %q, want %q", name, got, want)
		}
	}
}

func TestFoldingKeepsTotalsAndNames(t *testing.T) {
	l := newLab()
	for n := range 300 {
		name := fmt.Sprint("f", n)
		l.Create(name)
		l.Write(name, 0, 10, wiretest.FileSync, wiretest.Latency(time.Second/time.Duration(1+100*min(n, 1))))
		l.SetAttr(name)
	}
	options := defaults()
	options.MaxFiles = 50
	f := modeltest.Run(t, l.Source(), options, newDoctor).Findings()[0]
	if f.Files != 300 || f.Examples[0] != (diagnose.Example{Path: "/export/f0"}) {
		t.Errorf("%d files, the worst being %+v", f.Files, f.Examples[0])
	}
}
