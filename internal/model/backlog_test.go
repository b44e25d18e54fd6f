package model

import (
	"iter"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
)

const ms = int64(time.Millisecond)

// bench is a backlog whose calls are settled once they have finished.
type bench struct {
	backlog
	emitted []int64 // the calls' starts
}

func newBench() *bench {
	b := new(bench)
	b.backlog = backlog{clock: &clock{horizon: math.MinInt64}, judge: (*benchJudge)(b)}
	return b
}

type benchJudge bench

func (*benchJudge) settled(h *held) bool { return h.finished }
func (*benchJudge) hung(*held) bool      { return false }
func (*benchJudge) force(h *held) bool   { return h.Kind == decode.KindWrite }
func (*benchJudge) conclude(*held)       {}
func (j *benchJudge) emit(h *held)       { j.emitted = append(j.emitted, h.Start) }

func (b *bench) answered(client event.HostID, start, until int64) {
	h := b.add(client, start)
	h.finished, h.Until = true, until
}

func (b *bench) advanceTo(now int64) bool {
	b.clock.now = now
	return b.advance()
}

func TestWhenTheBacklogLooks(t *testing.T) {
	for _, c := range []struct {
		rule    string
		clients event.HostID
		now     int64
		want    bool
	}{
		{"it looks after 10 ms", 1, 10 * ms, true},
		{"it does not before", 1, 9 * ms, false},
		{"one message pays for visits to 16 clients", 16, 10 * ms, true},
		{"it does not pay for 17", 17, 4999 * ms, false},
		{"it looks after 5 s whatever that costs", 17, 5000 * ms, true},
	} {
		b := newBench()
		for client := range c.clients {
			b.add(client, 0)
			b.add(client, 0)
		}
		if got := b.advanceTo(c.now); got != c.want {
			t.Errorf("%s: looked is %t", c.rule, got)
		}
	}
}

func TestASlowCallFindsItsPlaceWithin20Milliseconds(t *testing.T) {
	for now, want := range map[int64][]int64{24 * ms: {0, 5 * ms}, 25 * ms: {5 * ms, 0}} {
		b := newBench()
		b.answered(1, 5*ms, 5*ms)
		b.advanceTo(now)
		b.answered(1, 0, 0)
		b.finish()
		if !slices.Equal(b.emitted, want) {
			t.Errorf("met at %d ns: the order is %v, want %v", now, b.emitted, want)
		}
	}
}

func TestTheHorizonStaysBehindWhatIsHeld(t *testing.T) {
	const start, now = 1000 * ms, 60_000 * ms
	for _, c := range []struct {
		rule    string
		fill    func(*bench)
		horizon int64
		active  int
	}{
		{"an unanswered call holds it", func(b *bench) { b.add(1, start) }, start, 1},
		{"so does a parked one", func(b *bench) {
			b.add(1, start)
			b.release(b.clients.At(1), 1)
		}, start, 1},
		{"it does for 3 minutes", func(b *bench) {
			b.add(1, now-200_000*ms)
			b.release(b.clients.At(1), 1)
		}, now - 180_000*ms, 1},
		{"so does a wait that goes on", func(b *bench) { b.answered(1, start, now) }, start, 1},
		{"otherwise it is 5 s back", func(b *bench) { b.answered(1, start, 2*start) }, now - 5000*ms, 0},
	} {
		b := newBench()
		c.fill(b)
		b.advanceTo(now)
		if b.clock.Horizon() != c.horizon || len(b.active) != c.active {
			t.Errorf("%s: the horizon is %d, with %d active clients", c.rule, b.clock.Horizon(), len(b.active))
		}
	}
}

func TestAFullBacklogForcesOutHalfOfEachLongQueue(t *testing.T) {
	b := newBench()
	b.add(2, 0)
	for n := range maxHeld - 2 {
		b.add(1, 0).Kind = []decode.Kind{decode.KindWrite, decode.KindRead}[n%2]
	}
	if b.advance() {
		t.Fatal("it looked with room for one more call")
	}
	b.add(1, 0)
	looked := b.advance()
	if parked := len(b.clients.At(1).waits.parked); !looked || parked != maxHeld/2 || b.decidedEarly != maxHeld/4 || len(b.latest(2, 9)) != 1 {
		t.Errorf("%d calls are parked and %d were guesses, and the short queue has %d", parked, b.decidedEarly, len(b.latest(2, 9)))
	}
}

func TestParkedCallsDoNotKeepAFullBacklogFromMakingRoom(t *testing.T) {
	b := newBench()
	for range maxHeld / 2 {
		b.add(1, 0)
	}
	b.release(b.clients.At(1), maxHeld)
	for n := range maxHeld / 2 { // The queue and the waits each get half of them.
		b.answered(1, 0, 100*ms)
		if n == maxHeld/4 {
			b.release(b.clients.At(1), maxHeld)
		}
	}
	b.clock.now, b.lastTick = 100*ms, 100*ms
	if b.advance(); b.held.Live() >= maxHeld {
		t.Errorf("%d calls are still held", b.held.Live())
	}
}

func TestEachUnreleasedCallIsYieldedOnce(t *testing.T) {
	b := newBench()
	requeued, parked, queued := b.add(1, 0), b.add(1, 1), b.add(1, 2)
	b.release(b.clients.At(1), 2)
	requeued.finished = true
	b.finished(requeued)
	all := []*held{requeued, parked, queued}
	if got := slices.Collect(b.unreleased(1)); !slices.Equal(got, all) {
		t.Errorf("it yields %d calls, want each of the 3 in turn", len(got))
	}
	checkStops(t, b.unreleased(1), len(all))
}

// checkStops stops a sequence of n calls at each of them in turn.
func checkStops(t *testing.T, calls iter.Seq[*held], n int) {
	t.Helper()
	for want := 1; want <= n; want++ {
		got := 0
		calls(func(*held) bool {
			got++
			return got < want
		})
		if got != want {
			t.Errorf("it yields %d calls if it is stopped at call %d", got, want)
		}
	}
}

func TestWhatPutsAParkedCallBackInTheQueue(t *testing.T) {
	for _, c := range []struct {
		rule   string
		outage *outage
		server event.HostID
		want   bool
	}{
		{"the end of its server's outage does", new(outage), 2, true},
		{"that of another server's does not", new(outage), 3, false},
		{"nor does that of another call", nil, 2, false},
	} {
		b := newBench()
		parked := b.add(1, 0)
		parked.Server = 2
		b.release(b.clients.At(1), 1)
		ended := b.add(1, ms)
		ended.outage, ended.Server, ended.finished = c.outage, c.server, true
		b.finished(ended)
		if got := slices.ContainsFunc(b.latest(1, 9), func(item timed) bool { return item.held == parked }); got != c.want {
			t.Errorf("%s: queued is %t", c.rule, got)
		}
	}
}

func TestCrowdedWaitsEndWithoutHindsight(t *testing.T) {
	for crowded, want := range map[int]int{2: 2, 3: 0} {
		b := newBench()
		b.answered(1, 0, 100*ms)
		b.answered(1, 0, 100*ms)
		b.clock.now = 100 * ms
		b.tick(math.MaxInt)
		b.tick(crowded)
		if len(b.emitted) != want {
			t.Errorf("if %d are a crowd, %d waits end, want %d", crowded, len(b.emitted), want)
		}
	}
}

func TestWhichForcedCallsAreGuesses(t *testing.T) {
	for _, c := range []struct {
		rule     string
		finished bool
		flush    bool
		cause    event.Cause
		want     bool
	}{
		{"one with no reply is not, since it is only parked", false, false, event.NoCause, false},
		{"nor is one with a reply", true, false, event.NoCause, false},
		{"one whose flush has no cause is", true, true, event.NoCause, true},
		{"one whose flush has a cause is not", true, true, event.Sync, false},
	} {
		m := newModel(t, Options{})
		h := m.backlog.add(1, 0)
		m.pending.At(0).held, h.finished = h, c.finished
		if c.flush {
			h.flush, _ = m.flushes.all.New()
			f := m.flushes.all.At(h.flush)
			f.cause = c.cause
			f.writer, _ = m.flushes.writers.New()
		}
		if got := m.force(h); got != c.want || h.finished != c.finished {
			t.Errorf("%s: guessed is %t, and finished %t", c.rule, got, h.finished)
		}
	}
}

func newModel(t *testing.T, options Options) *Model {
	t.Helper()
	m, err := New(options, func(event.Catalog, event.Clock) event.Sink { return event.Ignore{} })
	if err != nil {
		t.Fatal(err)
	}
	return m
}
