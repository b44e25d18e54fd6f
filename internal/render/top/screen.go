package top

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/render/terminal"
)

// screen is the state of the screen.
type screen struct {
	board *Board
	style terminal.Style
	live  terminal.Live
	frame terminal.LiveFrame

	shown    *snapshot
	ranking  *ranking
	order    summary.Order
	rows     []rowID // of the list that is shown
	places   [terminal.Lists]place
	asked    *request // while a story is open
	answered *answer
}

// place is what the user has done in one list, which it keeps while another is shown.
type place struct {
	filter   string
	selected rowID // the row that the user moved to, or zero for the first
}

// rowID finds a row again after the order has changed.
type rowID struct {
	serial uint64 // of a file
	name   string
}

// is also knows a file that was renamed, and a path that has passed to another file.
func (r rowID) is(other rowID) bool {
	return r.name == other.name || r.serial != 0 && r.serial == other.serial
}

func (m *screen) place() *place { return &m.places[m.live.List] }

func newScreen(b *Board, options Options) *screen {
	m := &screen{
		board: b, shown: &snapshot{nodes: make([]node, 1)},
		style: terminal.Style{Width: 80, Color: options.Color, ASCII: options.ASCII},
		live:  terminal.Live{Title: options.Title, Height: 24, Window: window, Tick: tickLength},
	}
	m.rank()
	m.draw()
	return m
}

func (m *screen) Init() tea.Cmd { return poll() }

func (m *screen) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var cmd tea.Cmd
	switch msg := msg.(type) {
	case pollMsg:
		cmd = poll()
		if !m.takeNews() {
			return m, cmd
		}
	case tea.WindowSizeMsg:
		m.style.Width, m.live.Height = msg.Width, msg.Height
		m.rank()
	case tea.KeyPressMsg:
		cmd = m.press(msg)
	case tea.PasteMsg:
		if m.live.Typing {
			m.setFilter(m.live.Filter + strings.TrimSpace(msg.Content))
		}
	}
	m.draw()
	return m, cmd
}

func (m *screen) View() tea.View {
	view := tea.NewView(strings.Join(m.frame.Lines, "\n"))
	view.AltScreen = true
	return view
}

// takeNews takes what the board has published, and reports whether there was any.
func (m *screen) takeNews() (news bool) {
	if a := m.board.story.Load(); a != nil && a != m.answered && m.asked != nil && a.serial == m.asked.serial {
		m.answered, news = a, true
		// An open story stays when its calls leave the board.
		m.live.StoryGone = a.story == nil
		if !m.live.StoryGone {
			m.live.Story = a.story
		}
	}
	if s := m.board.latest.Load(); s != nil && s != m.shown && !m.live.Paused {
		m.shown, news = s, true
		m.rank()
		if m.asked != nil {
			m.ask(m.asked.serial, m.asked.file)
		}
	}
	return news
}

func (m *screen) ask(serial uint64, file summary.File) {
	m.asked = &request{serial, file, m.shown.status.Now, m.shown.serialsAt(file)}
	m.board.wanted.Store(m.asked)
}

func (m *screen) rank() {
	v := &m.live
	v.LiveStatus, v.Filter = m.shown.status, m.place().filter
	m.ranking, v.Actors, m.rows = &ranking{Summary: summary.Summary{Sort: m.order}}, terminal.Actors{}, nil
	if v.List == terminal.FileList {
		m.ranking = m.shown.rank(m.order, v.Filter, terminal.DirectoryLanes(v.Height))
	} else {
		v.Actors = m.shown.rankActors(v.List, m.order, v.Filter)
	}
	for i, file := range m.ranking.Files {
		m.rows = append(m.rows, rowID{m.ranking.serials[i], file.Server.String() + ":" + file.Path})
	}
	for _, lane := range v.Actors.Lanes {
		m.rows = append(m.rows, rowID{name: lane.Name})
	}
	v.Summary, v.Pooled = &m.ranking.Summary, m.ranking.pooled
	v.Selected = max(slices.IndexFunc(m.rows, m.place().selected.is), 0)
}

func (m *screen) draw() {
	m.frame = m.live.Draw(m.style)
	m.live.Scroll = m.frame.Scroll
}

// pollEvery is how often the screen looks for news from the board.
const pollEvery = 100 * time.Millisecond

// Options say where and how to show the screen.
type Options struct {
	Title        string
	Color, ASCII bool
	Input        io.Reader // the keys; if nil, the controlling terminal
	Output       io.Writer
}

// Run shows the board until the user quits or ctx ends, and restores the
// terminal. It handles no signals: they are for the caller to turn into ctx's end.
func Run(ctx context.Context, b *Board, options Options) error {
	// The caller has decided on colour, and a screen without it has no attributes.
	settings := []tea.ProgramOption{
		tea.WithOutput(options.Output), tea.WithColorProfile(colorprofile.ANSI),
		tea.WithoutSignalHandler(), tea.WithFPS(20), tea.WithWindowSize(80, 24),
	}
	if options.Input != nil {
		settings = append(settings, tea.WithInput(options.Input))
	}
	program := tea.NewProgram(newScreen(b, options), settings...)
	defer context.AfterFunc(ctx, program.Quit)()
	if _, err := program.Run(); err != nil {
		return fmt.Errorf("live screen: %w", err)
	}
	return nil
}

type pollMsg struct{}

func poll() tea.Cmd { return tea.Tick(pollEvery, func(time.Time) tea.Msg { return pollMsg{} }) }
