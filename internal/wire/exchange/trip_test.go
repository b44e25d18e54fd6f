package exchange

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

// The hosts take turns. Each acknowledges a record at once, or with its own next record.
func TestAnyPathIsMeasured(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		draw := func(name string, most uint32) Micros { return Micros(rapid.Uint32Range(0, most).Draw(t, name)) }
		trips := [2]Micros{draw("to the client", 300_000), draw("to the server", 300_000)}
		script := rapid.SampledFrom([]string{"", "stamps "}).Draw(t, "options")
		least := [2]Micros{longestTrip, longestTrip}
		if rapid.Bool().Draw(t, "handshake") {
			script += fmt.Sprintf("c,syn %dus s,syn %dus c ", trips[1], trips[0])
			least = trips
		}
		script += "c200 "
		var want []Passage
		for turn := range 2*rapid.IntRange(1, 20).Draw(t, "calls") - 1 {
			host := 1 - turn%2
			name, work, moving := "cs"[host], draw("work", 100_000), draw("moving", 30_000)
			script += fmt.Sprintf("%dus ", trips[host])
			least[host] = min(least[host], trips[host]+work)
			if rapid.Bool().Draw(t, "bare ACK") {
				script += fmt.Sprintf("%c ", name)
				least[host] = trips[host]
			}
			script += fmt.Sprintf("%dus %c1000+ %dus %c1000 ", work, name, moving, name)
			if host == 1 {
				want = append(want, Passage{Caller: Distance{Trip: least[0] % longestTrip}, Callee: Distance{Trip: least[1]}, Held: trips[1] + work})
			}
		}
		origin := wiretest.Origin{Seq: -uint32(draw("bytes before the wrap", 50_000)), Clock: rapid.Uint32().Draw(t, "clock")}
		replies := track(t, wiretest.Script(script, origin)).replies()
		if len(replies) != len(want) {
			t.Fatalf("%s\ngives %d replies, want %d", script, len(replies), len(want))
		}
		for i, m := range replies {
			if got := m.Passage; got.Caller.Trip != want[i].Caller.Trip || got.Callee.Trip != want[i].Callee.Trip || got.Held != want[i].Held {
				t.Fatalf("%s\nreply %d has %+v, want %+v", script, i, got, want[i])
			}
		}
	})
}

// Micros has no sign, so a negative time would show as one of over an hour.
func TestNoTimeIsNegative(t *testing.T) {
	words := rapid.SampledFrom([]string{
		"1ms", "7ms", "45ms", "-3ms", "c", "s", "c,win=0", "s,win=0", "c,behind=100", "s,behind=100", "c,dsack", "s,dsack",
		"c1000+", "c1000+,lost", "c200,back=200", "s1000+", "s1000+,lost", "s200,back=200", "c,lag=30", "s,lag=30",
	})
	rapid.Check(t, func(t *rapid.T) {
		script := "stamps " + between
		for range 3 {
			for _, word := range rapid.SliceOfN(words, 0, 15).Draw(t, "call") {
				script += word + " "
			}
			script += "c200 1ms s200 "
		}
		replies := track(t, wiretest.Script(script, origins[1])).replies()
		if len(replies) == 0 {
			t.Fatalf("%s\ngives no reply", script)
		}
		for _, m := range replies {
			p, tcp := m.Passage, m.Passage.TCP
			if max(p.Caller.Trip, p.Callee.Trip, p.Held, tcp.Paused, tcp.Repair, tcp.HeldACK, tcp.Moving, tcp.Loaded) > 10_000_000 {
				t.Fatalf("%s\ngives %+v", script, p)
			}
		}
	})
}
