package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/nfssniff/nfssniff/internal/capture/ring"
	"github.com/nfssniff/nfssniff/internal/capture/tcpdump"
)

const (
	nfsPort, maxPort               = 2049, 65535
	defaultBufferMiB, maxBufferMiB = 64, 2047 // the ring's size must fit in 31 bits
)

// liveOptions holds the flags of live, and of run.
type liveOptions struct {
	*options
	iface                 string
	ports                 []int
	allPorts, promiscuous bool
	buffer                mebibytes
	duration              time.Duration
	write, metrics        string
	noContents            bool
	recording             recording
}

func newLiveCommand(p *process) *cobra.Command {
	command := &cobra.Command{
		Use:   "live [flags]",
		Short: "Watch NFS traffic as it happens, and report at the end",
		Long: `Capture NFS traffic on a client or a server while the problem is happening.

On a terminal, a screen shows rates, findings and the busiest files; press ? for
its keys. Elsewhere, each new finding is a line on standard error. Quitting,
Ctrl-C, SIGTERM, SIGHUP and --duration all end with the full report, on standard
output or in the file of -o. If the terminal has gone, as when ssh drops, the
report is saved as nfssniff-DATE-* in the working directory or else in /tmp.

It captures port 2049 and the portmapper, and follows the ports that MOUNT, NLM,
callbacks and NFS itself turn out to use. It never contacts a server.

On a client, as root, it also names each call's process and system call, and
reads the mounts' options.

Capturing needs Linux, and root or CAP_NET_RAW, which are given up once the
capture is open. A file saved with -w holds the contents of the files that were
read and written, so only its owner can read it. A name that ends in .gz or .zst
is compressed.

With -C and -W it can record for days: the packets go to a series of files, of
which the oldest is deleted. The minutes around each fault, such as a hang, are
saved apart with a report, so that they are not deleted with the rest.`,
		Example: `  nfssniff live                  (as root, or with CAP_NET_RAW)
  sudo nfssniff live -i eth0 --duration 1m -w nfs.pcapng
  sudo nfssniff live --all-ports --server 192.0.2.7 -o report.json
  sudo nfssniff live -w /var/tmp/nfs.pcapng.zst -C 100 -W 10 --no-contents
  sudo nfssniff live --metrics 127.0.0.1:9549
  ` + tcpdump.ToPipe + ` | nfssniff live -r -`,
	}
	l := newLiveOptions(p, command)
	l.recording.addFlags(command.Flags())
	command.Flags().BoolVar(&l.promiscuous, "promiscuous", false, "also capture other hosts' traffic, as on a mirror port; needs -i")
	command.Flags().DurationVar(&l.duration, "duration", 0, "stop after this `time`, such as 30s or 5m")
	command.Flags().StringVar(&l.metrics, "metrics", "", "serve Prometheus metrics at this `address`, such as 127.0.0.1:9549")
	l.addAnalysisFlags()
	l.addReadFlag()
	command.RunE = func(_ *cobra.Command, args []string) error {
		if err := l.check(args); err != nil {
			return err
		}
		return l.run()
	}
	return command
}

// newLiveOptions gives a command the flags that say what to capture.
func newLiveOptions(p *process, command *cobra.Command) *liveOptions {
	l := &liveOptions{options: &options{process: p, command: command}, buffer: defaultBufferMiB}
	flags := command.Flags()
	flags.StringVarP(&l.iface, "interface", "i", ring.Any, "capture on this network `interface`; \"any\" means all of them")
	flags.IntSliceVar(&l.ports, "port", []int{nfsPort}, "capture only these TCP and UDP `ports` (default 2049, 111 and those that NFS turns out to use)")
	flags.Lookup("port").DefValue = "[]" // The usage has the whole default.
	flags.BoolVar(&l.allPorts, "all-ports", false, "capture all IP traffic, which is needed if NFS runs inside a tunnel")
	flags.Var(&l.buffer, "buffer", "the size of the kernel's capture buffer, such as 256M or 1G; raise it if packets are dropped")
	flags.StringVarP(&l.write, "write", "w", "", "also save the packets to this pcapng `file`, which will hold the contents of the files that are read and written")
	flags.BoolVar(&l.noContents, "no-contents", false, "with -w, save only the NFS traffic, with zeros in place of file contents")
	return l
}

// addAnalysisFlags adds those of a report, which help lists after the others.
func (l *liveOptions) addAnalysisFlags() {
	l.options = newOptions(l.process, l.command, formatHTML)
	l.maxFiles.value = liveMaxFiles
	l.command.Flags().Lookup("max-files").DefValue = l.maxFiles.String()
	l.addReportFlags()
}

// withImpliedLive turns tcpdump's usage, `nfssniff -i eth0 -w FILE`, into the live command.
func withImpliedLive(root *cobra.Command, args []string, p *process) []string {
	if named, _, _ := root.Find(args); named != root || len(args) == 0 || !strings.HasPrefix(args[0], "-") {
		return args
	}
	trial := newLiveCommand(p)
	_ = trial.ParseFlags(args) // The real parse reports the error.
	if trial.Flags().Changed("interface") || trial.Flags().Changed("write") {
		return append([]string{"live"}, args...)
	}
	return args
}

func (l *liveOptions) check(args []string) error {
	changed := l.command.Flags().Changed
	for _, name := range []string{"interface", "port", "all-ports", "promiscuous", "buffer"} {
		if changed(name) && len(l.read) > 0 {
			return fmt.Errorf("--%s is for capturing, so it cannot go with -r", name)
		}
	}
	switch {
	case len(args) > 0:
		return fmt.Errorf("live takes only flags, not %q: choose traffic with -i, --port, --client and --server, or read a capture with -r", strings.Join(args, " "))
	case l.allPorts && changed("port"):
		return errors.New("give --port or --all-ports, not both")
	case len(l.ports) == 0 || len(l.ports) > ring.MaxPorts || slices.Min(l.ports) < 1 || slices.Max(l.ports) > maxPort:
		return fmt.Errorf("--port: want up to %d numbers from 1 to %d", ring.MaxPorts, maxPort)
	case l.promiscuous && l.iface == ring.Any:
		return errors.New("--promiscuous needs one interface; name it with -i")
	case changed("duration") && l.duration <= 0:
		return errors.New("--duration: want a time above zero, such as 30s")
	case changed("metrics") && l.metrics == "":
		return errors.New("--metrics: want an address, such as 127.0.0.1:9549")
	}
	return l.checkWrite()
}

func (l *liveOptions) ringOptions() ring.Options {
	o := ring.Options{Interface: l.iface, Promiscuous: l.promiscuous, BufferMiB: int(l.buffer)}
	if !l.allPorts {
		o.Follow = !l.command.Flags().Changed("port")
		for _, port := range l.ports {
			o.Ports = append(o.Ports, uint16(port))
		}
	}
	return o
}
