package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// newRootCommand is report under another name, with the other commands below it.
func newRootCommand(p *process) *cobra.Command {
	root := newReportCommand(p)
	root.Use = "nfssniff [flags] CAPTURE..."
	root.Long = `nfssniff answers "why is NFS slow?" from a packet capture.

With no command, it runs report. A capture is a pcap or pcapng file, plain or
compressed, or - for standard input. Several are merged by time.

Exit status: 0 for a result, 1 for unreadable input or no NFS, 2 for wrong usage.`
	root.Example = `  nfssniff demo                                      two reports on built-in captures
  sudo nfssniff run -- tar xf linux.tar              on a client: why was this command slow?
  sudo nfssniff live                                 watch it now; -i eth0 alone does too
  sudo tcpdump -i any -s 0 -w nfs.pcap port 2049     record the slow job, then Ctrl-C
  nfssniff nfs.pcap                                  why was it slow?
  nfssniff -o report.html nfs.pcap                   a page to attach to a ticket
  nfssniff timeline --file close.dat nfs.pcap        one file's story
  nfssniff whatif --mount actimeo=60 nfs.pcap        what would this option save?
  nfssniff calls --slower-than 100ms nfs.pcap        the slow calls
  nfssniff scrub nfs.pcap -o vendor.pcapng           a copy without file contents`
	root.Args = rejectMistypedCommand
	root.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault) // It completes captures too, and not only commands.
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SuggestionsMinimumDistance = 2
	root.AddCommand(newReportCommand(p), newTimelineCommand(p), newCallsCommand(p), newDiffCommand(p), newWhatIfCommand(p), newLiveCommand(p), newRunCommand(p), newScrubCommand(p), newNamesCommand(p), newDemoCommand(p), newManPageCommand())
	root.Version = programVersion()
	root.SetVersionTemplate("{{.Name}} {{.Version}}\n")
	root.Flags().Bool("version", false, "print the version and commit") // cobra's own would take -v, which tcpdump's users type for more detail.
	addCobraCommands(root, p)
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
	if similar := root.SuggestionsFor(args[0]); len(similar) > 0 {
		return fmt.Errorf("%q is neither a command nor a file; did you mean %s?", args[0], strings.Join(similar, " or "))
	}
	if len(args) == 1 {
		return nil
	}
	return fmt.Errorf("%q is neither a command nor a file; the commands are %s", args[0], strings.Join(commandNames(root), ", "))
}
