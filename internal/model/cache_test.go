package model_test

import (
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

// statAfter looks a file up, and sends a GETATTR after each pause in seconds. A
// negative pause also has another client change the file.
func statAfter(pauses ...time.Duration) func(lab) {
	return func(l lab) {
		l.server.AddFile("f", 1)
		l.Lookup("f")
		for _, seconds := range pauses {
			if l.Sleep(seconds.Abs() * time.Second); seconds < 0 {
				l.server.Change("f")
			}
			l.GetAttr("f")
		}
	}
}

func walks(times int, names ...string) func(lab) {
	return func(l lab) {
		l.server.AddFile("d/f", 1)
		l.Lookup("d")
		l.Lookup("d/f")
		for range times {
			for _, name := range names {
				l.GetAttr(name)
			}
		}
	}
}

func TestGetAttrCauses(t *testing.T) {
	runScenarios(t, decode.KindGetAttr, func(ev *told) string {
		switch {
		case ev.Is(event.Changed):
			return ev.Cause.String() + "!"
		case ev.Is(event.Likely):
			return ev.Cause.String() + "?"
		}
		return ev.Cause.String() + "."
	}, []scenario{
		{"the timeout doubles", "", "expired. open. expired. open.", statAfter(4, 4, 7, 11)},
		{"an early refresh does not double it", "", "open. open. expired.", statAfter(2, 2, 4)},
		{"a change resets it", "", "expired. open! expired.", statAfter(4, -1, 4)},
		{"it stops at acregmax", "acregmax=5", "expired. expired. expired.", statAfter(4, 6, 6)},
		{"actimeo", "actimeo=600", "open. open.", statAfter(4, 400)},
		{"nocto has no opens", "nocto", ".", statAfter(1)},
		{"noac", "noac", "uncached.", statAfter(1)},
		{"a file never seen", "", "expired?", func(l lab) {
			l.server.AddFile("f", 1)
			l.GetAttr("f")
		}},
		{"directories last longer, and listings refresh", "", "open. open. expired.", func(l lab) {
			l.server.AddFile("f", 1)
			l.ReadDirPlus("")
			l.GetAttr("f")
			l.Sleep(10 * time.Second)
			l.GetAttr("")
			l.GetAttr("f")
		}},
		{"the client's own write is no change", "", "open.", func(l lab) {
			l.Create("f")
			l.stableWrite(0)
			l.GetAttr("f")
		}},
		{"each client has its own cache", "", "expired?", func(l lab) {
			l.Create("f")
			l.server.Attach("192.0.2.12").GetAttr("f")
		}},
	})
}

func TestUncachedIsToldFromOpens(t *testing.T) {
	for name, test := range map[string]struct {
		play func(lab)
		want event.Cause
	}{
		"each directory twice, then the file": {walks(50, "", "", "d", "d", "d/f"), event.Uncached},
		"one file":                            {walks(50, "d/f"), event.Open},
		"one directory":                       {walks(50, "d"), event.Open},
		"a listing and a file":                {walks(50, "d", "d/f"), event.Open},
	} {
		l := newLab()
		test.play(l)
		for _, ev := range run(t, l.Source(), mounted(t, "")).events {
			if ev.Kind == decode.KindGetAttr && ev.Cause != test.want {
				t.Fatalf("%s: frame %d is %s, want %s", name, ev.Frame, ev.Cause, test.want)
			}
		}
	}
}
