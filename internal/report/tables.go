package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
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
	parties := partiesOf(&list.Total.Budget)
	heading := []string{"RUN", "START", "WALL"}
	for i, party := range append(parties, OwnTime) {
		heading = append(heading, string("=+"[min(i, 1)])+" "+strings.ToUpper(partyLabels[party]))
	}
	rows := [][]string{append(heading, "CALLS", "MOSTLY")}
	shown, rest := list.Longest(listedRuns), list.Total.Wait
	for _, run := range shown {
		what := mostly(&run.Work)
		if len(r.Summary.Clients) > 1 {
			what = ClientName(run.Client) + ": " + what
		}
		rest -= run.Wait
		row := []string{strconv.Itoa(run.Number), fmt.Sprintf("%.2f", units.Seconds(run.From-r.Origin)), units.Duration(run.Wall)}
		for _, party := range parties {
			row = append(row, units.Duration(run.Budget[party]))
		}
		rows = append(rows, append(row, units.Duration(run.Own()), units.Count(run.Calls), what))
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

// partiesOf lists the parties that have any of some waits.
func partiesOf(budgets ...*event.Budget) (parties []event.Party) {
	for party := range event.Parties {
		if slices.ContainsFunc(budgets, func(b *event.Budget) bool { return b[party] > 0 }) {
			parties = append(parties, party)
		}
	}
	return parties
}

func mostly(w *runs.Work) string {
	if w.Wait == 0 {
		return "no wait"
	}
	step := w.Ranked()[0]
	what := step.String()
	if step == event.StepList && w.Listed > 0 {
		what += " " + units.Plural(w.Listed, "directory")
	}
	return fmt.Sprintf("%s (%s), %s", what, units.Percent(w.Steps[step].Wait, w.Wait), pace(w.InFlight()))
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

// keyWords has a key's heading, its noun, and the name of the row that lacks it.
var keyWords = map[summary.Key]struct{ heading, noun, unknown string }{
	summary.PerClient:  {"CLIENT", "client", "other hosts"},
	summary.PerUID:     {"UID", "user", "no uid"},
	summary.PerDir:     {"DIRECTORY", "directory", "no known directory"},
	summary.PerFile:    {"FILE", "file", "no known file"},
	summary.PerProc:    {"PROCEDURE", "procedure", "no call"},
	summary.PerProcess: {"PROCESS", "process", "no known process"},
	summary.PerSyscall: {"SYSTEM CALL", "system call", "no known system call"},
	summary.PerCgroup:  {"CGROUP", "cgroup", "no known cgroup"},
	summary.PerServer:  {"SERVER", "server", "other hosts"},
	summary.PerExport:  {"EXPORT", "export", "no known export"},
}

// breakdownTable is the table of --by. The figure that ranks the rows comes first, with its share.
func breakdownTable(r *analyze.Result) Table {
	b := r.Breakdown
	if b == nil {
		return Table{}
	}
	row := func(name string, figures []string, share, errors, mostly string) []string {
		return slices.Concat([]string{name, figures[b.Sort], share}, figures[:b.Sort], figures[b.Sort+1:], []string{errors, mostly})
	}
	rows := [][]string{row(keyWords[b.Key].heading, []string{"WAIT", "CALLS", "BYTES"}, "SHARE", "ERRORS", "MOSTLY")}
	for _, c := range b.Rows {
		rows = append(rows, row(consumerName(r, b.Key, c), []string{
			summary.ByWait:  units.OrDash(c.Wait > 0, units.Duration(c.Wait)),
			summary.ByCalls: units.Count(c.Calls),
			summary.ByBytes: units.OrDash(c.Read+c.Written > 0, units.Bytes(c.Read+c.Written)),
		},
			units.OrDash(c.Cost(b.Sort) > 0, units.Percent(c.Cost(b.Sort), b.All.Cost(b.Sort))),
			units.OrDash(c.Errors > 0, units.Count(c.Errors)),
			Works[c.Mostly].Label+" "+units.Percent(int64(c.MostlyShare*1e9), 1e9)))
	}
	return Table{rows, consumersLeftOut(b)}
}

func consumerName(r *analyze.Result, key summary.Key, c summary.Consumer) string {
	switch {
	case !c.Known:
		return "(" + keyWords[key].unknown + ")"
	case key == summary.PerClient:
		return ClientName(c.Client)
	case key == summary.PerUID:
		return strconv.FormatUint(uint64(c.UID), 10)
	case key == summary.PerProc:
		return programName(c.Program, c.Version) + " " + c.Proc.String()
	case key == summary.PerProcess:
		return ProcessIn(c.Caller.Command, c.Caller.PID, c.Caller.Kernel, c.Caller.Cgroup)
	case key == summary.PerSyscall:
		return cmp.Or(c.Caller.Syscall, "(kernel threads)")
	case key == summary.PerCgroup:
		return cmp.Or(containerName(c.Caller.Cgroup), c.Caller.Cgroup)
	case key == summary.PerServer:
		return HostName(c.Share.Server)
	case key == summary.PerExport && c.Share.HasFSID:
		return fmt.Sprintf("%s (file system %x)", HostName(c.Share.Server), c.Share.FSID)
	case key == summary.PerExport:
		return HostName(c.Share.Server) + ":" + c.Share.Path
	}
	return ShortPath(r.Summary, c.File)
}

func consumersLeftOut(b *summary.Breakdown) []string {
	rest, noun := b.LeftOut, keyWords[b.Key].noun
	if b.RowsLeftOut == 0 && b.PastLimit == 0 {
		return nil
	}
	who := units.Plural(b.RowsLeftOut, "more "+noun)
	if b.PastLimit > 0 {
		who += ", and others past the table's limit"
	}
	return []string{fmt.Sprintf("%s and %s: %s, %s, %s, %s (see --top)", Ellipsis, who, units.Plural(rest.Calls, "call"),
		units.Duration(rest.Wait), units.Bytes(rest.Read+rest.Written), units.Plural(rest.Errors, "error"))}
}

func programName(program decode.Program, version event.Version) string {
	return fmt.Sprintf("%s v%s", strings.ToUpper(program.String()), version)
}

// procedureTable names a program only in its first row.
func procedureTable(sum *summary.Summary) Table {
	if len(sum.Procedures) == 0 {
		return Table{}
	}
	rows := [][]string{{"PROGRAM", "PROCEDURE", "CALLS", "SHARE", "ERRORS", "BYTES", "WAIT", "P50", "P99", "MAX"}}
	previous := ""
	for _, p := range sum.Procedures {
		latency := func(nanos int64) string { return units.OrDash(p.Timed > 0, units.Duration(nanos)) }
		program := programName(p.Program, p.Version)
		row := []string{
			program, p.Proc.String(), units.Count(p.Calls), units.Percent(p.Calls, p.ProgramCalls), units.OrDash(p.Errors > 0, units.Count(p.Errors)),
			units.Bytes(p.Traffic), units.OrDash(p.Wait > 0, units.Duration(p.Wait)), latency(p.P50), latency(p.P99), latency(p.Max),
		}
		if program == previous {
			row[0] = ""
		}
		rows, previous = append(rows, row), program
	}
	var notes phrases
	notes.add(sum.UnlistedCalls > 0, fmt.Sprintf("%s and %s of other procedures", Ellipsis, units.Plural(sum.UnlistedCalls, "call")))
	notes.add(sum.Everything.Calls > sum.NFS.Calls, fmt.Sprintf("%s in all, %s of them NFS", units.Plural(sum.Everything.Calls, "call"), units.Count(sum.NFS.Calls)))
	return Table{rows, notes}
}
