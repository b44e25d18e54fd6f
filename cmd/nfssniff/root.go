package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/hbollon/go-edlib"
	"github.com/spf13/cobra"

	"github.com/nfssniff/nfssniff/internal/capture/tcpdump"
)

// otherWords are what a user who knows other tools may type for a command.
var otherWords = map[string][]string{
	"report":   {"analyze", "analyse", "diagnose", "read", "show", "stats", "summary", "why"},
	"timeline": {"files", "history", "story"},
	"calls":    {"dump", "export", "list", "ls", "trace"},
	"diff":     {"compare"},
	"whatif":   {"predict", "simulate"},
	"live":     {"capture", "listen", "metrics", "monitor", "record", "sniff", "top", "watch"},
	"run":      {"exec", "profile"},
	"scrub":    {"anonymise", "anonymize", "redact", "sanitize"},
	"demo":     {"example", "sample"},
}

// newRootCommand is report under another name, with the other commands below it.
func newRootCommand(p *process) *cobra.Command {
	root := newReportCommand(p)
	root.Use = "nfssniff [flags] CAPTURE..."
	root.Long = `nfssniff answers "why is NFS slow?" from a packet capture.

With no command, it runs report. A capture is a pcap or pcapng file, plain or
compressed, or - for standard input. Several captures are merged by time.

The exit status is 0 if there is a result, 1 if the input cannot be read or
holds no NFS, and 2 if the command line is wrong.`
	root.Example = `  # See two reports on captures that are built in.
  nfssniff demo

  # Record the slow job, stop with Ctrl-C, and ask why it was slow.
  ` + tcpdump.ToFile + `
  nfssniff nfs.pcap

  # On a client, ask why one command is slow, or watch the traffic now.
  sudo nfssniff run -- tar xf linux.tar
  sudo nfssniff live

  # Follow one file, list the slow calls, or predict what an option would save.
  nfssniff timeline --file close.dat nfs.pcap
  nfssniff calls --slower-than 100ms nfs.pcap
  nfssniff whatif --mount actimeo=60 nfs.pcap

  # Make a page for a ticket, or a copy of the capture without file contents.
  nfssniff -o report.html nfs.pcap
  nfssniff scrub nfs.pcap -o vendor.pcapng`
	root.Args = rejectMistypedCommand
	root.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault) // It completes captures too, and not only commands.
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SuggestionsMinimumDistance = 2
	root.AddCommand(newReportCommand(p), newTimelineCommand(p), newCallsCommand(p), newDiffCommand(p), newWhatIfCommand(p), newLiveCommand(p), newRunCommand(p), newScrubCommand(p), newNamesCommand(p), newDemoCommand(p), newVersionCommand(), newManPageCommand())
	root.Version = programVersion()
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	root.Flags().Bool("version", false, "print the version and commit") // cobra's own would take -v, which tcpdump's users type for more detail.
	addCobraCommands(root, p)
	for _, command := range root.Commands() {
		command.SuggestFor = otherWords[command.Name()]
	}
	root.SetHelpFunc(p.showHelp)
	return root
}

// addCobraCommands adds help and completion now, rather than as cobra runs, to give them examples.
func addCobraCommands(root *cobra.Command, p *process) {
	root.SetOut(p.stdout) // Completion keeps the writer that it finds here.
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	examples := map[string]string{
		"help": `  nfssniff help
  nfssniff help timeline`,
		"completion": `  nfssniff completion bash > ~/.local/share/bash-completion/completions/nfssniff
  nfssniff completion zsh > "${fpath[1]}/_nfssniff"
  nfssniff completion fish > ~/.config/fish/completions/nfssniff.fish
  nfssniff completion powershell | Out-String | Invoke-Expression`,
	}
	for _, command := range root.Commands() {
		command.Example = cmp.Or(command.Example, examples[command.Name()])
		rejectUnknownWords(command)
		for _, shell := range command.Commands() {
			shell.Long = "" // Cobra's own advice is too wide for a terminal, and the example says the same.
			for line := range strings.SplitSeq(command.Example, "\n") {
				if strings.Contains(line, shell.CommandPath()) {
					shell.Example = line
				}
			}
		}
	}
}

// rejectUnknownWords makes a mistyped topic or shell wrong usage. Cobra would print
// help and succeed, and a redirection would save that as the completion script.
func rejectUnknownWords(command *cobra.Command) {
	among := func(parent *cobra.Command, noun string) cobra.PositionalArgs {
		return func(_ *cobra.Command, args []string) error {
			if found, _, _ := parent.Find(args); len(args) > 0 && found == parent {
				return fmt.Errorf("there is no %s %q: want one of %s", noun, args[0], strings.Join(commandNames(parent), ", "))
			}
			return nil
		}
	}
	switch command.Name() {
	case "help":
		command.Args = among(command.Root(), "command")
	case "completion":
		command.Args = among(command, "shell")
		command.RunE = func(*cobra.Command, []string) error { return command.Help() } // Without this, cobra would not check Args.
	}
}

func commandNames(parent *cobra.Command) []string {
	var names []string
	for _, command := range visibleCommands(parent) {
		names = append(names, command.Name())
	}
	return names
}

// rejectMistypedCommand tells `nfssniff timelin a.pcap` from a capture that is missing.
func rejectMistypedCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 || args[0] == "" || strings.ContainsAny(args[0], `./\`) || args[0] == "-" {
		return nil
	}
	if _, err := os.Lstat(args[0]); err == nil || isStrayTime(args[0]) { // That has a message of its own.
		return nil
	}
	similar := root.SuggestionsFor(args[0])
	if strings.EqualFold(args[0], "help") || edlib.OSADamerauLevenshteinDistance(args[0], "help") == 1 { // Cobra never suggests it.
		similar = []string{"help"}
	}
	if len(similar) > 0 {
		return fmt.Errorf("%q is neither a command nor a file; did you mean %s?", args[0], strings.Join(similar, " or "))
	}
	commands := strings.Join(commandNames(root), ", ")
	if len(args) == 1 { // It may as well be a capture that is missing, which has another exit status.
		return failure{fmt.Errorf("%s is neither a command nor a file; the commands are %s", args[0], commands)}
	}
	return fmt.Errorf("%q is neither a command nor a file; the commands are %s", args[0], commands)
}
