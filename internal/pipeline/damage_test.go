package pipeline_test

import (
	"encoding/json"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/pipeline"
	"github.com/nfssniff/nfssniff/internal/render/calllist"
	"github.com/nfssniff/nfssniff/internal/render/terminal"
	"github.com/nfssniff/nfssniff/internal/report"
	_ "github.com/nfssniff/nfssniff/internal/testkit/seeded"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// work makes, reads and renames files whose data is an earlier capture.
func work(files int) *wiretest.Capture {
	earlier := renamedIntoItself().Pcap()
	c := wiretest.New()
	server := c.Server("192.0.2.1", "/export")
	server.AddFile("old", 700)
	client := server.Mount("192.0.2.11")
	client.MSS = 500
	for range 100 { // takes the XIDs past those in the file data
		c.UDP("192.0.2.11:600", "192.0.2.1:111").Call(wiretest.Portmap, 2, 0, nil, nil)
	}
	for i := range files {
		name := string(rune('a' + i))
		client.Create(name)
		client.WriteData(name, 0, earlier, wiretest.Unstable, wiretest.NoWait)
		client.Read("old", 0, 700)
		client.Commit(name)
		client.Rename(name, name+".done")
		client.ReadDirPlus("")
	}
	return c
}

type sentCall struct{ XID, Program, Proc string }

func callsIn(t *testing.T, packets []capture.Packet) (calls []sentCall, err error) {
	var text strings.Builder
	job := pipeline.Job{Input: pipeline.Memory("test", wiretest.Pcap(packets))}
	if _, err := pipeline.Calls(t.Context(), job, calllist.NewJSON(&text)); err != nil {
		return nil, err
	}
	for line := range strings.Lines(text.String()) {
		var call sentCall
		if err := json.Unmarshal([]byte(line), &call); err != nil {
			return nil, err
		}
		calls = append(calls, call)
	}
	return calls, nil
}

// damage starts late, and drops, repeats, reorders and cuts packets.
func damage(t *rapid.T, all []capture.Packet) (damaged []capture.Packet) {
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
	rate := func(name string) float64 { return rapid.SampledFrom([]float64{0, 0.02, 0.2}).Draw(t, name) }
	drops, copies, moves := rate("drops"), rate("copies"), rate("moves")
	snap := rapid.SampledFrom([]int{1 << 16, 256}).Draw(t, "snap length")
	for _, p := range all[rapid.IntRange(0, len(all)*3/4).Draw(t, "start"):] {
		p.Data = p.Data[:min(len(p.Data), snap)]
		switch {
		case random.Float64() < drops:
		case random.Float64() < copies:
			damaged = append(damaged, p, p)
		case random.Float64() < moves:
			damaged = slices.Insert(damaged, max(len(damaged)-1-random.IntN(4), 0), p)
		default:
			damaged = append(damaged, p)
		}
	}
	return damaged
}

func TestDamageNeverInventsACall(t *testing.T) {
	all := work(12).Packets()
	sent, err := callsIn(t, all)
	if err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, func(r *rapid.T) {
		damaged, unseen := damage(r, all), slices.Clone(sent)
		found, err := callsIn(t, damaged)
		if err != nil {
			r.Fatal(err)
		}
		for _, call := range found {
			at := slices.Index(unseen, call)
			if at < 0 {
				r.Fatalf("%+v was never sent, or is listed twice", call)
			}
			unseen = slices.Delete(unseen, at, at+1)
		}
		result, _, err := reportOn(t, wiretest.Source(damaged))
		if err != nil || result.Selected != uint64(len(found)) {
			r.Fatalf("the report does not count the %d listed calls: %v", len(found), err)
		}
	})
}

// FuzzPipeline takes the bytes of a capture all the way to the screens.
func FuzzPipeline(f *testing.F) {
	f.Add(hugeMark().Pcap())
	f.Add(renamedIntoItself().Pcap())
	packets := work(1).Packets()
	f.Add(wiretest.Pcap(packets[len(packets)-20:]))
	f.Fuzz(func(t *testing.T, data []byte) {
		job := pipeline.Job{Input: pipeline.Memory("fuzz.pcap", data)}
		result, err := pipeline.Report(t.Context(), job, pipeline.ReportOptions{Flushes: true})
		if err != nil {
			if !strings.Contains(err.Error(), "fuzz.pcap") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		for _, screen := range []func(io.Writer, *report.Report, terminal.Style) error{terminal.Report, terminal.Timeline} {
			var text strings.Builder
			if err := screen(&text, report.New(result), terminal.Style{}); err != nil || strings.ContainsAny(text.String(), "\x00\x1b\r") {
				t.Errorf("%v in %q", err, text.String())
			}
		}
		listed, err := pipeline.Calls(t.Context(), job, calllist.NewJSON(io.Discard))
		if err != nil || listed.Selected != result.Selected {
			t.Errorf("the list does not hold the report's %d calls: %v", result.Selected, err)
		}
	})
}
