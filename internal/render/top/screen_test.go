package top

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/google/go-cmp/cmp"
	"github.com/rivo/uniseg"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/render/terminal"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
)

var update = flag.Bool("update", false, "rewrite the golden frames")

// watch returns the board at the end of a sample capture.
func watch(t *testing.T, name string) (*Board, *analyze.Result) {
	t.Helper()
	return watchFile(t, sample.Path(t, name))
}

func watchFile(t *testing.T, path string) (*Board, *analyze.Result) {
	t.Helper()
	b := NewBoard()
	var last *analyze.Moment
	result, err := pipeline.Report(t.Context(), pipeline.Job{Input: pipeline.Files([]string{path}, nil), LocalPaths: true}, pipeline.ReportOptions{
		Observers: []event.Observer{b.Observer},
		Between:   func(m *analyze.Moment) { last = m },
	})
	if err != nil {
		t.Fatal(err)
	}
	last.Outages = nil // The end of the input has since told the board of them all.
	b.publish(last)
	return b, result
}

func open(b *Board, options Options, width, height int) *screen {
	options.Title = "eth0, port 2049"
	m := newScreen(b, options)
	m.Update(tea.WindowSizeMsg{Width: width, Height: height})
	m.Update(pollMsg{})
	return m
}

var namedKeys = map[string]tea.KeyPressMsg{
	"Enter": {Code: tea.KeyEnter}, "Esc": {Code: tea.KeyEscape}, "Backspace": {Code: tea.KeyBackspace},
	"Up": {Code: tea.KeyUp}, "Down": {Code: tea.KeyDown}, "End": {Code: tea.KeyEnd}, "Home": {Code: tea.KeyHome},
	"Tab": {Code: tea.KeyTab}, "Shift-Tab": {Code: tea.KeyTab, Mod: tea.ModShift}, "PgDn": {Code: tea.KeyPgDown}, "Space": {Code: tea.KeySpace, Text: " "}, "Ctrl-C": {Code: 'c', Mod: tea.ModCtrl},
}

// press presses keys, lets the board answer, and reports whether the last key quit.
func press(m *screen, keys string) (quit bool) {
	for name := range strings.FieldsSeq(keys) {
		key, named := namedKeys[name]
		if !named {
			key = tea.KeyPressMsg{Code: []rune(name)[0], Text: name}
		}
		_, cmd := m.Update(key)
		quit = cmd != nil && cmd() == tea.Quit()
		if q := m.board.wanted.Load(); q != nil {
			m.board.story.Store(m.board.answer(q, noneHeld))
		}
		m.Update(pollMsg{})
	}
	return quit
}

func TestGoldenFrames(t *testing.T) {
	for _, name := range []string{"write-kinds", "du-all", "v42-untar-du"} {
		b, _ := watch(t, name)
		for _, size := range [][2]int{{80, 24}, {200, 50}} {
			var got strings.Builder
			for _, keys := range []string{"", "Down Enter", "f", "?", "Tab"} {
				m := open(b, Options{}, size[0], size[1])
				press(m, keys)
				fmt.Fprintf(&got, "=== keys: %q\n%s\n", keys, m.View().Content)
			}
			path := filepath.Join("testdata", fmt.Sprintf("%s-%dx%d.txt", name, size[0], size[1]))
			if *update {
				if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(want), got.String()); diff != "" {
				t.Errorf("%s (rewrite it with -update):\n%s", path, diff)
			}
		}
	}
}

func TestEncryptedCallsAreOwnedUpTo(t *testing.T) {
	b, _ := watch(t, "kerberos")
	if got := open(b, Options{}, 80, 24).View().Content; !strings.Contains(got, "krb5p hides the files and results of 94 calls") {
		t.Errorf("the screen does not say what it cannot see:\n%s", got)
	}
}

func TestKeys(t *testing.T) {
	b, _ := watch(t, "write-kinds")
	for _, c := range []struct{ keys, shows, hides string }{
		{"", "> osync.log", "PAUSED"},
		{"Down", "> close.dat", "> osync.log"},
		{"j j k", "> close.dat", "> osync.log"},
		{"End Home Up", "> osync.log", "> close.dat"},
		{"s", "CALLS     WAIT", "WAIT    CALLS"},
		{"s s", "> close.dat", "WAIT    CALLS"},
		{"s s s", "WAIT    CALLS", "DATA     WAIT"},
		{"p", "PAUSED", "p pause"},
		{"p Space", "/ filter", "PAUSED"},
		{"/ C L O", "> close.dat", "fsync.log"},
		{"/ q", "No file of the last minute matches", "fsync.log"},
		{"/ q Enter Enter", "No file of the last minute matches", "FRAME"},
		{"/ q Backspace Enter", "fsync.log", "Filter"},
		{"/ c l o Esc", "fsync.log", "Only paths"},
		{"/ c l o Enter Esc", "fsync.log", "Only paths"},
		{"/ c l o Enter Enter", "WRITE ×126", "CALLS/S"},
		{"p Down Enter", "WRITE ×126", "CALLS/S"},
		{"Enter Esc", "CALLS/S", "FRAME"},
		{"f", "Likely", "CALLS/S"},
		{"f f", "CALLS/S", "Likely"},
		{"?", "Sort by wait", "CALLS/S"},
		{"h Esc", "CALLS/S", "Sort by wait"},
	} {
		m := open(b, Options{}, 80, 24)
		quit := press(m, c.keys)
		if frame := m.View().Content; quit || !strings.Contains(frame, c.shows) || strings.Contains(frame, c.hides) {
			t.Errorf("after %q (quit %v), want %q and no %q:\n%s", c.keys, quit, c.shows, c.hides, frame)
		}
	}
	for _, keys := range []string{"q", "Ctrl-C", "? q", "Enter q", "/ Ctrl-C"} {
		if !press(open(b, Options{}, 80, 24), keys) {
			t.Errorf("%q did not quit", keys)
		}
	}
}

func TestPauseHoldsTheFigures(t *testing.T) {
	b, _ := watch(t, "write-kinds")
	m := open(b, Options{}, 80, 24)
	press(m, "p")
	later := *b.latest.Load()
	later.status.Dropped, later.status.Warnings = 7, []string{"disk full"}
	b.latest.Store(&later)
	if press(m, "s"); strings.Contains(m.View().Content, "7 packets dropped") {
		t.Error("a paused screen moved on")
	}
	if press(m, "p"); !strings.Contains(m.View().Content, "7 packets dropped\n! disk full") {
		t.Errorf("a resumed screen lacks the drops:\n%s", m.View().Content)
	}
}

var attribute = regexp.MustCompile("\x1b\\[[0-9;]*m")

func TestEveryPageFitsEverySize(t *testing.T) {
	busy, _ := watch(t, "namespace")
	s := busy.latest.Load()
	for i := range s.nodes[1:] {
		n := &s.nodes[i+1]
		n.nameFrom = uint32(len(s.names))
		s.names = append(s.names, "日本\x1b[2J\n\xe9\u202e"...)
		n.nameTo = uint32(len(s.names))
	}
	for _, b := range []*Board{NewBoard(), busy} {
		for _, options := range []Options{{Color: true}, {ASCII: true}} {
			for _, keys := range []string{"", "End p", "Enter PgDn", "f End", "? End", "/ 日", "2 End", "4 / 日"} {
				m := open(b, options, 80, 24)
				press(m, keys)
				for _, width := range []int{1, 2, 7, 20, 39, 66, 80, 200} {
					for _, height := range []int{1, 2, 3, 9, 19, 24, 50} {
						m.Update(tea.WindowSizeMsg{Width: width, Height: height})
						checkFrame(t, m.frame.Lines, options, width, height)
					}
				}
			}
		}
	}
}

func checkFrame(t *testing.T, lines []string, options Options, width, height int) {
	t.Helper()
	if len(lines) != height {
		t.Fatalf("%dx%d has %d lines", width, height, len(lines))
	}
	for _, line := range lines {
		if options.Color {
			line = attribute.ReplaceAllString(line, "")
		}
		unfit := func(r rune) bool { return r < ' ' || r == '\u202e' || options.ASCII && r > '~' }
		if uniseg.StringWidth(line) > width || strings.ContainsFunc(line, unfit) {
			t.Fatalf("%dx%d with %+v has the line %q", width, height, options, line)
		}
	}
}

func TestRunEndsAndLeavesTheAlternateScreen(t *testing.T) {
	for _, keys := range []string{"q", "\x03", ""} {
		ctx, cancel := context.WithCancel(t.Context())
		input, keyboard := io.Pipe()
		time.AfterFunc(100*time.Millisecond, func() {
			if keys == "" {
				cancel()
			} else {
				io.WriteString(keyboard, keys) //nolint:errcheck // Run would not end
			}
		})
		var out bytes.Buffer
		err := Run(ctx, NewBoard(), Options{Input: input, Output: &out})
		cancel()
		keyboard.Close()
		if entered, left := strings.LastIndex(out.String(), "\x1b[?1049h"), strings.LastIndex(out.String(), "\x1b[?1049l"); err != nil || left < entered {
			t.Errorf("keys %q: error %v, output %q", keys, err, &out)
		}
	}
}

func TestAPathOfManyFilesIsOneRowWithOneStory(t *testing.T) {
	b, _ := watch(t, "tickets/sqlite-nolock")
	m := open(b, Options{}, 80, 24)
	if frame := m.View().Content; strings.Count(frame, "app.db-journal") != 1 || !regexp.MustCompile(`app.db-journal \(41 files\) +3.44 s +205 `).MatchString(frame) {
		t.Errorf("the list is:\n%s", frame)
	}
	if press(m, "Enter"); !strings.Contains(m.View().Content, "41 files with this path, 205 calls") {
		t.Errorf("the story is:\n%s", m.View().Content)
	}
}

func TestOnlyAPathIsEverShortened(t *testing.T) {
	cutShort := regexp.MustCompile(`(?m)[^\s/]…( |$)`)
	for _, name := range []string{"write-kinds", "two-clients", "ipv6-nconnect-any", "kerberos", "tickets/sqlite-nolock"} {
		b, _ := watch(t, name)
		for _, keys := range []string{"", "End", "Enter", "f", "?", "2", "3", "4"} {
			for _, width := range []int{40, 60, 80} {
				m := open(b, Options{}, width, 24)
				press(m, keys)
				checkFrame(t, m.frame.Lines, Options{}, width, 24)
				if frame := m.View().Content; cutShort.MatchString(frame) || m.live.Page == terminal.LanesPage && len(m.rows) > 0 && !strings.Contains(frame, "\n> ") {
					t.Errorf("%s after %q cuts a text, or hides the selected row:\n%s", name, keys, frame)
				}
			}
		}
	}
}
