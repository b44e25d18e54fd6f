package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/pipeline"
)

const (
	// ListedRuns is how many of the longest runs a report lists.
	ListedRuns  = 7
	listedSteps = 4
)

func (s *screen) runs(r *pipeline.Result) {
	t := s.runTable(r)
	if len(t.Rows) == 0 {
		return
	}
	s.figureTable(t.Rows)
	s.notes(t.Notes)
	s.gap()
}

// runTable lists the longest runs. One run alone says no more than the wait sentence.
func (s *screen) runTable(r *pipeline.Result) Table {
	list := &r.Runs
	if len(list.Runs) < 2 {
		return Table{}
	}
	rows := [][]string{{"RUN", "START", "WALL", "= WAIT", "+ CLIENT", "CALLS", "MOSTLY"}}
	shown, rest := list.Longest(ListedRuns), list.Total.Wait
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
	t := Table{Rows: rows}
	if more := len(list.Runs) + list.Folded - len(shown); more > 0 {
		note := fmt.Sprintf("%s and %s with %s of wait (--format json lists them", s.ellipsis, units.Plural(more, "other run"), units.Duration(rest))
		if list.Folded > 0 {
			note += ", but for the oldest " + units.Count(list.Folded)
		}
		t.Notes = []string{note + ")"}
	}
	return t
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
	if step == model.StepList && w.Listed > 0 {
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

func stepsJSON(w *runs.Work) object {
	o := object{}
	for _, step := range w.Ranked() {
		if wait := w.Steps[step].Wait; wait > 0 {
			o = append(o, field{step.String(), seconds(wait)})
		}
	}
	return o
}

func workJSON(w *runs.Work) object {
	return object{
		{"seconds", seconds(w.Wall)}, {"wait", seconds(w.Wait)}, {"calls", w.Calls},
		{"in_flight", float64(int64(w.InFlight()*100+0.5)) / 100},
		{"created", w.Created}, {"removed", w.Removed}, {"read_bytes", w.Read}, {"written_bytes", w.Written},
		{"steps", stepsJSON(w)},
	}
}

func runJSON(r runs.Run) object {
	return append(object{{"run", r.Number}, {"client", address(r.Client)}, {"time", seconds(r.From)}}, workJSON(&r.Work)...)
}
