package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/capture/demo"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/system/output"
)

var demos = []string{"untar", "du"}

func newDemoCommand(p *process) *cobra.Command {
	command := &cobra.Command{
		Use:   "demo [flags] [untar|du]",
		Short: "Report on a capture built into the program",
		Long: `Report on real traffic built into the program. With no argument, show both:

  untar   unpacking small files, each of which waits for the disk at close
  du      running du again, which asks the server about every file`,
		Example: `  nfssniff demo
  nfssniff demo du --top 20
  nfssniff demo untar -o untar.html
  nfssniff demo untar --format json`,
		ValidArgs: demos,
	}
	o := newOptions(p, command, formatHTML)
	o.addReportFlags()
	command.RunE = func(_ *cobra.Command, names []string) error {
		if len(names) == 0 {
			names = demos
		}
		var inputs []pipeline.Input
		for _, name := range names {
			data, ok := demo.Capture(name)
			if !ok {
				return fmt.Errorf("there is no demo %q: want untar or du", name)
			}
			inputs = append(inputs, pipeline.Memory("demo "+name, data))
		}
		if len(inputs) > 1 && o.outputFormat() == formatText {
			return o.deliver(withHeadings(o.show(reportScreen)), inputs...)
		}
		s := reportScreen
		s.inputs = len(inputs)
		return o.deliver(o.show(s), inputs...)
	}
	return command
}

// withHeadings puts above each report the command that shows it alone.
func withHeadings(produce producer) producer {
	gap := ""
	return func(ctx context.Context, job pipeline.Job, target *output.Target) (*analyze.Result, error) {
		if _, err := fmt.Fprintf(target, "%s==> nfssniff %s <==\n\n", gap, job.Input); err != nil {
			return nil, err
		}
		gap = "\n\n"
		return produce(ctx, job, target)
	}
}
