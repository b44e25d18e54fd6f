package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/compare"
	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/render/htmlreport"
	"github.com/nfssniff/nfssniff/internal/render/jsonreport"
	"github.com/nfssniff/nfssniff/internal/render/terminal"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/system/output"
)

// noSuchRun is wrong usage that shows only once the capture has been read.
type noSuchRun struct{ error }

// differ gathers the two sides of a comparison.
type differ struct {
	*options
	numbers []int // of the runs; none for whole captures
	inputs  int
	sides   []compare.Side
	page    *htmlreport.Page // nil unless the format is HTML
}

func newDiffCommand(p *process) *cobra.Command {
	command := &cobra.Command{
		Use:   "diff [flags] A [B]",
		Short: "Say why one capture or run is slower than another",
		Long: `Compare two captures, or two runs. A run is one stretch of a client's activity
between pauses, and the report's RUN table gives each its number.

The difference in time is divided among the steps of the work, such as creating,
listing and reading. The verdict says whether it comes from more calls, from
slower calls, or from the client's own time between calls.`,
		Example: `  nfssniff diff before.pcap after.pcap
  nfssniff diff -o diff.html before.pcap after.pcap
  nfssniff diff --runs 1,2 nfs.pcap

  # Compare run 2 of the first capture with run 1 of the second.
  nfssniff diff --runs 2,1 before.pcap after.pcap`,
	}
	d := &differ{options: newOptions(p, command, formatHTML)}
	command.Flags().IntSliceVar(&d.numbers, "runs", nil, "compare these two `runs`, such as 1,2")
	d.addWidthFlag()
	d.addReadFlag()
	command.RunE = func(_ *cobra.Command, args []string) error { return d.run(args) }
	return command
}

func (d *differ) run(args []string) error {
	names := slices.Concat(d.read, args)
	d.inputs = len(names)
	switch {
	case len(d.numbers) != 0 && len(d.numbers) != 2:
		return errors.New("--runs takes two run numbers, such as 1,2")
	case d.inputs != 2 && (d.inputs != 1 || len(d.numbers) == 0):
		return errors.New("name two captures, or one with --runs 1,2")
	}
	if _, err := d.captures(args); err != nil {
		return err
	}
	if d.outputFormat() == formatHTML {
		d.page = htmlreport.NewPage(d.inputs, summary.View{})
	}
	var inputs []pipeline.Input
	for _, name := range names {
		inputs = append(inputs, pipeline.Files([]string{name}, d.stdin))
	}
	err := d.deliver(d.produce, inputs...)
	if missing := new(noSuchRun); errors.As(err, missing) {
		return *missing
	}
	return err
}

// produce reads one capture, and writes the comparison after the last.
func (d *differ) produce(ctx context.Context, job pipeline.Job, target *output.Target) (*analyze.Result, error) {
	options := pipeline.ReportOptions{Runs: runs.Options{Detail: true}}
	if d.page != nil {
		options.Observers = append(options.Observers, d.page.Observe)
	}
	result, err := pipeline.Report(ctx, job, options)
	switch {
	case err != nil:
		return nil, err
	case result.Interrupted:
		return nil, fmt.Errorf("%s: interrupted, so nothing was compared", job.Input)
	case report.Incomparable(result) != "":
		d.warn(job.Input, result) // A warning may say why.
		return nil, fmt.Errorf("%s: %s", job.Input, report.Incomparable(result))
	}
	for range 2 / d.inputs {
		if err := d.addSide(job.Input.String(), &result.Runs); err != nil {
			return nil, err
		}
	}
	if d.page != nil {
		d.page.Add(report.New(result))
	}
	if len(d.sides) < 2 {
		return result, nil
	}
	comparison := report.NewDiff(compare.Compare(d.sides[0], d.sides[1]))
	switch d.outputFormat() {
	case formatHTML:
		return result, d.page.WriteDiff(target, comparison)
	case formatJSON:
		return result, jsonreport.Diff(target, comparison)
	}
	return result, terminal.Diff(target, comparison, d.style(target))
}

func (d *differ) addSide(input string, list *runs.List) error {
	at := len(d.sides)
	side := compare.Side{Work: list.Total, Name: "AB"[at : at+1], Input: input, Runs: len(list.Runs) + list.Folded}
	if len(d.numbers) > 0 {
		run, err := list.Find(d.numbers[at])
		if err != nil {
			return noSuchRun{fmt.Errorf("%s: %w", input, err)}
		}
		side.Work, side.Run, side.Runs = run.Work, run.Number, 1
		if d.inputs == 1 {
			side.Name = fmt.Sprint("run ", run.Number)
		}
	}
	d.sides = append(d.sides, side)
	return nil
}
