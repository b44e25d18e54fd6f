package model_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	_ "github.com/nfssniff/nfssniff/internal/testkit/seeded"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// hangs plays two servers that fall silent now and then, and tells of that as the wire does: late.
type hangs struct {
	*script
	random  *rand.Rand
	servers [2]struct {
		waiting      []func()
		since, ended int64 // of its silence, or 0
	}
}

// step plays the time between two sweeps.
func (h *hangs) step(ops []op) {
	for i := range h.servers {
		server := &h.servers[i]
		h.server = byte(1 + i)
		switch {
		case server.ended != 0:
			h.tell(stall, server.since, server.ended, 0)
			server.since, server.ended = 0, 0
		case server.since != 0 && h.now-server.since >= exchange.StallTime:
			h.tell(stall, server.since, h.now, exchange.Ongoing)
			if h.random.IntN(60) == 0 {
				server.ended = h.now
			}
		case server.since == 0 && len(server.waiting) > 0 && h.random.IntN(8) == 0:
			server.since = h.now
		}
		if server.since == 0 || server.ended != 0 {
			server.waiting = slices.DeleteFunc(server.waiting, func(reply func()) bool {
				answers := h.random.IntN(3) > 0
				if answers {
					reply()
				}
				return answers
			})
		}
		switch o := ops[h.random.IntN(len(ops))]; h.random.IntN(6) {
		case 0:
			server.waiting = append(server.waiting, h.send(o))
		case 1:
			h.do(o)
		}
	}
	h.sleep(sweepEvery)
}

func union(spans []event.Span) (total int64) {
	slices.SortFunc(spans, func(a, b event.Span) int { return cmp.Compare(a.Start, b.Start) })
	var until int64
	for _, span := range spans {
		if span.Waited && span.Last() > until {
			total += span.Last() - max(span.Start, until)
			until = span.Last()
		}
	}
	return total
}

// The script's end also checks that the budgets add up, and that nothing stays held or pinned.
func TestWaitsAddUpThroughOutages(t *testing.T) {
	ops := []op{
		getAttr("f"), getAttr("f").status(decode.Stale), lookUp("f"), read(0, 1).status(decode.Jukebox), read(0, 1),
		write(0), write(1), stableWrite(2), commit(), session("SEQUENCE"), session("SEQUENCE").fails("BADSESSION"), session("CREATE_SESSION"),
	}
	rapid.Check(t, func(r *rapid.T) {
		h := hangs{script: newScript(t), random: rand.New(rand.NewPCG(rapid.Uint64().Draw(r, "seed"), 0))}
		h.do(ops[0])
		for range rapid.IntRange(100, 400).Draw(r, "steps") {
			h.step(ops)
		}
		for i, server := range h.servers {
			h.server = byte(1 + i)
			for _, reply := range server.waiting {
				reply()
			}
			if server.since != 0 {
				h.tell(stall, server.since, cmp.Or(server.ended, h.now), 0)
			}
		}
		got := h.end()
		answered := map[uint64]bool{}
		for _, ev := range got.events {
			answered[ev.Seq] = ev.Status != decode.NoReply
		}
		if len(got.events) != int(h.slots) || len(answered) != int(h.slots) || slices.ContainsFunc(got.events, func(ev told) bool { return !answered[ev.Seq] }) {
			r.Fatalf("%d calls were told as %d events, or lost their replies", h.slots, len(got.events))
		}
		spans, sum := got.spans(), int64(0)
		for _, span := range spans {
			if sum += span.Wait; span.Wait < 0 || span.Wait > span.Length() {
				r.Fatalf("%+v has a wait outside its length", span)
			}
		}
		if off := time.Duration(sum - union(spans)); off.Abs() > time.Microsecond {
			r.Fatalf("the waits are %v more than their union", off)
		}
	})
}
