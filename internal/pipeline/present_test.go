package pipeline

import (
	"fmt"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/filter"
	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// watched returns the result of a stream, and the most calls with a reply that were held at once. It looks after each message.
func watched(t *testing.T, c *wiretest.Capture, flags filter.Flags) (result *analyze.Result, most uint64) {
	t.Helper()
	job := filtered(t, memoryStream(c), flags)
	job.batchMessages = 1
	result, err := Report(t.Context(), job, ReportOptions{Between: func(m *analyze.Moment) {
		held := uint64(0)
		for _, ended := range m.Held {
			if ended {
				held++
			}
		}
		most = max(most, held)
	}})
	if err != nil {
		t.Fatal(err)
	}
	return result, most
}

func memoryStream(c *wiretest.Capture) Input {
	return Input{Names: []string{"test"}, Stream: true, Open: func(*capture.Progress) (capture.Source, error) { return c.Source(), nil }}
}

func TestHeldCallsObeyTheFilters(t *testing.T) {
	c := wiretest.New()
	server := c.Server("192.0.2.1", "/export")
	first, second := server.Mount("192.0.2.11"), server.Attach("192.0.2.12")
	second.UID = 0
	for i := range 3 { // All of this is over before hindsight has settled any of it.
		name := fmt.Sprint(i, ".c")
		first.Create(name)
		first.Write(name, 0, 10, wiretest.FileSync, wiretest.By(note.Caller{Command: "cp", PID: 7, TID: 7}))
	}
	second.Lookup("missing.h")
	type list = []string
	for want, flags := range map[uint64][]filter.Flags{
		8: {{}},
		7: {{Clients: list{"192.0.2.11"}}},
		6: {{Files: list{"*.c"}}},
		3: {{Procs: list{"write"}}, {Commands: list{"cp"}}},
		1: {{UIDs: list{"0"}}, {Errors: true}},
		0: {{SlowerThan: "1s"}},
	} {
		for _, f := range flags {
			if result, held := watched(t, c, f); held != want || result.Selected != want {
				t.Errorf("%+v: %d calls were held and %d reported, want %d", f, held, result.Selected, want)
			}
		}
	}
}

func TestLookingAtHeldCallsDoesNotChangeWhichFilesAreSelected(t *testing.T) {
	c := wiretest.New()
	client := c.Server("192.0.2.1", "/export").Mount("192.0.2.11")
	client.Create("a")
	client.Write("a", 0, 10, wiretest.FileSync)
	client.Rename("a", "b")
	client.GetAttr("b")
	client.Rename("b", "c")
	c.Sleep(time.Minute)
	client.GetAttr("c")
	flags := filter.Flags{Files: []string{"b"}}
	got, _ := watched(t, c, flags)
	if want := resultOf(t, filtered(t, memoryStream(c), flags)); got.Selected != want.Selected {
		t.Errorf("%d calls are selected if the held ones are looked at, and otherwise %d", got.Selected, want.Selected)
	}
}
