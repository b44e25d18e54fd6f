package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

// shortPath is a file's path, from the export if the header names just one.
func (s *screen) shortPath(sum *summary.Summary, f summary.File) string {
	path := f.Path
	if f.IsDir && !strings.HasSuffix(path, "/") {
		path += "/"
	}
	switch {
	case len(sum.Servers) > 1:
		path = HostName(f.Server) + ":" + path
	case len(sum.Exports) == 1:
		if path = strings.TrimPrefix(path, strings.TrimSuffix(sum.Exports[0], "/")+"/"); path == "" {
			path = "./"
		}
	}
	if f.Folded > 0 {
		path += fmt.Sprintf(" (+%s)", units.Plural(f.Folded, "file"))
	}
	return s.clean(path)
}

// namingAdvice says how to get the paths that the capture lacks: a sentence, and then commands.
func namingAdvice(files []summary.File) []string {
	if !slices.ContainsFunc(files, func(f summary.File) bool { return !f.Named }) {
		return nil
	}
	return []string{
		"The capture lacks some paths. Add --names FILE, made by one of these:",
		"nfssniff names SERVER:/EXPORT -o FILE",
		`find MOUNT -xdev -printf '%i %p\n' > FILE`,
	}
}

func (s *screen) namingCommands(files []summary.File) {
	if advice := namingAdvice(files); advice != nil {
		s.note(advice[0])
		s.flow([][]text{{{s: advice[1]}}, {{s: advice[2]}}})
	}
}
