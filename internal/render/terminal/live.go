package terminal

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fatih/color"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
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
	Unanswered     int64 // the age of the oldest call that has no outcome yet
	Clients        int   // of the last minute
	Calls          uint64
	Encrypted      uint64 // of Calls
	Others         uint64 // calls to other programs than NFS
	Dropped, Holes uint64
	DropsKnown     bool
	Warnings       []string // of the capture, such as a full disk
	Rates          []Rates
	Findings       analyze.Recent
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

	List    List
	Summary *summary.Summary // its order and, for the list of files, its lanes
	Pooled  summary.Totals   // calls that were not told apart by file
	Actors  Actors           // for any other list

	Story     *summary.Story
	StoryGone bool // none of the file's calls is kept

	Page           Page
	Selected       int // of the list's rows
	Scroll         int // the first row or line shown
	Filter         string
	Typing, Paused bool
}

// LiveFrame is a drawn screen.
type LiveFrame struct {
	Lines  []string // exactly Live.Height
	Scroll int      // Live.Scroll, brought into range
	Rows   int      // how many rows or lines scroll by at once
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
	title := s.lines(func() { v.drawTitle() })
	room := max(v.Height-len(title)-1, 0)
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
		title,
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

func wholeSeconds(nanos int64) string {
	return time.Duration(max(nanos, 0)).Truncate(time.Second).String()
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
	var facts []text
	if v.Paused {
		facts = []text{{"PAUSED", marked}, spaces(3)}
	}
	if v.Page != LanesPage && v.outagesGoing() > 0 { // That page has the banner.
		facts = append(facts, text{"OUTAGE", bad}, spaces(3))
	}
	calls, others := wholeSeconds(v.Now-v.Origin)+"   "+units.Plural(v.Calls, "NFS call"), ", "+units.Plural(v.Others, "other")
	title := text{"nfssniff: " + v.clean(v.Title), strong}
	const between = 3
	// The rates and the lists count the others too.
	if v.Others > 0 && widthOf(facts)+width(title.s+calls+others+drops.s)+2*between <= v.Width {
		calls += others
	}
	facts = append(facts, text{s: calls}, spaces(between), drops)
	if short, fits := v.dropDirectories(v.clean(v.Title), v.Width-widthOf(facts)-between-len("nfssniff: ")); fits {
		title.s = "nfssniff: " + short
	}
	title.s = padRight(title.s, v.Width-widthOf(facts)-between)
	v.flow([][]text{{title}, facts})
}

// keyHint is a key on the last line. A narrow screen loses the least needed first.
type keyHint struct {
	key, does string
	need      int
}

// keyHints names the order of the list unless brief is set. The list's first column shows it too.
func (v liveScreen) keyHints(position string, brief bool) []keyHint {
	pause := keyHint{"p", "pause", 1}
	if v.Paused {
		pause = keyHint{"p", "resume", 7}
	}
	always := []keyHint{{"?", "help", 8}, {"q", "quit", 9}}
	if v.Page != LanesPage {
		hints := []keyHint{pause, {"Esc", "back", 6}}
		if position != "" {
			hints = slices.Insert(hints, 0, keyHint{"Up Down", position, 2})
		}
		return append(hints, always...)
	}
	sort := keyHint{"s", "sort", 2}
	if !brief {
		sort.does += ": " + v.Summary.Sort.String()
	}
	hints := []keyHint{{"Tab", listWords[v.List.Next(1)].many, 6}, sort, {"/", "filter", 3}, pause}
	if v.List == FileList {
		hints = append(hints, keyHint{"Enter", "story", 4})
	}
	return slices.Concat(hints, []keyHint{{"f", "findings", 5}}, always)
}

// drawKeys writes the last line.
func (v liveScreen) drawKeys(position string) {
	if v.Typing {
		row := []text{{"Filter: ", strong}, {s: v.keepEnd(v.clean(v.Filter), max(v.Width-9, 4))}, {"_", marked}}
		if hint := "   Enter keeps it, Esc clears it"; widthOf(row)+len(hint) <= v.Width {
			row = append(row, text{hint, faint})
		}
		v.line(row...)
		return
	}
	hints := v.keyHints(position, false)
	if widthOf(hintRow(hints)) > v.Width {
		hints = v.keyHints(position, true)
	}
	for len(hints) > 1 && widthOf(hintRow(hints)) > v.Width {
		least := slices.MinFunc(hints, func(a, b keyHint) int { return a.need - b.need })
		hints = slices.DeleteFunc(hints, func(hint keyHint) bool { return hint == least })
	}
	v.line(hintRow(hints)...)
}

func hintRow(hints []keyHint) (row []text) {
	for _, hint := range hints {
		row = append(row, spaces(2), text{hint.key, strong}, text{" " + hint.does, faint})
	}
	return row[1:]
}

func (v liveScreen) drawPage() {
	v.line()
	switch {
	case v.Page == HelpPage:
		v.drawHelp()
	case v.Page == FindingsPage:
		v.drawFindingsPage()
	case v.Story != nil:
		storyteller{v.screen, v.Origin}.story(v.Story)
		v.note("These are the file's latest calls. Earlier ones may no longer be kept, and the cause of the last writes may yet change.")
	case v.StoryGone:
		v.note("This file's calls are no longer kept. Its next ones will show here.")
	default:
		v.note("Looking for the file's calls" + v.ellipsis)
	}
}

var liveKeyHelp = [][2]string{
	{"Tab 1 2 3 4", "List files, clients, users or processes. Shift-Tab goes back"},
	{"Up Down j k", "Select a row, or scroll. Also PgUp, PgDn, Home and End"},
	{"Enter", "Show the selected file's story: what happened, call by call"},
	{"f", "Show the findings in full, with what to do, and the earlier ones"},
	{"s", "Sort by wait, calls or bytes"},
	{"/", "Show only the rows of this list whose names contain some text"},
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
	v.prose(text{}, "Each row shows the last minute from left to right, and a letter names the work that was waited for most at that time. "+
		"A call counts once it has its reply. A write's letter can change until it is clear why it was sent.", plain)
	v.gap()
	all := painter{screen: v.screen, anyIdle: true}
	for glyph := range all.used {
		all.used[glyph] = true
	}
	v.flow(all.legend())
}
