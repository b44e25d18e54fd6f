package main

import (
	"github.com/spf13/cobra"

	"github.com/nfssniff/nfssniff/internal/render/jsonreport"
	"github.com/nfssniff/nfssniff/internal/render/terminal"
)

var timelineScreen = screen{text: terminal.Timeline, json: jsonreport.Timeline, top: 20, jsonFlushes: true}

func newTimelineCommand(p *process) *cobra.Command {
	command := &cobra.Command{
		Use:   "timeline [flags] CAPTURE...",
		Short: "Show what happened to which file, and when",
		Long: `Show what happened to which file, and when. Each of the files that were waited
for longest gets a row of letters along a time axis, which a legend explains.
With --file, it follows that file call by call. JSON has a line for every file.

--file selects a file that had a matching name at any time. A pipe can be read
only once, so there it may miss the calls from before the file got that name.`,
		Example: `  nfssniff timeline nfs.pcap
  nfssniff timeline --top 30 --sort bytes nfs.pcap
  nfssniff timeline --file close.dat nfs.pcap
  nfssniff timeline --file '*.log' --file '!debug.log' --format json nfs.pcap`,
	}
	o := newOptions(p, command)
	o.addScreenFlags()
	o.addReadFlag()
	command.RunE = func(_ *cobra.Command, args []string) error {
		return o.deliverCaptures(args, o.show(timelineScreen))
	}
	return command
}
