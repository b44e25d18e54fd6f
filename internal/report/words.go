package report

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

// CountFiles writes "3 files, 1 directory".
func CountFiles(t summary.Totals) string {
	switch {
	case t.Directories == 0:
		return units.Plural(t.Files, "file")
	case t.Files == 0:
		return units.Plural(t.Directories, "directory")
	}
	return units.Plural(t.Files, "file") + ", " + units.Plural(t.Directories, "directory")
}

// BelowMountPoint reports whether a path is as the client's user knows it, and so needs no server's name.
func BelowMountPoint(sum *summary.Summary, path string) bool {
	return slices.ContainsFunc(sum.MountPoints, func(p event.MountPoint) bool { return strings.HasPrefix(path+"/", strings.TrimSuffix(p.Dir, "/")+"/") })
}

// NamingAdvice says how to get the paths that the capture lacks: a sentence, and then commands.
func NamingAdvice(files []summary.File) []string {
	if !slices.ContainsFunc(files, func(f summary.File) bool { return !f.Named }) {
		return nil
	}
	return []string{
		"The capture lacks some paths. Add --names FILE, made by one of these:",
		"nfssniff names SERVER:/EXPORT -o FILE",
		`find MOUNT -xdev -printf '%i %p\n' > FILE`,
	}
}

// phrases is a list that is built one condition at a time.
type phrases []string

func (p *phrases) add(when bool, phrase string) {
	if when {
		*p = append(*p, phrase)
	}
}

// addNew is like add, but leaves out a phrase that is there already.
func (p *phrases) addNew(when bool, phrase string) {
	p.add(when && !slices.Contains(*p, phrase), phrase)
}

// and joins the phrases as in "a, b and c".
func (p phrases) and() string { return english.WordSeries(p, "and") }

func (p phrases) sentences() string { return strings.Join(p, ". ") }

// lines puts each phrase on a line of its own, under one label.
func (p phrases) lines(label string, tone Tone) (remarks []Remark) {
	for _, phrase := range p {
		remarks, label = append(remarks, Remark{label, phrase, tone}), ""
	}
	return remarks
}

// times is like "once" or "3 times".
func times(count uint64) string {
	if count == 1 {
		return "once"
	}
	return units.Plural(count, "time")
}

func upperFirst(text string) string { return strings.ToUpper(text[:1]) + text[1:] }

func lowerFirst(text string) string { return strings.ToLower(text[:1]) + text[1:] }

func timeRange(least, most int64) string {
	if units.Duration(least) == units.Duration(most) {
		return units.Duration(least)
	}
	return units.Duration(least) + " to " + units.Duration(most)
}

func orNone(n uint64, format func(uint64) string) string {
	if n == 0 {
		return "none"
	}
	return format(n)
}

func were(count uint64) string {
	if count == 1 {
		return "was"
	}
	return "were"
}
