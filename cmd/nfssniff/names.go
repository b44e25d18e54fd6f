package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/names/namelist"
	"github.com/nfssniff/nfssniff/internal/names/walk"
	"github.com/nfssniff/nfssniff/internal/system/interrupt"
	"github.com/nfssniff/nfssniff/internal/system/output"
)

func newNamesCommand(p *process) *cobra.Command {
	command := &cobra.Command{
		Use:   "names [flags] SERVER:/EXPORT",
		Short: "List an export's file handles and paths, for --names",
		Long: `List an export's file handles and paths, for --names.

A client that has already looked its files up asks about them by handle alone,
so a capture shows no names. This command reads every directory of the export
over NFSv3 and changes nothing. No other command contacts a server.

Most servers accept calls only from ports below 1024, which only root may use,
so it usually needs sudo.`,
		Example: `  nfssniff names filer:/home > home.names
  nfssniff --names home.names nfs.pcap
  sudo nfssniff names --uid 1000 --gid 1000 filer:/home/ann -o ann.names
  nfssniff names --port 2049 --mount-port 20048 '[2001:db8::1]:/data' > d.names`,
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	var options walk.Options
	var path string
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVarP(&path, "output", "o", "", "write the list to this `file`")
	flags.IntVar(&options.Rate, "rate", 500, "send at most this many `calls` a second; 0 means no limit")
	flags.DurationVar(&options.Timeout, "timeout", 10*time.Second, "how long to wait for each answer")
	flags.Uint16Var(&options.Port, "port", 0, "the server's NFS `port` (default from its portmapper)")
	flags.Uint16Var(&options.MountPort, "mount-port", 0, "the server's MOUNT `port` (default from its portmapper)")
	flags.Uint32Var(&options.UID, "uid", 0, "read as this user `number` (default your own)")
	flags.Uint32Var(&options.GID, "gid", 0, "read as this group `number` (default your own)")
	command.RunE = func(_ *cobra.Command, args []string) (err error) {
		switch {
		case len(args) != 1:
			return errors.New("name one export, as SERVER:/EXPORT")
		case options.Rate < 0:
			return errors.New("--rate cannot be negative")
		case options.Timeout <= 0:
			return errors.New("--timeout must be more than 0")
		}
		options.Host, options.Export, err = walk.ParseTarget(args[0])
		if err != nil {
			return err
		}
		if err := spareOriginals(path); err != nil {
			return err
		}
		if !flags.Changed("uid") {
			options.UID = uint32(os.Getuid())
		}
		if !flags.Changed("gid") {
			options.GID = uint32(os.Getgid())
		}
		ctx, stop := interrupt.Context(command.Context())
		defer stop()
		err = p.writeNames(ctx, options, path)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil && path != "" && path != "-":
			err = notWritten(path)
		case ctx.Err() != nil:
			err = errors.New("interrupted, so the list was not finished")
		}
		return failure{fmt.Errorf("%s: %w", args[0], err)}
	}
	return command
}

func (p *process) writeNames(ctx context.Context, options walk.Options, path string) error {
	target, err := output.Open(path, p.stdout)
	if err != nil {
		return err
	}
	defer target.Discard()
	export, err := walk.Mount(ctx, options)
	if err != nil {
		return err
	}
	defer export.Close(ctx)
	list := namelist.NewWriter(target, export.Addresses)
	counter := p.nameCounter(target)
	stats, err := export.Walk(ctx, func(handle []byte, inode uint64, path string) error {
		_ = counter.Add(1) // A count that cannot be drawn is no loss.
		return list.Add(handle, inode, path)
	})
	_ = counter.Finish()
	if err != nil {
		return err
	}
	if err := list.Finish(); err != nil {
		return err
	}
	if err := target.Commit(); err != nil {
		return err
	}
	p.sayWalked(stats)
	return nil
}

// nameCounter shows progress on a terminal, unless it would run into the list.
func (p *process) nameCounter(target *output.Target) *progressbar.ProgressBar {
	return progressbar.NewOptions(-1,
		progressbar.OptionSetVisibility(output.IsTerminal(p.stderr) && p.getenv("TERM") != "dumb" && target.IsRegular()),
		progressbar.OptionSetWriter(p.stderr),
		progressbar.OptionSetDescription("listing names"),
		progressbar.OptionShowCount(),
		progressbar.OptionShowTotalBytes(false),
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionThrottle(progressEvery),
		progressbar.OptionClearOnFinish(),
	)
}

func (p *process) sayWalked(stats walk.Stats) {
	p.say("listed %s", units.Plural(stats.Names, "name"))
	if skipped := stats.Directories; skipped.Count > 0 {
		p.say("warning: unreadable directories skipped: %s; the first was %v", units.Count(skipped.Count), skipped.First)
	}
	if skipped := stats.Files; skipped.Count > 0 {
		p.say("warning: unreadable files skipped: %s; the first was %v", units.Count(skipped.Count), skipped.First)
	}
}
