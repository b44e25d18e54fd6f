// Package terminal lays out reports, timelines and the live screen as text. It decides nothing.
package terminal

import (
	"io"
	"slices"
	"strings"

	"github.com/fatih/color"
	"github.com/rivo/uniseg"

	"github.com/nfssniff/nfssniff/internal/format/safe"
	"github.com/nfssniff/nfssniff/internal/report"
)

const (
	defaultWidth = 100
	minWidth     = 40
	maxWidth     = 1000
	labelWidth   = 9   // of the labels beside remarks
	detailIndent = 11  // of the sentences under a finding's title
	proseWidth   = 120 // longer lines of prose are hard to read
)

// Style is what the terminal can show.
type Style struct {
	Width        int // columns; 0 means 100, and under 40 means 40
	Color, ASCII bool
}

// ink is a terminal attribute; the zero value is none.
type ink = color.Attribute

const (
	plain   ink = color.Reset
	strong  ink = color.Bold
	faint   ink = color.Faint
	warning ink = color.FgYellow
	bad     ink = color.FgRed
	good    ink = color.FgGreen

	// An ink from palette on is one of the 256 colours, for when the 16 have run out.
	palette ink = 256
	orange  ink = palette + 208
)

var inks = map[report.Tone]ink{report.Strong: strong, report.Faint: faint, report.Good: good, report.Warning: warning}

// text is a piece of a line in one ink. It has been made safe.
type text struct {
	s   string
	ink ink
}

// symbols are all the characters of our own that are outside ASCII.
type symbols struct {
	arrow, times, ellipsis, idle, alert, half string
	heights                                   []string
	fills                                     []string // of a bar, by party
	top, middle, bottom, alone                string   // brackets
}

var (
	unicodeSymbols = symbols{report.Arrow, "×", report.Ellipsis, "·", "!", "▌", strings.Split("▁▂▃▄▅▆▇█", ""), strings.Split("█▓▒?░", ""), "┐", "│", "┘", "]"}
	asciiSymbols   = symbols{"->", "x", "...", ".", "!", "", strings.Split("_,-:=+*#", ""), strings.Split("#=x?.", ""), `\`, "|", "/", "]"}
)

// screen collects the lines of one output. No line exceeds its width, but for one to copy.
type screen struct {
	Style
	symbols
	redrawn bool // It is the live screen, where even that must fit.
	out     strings.Builder
}

func newScreen(style Style) *screen {
	if style.Width <= 0 {
		style.Width = defaultWidth
	}
	style.Width = min(max(style.Width, minWidth), maxWidth)
	if style.ASCII {
		return &screen{Style: style, symbols: asciiSymbols}
	}
	return &screen{Style: style, symbols: unicodeSymbols}
}

func (s *screen) writeTo(w io.Writer) error {
	_, err := io.WriteString(w, strings.TrimRight(s.out.String(), "\n")+"\n")
	return err
}

// clean makes text from outside this package safe.
func (s *screen) clean(raw string) string {
	if s.ASCII {
		return safe.ASCII(raw)
	}
	return safe.Text(raw)
}

// withSymbols writes the report's own symbols in one of its strings as this screen does.
func (s *screen) withSymbols(own string) string {
	if rest, found := strings.CutPrefix(own, report.Ellipsis); found {
		return s.ellipsis + rest
	}
	return strings.Replace(own, report.Arrow, s.arrow, 1)
}

// line writes one line, with no trailing space. What does not fit goes on in the next, so nothing is ever cut.
func (s *screen) line(parts ...text) {
	for n := len(parts); n > 0 && strings.TrimRight(parts[n-1].s, " ") == ""; n-- {
		parts = parts[:n-1]
	}
	parts = slices.Clone(parts)
	if n := len(parts); n > 0 {
		parts[n-1].s = strings.TrimRight(parts[n-1].s, " ")
	}
	room := s.Width
	for i, part := range parts {
		room -= width(part.s)
		if room < 0 {
			s.overflow(parts[:i], parts[i:])
			return
		}
	}
	for _, part := range parts {
		s.paint(part)
	}
	s.out.WriteByte('\n')
}

// overflow writes the parts of a line that fit, and then the rest on lines of their own.
func (s *screen) overflow(fitting, rest []text) {
	if widthOf(fitting) > 0 {
		s.line(fitting...)
	}
	for _, part := range rest {
		for _, row := range Wrap(part.s, s.Width) {
			row, _ = cutAfter(row, s.Width) // Only a character that is wider than the screen is lost.
			s.line(text{row, part.ink})
		}
	}
}

func (s *screen) paint(t text) {
	if s.Color && t.ink != plain && strings.TrimSpace(t.s) != "" {
		c := color.New(t.ink)
		if t.ink >= palette {
			const foreground, indexed = 38, 5
			c = color.New(foreground, indexed, t.ink-palette)
		}
		c.EnableColor()
		t.s = c.Sprint(t.s)
	}
	s.out.WriteString(t.s)
}

// gap ends a section with one empty line.
func (s *screen) gap() {
	if so := s.out.String(); so != "" && !strings.HasSuffix(so, "\n\n") {
		s.out.WriteByte('\n')
	}
}

// prose wraps a raw sentence after a label, and indents its other lines as far. An empty one writes nothing.
func (s *screen) prose(label text, sentence string, in ink) {
	indent := width(label.s)
	for _, row := range Wrap(s.clean(sentence), min(s.Width, proseWidth)-indent) {
		s.line(label, text{row, in})
		label = spaces(indent)
	}
}

// note writes a faint sentence.
func (s *screen) note(sentence string) { s.prose(text{}, sentence, faint) }

func (s *screen) notes(sentences []string) {
	for _, sentence := range sentences {
		s.note(sentence)
	}
}

// remarks writes sentences beside their labels. A warning with no label gets the alert.
func (s *screen) remarks(remarks []report.Remark) {
	for _, r := range remarks {
		label := text{padRight(r.Label, labelWidth), strong}
		if r.Label == "" && r.Tone == report.Warning {
			label = text{padLeft(s.alert+" ", labelWidth), warning}
		}
		s.prose(label, r.Text, inks[r.Tone])
	}
}

// flow writes items side by side, and starts a new line where one would not fit.
func (s *screen) flow(items [][]text) {
	const between = 3
	var row []text
	for _, item := range items {
		if len(row) > 0 && widthOf(row)+widthOf(item) > s.Width {
			s.line(row...)
			row = nil
		}
		row = append(append(row, item...), spaces(between))
	}
	if len(row) > 0 {
		s.line(row...)
	}
}

func width(s string) int { return uniseg.StringWidth(s) }

func widthOf(parts []text) int {
	n := 0
	for _, part := range parts {
		n += width(part.s)
	}
	return n
}

func spaces(n int) text { return text{s: strings.Repeat(" ", max(n, 0))} }
