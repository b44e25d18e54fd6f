package top

import (
	"math"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/render/terminal"
)

const maxFilter = 256 // bytes

func (m *screen) press(key tea.KeyPressMsg) tea.Cmd {
	name := key.String()
	if name == "ctrl+c" || name == "q" && !m.live.Typing {
		return tea.Quit
	}
	if m.live.Typing {
		m.edit(key)
		return nil
	}
	switch name {
	case "s":
		m.order = (m.order + 1) % (summary.ByBytes + 1)
		for i := range m.places {
			m.places[i].selected = rowID{}
		}
		m.rank()
	case "p", "space":
		m.live.Paused = !m.live.Paused
		m.takeNews()
	case "/":
		m.turnTo(terminal.LanesPage)
		m.live.Typing = true
	case "f":
		m.toggle(terminal.FindingsPage)
	case "tab":
		m.show(m.live.List.Next(1))
	case "shift+tab":
		m.show(m.live.List.Next(-1))
	case "1", "2", "3", "4":
		m.show(terminal.List(name[0] - '1'))
	case "?", "h", "f1":
		m.toggle(terminal.HelpPage)
	case "enter", "right":
		m.openStory()
	case "esc", "left", "backspace":
		if m.live.Page == terminal.LanesPage && name == "esc" {
			m.setFilter("")
		}
		m.turnTo(terminal.LanesPage)
	case "ctrl+l":
		return tea.ClearScreen
	default:
		m.move(m.distance(name))
	}
	return nil
}

// distance is how many rows a key moves down.
func (m *screen) distance(key string) int {
	const far = math.MaxInt16
	return map[string]int{
		"down": 1, "j": 1, "up": -1, "k": -1,
		"pgdown": m.frame.Rows, "pgup": -m.frame.Rows,
		"end": far, "G": far, "home": -far, "g": -far,
	}[key]
}

func (m *screen) move(rows int) {
	if m.live.Page != terminal.LanesPage {
		m.live.Scroll += rows
	} else if len(m.rows) > 0 && rows != 0 {
		m.live.Selected = min(max(m.live.Selected+rows, 0), len(m.rows)-1)
		// At the top, the mark stays with the busiest row, whichever that is.
		m.place().selected = rowID{}
		if m.live.Selected > 0 {
			m.place().selected = m.rows[m.live.Selected]
		}
	}
}

func (m *screen) show(list terminal.List) {
	m.turnTo(terminal.LanesPage)
	m.live.List, m.live.Scroll = list, 0
	m.rank()
}

func (m *screen) edit(key tea.KeyPressMsg) {
	switch filter := m.live.Filter; key.String() {
	case "enter":
		m.live.Typing = false
	case "esc":
		m.live.Typing = false
		m.setFilter("")
	case "backspace", "ctrl+h":
		_, size := utf8.DecodeLastRuneInString(filter)
		m.setFilter(filter[:len(filter)-size])
	case "ctrl+u":
		m.setFilter("")
	default:
		m.setFilter(filter + key.Text)
	}
}

func (m *screen) setFilter(filter string) {
	if filter != m.live.Filter && len(filter) <= maxFilter {
		m.place().filter = filter
		m.rank()
	}
}

func (m *screen) turnTo(page terminal.Page) {
	if page != m.live.Page {
		m.live.Page, m.live.Scroll = page, 0
		m.asked, m.live.Story, m.live.StoryGone = nil, nil, false
	}
}

func (m *screen) toggle(page terminal.Page) {
	if m.live.Page == page {
		page = terminal.LanesPage
	}
	m.turnTo(page)
}

func (m *screen) openStory() {
	if m.live.Page != terminal.LanesPage || len(m.ranking.Files) == 0 {
		return
	}
	m.turnTo(terminal.StoryPage)
	m.place().selected, m.answered = m.rows[m.live.Selected], m.board.story.Load()
	m.ask(m.place().selected.serial, m.ranking.Files[m.live.Selected])
}
