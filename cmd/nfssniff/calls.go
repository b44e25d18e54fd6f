package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/render/calllist"
	"github.com/nfssniff/nfssniff/internal/system/output"
)

func newCallsCommand(p *process) *cobra.Command {
	command := &cobra.Command{
		Use:   "calls [flags] CAPTURE...",
		Short: "List each call with its reply",
		Long: `List each call with its reply, in the order sent.

TIME is in seconds from the first packet, and FRAME is the packet in which
Wireshark shows the call. CAUSE says why the client sent it, and ends in ? if
that is a guess. PATH is the name that the file had when the call was sent, and
is what --file matches.

An NFSv4 call is shown by its main operation, which is what --proc matches.
--ops adds the list of all its operations.

JSON, CSV and Parquet have the same columns, with the time as a date, so the
rows of many captures can be queried together.`,
		Example: `  nfssniff calls nfs.pcap | less
  nfssniff calls --slower-than 100ms nfs.pcap
  nfssniff calls --errors --uid 1000 nfs.pcap
  nfssniff calls --proc WRITE,COMMIT --file '*.dat' nfs.pcap
  nfssniff calls --ops --proc OPEN,CLOSE nfs.pcap
  nfssniff calls --format json nfs.pcap | jq -r .path | sort | uniq -c
  nfssniff calls --errors -o errors.csv nfs.pcap
  nfssniff calls -o monday.parquet nfs.pcap`,
	}
	o := newOptions(p, command, formatCSV, formatParquet)
	flags := command.Flags()
	flags.StringVar(&o.filter.SlowerThan, "slower-than", "", "only calls that waited for a reply longer than this `duration`, such as 10ms")
	flags.BoolVar(&o.filter.Errors, "errors", false, "only calls that failed or were never answered")
	ops := flags.Bool("ops", false, "list every operation of an NFSv4 call; the other formats always do")
	o.addWidthFlag()
	flags.Lookup("width").Usage = "continue a row on the next line after this many columns (default the terminal's width; in a pipe or a file, every row is one line)"
	o.addReadFlag()
	command.RunE = func(_ *cobra.Command, args []string) error {
		if o.outputFormat() == formatParquet && output.LeadsToTerminal(o.output, o.stdout) {
			return errors.New("a terminal cannot show Parquet; add -o calls.parquet, or redirect the output")
		}
		return o.deliverCaptures(args, func(ctx context.Context, job pipeline.Job, target *output.Target) (*analyze.Result, error) {
			return o.listCalls(ctx, job, target, *ops)
		})
	}
	return command
}

func (o *options) listCalls(ctx context.Context, job pipeline.Job, target *output.Target, ops bool) (*analyze.Result, error) {
	if !target.IsRegular() {
		job.Reading = nil // A bar would run into the rows.
	}
	switch o.outputFormat() {
	case formatJSON:
		return pipeline.Calls(ctx, job, calllist.NewJSON(target))
	case formatCSV:
		return pipeline.Calls(ctx, job, calllist.NewCSV(target))
	case formatParquet:
		return pipeline.Calls(ctx, job, calllist.NewParquet(target))
	}
	style := o.style(target)
	if o.width.value == 0 && !output.LeadsToTerminal(o.output, o.stdout) {
		style.Width = 0 // Tools such as grep need a row to be one line.
	}
	return pipeline.Calls(ctx, job, calllist.NewText(target, calllist.Style{Color: style.Color, ASCII: style.ASCII, Ops: ops, Width: style.Width}))
}
