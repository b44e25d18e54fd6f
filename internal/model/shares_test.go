package model

import (
	"math"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

func TestACallThatIsMetLateSharesOnlyTheTimeThatIsLeft(t *testing.T) {
	var w waits
	first, late := &held{finished: true}, &held{finished: true}
	first.Until, late.Start, late.Until = 100, 20, 100
	w.begin(first)
	w.endBy(50)
	w.endBy(late.Start)
	w.begin(late)
	w.endBy(100)
	w.endBy(100)
	if first.Wait != 75 || late.Wait != 25 {
		t.Errorf("the shares are %d and %d, want 75 and 25", first.Wait, late.Wait)
	}
}

func TestALongPastDoesNotBlurAShortWait(t *testing.T) {
	const past = 1 << 55 // A float64 of this size counts in steps of 8.
	var w waits
	long, short := &held{finished: true}, &held{finished: true}
	long.Until, short.Start, short.Until = past, past, past+3
	for _, h := range []*held{long, short} {
		w.begin(h)
		w.endBy(h.Until)
	}
	if short.Wait != 3 {
		t.Errorf("the share is %d, want 3", short.Wait)
	}
}

func TestAWalkOfTheWaitsCanStopAtAnyOfThem(t *testing.T) {
	var w waits
	for _, finished := range []bool{true, true, false, false} {
		h := &held{finished: finished}
		h.Until = 100
		w.begin(h)
	}
	checkStops(t, w.all, 4)
}

func TestWaitsAreSharedOnlyAsFarAsAnOutageIsKnown(t *testing.T) {
	for finished, want := range map[bool]int64{false: 50, true: math.MaxInt64} {
		o := &outage{held: &held{finished: finished}}
		o.End = 50
		if w := (waits{outages: []*outage{o}}); w.knownUntil() != want {
			t.Errorf("finished is %t, and all is known until %d", finished, w.knownUntil())
		}
	}
}

func TestOnlyAParkedCallThatIsWorkProlongsARun(t *testing.T) {
	for kind, want := range map[decode.Kind]uint32{decode.KindRead: 1, decode.KindSession: 2} {
		for _, answered := range []bool{false, true} {
			var w waits
			parked, later := new(held), &held{finished: true}
			parked.Kind, later.Start = kind, 2*runGap
			w.begin(&held{finished: true})
			w.begin(parked)
			if answered {
				parked.finished, parked.End = true, later.Start
				w.finish(parked)
			}
			if w.begin(later); later.Run != want {
				t.Errorf("after a call of kind %v, answered %t, the run is %d", kind, answered, later.Run)
			}
		}
	}
}

func TestAnOutageThatIsMetLateTakesItsTimeFromAParkedCall(t *testing.T) {
	var w waits
	call, late := new(held), &held{finished: true}
	late.Start, late.End = 20, 100
	late.outage = &outage{Outage: event.Outage{Span: late.Span, Signs: exchange.NoReplies}}
	w.begin(call)
	w.endBy(50)
	w.begin(late)
	w.endBy(100)
	if call.Wait != 20 || late.Wait != 80 {
		t.Errorf("the shares are %d and %d, want 20 and 80", call.Wait, late.Wait)
	}
}
