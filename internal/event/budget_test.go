package event

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

func TestTheNamesOfPartiesAndVantagesAreStable(t *testing.T) {
	got := fmt.Sprintf("%q", []fmt.Stringer{Network, Server, OtherClients, Unknown, UnknownVantage, AtClient, AtServer, Between})
	if want := `["network" "server" "other_clients" "unknown" "" "client" "server" "between"]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestBudgetsAddByParty(t *testing.T) {
	b := Budget{1, 2, 3, 4}
	b.Add(&Budget{10, 20, 30, 40})
	if b != (Budget{11, 22, 33, 44}) || b.Total() != 110 {
		t.Errorf("got %v with the total %d", b, b.Total())
	}
}

func TestTheLargestParty(t *testing.T) {
	for b, want := range map[Budget]Party{
		{}: Unknown, {2, 1, 1, 1}: Network, {1, 2, 1, 1}: Server, {1, 1, 2, 1}: OtherClients, {1, 1, 1, 2}: Unknown,
		{2, 0, 0, 2}: Unknown, // A tie with the unknown blames nobody.
		{2, 2, 0, 0}: Network,
	} {
		if got := b.Largest(); got != want {
			t.Errorf("%v gives %s, want %s", b, got, want)
		}
	}
}

func TestScalingABudget(t *testing.T) {
	for _, c := range []struct {
		rule       string
		from, want Budget
	}{
		{"the proportions stay", Budget{10, 20, 30, 40}, Budget{5, 10, 15, 20}},
		{"the largest part takes what rounding leaves", Budget{2, 3, 2, 0}, Budget{2, 6, 2, 0}},
		{"an empty budget blames nobody", Budget{}, Budget{Unknown: 7}},
		{"no wait has no parts", Budget{1, 2, 3, 4}, Budget{}},
		{"the same total changes nothing, however large", Budget{1<<60 + 1, 1<<60 + 3}, Budget{1<<60 + 1, 1<<60 + 3}},
	} {
		if got := c.from.ScaledTo(c.want.Total()); got != c.want {
			t.Errorf("%s: got %v, want %v", c.rule, got, c.want)
		}
	}
}

func TestAScaledBudgetAddsUpExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	nanos := func() int64 { return random.Int64N(1 << random.IntN(58)) }
	for range 10_000 {
		b, total := Budget{nanos(), nanos(), nanos(), nanos()}, nanos()
		if got := b.ScaledTo(total); got.Total() != total || slices.Min(got[:]) < 0 {
			t.Fatalf("%v scaled to %d is %v", b, total, got)
		}
	}
}

func TestTheShareOfPartOfASpan(t *testing.T) {
	for _, c := range []struct {
		rule string
		span Span
		part exchange.Micros
		want int64
	}{
		{"a call that waited alone has all of it", Span{End: 8000, Wait: 8000}, 2, 2000},
		{"but no more than its wait", Span{End: 8000, Wait: 8000}, 9, 8000},
		{"one of two has half", Span{End: 8000, Wait: 4000}, 2, 1000},
		{"and no more than its wait either", Span{End: 8000, Wait: 4000}, 9, 4000},
		{"the unseen round trip is part of the length", Span{End: 4000, Unseen: 4, Wait: 4000}, 2, 1000},
		{"so is the time until a retry", Span{End: 4000, Unseen: 1, Until: 8000, Wait: 4000}, 2, 1000},
		{"writeback has none", Span{End: 8000}, 2, 0},
		{"nor has a span without length", Span{}, 2, 0},
	} {
		if got := c.span.Share(c.part); got != c.want {
			t.Errorf("%s: got %d, want %d", c.rule, got, c.want)
		}
	}
}

func TestTripsAreTheRoundTripAndThePausesWithinTheNetworksPart(t *testing.T) {
	for network, want := range map[int64]int64{5001: 5000, 4999: 4999} {
		c := Call{Span: Span{End: 8000, Wait: 8000, Budget: Budget{Network: network}}, Link: Link{RoundTrip: 2}, TCP: exchange.TCP{Paused: 3, Repair: 1}}
		if got := c.Trips(); got != want {
			t.Errorf("%d ns of the network's give %d, want %d", network, got, want)
		}
	}
}
