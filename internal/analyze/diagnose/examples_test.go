package diagnose_test

import (
	"fmt"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
)

func TestExamplesAreTheCostliestFiles(t *testing.T) {
	costs := func(file event.FileID, millis int64) step {
		return getattr.got(decode.Stale).on(file).taking(millis * ms)
	}
	live := func(files ...event.FileID) (list []diagnose.Example) {
		for _, file := range files {
			list = append(list, diagnose.Example{File: file, Path: fmt.Sprint("/export/f", file)})
		}
		return list
	}
	five := steps{costs(1, 10), costs(2, 20), costs(3, 30), costs(4, 40), costs(5, 50)}
	for _, c := range []struct {
		says     string
		steps    steps
		want     []diagnose.Example
		mainFile bool
	}{
		{"A file with over half of the cost is the main one.", steps{costs(1, 10), costs(2, 6), costs(2, 5)}, live(2, 1), true},
		{"A file with half of the cost is not.", steps{costs(1, 10), costs(2, 5), costs(2, 5)}, live(1, 2), false},
		{"A file that cost nothing is still named.", steps{costs(1, 0)}, live(1), false},
		{"A sixth file takes the place of the cheapest, but is ranked by its own cost.", steps{five, costs(6, 25)}, live(5, 4, 3, 6, 2), false},
		{"A newcomer has the score of the file that it replaced, so the next does not push it out.", steps{five, costs(6, 15), costs(7, 1)}, live(5, 4, 3, 6, 7), false},
		{"Folded files keep their paths.", steps{costs(1, 2), costs(2, 1), fold(1), fold(2)}, []diagnose.Example{{Path: "/export/f1"}, {Path: "/export/f2"}}, true},
		{"A newcomer does not get the path of a folded file.", steps{five, fold(1), costs(6, 1)}, live(5, 4, 3, 2, 6), false},
		{"Folding a file that has lost its place changes nothing.", steps{five, costs(6, 1), fold(1)}, live(5, 4, 3, 2, 6), false},
	} {
		f := findingOf(t, "stale-handle", c.steps)
		wantEqual(t, c.says, f.Examples, c.want)
		wantEqual(t, c.says, f.MainFile, c.mainFile)
	}
}
