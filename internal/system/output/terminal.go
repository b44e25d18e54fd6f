package output

import (
	"io/fs"
	"os"
	"strconv"

	"github.com/mattn/go-colorable"
	"golang.org/x/term"
)

const defaultWidth = 100

// IsTerminal reports whether a reader or writer is a terminal.
func IsTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// LeadsToTerminal reports whether Open would write to a terminal.
func LeadsToTerminal(path string, stdout any) bool {
	if path == "" || path == "-" {
		return IsTerminal(stdout)
	}
	if info, err := os.Stat(path); err != nil || info.Mode()&fs.ModeCharDevice == 0 {
		return false
	}
	device, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return false // Open reports it.
	}
	defer device.Close()
	return IsTerminal(device)
}

// IsRegular reports whether the target is a plain file, which nobody is watching.
func (t *Target) IsRegular() bool {
	info := stat(t.out)
	return info != nil && info.Mode().IsRegular()
}

// Width is that of the terminal, or else COLUMNS, or else 100.
func (t *Target) Width(getenv func(string) string) int {
	if file, ok := t.out.(*os.File); ok {
		if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
			return width
		}
	}
	if width, err := strconv.Atoi(getenv("COLUMNS")); err == nil && width > 0 {
		return width
	}
	return defaultWidth
}

// WantsColor reports whether the target is a terminal whose user has not turned
// colour off. On Windows, it also makes the console obey escape codes.
func (t *Target) WantsColor(getenv func(string) string) bool {
	if !IsTerminal(t.out) || getenv("NO_COLOR") != "" || getenv("TERM") == "dumb" {
		return false
	}
	var enabled bool
	colorable.EnableColorsStdout(&enabled)
	return enabled
}
