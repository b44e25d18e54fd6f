package event

import (
	"testing"

	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

func TestWhoseAnOutageIs(t *testing.T) {
	for _, c := range []struct {
		outage Outage
		party  Party
		step   Step
	}{
		{Outage{Signs: exchange.Refused | exchange.SYNsIgnored}, Server, StepReconnect},
		{Outage{Signs: exchange.NoReplies}, Server, StepOutage},
		{Outage{Signs: exchange.NoReplies | exchange.DataResent}, Network, StepOutage},
		{Outage{Signs: exchange.SYNsIgnored, ServerClosed: true}, Network, StepOutage},
		{Outage{Signs: exchange.BrokenOff, ServerClosed: true}, Unknown, StepOutage},
		{Outage{Signs: exchange.Datagrams}, Unknown, StepOutage},
		{Outage{Signs: exchange.Disconnected, ServerClosed: true}, Server, StepReconnect},
		{Outage{Signs: exchange.Disconnected}, Unknown, StepReconnect},
	} {
		if party, step := c.outage.Party(), c.outage.Step(); party != c.party || step != c.step {
			t.Errorf("the signs %b give %v and %v", c.outage.Signs, party, step)
		}
	}
}

func TestAnOutagesSharesAddUp(t *testing.T) {
	for calls := range 8 {
		o := Outage{Span: Span{Wait: 100, Budget: Budget{Server: 100}}, HeldUp: make([]HeldUp, calls)}
		var sum Span
		for _, share := range o.Shares {
			sum.Wait += share.Wait
			sum.Budget.Add(&share.Budget)
		}
		if sum != o.Span {
			t.Errorf("%d calls share %+v", calls, sum)
		}
	}
}

func TestACallWithoutItsOutages(t *testing.T) {
	c := &Call{Span: Span{Start: 10, End: 50, Stalled: 30}, Flush: Flush{End: 100, Stalled: 70}}
	got := c.WithoutOutages()
	if got.Latency() != 10 || got.Flush.End-got.Start != 20 || got.Length() != c.Length() || got.WithoutOutages() != got {
		t.Errorf("got %+v and %+v", got.Span, got.Flush)
	}
}
