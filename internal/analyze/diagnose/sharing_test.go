package diagnose_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

func TestCacheInvalidation(t *testing.T) {
	f := firesOnlyIf(t, "cache-invalidation", func(l lab, miss bool) {
		l.server.AddFile("state", 1<<20)
		l.Lookup("state")
		for n := range uint64(26) {
			l.server.Change("state")
			l.GetAttr("state")
			if miss { // following a file that grows
				l.Read("state", n*8192, 8192)
			} else {
				l.Read("state", 0, 8192)
			}
		}
	})
	wantFigures(t, f, 25, 1, 25*time.Millisecond)
}

func TestLockWaitLastsUntilTheGrantAndNamesTheHolder(t *testing.T) {
	const nlm, lock, unlock, grantedMsg, granted, denied, blocked = 100021, 2, 4, 10, 0, 1, 3
	f := firesOnlyIf(t, "lock-wait", func(l lab, miss bool) {
		wholeFile := wiretest.XDR("host", l.server.Handle(l.listed(1)[0]), "owner", 1, uint64(0), uint64(0))
		holder, waiter := l.TCP("192.0.2.12:700", "192.0.2.1:4045"), l.TCP("192.0.2.11:700", "192.0.2.1:4045")
		holder.Call(nlm, 4, lock, wiretest.XDR("", true, true, wholeFile), wiretest.XDR("", granted))
		if miss { // it only tries, and goes away
			waiter.Call(nlm, 4, lock, wiretest.XDR("", false, true, wholeFile), wiretest.XDR("", denied))
		} else {
			waiter.Call(nlm, 4, lock, wiretest.XDR("", true, true, wholeFile), wiretest.XDR("", blocked))
		}
		l.Sleep(2 * time.Second)
		holder.Call(nlm, 4, unlock, wiretest.XDR("", wholeFile), wiretest.XDR("", granted))
		if !miss {
			l.TCP("192.0.2.1:701", "192.0.2.11:4045").Call(nlm, 4, grantedMsg, wiretest.XDR("", true, wholeFile), nil)
		}
		l.Sleep(time.Second)
		l.GetAttr("")
	})
	wantFigures(t, f, 1, 1, 2*time.Second)
	wantText(t, f.Client.String()+" "+f.Seen, "192.0.2.11 1 lock request")
	wantText(t, f.Seen, "held by 192.0.2.12")
}

func TestCacheInvalidationNamesTheWriterOnlyIfItsChangeWasTheLast(t *testing.T) {
	write := func(other *wiretest.Client) { other.Write("state", 0, 10, wiretest.FileSync) }
	for name, test := range map[string]struct {
		change func(l lab, other *wiretest.Client)
		named  bool
	}{
		"another client writes": {func(_ lab, other *wiretest.Client) { write(other) }, true},
		"the server writes after it": {func(l lab, other *wiretest.Client) {
			write(other)
			l.server.Change("state")
		}, false},
		"and it has seen that too": {func(l lab, other *wiretest.Client) {
			write(other)
			l.Sleep(10 * time.Second)
			l.server.Change("state")
			other.GetAttr("state")
		}, false},
	} {
		l := newLab()
		other := l.server.Mount("192.0.2.12")
		l.server.AddFile("state", 1<<20)
		l.Lookup("state")
		for range 26 {
			test.change(l, other)
			l.GetAttr("state")
			l.Read("state", 0, 8192)
		}
		wantOtherClient(t, name, l, "cache-invalidation", test.named)
	}
}

func TestAStaleFileNamesWhoRemovedIt(t *testing.T) {
	for name, test := range map[string]struct {
		change func(other *wiretest.Client)
		named  bool
	}{
		"removed": {func(other *wiretest.Client) { other.Remove("data") }, true},
		"replaced": {func(other *wiretest.Client) {
			other.Create("new")
			other.Rename("new", "data")
		}, true},
		"only written": {func(other *wiretest.Client) { other.Write("data", 0, 10, wiretest.FileSync) }, false},
	} {
		l := newLab()
		l.server.AddFile("data", 1<<20)
		l.Lookup("data")
		handle := l.server.Handle("data")
		test.change(l.server.Mount("192.0.2.12"))
		const nfs, read, write, stale = 100003, 6, 7, 70
		l.Call(nfs, 3, read, wiretest.XDR(handle, uint64(0), 10), wiretest.XDR(stale, false))
		l.Call(nfs, 3, write, wiretest.XDR(handle, uint64(0), 4, 0, "data"), wiretest.XDR(stale, false, false))
		wantOtherClient(t, name, l, "stale-handle", test.named)
		wantOtherClient(t, name, l, "write-error", test.named)
	}
}

// wantOtherClient checks whether a kind of finding names 192.0.2.12 in what was seen and in its cure.
func wantOtherClient(t *testing.T, name string, l lab, kind string, named bool) {
	t.Helper()
	all := findings(t, l.Source())
	at := slices.IndexFunc(all, func(f report.Finding) bool { return f.Kind == kind })
	if at < 0 {
		t.Fatalf("%s: no %s among %+v", name, kind, all)
	}
	for _, text := range []string{all[at].Seen, all[at].Do} {
		if strings.Contains(text, "192.0.2.12") != named {
			t.Errorf("%s: %s says %q", name, kind, text)
		}
	}
}
