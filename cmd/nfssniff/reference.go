package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cpuguy83/go-md2man/v2/md2man"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// reference writes the commands' help as Markdown, for docs/commands.md and the man page.
// A flag that several commands have is described once.
type reference struct {
	strings.Builder
	root *cobra.Command
	// flagListHead and flagFormat differ because GitHub has no definition lists, and a terminal no room for tables.
	flagListHead string
	flagFormat   func(flagHelp) string
}

// flagHelp is a flag as --help shows it.
type flagHelp struct{ syntax, meaning string }

// flagGroup holds the flags that exactly these commands have.
type flagGroup struct {
	commands []string
	flags    []flagHelp
}

func (r *reference) printf(format string, args ...any) {
	fmt.Fprintf(r, format, args...)
}

// writeHelp writes all of a command's help but its flags.
func (r *reference) writeHelp(command *cobra.Command) {
	r.printf("%s\n\n", prose(command.Long))
	r.printf("```\n%s\n```\n\n", strings.ReplaceAll(strings.TrimPrefix(command.Example, "  "), "\n  ", "\n"))
}

// writeCommands writes a section for each command, with the flags that are its alone.
func (r *reference) writeCommands(heading string) {
	groups := groupFlags(r.root)
	for _, command := range visibleCommands(r.root) {
		r.printf("%s %s\n\n`%s`\n\n", heading, command.Name(), usageLine(command))
		r.writeHelp(command)
		for _, group := range groups {
			if slices.Equal(group.commands, []string{command.Name()}) {
				r.writeFlags(group.flags)
			}
		}
	}
}

func (r *reference) writeSharedFlags() {
	for _, group := range groupFlags(r.root) {
		if last := len(group.commands) - 1; last > 0 {
			r.printf("For **%s** and **%s**:\n\n", strings.Join(group.commands[:last], "**, **"), group.commands[last])
			r.writeFlags(group.flags)
		}
	}
}

func (r *reference) writeFlags(flags []flagHelp) {
	r.WriteString(r.flagListHead)
	for _, flag := range flags {
		r.WriteString(r.flagFormat(flagHelp{flag.syntax, escapeMarkdown(flag.meaning)}))
	}
	r.WriteString("\n")
}

func usageLine(command *cobra.Command) string {
	if !command.HasSubCommands() {
		return command.UseLine()
	}
	return command.CommandPath() + " " + strings.Join(commandNames(command), "|")
}

func visibleCommands(parent *cobra.Command) []*cobra.Command {
	return slices.DeleteFunc(slices.Clone(parent.Commands()), func(c *cobra.Command) bool { return c.Hidden })
}

// groupFlags puts the most widely shared flags first.
func groupFlags(root *cobra.Command) (groups []flagGroup) {
	var flags []flagHelp
	owners := map[flagHelp][]string{}
	for _, command := range visibleCommands(root) {
		command.Flags().VisitAll(func(flag *pflag.Flag) {
			if flag.Hidden || flag.Name == "help" {
				return
			}
			help := describeFlag(flag)
			if owners[help] == nil {
				flags = append(flags, help)
			}
			owners[help] = append(owners[help], command.Name())
		})
	}
	for _, flag := range flags {
		i := slices.IndexFunc(groups, func(g flagGroup) bool { return slices.Equal(g.commands, owners[flag]) })
		if i < 0 {
			i, groups = len(groups), append(groups, flagGroup{commands: owners[flag]})
		}
		groups[i].flags = append(groups[i].flags, flag)
	}
	slices.SortStableFunc(groups, func(a, b flagGroup) int { return len(b.commands) - len(a.commands) })
	return groups
}

// describeFlag lets pflag word the line, since only it knows which defaults are worth showing.
func describeFlag(flag *pflag.Flag) flagHelp {
	var alone pflag.FlagSet
	alone.AddFlag(flag)
	syntax, meaning, _ := strings.Cut(strings.TrimSpace(alone.FlagUsages()), "  ")
	return flagHelp{syntax, strings.TrimSpace(meaning)}
}

// prose turns help text into Markdown. An indented paragraph keeps its layout.
func prose(text string) string {
	paragraphs := strings.Split(strings.TrimSpace(text), "\n\n")
	for i, paragraph := range paragraphs {
		if strings.HasPrefix(paragraph, " ") {
			paragraphs[i] = "```\n" + paragraph + "\n```"
		} else {
			paragraphs[i] = escapeMarkdown(paragraph)
		}
	}
	return strings.Join(paragraphs, "\n\n")
}

func escapeMarkdown(text string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "<", `\<`, "`", "\\`").Replace(text)
}

// newManPageCommand is for packagers, so --help does not list it.
func newManPageCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "man-page VERSION DATE",
		Short:   "Print the man page, with this version and date at its foot",
		Example: "  nfssniff man-page 1.0.0 2026-12-25 > nfssniff.1",
		Hidden:  true,
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			if _, err := command.OutOrStdout().Write(manPage(command.Root(), args[0], args[1])); err != nil {
				return failure{err}
			}
			return nil
		},
	}
}

// manPage is one page for all commands. Cobra's own generator would repeat the shared flags on a page for each.
func manPage(root *cobra.Command, version, date string) []byte {
	r := &reference{root: root, flagFormat: func(flag flagHelp) string {
		return fmt.Sprintf("**%s**\n: %s\n\n", flag.syntax, flag.meaning)
	}}
	r.printf("%% NFSSNIFF 1 %q %q \"User Commands\"\n\n", date, "nfssniff "+version)
	r.printf("# NAME\n\nnfssniff - say why NFS is slow, from a packet capture\n\n")
	r.printf("# SYNOPSIS\n\n`%s`\n\n`nfssniff COMMAND [flags] [ARGUMENT...]`\n\n`nfssniff --help | --version`\n\n", root.UseLine())
	r.printf("# DESCRIPTION\n\n")
	r.writeHelp(root)
	r.printf("# COMMANDS\n\n")
	r.writeCommands("###")
	r.printf("# SHARED FLAGS\n\n")
	r.writeSharedFlags()
	r.printf("# FILES\n\n*/etc/default/nfssniff*\n: NFSSNIFF_METRICS and NFSSNIFF_OPTIONS for nfssniff.service, which runs live --metrics\n\n")
	r.printf("# SEE ALSO\n\n**nfs**(5), **tcpdump**(8), **nfsstat**(8), and the manual in */usr/share/doc/nfssniff*\n")
	return md2man.Render([]byte(r.String()))
}
