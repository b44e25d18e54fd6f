package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

const (
	listedRuns  = 7
	listedSteps = 4
)

// addRuns lists the longest runs. One run alone says no more than the wait sentence.
func (r *Report) addRuns() {
	list := &r.Runs
	if len(list.Runs) < 2 {
		return
	}
	rows := [][]string{{"RUN", "START", "WALL", "= WAIT", "+ CLIENT", "CALLS", "MOSTLY"}}
	shown, rest := list.Longest(listedRuns), list.Total.Wait
	for _, run := range shown {
		what := mostly(&run.Work)
		if len(r.Summary.Clients) > 1 {
			what = HostName(run.Client) + ": " + what
		}
		rest -= run.Wait
		rows = append(rows, []string{
			strconv.Itoa(run.Number), fmt.Sprintf("%.2f", units.Seconds(run.From-r.Origin)),
			units.Duration(run.Wall), units.Duration(run.Wait), units.Duration(run.Own()), units.Count(run.Calls), what,
		})
	}
	r.ListedRuns, r.RunTable.Rows = shown, rows
	if more := len(list.Runs) + list.Folded - len(shown); more > 0 {
		note := fmt.Sprintf("%s and %s with %s of wait (--format json lists them", Ellipsis, units.Plural(more, "other run"), units.Duration(rest))
		if list.Folded > 0 {
			note += ", but for the oldest " + units.Count(list.Folded)
		}
		r.RunTable.Notes = []string{note + ")"}
	}
}

func mostly(w *runs.Work) string {
	if w.Wait == 0 {
		return "no wait"
	}
	step, pace := w.Ranked()[0], "one call at a time"
	if n := w.InFlight(); n >= 1.5 {
		pace = fmt.Sprintf("%.1f calls in flight", n)
	}
	what := step.String()
	if step == event.StepList && w.Listed > 0 {
		what += " " + units.Plural(w.Listed, "directory")
	}
	return fmt.Sprintf("%s (%s), %s", what, units.Percent(w.Steps[step].Wait, w.Wait), pace)
}

// stepShares says what the wait went to.
func stepShares(w *runs.Work) string {
	var parts []string
	rest := w.Wait
	for _, step := range w.Ranked() {
		wait := w.Steps[step].Wait
		if len(parts) == listedSteps || wait <= w.Wait/100 {
			break
		}
		parts, rest = append(parts, step.String()+" "+units.Percent(wait, w.Wait)), rest-wait
	}
	if rest > 0 {
		parts = append(parts, "the rest "+units.Percent(rest, w.Wait))
	}
	return strings.Join(parts, ", ")
}
