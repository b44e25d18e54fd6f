package report

import (
	"cmp"
	"path"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

// LabelledPath is a whole path, with a short label in place of a file or directory that has no known name.
func LabelledPath(file string) string { return string(event.LabelUnnamed([]byte(file), 0)) }

// FileName is what a sentence calls the file at a path. It works as the value of --file.
func FileName(file string) string { return path.Base(LabelledPath(file)) }

// quoted is FileName in quotes, so that it does not read as a word of the sentence.
func quoted(file string) string { return `"` + FileName(file) + `"` }

// ShortPath is a file's path, from the export if the header names just one. One below a mount point stays whole.
// If the row stands for more than one file, it says how many.
func ShortPath(sum *summary.Summary, f summary.File) string {
	short := LabelledPath(f.Path)
	if f.IsDir && !strings.HasSuffix(short, "/") {
		short += "/"
	}
	switch {
	case BelowMountPoint(sum, f.Path):
	case len(sum.Servers) > 1:
		short = HostName(f.Server) + ":" + short
	case len(sum.Exports) == 1:
		short = cmp.Or(strings.TrimPrefix(short, strings.TrimSuffix(sum.Exports[0], "/")+"/"), "./")
	}
	if f.Namesakes > 1 {
		short += " (" + CountNamesakes(f) + ")"
	}
	if f.Folded > 0 {
		short += " (+" + units.Plural(f.Folded, "file") + ")"
	}
	return short
}

// CountNamesakes says how many files or directories have had one path.
func CountNamesakes(f summary.File) string {
	if f.IsDir {
		return units.Plural(f.Namesakes, "directory")
	}
	return units.Plural(f.Namesakes, "file")
}
