package diagnose_test

import (
	"fmt"
	"testing"
	"time"
)

func TestLookupRepeat(t *testing.T) {
	f := firesOnlyIf(t, "lookup-repeat", func(l lab, miss bool) {
		names := l.listed(120)
		if miss {
			l.server.Change("")
		}
		for _, name := range names {
			l.Lookup(name)
		}
	})
	wantFigures(t, f, 120, 120, 120*time.Millisecond)
	wantText(t, f.Do, "120 of the client's")
}

func TestMissingNames(t *testing.T) {
	f := firesOnlyIf(t, "missing-names", func(l lab, miss bool) {
		for n := range 120 {
			if l.Lookup(fmt.Sprint(n)); miss {
				l.Create(fmt.Sprint(n))
			}
		}
	})
	wantFigures(t, f, 120, 1, 120*time.Millisecond)
}

// rsync checks for the whole tree first. Then it makes each file under a temporary name, and renames it.
func TestChecksBeforeARenameAreNoSearchPath(t *testing.T) {
	f := firesOnlyIf(t, "missing-names", func(l lab, miss bool) {
		for n := range 120 {
			l.Lookup(fmt.Sprint(n))
		}
		for n := range 120 {
			temporary, final := fmt.Sprint(".", n), fmt.Sprint("other", n)
			if miss {
				final = fmt.Sprint(n)
			}
			l.Lookup(temporary)
			l.Create(temporary)
			l.Lookup(final)
			l.Rename(temporary, final)
		}
	})
	if f.Calls != 120 {
		t.Errorf("%d misses count, want only the 120 of names that were never made", f.Calls)
	}
}

func TestStaleHandle(t *testing.T) {
	f := firesOnlyIf(t, "stale-handle", func(l lab, miss bool) {
		l.GetAttr(l.listed(1)[0], failing(!miss, stale))
	})
	wantText(t, f.Title, `Stale file handle: the server no longer has "f0"`)
	f = firesOnlyIf(t, "stale-handle", func(l lab, miss bool) {
		for _, name := range l.listed(5) {
			l.GetAttr(name, failing(!miss, stale))
		}
	})
	wantText(t, f.Likely, "fsid")
}
