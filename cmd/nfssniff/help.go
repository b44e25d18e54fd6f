package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/nfssniff/nfssniff/internal/render/terminal"
	"github.com/nfssniff/nfssniff/internal/system/output"
)

const helpWidth = 80

// helpPage is a command's help, wrapped to a width. Cobra's own would wrap nothing.
type helpPage struct {
	strings.Builder
	width int
}

func (p *process) showHelp(command *cobra.Command, _ []string) {
	stream, _ := output.Open("", p.stdout) // Opening a stream cannot fail.
	h := &helpPage{width: min(max(stream.Width(p.getenv), minWidth), helpWidth)}
	for paragraph := range strings.SplitSeq(cmp.Or(command.Long, command.Short), "\n\n") {
		if strings.HasPrefix(paragraph, " ") { // An indented paragraph keeps its layout.
			h.WriteString(paragraph + "\n")
		} else {
			h.wrap("", strings.ReplaceAll(paragraph, "\n", " "))
		}
		h.WriteString("\n")
	}
	h.WriteString("Usage:\n")
	h.wrap("  ", command.UseLine())
	if command.HasSubCommands() {
		h.wrap("  ", command.CommandPath()+" COMMAND [flags]")
	}
	h.WriteString("\nExamples:\n" + command.Example + "\n") // They stay whole, to be copied.
	if command.HasSubCommands() {
		h.WriteString("\nCommands, each with a --help of its own:\n")
		for _, child := range visibleCommands(command) {
			h.wrap(fmt.Sprintf("  %-12s", child.Name()), child.Short)
		}
	}
	h.WriteString("\nFlags:\n")
	command.Flags().VisitAll(h.flag)
	_, _ = fmt.Fprint(p.stdout, h.String()) // Cobra has no way to fail here.
}

// flag puts the meaning beside the flag, or below it if that would leave too little room.
func (h *helpPage) flag(flag *pflag.Flag) {
	if flag.Hidden {
		return
	}
	const besideFrom, below = 28, 10
	help := describeFlag(flag)
	label := "  " + help.syntax
	if flag.Shorthand == "" {
		label = "    " + label
	}
	column := besideFrom
	if h.width < 2*besideFrom {
		column = below
	}
	if len(label)+2 > column {
		h.WriteString(label + "\n")
		label = ""
	}
	h.wrap(fmt.Sprintf("%-*s", column, label), help.meaning)
}

// wrap writes a sentence after a label, and indents its other lines as far.
func (h *helpPage) wrap(label, sentence string) {
	for _, row := range terminal.Wrap(sentence, h.width-len(label)) {
		h.WriteString(label + row + "\n")
		label = strings.Repeat(" ", len(label))
	}
}
