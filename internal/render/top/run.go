package top

import (
	"context"
	"fmt"
	"io"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
)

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
