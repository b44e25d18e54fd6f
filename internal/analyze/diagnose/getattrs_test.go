package diagnose_test

import (
	"testing"
	"time"
)

// check sends a GETATTR for each file, after changing it elsewhere if asked to.
func (l lab) check(names []string, change bool) {
	for _, name := range names {
		if change {
			l.server.Change(name)
		}
		l.GetAttr(name)
	}
}

func TestGetAttrSweep(t *testing.T) {
	f := firesOnlyIf(t, "getattr-sweep", func(l lab, miss bool) {
		names := l.listed(120)
		l.Sleep(20 * time.Second)
		l.check(names, miss)
	})
	wantFigures(t, f, 120, 120, 120*time.Millisecond)
	wantText(t, f.Do, "acregmin=30")
	wantText(t, f.Do, "120 of the client's")
}

func TestGetAttrReopen(t *testing.T) {
	f := firesOnlyIf(t, "getattr-reopen", func(l lab, miss bool) {
		names := l.listed(20)
		for range 6 {
			l.check(names, miss)
		}
	})
	wantFigures(t, f, 120, 20, 120*time.Millisecond)
}

func TestGetAttrUncached(t *testing.T) {
	f := firesOnlyIf(t, "getattr-uncached", func(l lab, miss bool) {
		walk := append([]string{"", ""}, l.listed(1)...)
		if miss {
			walk = walk[1:]
		}
		for range 40 {
			l.check(walk, false)
		}
	})
	wantFigures(t, f, 120, 2, 120*time.Millisecond)
}
