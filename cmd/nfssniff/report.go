package main

import (
	"github.com/spf13/cobra"

	"github.com/nfssniff/nfssniff/internal/capture/tcpdump"
	"github.com/nfssniff/nfssniff/internal/render/jsonreport"
	"github.com/nfssniff/nfssniff/internal/render/terminal"
)

var reportScreen = screen{text: terminal.Report, json: jsonreport.Report}

func newReportCommand(p *process) *cobra.Command {
	command := &cobra.Command{
		Use:   "report [flags] CAPTURE...",
		Short: "Say why NFS is slow (the default)",
		Long: `Say why NFS is slow. The report gives a verdict, and findings with what to do
about each. Then come timelines of the files that were waited for longest, a
table of the NFS procedures, and whether the capture missed anything.`,
		Example: `  nfssniff report nfs.pcap
  nfssniff report --client 192.0.2.0/24 --from 10s --to 1m nfs.pcap
  nfssniff report --from 23:50 --to 00:10 night.pcap
  nfssniff report --by client --sort calls server.pcap
  nfssniff report --mounted-with actimeo=60,nocto nfs.pcap
  nfssniff report -o report.html nfs.pcap
  nfssniff report -o report.json nfs.pcap.zst
  ` + tcpdump.ToPipe + ` | nfssniff report -`,
	}
	o := newOptions(p, command, formatHTML)
	o.addReportFlags()
	o.addReadFlag()
	command.RunE = func(_ *cobra.Command, args []string) error {
		return o.deliverCaptures(args, o.show(reportScreen))
	}
	return command
}
