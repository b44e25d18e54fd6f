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
		"The capture does not show the names of some files. To see them, make a list with one of these commands, and add --names FILE:",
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

// between is like "between 3.1 s and 3.4 s", or the one figure if both would read the same.
func between(least, most int64) string {
	if units.Duration(least) == units.Duration(most) {
		return units.Duration(least)
	}
	return "between " + units.Duration(least) + " and " + units.Duration(most)
}

// took is like "6 calls took 0.51 s each on average", or "1 call took 0.28 s".
func took(count uint64, noun string, mean int64) string {
	return units.Plural(count, noun) + " took " + each(count, mean)
}

// each gives the mean time of some calls. It is 0 if the capture has none of their replies.
func each(count uint64, mean int64) string {
	switch {
	case mean == 0:
		return "a time that the capture does not show"
	case count == 1:
		return units.Duration(mean)
	}
	return units.Duration(mean) + " each on average"
}

// ofThem is like "20 of them", for a part of what a sentence has just counted.
func ofThem(part, all uint64) string {
	switch {
	case part == all && all == 1:
		return "it"
	case part == all:
		return "each of them"
	}
	return orNone(part, units.Count) + " of them"
}

// byNumber picks the words that agree with a count.
func byNumber(count uint64, one, several string) string {
	if count == 1 {
		return one
	}
	return several
}

func orNone(n uint64, format func(uint64) string) string {
	if n == 0 {
		return "none"
	}
	return format(n)
}
