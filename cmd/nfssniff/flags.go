package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nfssniff/nfssniff/internal/analyze/filter"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/capture/tcpdump"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/names/namelist"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/render/terminal"
	"github.com/nfssniff/nfssniff/internal/system/output"
)

const (
	formatText    = "text"
	formatJSON    = "json"
	formatHTML    = "html"
	formatCSV     = "csv"
	formatParquet = "parquet"

	minWidth, maxWidth = 40, 1000
	maxTop             = 1_000_000

	// The upper bound keeps the numbers of files within 32 bits.
	leastMaxFiles, mostMaxFiles = 100, 1_000_000_000
)

var formatOfExtension = map[string]string{
	".json": formatJSON, ".jsonl": formatJSON, ".ndjson": formatJSON,
	".html": formatHTML, ".htm": formatHTML,
	".csv": formatCSV, ".parquet": formatParquet,
}

// options holds one command's flags.
type options struct {
	*process
	command *cobra.Command

	read        []string
	filter      filter.Flags
	mountedWith string
	names       []string

	output              string
	format, color, sort choice
	by                  choice
	top, width          number
	maxFiles            number
	ascii               bool

	onInterface bool // The input is this host's traffic, so why it has no processes is said elsewhere.
}

// newOptions gives a command the flags that all have. It writes text, JSON and moreFormats.
func newOptions(p *process, command *cobra.Command, moreFormats ...string) *options {
	o := &options{process: p, command: command}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&o.filter.Clients, "client", nil, "only calls from this client: an `address`, a network such as 192.0.2.0/24, or NAME@ADDRESS as the report shows it")
	flags.StringSliceVar(&o.filter.Servers, "server", nil, "only calls to this server: an `address`, or a network such as 192.0.2.0/24")
	flags.StringSliceVar(&o.filter.UIDs, "uid", nil, "only calls by the user with this `number`")
	flags.StringSliceVar(&o.filter.PIDs, "pid", nil, "only calls by the process or thread with this `number`; the capture must come from nfssniff live or run")
	flags.StringSliceVar(&o.filter.Commands, "command", nil, "only calls by processes with this `name`, such as tar")
	flags.StringSliceVar(&o.filter.Procs, "proc", nil, "only these `procedures`, such as WRITE,COMMIT; an NFSv4 call counts as its main operation")
	flags.StringArrayVar(&o.filter.Files, "file", nil, "only files that match this name, path or `pattern`, such as '*.log'; the rules are those of .gitignore, and it may be repeated")
	flags.StringVar(&o.filter.From, "from", "", "only calls from this `time` on: a local time such as 03:00 or '2026-12-25 03:00', or a time since the first packet such as 12.5s")
	flags.StringVar(&o.filter.To, "to", "", "only calls up to this `time`, written as for --from")
	flags.StringVar(&o.mountedWith, "mounted-with", "", "the client's mount `options`, which packets do not show; give a list such as actimeo=60,nocto, or the lines from /proc/mounts, fstab or nfsstat -m")
	flags.StringArrayVar(&o.names, "names", nil, "take the paths that the capture lacks from this `file`, made by 'nfssniff names' or find; may be repeated")
	o.maxFiles = number{model.DefaultMaxFiles, leastMaxFiles, mostMaxFiles}
	flags.Var(&o.maxFiles, "max-files", "keep track of at most this many files; beyond that, those unused for longest are added to their directories' figures")
	flags.StringVarP(&o.output, "output", "o", "", "write to this `file`; its extension, such as .json, chooses the format")
	o.addChoice(&o.format, "format", "the format of the output", append([]string{formatText, formatJSON}, moreFormats...)...)
	o.addChoice(&o.color, "color", "when to use colour; auto means on a terminal, unless NO_COLOR is set", "auto", "always", "never")
	flags.BoolVar(&o.ascii, "ascii", false, "print only ASCII characters")
	return o
}

func (o *options) addReadFlag() {
	o.command.Flags().StringArrayVarP(&o.read, "read", "r", nil, "read this `capture`, as tcpdump -r does")
}

// addScreenFlags adds the flags of the commands that draw timelines.
func (o *options) addScreenFlags() {
	o.top = number{least: 1, most: maxTop}
	o.command.Flags().Var(&o.top, "top", "how many files to list (default 10; 20 for timeline)")
	o.addChoice(&o.sort, "sort", "list first the files with the most of this", summary.OrderNames...)
	o.addWidthFlag()
}

// addReportFlags adds the flags of the commands that end in a report.
func (o *options) addReportFlags() {
	o.addChoice(&o.by, "by", "add a table that divides the calls and the wait by this `key`: "+strings.Join(summary.KeyNames, ", ")+"; --top and --sort apply to it too", summary.KeyNames...)
	o.by.value, o.command.Flags().Lookup("by").DefValue = "", "" // There is no table unless one is asked for.
	o.addScreenFlags()
}

func (o *options) addWidthFlag() {
	o.width = number{least: minWidth, most: maxWidth}
	o.command.Flags().Var(&o.width, "width", "how many columns wide the text may be (default the terminal's width, or else $COLUMNS, or else 100)")
}

// addChoice adds a flag that takes one of a few words. The first is the default.
func (o *options) addChoice(c *choice, name, usage string, valid ...string) {
	*c = choice{valid[0], valid}
	o.command.Flags().Var(c, name, usage)
	cobra.CheckErr(o.command.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(valid, cobra.ShellCompDirectiveNoFileComp)))
}

// captures returns the input that the arguments and -r name.
func (o *options) captures(args []string) (pipeline.Input, error) {
	names := slices.Concat(o.read, args)
	stdin, stray := slices.Index(names, "-"), slices.IndexFunc(names, isStrayTime)
	switch {
	case stray >= 0 && o.filter.From+o.filter.To != "":
		return pipeline.Input{}, fmt.Errorf("%s is not a file; put a date and its time in quotes, as in: --from '2026-12-25 %[1]s'", names[stray])
	case len(names) == 0:
		return pipeline.Input{}, errors.New("name a capture file, or - for standard input; to see a report first, try 'nfssniff demo'")
	case stdin >= 0 && slices.Contains(names[stdin+1:], "-"):
		return pipeline.Input{}, errors.New("standard input can be read only once")
	case stdin >= 0 && output.IsTerminal(o.stdin):
		return pipeline.Input{}, errors.New("standard input is a terminal; pipe a capture in, as in: " + tcpdump.ToPipe + " | nfssniff -")
	case output.IsInput(o.output, names, o.stdin):
		return pipeline.Input{}, fmt.Errorf("-o %s would overwrite the capture", o.output)
	}
	return pipeline.Files(names, o.stdin), nil
}

var timeOfDay = regexp.MustCompile(`^\d\d?:\d\d(:\d\d)?$`)

// isStrayTime reports whether a word is a time that the shell has parted from its date.
func isStrayTime(word string) bool {
	if !timeOfDay.MatchString(word) {
		return false
	}
	_, err := os.Lstat(word)
	return err != nil
}

// job returns the analysis that the flags ask for, less its input.
func (o *options) job() (job pipeline.Job, err error) {
	job.MaxFiles, job.LocalPaths = o.maxFiles.value, o.outputFormat() == formatText || o.outputFormat() == formatHTML
	if format := o.outputFormat(); !slices.Contains(o.format.valid, format) {
		return job, fmt.Errorf("-o %s: %s cannot write %s; use --format to choose from %s", o.output, o.command.Name(), format, strings.Join(o.format.valid, ", "))
	}
	if err := o.rejectEmptyFilters(); err != nil {
		return job, err
	}
	job.Filter, err = filter.Parse(o.filter)
	if err != nil {
		return job, err
	}
	job.Names, err = o.nameLists()
	if err != nil {
		return job, err
	}
	job.Mounts, err = o.mounts()
	for _, warning := range slices.Concat(job.Mounts.Misspelt, job.Mounts.Unread) {
		o.say("warning: --mounted-with: %s", warning)
	}
	return job, err
}

func (o *options) mounts() (mount.Table, error) {
	table, err := mount.Parse(o.mountedWith)
	if err != nil {
		return table, fmt.Errorf("--mounted-with: %w", err)
	}
	return table, nil
}

// rejectEmptyFilters keeps --client "$UNSET" from selecting every client.
func (o *options) rejectEmptyFilters() error {
	for _, name := range []string{"client", "server", "uid", "pid", "command", "proc"} {
		if flag := o.command.Flags().Lookup(name); flag.Changed && flag.Value.String() == "[]" {
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
		}
	}
	return nil
}

func (o *options) asksForProcesses() bool {
	return len(o.filter.PIDs)+len(o.filter.Commands) > 0 || summary.Key(o.by.value).NeedsCallers()
}

func (o *options) view() summary.View {
	return summary.View{
		Top: o.top.value, Sort: summary.Order(slices.Index(summary.OrderNames, o.sort.value)), By: summary.Key(o.by.value),
		ByPath: o.outputFormat() != formatJSON, // JSON has an entry for each file, with its inode number.
	}
}

// outputFormat is that of --format, or else of -o's extension, or else text.
func (o *options) outputFormat() string {
	if format, known := formatOfExtension[strings.ToLower(filepath.Ext(o.output))]; known && !o.command.Flags().Changed("format") {
		return format
	}
	return o.format.value
}

func (o *options) style(target *output.Target) terminal.Style {
	style := terminal.Style{Width: o.width.value, ASCII: o.ascii}
	if style.Width == 0 {
		style.Width = min(max(target.Width(o.getenv), minWidth), maxWidth)
	}
	style.Color = o.color.value != "never" && target.WantsColor(o.getenv) || o.color.value == "always"
	return style
}

// nameLists reads the files that --names gives.
func (o *options) nameLists() ([]*namelist.List, error) {
	var sources []namelist.Source
	for _, text := range o.names {
		source := namelist.ParseSource(text)
		if source.Path == "" || source.Path == "-" {
			return nil, errors.New("--names needs the name of a file")
		}
		if output.IsInput(o.output, []string{source.Path}, nil) {
			return nil, fmt.Errorf("-o %s would overwrite the list of names", o.output)
		}
		sources = append(sources, source)
	}
	lists, err := namelist.Load(sources)
	if err != nil {
		return nil, failure{err}
	}
	return lists, nil
}
