package model_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
)

func TestPathsAreThoseAtTheTimeOfTheCall(t *testing.T) {
	runScenarios(t, decode.KindAccess, func(ev *told) string { return ev.path }, []scenario{
		{"renames of a file and its directory", "", "/export/a/f /export/a/g /export/b/g", func(l lab) {
			l.Mkdir("a")
			l.Create("a/f")
			l.Access("a/f")
			l.Rename("a/f", "a/g")
			l.Access("a/g")
			l.Rename("a", "b")
			l.Access("b/g")
		}},
		{"a link replaces no name until that is removed", "", "/export/f /export/g", func(l lab) {
			l.Create("f")
			l.Link("f", "g")
			l.Access("g")
			l.Remove("f")
			l.Access("g")
		}},
		{"a name learned soon after", "", "/export/f", func(l lab) {
			l.server.AddFile("f", 1)
			l.Access("f")
			l.Sleep(time.Second)
			l.ReadDirPlus("")
		}},
	})
}

func TestColdFilesAreFoldedAndTheirCallsStillCounted(t *testing.T) {
	const files, limit = 400, 100
	l := newLab()
	l.Create("hot")
	for n := range files {
		l.Create(fmt.Sprint("cold", n))
		l.GetAttr("hot")
		l.Sleep(100 * time.Millisecond)
	}
	options := mounted(t, "")
	options.MaxFiles = limit
	r := run(t, l.Source(), options)
	held := 0
	for id := range r.Last() {
		if r.Serial(id+1) != 0 {
			held++
		}
	}
	if held > limit+1 || uint64(held)+r.losses.FoldedFiles != files+2 {
		t.Errorf("%d files held and %d folded, of %d", held, r.losses.FoldedFiles, files+2)
	}
	if slices.Contains(r.folded, "/export/hot") || !slices.Contains(r.folded, "/export/cold0") {
		t.Errorf("folded %v", r.folded)
	}
	n := -1
	for _, ev := range r.events {
		if ev.Kind == decode.KindCreate {
			if want := fmt.Sprint("/export/cold", n); n >= 0 && ev.path != want {
				t.Fatalf("got %s, want %s", ev.path, want)
			}
			n++
		}
	}
	if n != files {
		t.Errorf("%d creates, want %d", n, files)
	}
}

func TestIdleFilesAgeOut(t *testing.T) {
	l := newLab()
	l.Create("old")
	l.Create("busy")
	for range 30 {
		l.Sleep(time.Minute)
		l.GetAttr("busy")
	}
	options := mounted(t, "")
	options.MaxIdle = 10 * time.Minute
	if folded := run(t, l.Source(), options).folded; !slices.Equal(folded, []string{"/export/old"}) {
		t.Errorf("folded %v", folded)
	}
}
