package diagnose_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/testkit/modeltest"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func sampleFinding(t *testing.T, name, kind string) report.Finding {
	t.Helper()
	all := findings(t, modeltest.Sample(t, name))
	at := slices.IndexFunc(all, func(f report.Finding) bool { return f.Kind == kind })
	if at < 0 {
		t.Fatalf("%s has no %s", name, kind)
	}
	return all[at]
}

func TestVersion4FindingsSayWhatWasSeen(t *testing.T) {
	for _, want := range []struct {
		name, kind   string
		calls, files uint64
		text         string
	}{
		{"v42-untar-du", "close-flush", 177, 150, "A CLOSE call followed each"},
		{"v3-untar-du", "close-flush", 177, 150, "The writing stopped after each"},
		{"v42-untar-du", "getattr-sweep", 300, 300, "nothing had changed"},
		{"v42-open-cto", "getattr-reopen", 300, 30, "nocto and actimeo do not save an OPEN"},
		{"v42-two-clients", "retransmits", 9, 9, "another client (most recently 192.0.2.11)"},
		{"v42-two-clients", "lock-wait", 3, 1, "held by 192.0.2.11"},
		{"v40-two-clients", "cache-invalidation", 8, 8, "(its delegation) 8 times"},
		{"v42-restart", "server-restart", 11, 1, "put off 3 calls for 0.32 s, saying that it had just started (GRACE)"},
	} {
		f := sampleFinding(t, want.name, want.kind)
		if f.Calls != want.calls || f.Files != want.files {
			t.Errorf("%s, %s: %d calls on %d files, want %d on %d", want.name, want.kind, f.Calls, f.Files, want.calls, want.files)
		}
		wantText(t, f.Seen+f.Do, want.text)
	}
}

// blocked is how long the kernel says that the system calls behind a procedure took.
func blocked(t *testing.T, name, proc string, least time.Duration) (total time.Duration) {
	t.Helper()
	counted := map[int64]bool{}
	for _, rpc := range sample.Truth(t, name) {
		if strings.HasPrefix(rpc.Proc, proc) && rpc.Duration >= least && !counted[rpc.Start] {
			counted[rpc.Start] = true
			total += rpc.Duration
		}
	}
	return total
}

func TestVersion4WaitsAgreeWithTheKernel(t *testing.T) {
	for _, c := range []struct{ name, kind, proc string }{
		{"v42-restart", "server-restart", "OPEN"},
		{"v42-two-clients", "retransmits", "OPEN"},
		{"v42-two-clients", "lock-wait", "LOCK"},
	} {
		got, want := time.Duration(sampleFinding(t, c.name, c.kind).Cost), blocked(t, c.name, c.proc, 100*time.Millisecond)
		if (got - want).Abs() > want/10 {
			t.Errorf("%s, %s: costs %v, but the callers were blocked for %v", c.name, c.kind, got, want)
		}
	}
}

func TestGraceAloneShowsARestart(t *testing.T) {
	const grace = 10013
	f := firesOnlyIf(t, "server-restart", func(l lab, miss bool) {
		name := l.listed(1)[0]
		if !miss {
			l.Read(name, 0, 100, wiretest.Status(grace))
		}
		l.Sleep(8 * time.Second)
		l.Read(name, 0, 100)
	})
	wantFigures(t, f, 1, 1, 8*time.Second)
	wantText(t, f.Do, "shorter grace period")
}

func TestTriesForOneLockAreOneWait(t *testing.T) {
	const nlm, lock, granted, denied = 100021, 2, 0, 1
	l := newLab()
	request := wiretest.XDR("", true, true, wiretest.XDR("host", l.server.Handle(l.listed(1)[0]), "owner", 1, uint64(0), uint64(0)))
	waiter := l.TCP("192.0.2.11:700", "192.0.2.1:4045")
	for _, pause := range []time.Duration{1, 2, 4} {
		waiter.Call(nlm, 4, lock, request, wiretest.XDR("", denied))
		l.Sleep(pause * time.Second)
	}
	waiter.Call(nlm, 4, lock, request, wiretest.XDR("", granted))
	f := findings(t, l.Source())[0]
	wantText(t, f.Seen, "1 lock request had to wait for 7.00 s")
	wantText(t, f.Seen, "(DENIED) 3 times")
}

func TestNoctoIsPredictedToSpareNoOpen(t *testing.T) {
	count := func(name, proc string) (n uint64) {
		for _, rpc := range sample.Truth(t, name) {
			if strings.HasPrefix(rpc.Proc, proc) && rpc.Syscall != "mount" {
				n++
			}
		}
		return n
	}
	const change = "nocto,actimeo=600"
	options := model.Options{Alternatives: diagnose.Alternatives(change)}
	predictor := modeltest.Run(t, modeltest.Sample(t, "v42-open-cto"), options, func(c event.Catalog) *diagnose.Predictor { return diagnose.NewPredictor(c, nil) })
	p, err := predictor.Predict(mountedWith(""), change, 1)
	if err != nil {
		t.Fatal(err)
	}
	if want := count("v42-open-cto", "GETATTR") - count("v42-open-nocto", "GETATTR"); p.Calls != want {
		t.Errorf("predicted %d calls fewer, but the re-run made %d fewer", p.Calls, want)
	}
	if opens := count("v42-open-nocto", "OPEN"); opens != 300 {
		t.Errorf("the re-run made %d OPENs", opens)
	}
	words := report.NewWhatIf(p)
	wantText(t, strings.Join(words.Remaining, " "), "300 OPENs and 300 CLOSEs")
	wantText(t, strings.Join(words.Unjudged, " "), "granted a delegation")
}
