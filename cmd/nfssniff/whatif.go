package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/render/jsonreport"
	"github.com/nfssniff/nfssniff/internal/render/terminal"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/system/output"
)

func newWhatIfCommand(p *process) *cobra.Command {
	command := &cobra.Command{
		Use:   "whatif [--mount OPTIONS] [--round-trip TIME] [flags] CAPTURE...",
		Short: "Predict the effect of other mount options or another round trip",
		Long: `Replay a capture through a model of the Linux client's caches, under other mount
options. It says how many calls and how much time they would save, and how often
the client would then have used stale data from its cache.

--mount is applied on top of --mounted-with, or else of the defaults. The model
knows actimeo, acregmin, acregmax, acdirmin, acdirmax, ac, noac, cto, nocto and
lookupcache. What it cannot model or judge is named, and left out of the figures.

--round-trip estimates the wait of the same work nearer to the server or farther
from it. The two can be given together.`,
		Example: `  nfssniff whatif --mount actimeo=60 nfs.pcap
  nfssniff whatif --round-trip 4ms nfs.pcap
  nfssniff whatif --mount nocto,actimeo=600 --client 192.0.2.11 nfs.pcap
  nfssniff whatif --mounted-with noac --mount actimeo=1 --format json nfs.pcap`,
	}
	var changes []string
	command.Flags().StringArrayVar(&changes, "mount", nil, "the mount `options` to try, such as nocto,actimeo=60")
	var trip roundTrip
	command.Flags().Var(&trip, "round-trip", "the network's round-trip time to try, such as 4ms")
	o := newOptions(p, command)
	o.top = number{least: 1, most: maxTop}
	command.Flags().Var(&o.top, "top", "how many of the files with stale answers to list (default 10)")
	o.addWidthFlag()
	o.addReadFlag()
	command.RunE = func(_ *cobra.Command, args []string) error {
		mounts, err := o.mounts()
		if err != nil {
			return err
		}
		change := strings.Join(changes, ",")
		switch {
		case len(changes) > 0:
			err = mounts.Check(change)
		case trip.value == nil:
			return errors.New("say what to try: --mount OPTIONS, --round-trip TIME, or both")
		}
		if err != nil {
			return fmt.Errorf("--mount: %w", err)
		}
		return o.deliverCaptures(args, o.predict(change, trip.value))
	}
	return command
}

func (o *options) predict(change string, trip *time.Duration) producer {
	return func(ctx context.Context, job pipeline.Job, target *output.Target) (*analyze.Result, error) {
		result, prediction, err := pipeline.WhatIf(ctx, job, change, trip, o.top.value)
		if err != nil {
			return nil, err
		}
		switch r := report.New(result); {
		case o.outputFormat() == formatJSON:
			err = jsonreport.WhatIf(target, r, r.WhatIf(prediction))
		case r.Selected > 0 || r.Filter == "": // If a filter left no call, a warning says so.
			err = terminal.WhatIf(target, r, r.WhatIf(prediction), o.style(target))
		}
		return result, err
	}
}
