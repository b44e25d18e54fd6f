package exchange

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nfssniff/nfssniff/internal/capture"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
)

var wildness = []time.Duration{2 * time.Second, 30 * time.Second, 180 * time.Second, time.Hour, 10 * 365 * 24 * time.Hour}

// wildStamps are the wrong values that a stamp is given.
func wildStamps(right int64) []int64 {
	stamps := []int64{0, math.MaxInt64 / 2}
	for _, by := range wildness {
		stamps = append(stamps, right+int64(by), right-int64(by))
	}
	return stamps
}

func script(text string) packets { return wiretest.Script(text, origins[0]) }

// waited adds up the time from each call to its reply.
func (r *result) waited() (sum int64) {
	for _, m := range r.Messages {
		switch m.Kind {
		case Call:
			sum -= m.Time
		case Reply, NoReply:
			sum += m.Time
		default:
		}
	}
	return sum
}

// unharmed checks that so many wild stamps were counted, and added no time.
func unharmed(t *testing.T, got, want *result, wild int, what any) {
	t.Helper()
	const slack = int64(20 * time.Millisecond)
	g, w := got.health, want.health
	if got.story() != want.story() || got.waited() > want.waited()+slack || apart(g.First, w.First) > slack || apart(g.Last, w.Last) > slack ||
		g.ClockSteps != uint64(wild) || g.SmallSteps != 0 {
		t.Errorf("%v: %q, a wait of %v, from %v to %v, and %d steps", what, got.story(), time.Duration(got.waited()),
			time.Duration(g.First-w.First), time.Duration(g.Last-w.Last), g.ClockSteps)
	}
}

const threeCalls = "c1000+ 1ms c1000+ 1ms c1000 1ms s 1ms s200 1ms c 1ms c200 1ms s200 1ms c200 1ms s200 1ms c "

func TestAnyOneStampMayBeWild(t *testing.T) {
	all := script("stamps c,syn 1ms s,syn 1ms c 1ms " + threeCalls + "2.5s " + threeCalls + "50s " + threeCalls)
	want := track(t, all)
	for i := range all {
		for _, stamp := range wildStamps(all[i].Time) {
			wild := slices.Clone(all)
			wild[i].Time = stamp
			unharmed(t, track(t, wild), want, 1, []any{i, time.Duration(stamp - all[i].Time)})
		}
	}
}

// Without TCP timestamps only the order tells, so the packet is one whose stamp leaves that.
func TestAWildStampLengthensNoWaitWithoutTCPTimestamps(t *testing.T) {
	all := script("c,syn 1ms s,syn 1ms c 1ms " + threeCalls + "c200 1ms s200 50s " + threeCalls)
	want := track(t, all)
	for i := range all {
		for _, stamp := range wildStamps(all[i].Time) {
			early := i > 0 && stamp < all[i-1].Time-maxStepBack
			late := i+1 < len(all) && stamp > all[i+1].Time+maxStepBack
			if early || late || apart(stamp, all[i].Time) > longestIdle {
				wild := slices.Clone(all)
				wild[i].Time = stamp
				unharmed(t, track(t, wild), want, 1, []any{i, time.Duration(stamp - all[i].Time)})
			}
		}
	}
}

func TestAStampThatLeavesItsSendersOrderIsWildThoughUnderASecond(t *testing.T) {
	for _, stamps := range []string{"", "stamps "} {
		all := script(stamps + "c,syn 1ms s,syn 1ms c 1ms " + strings.Repeat(threeCalls, 3))
		want := track(t, all)
		for i := 3; i < len(all)-3; i++ {
			for _, by := range []time.Duration{50 * time.Millisecond, 900 * time.Millisecond} {
				for _, by := range []time.Duration{by, -by} {
					wild := slices.Clone(all)
					wild[i].Time += int64(by)
					unharmed(t, track(t, wild), want, 1, []any{stamps, i, by})
				}
			}
		}
	}
}

func TestASlowReplyKeepsItsTimeWhenItsStampIsMended(t *testing.T) {
	all := script("stamps c,syn s,syn c c200 1ms s200 c c200 500ms s200 1ms " + threeCalls)
	want := track(t, all).waited()
	all[7].Time += int64(400 * time.Millisecond)
	if got := track(t, all).waited(); got != want {
		t.Errorf("the wait is %v, want %v", time.Duration(got), time.Duration(want))
	}
}

// A tap gives each direction an interface of its own, and dumpcap reads those in turns.
func TestInterfacesThatTakeTurnsKeepTheirStamps(t *testing.T) {
	all := script("c,syn s,syn c " + strings.Repeat("c200 30ms s200 30ms ", 12))
	want := track(t, all).waited()
	for i := 3; i < len(all); i += 4 {
		all[i+1], all[i+2] = all[i+2], all[i+1]
	}
	if r := track(t, all); r.waited() != want || r.health.ClockSteps != r.health.SmallSteps {
		t.Errorf("the wait is %v, want %v: %+v", time.Duration(r.waited()), time.Duration(want), r.health)
	}
}

func TestASmallStepIsOnlyCountedUnlessBothNeighboursShowIt(t *testing.T) {
	for name, change := range map[string]func(all packets){
		"a call is written before the one that it follows": func(all packets) { all[7], all[8], all[9] = all[9], all[7], all[8] },
		"a sender's first segment is late":                 func(all packets) { all[1].Time += int64(200 * time.Millisecond) },
	} {
		all := script("c,syn s,syn c " + strings.Repeat("c200 30ms s200 30ms ", 12))
		change(all)
		if got := track(t, all).health; got.SmallSteps == 0 || got.ClockSteps != got.SmallSteps {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestSeveralWildStampsInARow(t *testing.T) {
	all := script("c,syn s,syn c " + strings.Repeat(threeCalls, 4))
	want := track(t, all)
	for n := 2; n < lookAhead/2; n++ {
		for _, by := range [][]time.Duration{{time.Hour}, {-time.Hour}, {-30 * time.Second, time.Minute, -time.Hour}} {
			wild := slices.Clone(all)
			for i := range n {
				wild[10+i].Time += int64(by[i%len(by)])
			}
			unharmed(t, track(t, wild), want, n, []any{n, by})
		}
	}
}

func TestRealSilencesStay(t *testing.T) {
	const start = "c,syn s,syn c c200 1ms s200 c "
	for _, text := range []string{
		"stamps " + start + "c200 40ms s 30s s200",
		"stamps " + start + "20s c200 20s s200 20s c",
		"stamps " + start + "c200 40ms s 60s c,probe,lag=60000",
		"stamps c,syn 2s c,syn,lag=2000 4s c,syn,lag=6000",
		"stamps " + start + "c200 30s s200,lag=30000 c,lag=30000",      // It was sent at once, and the way took long.
		"stamps " + start + "c200 40ms s 30s s200,lag=27000",           // The server's clock ticks every 10 ms.
		"stamps " + start + "1s c200 s200 20s c200,lag=60000 20s s200", // The TCP clock fits nowhere.
		start + "c200 9m s200",
		"c,syn 9m s,syn c",
	} {
		all := script(text)
		h := track(t, all).health
		if h.ClockSteps != 0 || h.First != all[0].Time || h.Last != all[len(all)-1].Time {
			t.Errorf("%s: %d steps, and it lasts %v", text, h.ClockSteps, time.Duration(h.Last-h.First))
		}
	}
}

func TestAStrayLastPacketMakesNoOutage(t *testing.T) {
	for text, believed := range map[string]bool{"c200": false, "c200 40ms s": true, "c200 300ms c200,back=200": true, "": true} {
		all := script("c,syn s,syn c c200 1ms s200 c " + text)
		arp := capture.Packet{Data: slices.Clone(all[0].Data), Link: all[0].Link, Time: all[len(all)-1].Time + int64(30*time.Second)}
		copy(arp.Data[12:], "\x08\x06")
		r := track(t, append(all, arp))
		if (r.health.Last == arp.Time) != believed || (r.health.ClockSteps == 0) != believed {
			t.Errorf("after %q: %+v", text, r.health)
		}
	}
}

func TestBackwardStepsAreCountedAndOnlyLargeOnesTakenOut(t *testing.T) {
	for by, want := range map[time.Duration]struct {
		steps, small uint64
		shift        time.Duration
	}{
		4 * time.Millisecond: {0, 0, 0}, 6 * time.Millisecond: {1, 1, 0}, 900 * time.Millisecond: {1, 1, 0}, time.Hour: {1, 0, time.Hour},
	} {
		all := script("stamps c,syn s,syn c " + strings.Repeat(threeCalls, 4))
		for i := 14; i < len(all); i++ { // This one has the same time as the one before.
			all[i].Time -= int64(by)
		}
		r := track(t, all)
		if h := r.health; h.ClockSteps != want.steps || h.SmallSteps != want.small || r.Messages[len(r.Messages)-1].Shift != int64(want.shift) {
			t.Errorf("a step of %v: %+v", by, h)
		}
	}
}

func TestAHeartbeatReleasesAPacketButDoesNotBearOutAWildOne(t *testing.T) {
	tracker, out := NewTracker(), new(Batch)
	feed(tracker, script("c,syn tick s,syn c 10s tick 1.3s c200 s200 c tick"), out)
	if len(tracker.leaps.held) != 0 {
		t.Errorf("%d packets are held", len(tracker.leaps.held))
	}
	all := script("c,syn s,syn c c200 1ms s200 tick tick 1ms " + threeCalls)
	want := track(t, slices.Concat(all[:5], all[7:]))
	for i := 4; i < 7; i++ { // A pipe's heartbeats go on from its latest packet.
		all[i].Time += int64(time.Minute)
	}
	unharmed(t, track(t, all), want, 1, "a wild reply and its heartbeats")
}

func TestTheOriginIsNoWildStamp(t *testing.T) {
	all := script("c,syn s,syn c " + threeCalls)
	all[0].Time = 0
	tracker := NewTracker()
	feed(tracker, all, new(Batch))
	tracker.Finish(0, new(Batch))
	if tracker.Origin() != wiretest.Start {
		t.Errorf("got %d", tracker.Origin())
	}
}

func TestHoldingPacketsAllocatesNothing(t *testing.T) {
	all := script("stamps c,syn s,syn c " + strings.Repeat("c200 20ms s200 c 2s ", 400))
	tracker, out, half := NewTracker(), &Batch{Messages: make([]Message, 0, 512), Bytes: make([]byte, 0, 1<<17)}, len(all)/2
	if n := testing.AllocsPerRun(1, func() {
		feed(tracker, all[:half], out)
		all = all[half:]
	}); n > 5 { // The runtime's own may fall into the run.
		t.Errorf("%v allocations in %d packets", n, half)
	}
}
