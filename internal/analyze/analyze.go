// Package analyze turns events into figures and findings. Its packages are the
// accumulators, each of which keeps within a bound. It yields no words.
package analyze

import (
	"iter"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// Reading is what the stages before the analysis know of the whole input, whatever the filter.
type Reading struct {
	Origin  int64 // the first packet or heartbeat, in nanoseconds since the Unix epoch
	Capture capture.Stats
	Health  exchange.Health
	Losses  event.Losses
}

// Moment is an analysis of a stream between two batches. It is valid until the next.
type Moment struct {
	Reading
	Now    int64 // the latest packet or heartbeat
	Recent func() Recent
	// Held yields the selected calls that no sink has had yet, each with whether it has ended. Hindsight may
	// yet change such a call's cause and wait. The pointer must not be kept.
	Held iter.Seq2[*event.Call, bool]
	// Outages go on now, or have ended in the last minute. Findings has each only some time after its end.
	Outages []event.Outage
	Catalog event.Catalog
}

// Result is all that one analysis found.
type Result struct {
	Reading
	Inputs []string // as the user named them
	// TimeWarning tells of a doubtful --from or --to. Unlike the capture's warnings, it leaves the report complete.
	TimeWarning string
	// Interrupted says that a file was not read to its end. For a stream, that is the usual way to end.
	Interrupted bool

	Mounts     *mount.Settings
	MountCalls diagnose.MountCalls // of the selected calls
	Mount      mount.Options       // those of the most calls
	MountGiven bool                // Mount came from the user or the client, and is not the default.
	Filter     string              // as the user typed it, or "" if there is none
	Partial    bool                // The filter may hide calls between those that it selects.
	Selected   uint64              // the calls that passed the filter, of any program

	// Totals are the client's own, if the capture was taken on one. Its Command is nil if a filter chose other processes.
	note.Totals
	Syscalls   *summary.Breakdown // of that command, or nil if its calls were not traced
	Attributed uint64             // the calls that have a process, whatever the filter
	Bystanders uint64             // the calls that are left out as those of other processes

	Summary  *summary.Summary
	Runs     runs.List
	Findings []diagnose.Finding // ranked
	// WaitMatters says that some client's wait is enough to be why its work was slow.
	WaitMatters bool
	Ledger      diagnose.Ledger
	Breakdown   *summary.Breakdown // nil unless the view has a key

	// FilesOf returns the files of some of the Findings.
	FilesOf func(diagnose.Group) map[event.FileID]bool
}

// Empty reports whether there is nothing to show. An outage needs no call.
func (r *Result) Empty() bool { return r.Selected == 0 && len(r.Findings) == 0 }

// MountUse is one of several settings, with the selected calls that were made under it.
type MountUse struct {
	*mount.Setting
	Calls uint64
}

// MountUses lists the settings in use, the busiest first, if several mounts were given.
func (r *Result) MountUses() (uses []MountUse) {
	for _, id := range r.MountCalls.Ranked() {
		if id != 0 {
			uses = append(uses, MountUse{r.Mounts.At(id), r.MountCalls[id]})
		}
	}
	return uses
}

// Options say what an Analysis keeps.
type Options struct {
	Mounts  *mount.Settings // those of the model
	Summary summary.Options
	Runs    runs.Options
}

// Analysis is the event.Sink that every report is made from. It takes calls and outages
// without asking the catalog, so it can do that on a goroutine of its own.
type Analysis struct {
	catalog   event.Catalog
	collector *summary.Collector
	runs      *runs.Collector
	doctor    *diagnose.Doctor
	ledger    diagnose.Ledger
	calls     uint64
	mounts    *mount.Settings
	byMount   diagnose.MountCalls
}

// New returns an empty analysis.
func New(catalog event.Catalog, options Options) *Analysis {
	return &Analysis{
		catalog: catalog, collector: summary.New(catalog, options.Summary),
		runs: runs.New(options.Runs), doctor: diagnose.New(catalog, options.Mounts), mounts: options.Mounts,
	}
}

// Call implements event.Sink.
func (a *Analysis) Call(c *event.Call) {
	a.calls++
	a.byMount.Add(c)
	a.collector.Call(c)
	a.runs.Call(c)
	a.doctor.Call(c)
	a.ledger.Add(c)
}

// Outage implements event.Sink.
func (a *Analysis) Outage(o *event.Outage) { event.Sinks{a.collector, a.runs, a.doctor}.Outage(o) }

// Fold implements event.Sink.
func (a *Analysis) Fold(f *event.Folding) {
	event.Sinks{a.collector, a.runs, a.doctor}.Fold(f)
}

// Cost is the figure by which a file ranks so far.
func (a *Analysis) Cost(file event.FileID, order summary.Order) uint64 {
	return a.collector.Cost(file, order)
}

// Findings are those so far.
func (a *Analysis) Findings() []diagnose.Finding { return a.doctor.Findings() }

// Fill puts the figures so far into r.
func (a *Analysis) Fill(r *Result, view summary.View) {
	r.Selected, r.Ledger = a.calls, a.ledger
	busiest := a.mounts.At(a.byMount.Ranked()[0])
	r.MountCalls, r.Mount, r.MountGiven = a.byMount, busiest.Options, busiest.Given()
	r.Summary, r.Runs = a.collector.Summarize(view), a.runs.List(a.catalog.Client)
	if r.timedWhole() { // It also worked before, between and after its runs.
		r.Runs.Total.Wall = max(r.Runs.Total.Wall, r.Command.Wall)
	}
	r.Findings, r.FilesOf = a.doctor.Findings(), a.doctor.Files
	r.WaitMatters = a.doctor.WaitMatters()
}
