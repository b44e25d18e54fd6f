package terminal

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fatih/color"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/report"
)

const marked ink = color.ReverseVideo

// Page is what the live screen shows between its first and last lines.
type Page uint8

// The pages.
const (
	LanesPage Page = iota
	FindingsPage
	StoryPage
	HelpPage
	ProcessesPage
)

// Rates are the figures from Since until now, which is about Period.
type Rates struct {
	summary.Totals
	Period, Since int64
	Errors        uint64
	Budget        event.Budget // of Wait
	Timed         bool         // P50 and P99 are known
	P50, P99      int64
}

// LiveStatus is how a capture stands.
type LiveStatus struct {
	Origin, Now    int64
	Unsettled      int64 // the age of the oldest call that is still held back
	Calls          uint64
	Encrypted      uint64 // of Calls
	Dropped, Holes uint64
	DropsKnown     bool
	Warnings       []string // of the capture, such as a full disk
	Rates          []Rates
	Findings       []diagnose.Finding
	Outages        []diagnose.Finding // see diagnose.Present
	Early          []diagnose.Finding // of the outages that Findings has yet to include
}

// outagesGoing counts those that have not ended.
func (s *LiveStatus) outagesGoing() (n int) {
	for i := range s.Outages {
		if s.Outages[i].Evidence.(diagnose.Outage).StillGoing {
			n++
		}
	}
	return n
}

// Live is all that the live screen shows.
type Live struct {
	LiveStatus
	Title        string
	Height       int
	Window, Tick int64 // the time that the lanes cover, and their finest step

	Summary *summary.Summary // only its lanes
	Pooled  summary.Totals   // calls that were not told apart by file

	Processes        []ProcessLane // the busiest first
	ProcessesLeftOut int

	Story     *summary.Story
	StoryGone bool // none of the file's calls is kept

	Page           Page
	Selected       int // of Summary.Files
	Scroll         int // the first file or line shown
	Filter         string
	Typing, Paused bool
}

// LiveFrame is a drawn screen.
type LiveFrame struct {
	Lines  []string // exactly Live.Height
	Scroll int      // Live.Scroll, brought into range
	Rows   int      // how many files or lines scroll by at once
}

// liveScreen draws one frame.
type liveScreen struct {
	*screen
	*Live
}

// Draw lays the screen out. Unlike a report, it fits any width.
func (live *Live) Draw(style Style) LiveFrame {
	s := newScreen(style)
	v := liveScreen{s, live}
	s.Width, s.redrawn = min(max(style.Width, 1), maxWidth), true
	room := max(v.Height-2, 0)
	var f LiveFrame
	position := ""
	if v.Page == LanesPage {
		f = v.drawLanesPage(room)
	} else {
		lines := s.lines(func() { v.drawPage() })
		f.Rows, f.Scroll = room, max(min(v.Scroll, len(lines)-room), 0)
		f.Lines = lines[f.Scroll:]
		if len(lines) > room {
			position = fmt.Sprintf("lines %d-%d of %d", f.Scroll+1, f.Scroll+room, len(lines))
		}
	}
	f.Lines = slices.Concat(
		s.lines(func() { v.drawTitle() }),
		append(f.Lines, make([]string, room)...)[:room],
		s.lines(func() { v.drawKeys(position) }),
	)[:max(v.Height, 0)]
	return f
}

// lines returns what draw writes, and leaves the screen empty.
func (s *screen) lines(draw func()) []string {
	draw()
	lines := strings.Split(s.out.String(), "\n")
	s.out.Reset()
	return lines[:len(lines)-1]
}

func (v liveScreen) drawTitle() {
	drops := text{"drops unknown", faint}
	switch {
	case v.Dropped > 0:
		drops = text{units.Plural(v.Dropped, "packet") + " dropped", bad}
	case v.Holes > 0:
		drops = text{units.Plural(v.Holes, "gap") + " in the capture", warning}
	case v.DropsKnown:
		drops = text{"no drops", good}
	}
	elapsed := time.Duration(max(v.Now-v.Origin, 0)).Truncate(time.Second)
	var facts []text
	if v.Paused {
		facts = []text{{"PAUSED", marked}, spaces(3)}
	}
	if v.Page != LanesPage && v.outagesGoing() > 0 { // That page has the banner.
		facts = append(facts, text{"OUTAGE", bad}, spaces(3))
	}
	facts = append(facts, text{s: elapsed.String() + "   " + units.Plural(v.Calls, "NFS call") + "   "}, drops)
	title := v.keepStart("nfssniff: "+v.clean(v.Title), v.Width-widthOf(facts)-3)
	v.line(append([]text{{title, strong}, spaces(v.Width - width(title) - widthOf(facts))}, facts...)...)
}

// drawKeys writes the last line. A narrow screen keeps the keys at its end.
func (v liveScreen) drawKeys(position string) {
	if v.Typing {
		hint := "   Enter keeps it, Esc clears it"
		v.line(text{"Filter: ", strong}, text{s: v.keepEnd(v.clean(v.Filter), max(v.Width-9, 4))}, text{"_", marked}, text{hint, faint})
		return
	}
	pause := "pause"
	if v.Paused {
		pause = "resume"
	}
	keys := [][2]string{{"s", "sort: " + v.Summary.Sort.String()}, {"/", "filter"}, {"p", pause}, {"Enter", "story"}, {"f", "findings"}}
	switch {
	case v.Page == ProcessesPage:
		keys = [][2]string{keys[0], {"p", pause}, {"Tab", "files"}, {"f", "findings"}}
	case v.Page != LanesPage:
		keys = [][2]string{{"p", pause}, {"Esc", "back"}}
	case len(v.Processes) > 0:
		keys = append(keys, [2]string{"Tab", "processes"})
	}
	if position != "" {
		keys = slices.Insert(keys, 0, [2]string{"Up Down", position})
	}
	var row []text
	for _, key := range append(keys, [2]string{"?", "help"}, [2]string{"q", "quit"}) {
		row = append(row, text{key[0], strong}, text{" " + key[1], faint}, spaces(2))
	}
	for len(row) > 3 && widthOf(row)-2 > v.Width {
		row = row[3:]
	}
	v.line(row...)
}

func (v liveScreen) drawPage() {
	v.line()
	switch {
	case v.Page == HelpPage:
		v.drawHelp()
	case v.Page == ProcessesPage:
		v.drawProcesses()
	case v.Page == FindingsPage && len(v.Early)+len(v.Findings) == 0:
		v.note(noFindings(v.Live))
	case v.Page == FindingsPage:
		early, _ := report.Entries(v.Early, true)
		entries, note := report.Entries(v.Findings, severalClients(v.Findings))
		v.findings(append(early, entries...), note)
	case v.Story != nil:
		storyteller{v.screen, v.Origin}.story(v.Story)
		v.note("These are the file's latest calls. Earlier ones may no longer be kept.")
	case v.StoryGone:
		v.note("This file's calls are no longer kept. Its next ones will show here.")
	default:
		v.note("Looking for the file's calls" + v.ellipsis)
	}
}

func noFindings(v *Live) string {
	if v.Encrypted > 0 {
		return "No findings so far, but krb5p hides the files and results of " + units.Plural(v.Encrypted, "call") + "."
	}
	return "No findings so far."
}

func severalClients(findings []diagnose.Finding) bool {
	return slices.ContainsFunc(findings, func(f diagnose.Finding) bool { return f.Client != findings[0].Client })
}

var liveKeyHelp = [][2]string{
	{"Up Down j k", "Select a file, or scroll. Also PgUp, PgDn, Home and End"},
	{"Enter", "Open the selected file's story, call by call"},
	{"f", "Show the findings in full, with what to do"},
	{"Tab", "Switch between files and processes"},
	{"s", "Sort by wait, calls or bytes"},
	{"/", "Show only paths that contain some text"},
	{"p Space", "Pause or resume the screen. The capture goes on"},
	{"Esc", "Go back, or clear the filter"},
	{"? h", "Show this help"},
	{"q Ctrl-C", "Quit, and print the full report"},
}

func (v liveScreen) drawHelp() {
	for _, key := range liveKeyHelp {
		v.prose(text{padRight(key[0], 13), strong}, key[1], plain)
	}
	v.gap()
	v.prose(text{}, "Lanes and their figures cover the last minute; findings, the whole capture. "+
		"A write can show some seconds late, once its cause is clear.", plain)
	v.gap()
	all := painter{screen: v.screen, anyIdle: true}
	for glyph := range all.used {
		all.used[glyph] = true
	}
	v.flow(all.legend())
}
