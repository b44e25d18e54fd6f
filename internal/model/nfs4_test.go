package model_test

import (
	"maps"
	"path"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/testkit/modeltest"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func runSample(t *testing.T, name string) *record {
	t.Helper()
	return run(t, modeltest.Sample(t, name), mounted(t, ""))
}

func TestEveryFlushAtCloseIsSeen(t *testing.T) {
	for name, want := range map[string]int{
		"v40-untar-du": 150, "v42-untar-du": 150, "v41-write-kinds": 1, "v42-krb5": 16, "v42-restart": 3, "v3-untar-du": 0,
	} {
		seen := 0
		for _, ev := range runSample(t, name).events {
			if ev.BeginsFlush() && ev.Is(event.CloseSeen) {
				seen++
			}
		}
		if seen != want {
			t.Errorf("%s: %d flushes were seen to end in a CLOSE, want %d", name, seen, want)
		}
	}
}

func TestAMountWalksFromTheRootToItsExport(t *testing.T) {
	export := regexp.MustCompile(`^/export/vol\d+$`)
	// The last two mount three times, and go back to the root after a restart.
	for _, name := range []string{"v40-untar-du", "v42-untar-du", "v42-krb5", "v42-restart"} {
		r := runSample(t, name)
		if got := r.Exports(); len(got) != 1 || !export.MatchString(got[0].Path) {
			t.Errorf("%s: exports %v", name, got)
		}
		if name == "v42-krb5" {
			continue // files opened under krb5p are closed in the clear, and have no names
		}
		for _, ev := range r.events {
			if ev.File != 0 && !strings.HasPrefix(ev.path, "/") || ev.Is(event.Repeated) {
				t.Fatalf("%s: frame %d has the path %q and marks %b", name, ev.Frame, ev.path, ev.Marks)
			}
		}
	}
}

func TestPathsFollowRenamesAsInVersion3(t *testing.T) {
	written := func(name string) string {
		return runSample(t, name).describe(decode.KindWrite, func(ev *told) string {
			return strings.SplitN(ev.path, "/", 4)[3] // below /export/volNN
		})
	}
	got, want := written("v42-namespace"), written("namespace")
	if got != want || !strings.HasPrefix(got, "draft/sub/report.tmp final/sub/report.txt ") {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestAPostponedWriteAndItsRetryAreOneFlush(t *testing.T) {
	l := newLab()
	l.Create("f")
	l.Write("f", 0, 100, wiretest.FileSync, wiretest.Status(uint32(decode.Jukebox)))
	l.Sleep(time.Second)
	l.Write("f", 0, 100, wiretest.FileSync)
	cause := func(ev *told) string { return ev.Cause.String() }
	if got := run(t, l.Source(), mounted(t, "")).describe(decode.KindWrite, cause); got != "close close" {
		t.Errorf("the causes are %q", got)
	}
}

func TestOnlyAnotherClientsWritesAreChanges(t *testing.T) {
	for name, want := range map[string]string{
		"v40-untar-du": "", "v42-untar-du": "", "v41-write-kinds": "", "v42-krb5": "",
		"v42-namespace":   "vol65", // the server itself removes a directory in it
		"v42-two-clients": "state1.db state2.db state3.db state4.db state5.db state6.db state7.db state8.db",
	} {
		var changed []string
		for _, ev := range runSample(t, name).events {
			if ev.Is(event.Changed) {
				changed = append(changed, path.Base(ev.path))
			}
		}
		if got := strings.Join(changed, " "); got != want {
			t.Errorf("%s: changed %q, want %q", name, got, want)
		}
	}
}

func TestDelaysAndDenialsNameTheOtherClient(t *testing.T) {
	r, got := runSample(t, "v42-two-clients"), map[decode.Status]int{}
	for _, ev := range r.events {
		if !ev.Status.Failed() {
			continue
		}
		got[ev.Status]++
		if holder := r.Host(ev.Holder).String(); holder != "192.0.2.11" || ev.Until <= ev.End || ev.File == ev.Dir {
			t.Errorf("frame %d: held by %s, for %d ns after the reply", ev.Frame, holder, ev.Until-ev.End)
		}
	}
	if want := map[decode.Status]int{decode.Jukebox: 9, decode.Denied: 3}; !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
