package model_test

import (
	"slices"
	"testing"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model"
	"github.com/nfssniff/nfssniff/internal/testkit/modeltest"
	"github.com/nfssniff/nfssniff/internal/testkit/sample"
	"github.com/nfssniff/nfssniff/internal/testkit/wiretest"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// callList keeps the calls without what differs from one model to the next.
type callList struct {
	event.Ignore
	calls []event.Call
}

func (l *callList) Call(c *event.Call) {
	call := *c
	call.Details, call.Caller = nil, nil
	l.calls = append(l.calls, call)
}

// previewed gives a model the first n messages, and calls look after each. It returns the calls as they are told.
func previewed(t *testing.T, batch *exchange.Batch, n int, look func(i int, m *model.Model, told []event.Call)) []event.Call {
	t.Helper()
	var list callList
	m, err := model.New(model.Options{}, func(event.Catalog, event.Clock) event.Sink { return &list })
	if err != nil {
		t.Fatal(err)
	}
	for i := range n {
		m.Consume(&exchange.Batch{Messages: batch.Messages[i : i+1], Bytes: batch.Bytes})
		look(i, m, list.calls)
	}
	m.Finish()
	return list.calls
}

func TestEachCallIsEitherToldOrHeldAndLookingChangesNothing(t *testing.T) {
	names := sample.Names()
	for _, name := range sample.Faults() {
		names = append(names, "faults/"+name)
	}
	for _, name := range names {
		batch := modeltest.Messages(t, modeltest.Sample(t, name))
		n, sent := len(batch.Messages), 0
		got := previewed(t, batch, n, func(i int, m *model.Model, told []event.Call) {
			if batch.Messages[i].Kind == exchange.Call {
				sent++
			}
			if i%(n/200+1) != 0 {
				return
			}
			held := 0
			for range m.Held {
				held++
			}
			if len(told)+held != sent {
				t.Fatalf("%s: after message %d, %d calls are told and %d held, of %d", name, i, len(told), held, sent)
			}
		})
		if want := previewed(t, batch, n, func(int, *model.Model, []event.Call) {}); !slices.Equal(got, want) {
			t.Errorf("%s: looking at the held calls changed those that were told", name)
		}
	}
}

func TestHeldCallsAreAsTheEndOfTheInputWouldTellThem(t *testing.T) {
	for _, name := range []string{"write-kinds", "untar-sync", "v42-untar-du", "locks", "server-restart", "faults/frozen-two-jobs"} {
		batch := modeltest.Messages(t, modeltest.Sample(t, name))
		compared := 0
		for n := 20; n < len(batch.Messages); n += len(batch.Messages)/25 + 1 {
			var held callList
			open := false
			told := previewed(t, batch, n, func(i int, m *model.Model, _ []event.Call) {
				if i < n-1 {
					return
				}
				for c, ended := range m.Held {
					held.Call(c)
					open = open || !ended
				}
			})
			if open { // The end of the input gives such a call up, which a preview does not.
				continue
			}
			for _, got := range held.calls {
				want := told[slices.IndexFunc(told, func(c event.Call) bool { return c.Seq == got.Seq })]
				if got.Cause != want.Cause || got.Step != want.Step || got.Flush != want.Flush || got.Stalled != want.Stalled ||
					got.Budget.Total() != got.Wait || max(got.Wait-want.Wait, want.Wait-got.Wait) > int64(ms) { // A young link's distances may yet change.
					t.Fatalf("%s: after %d messages, a call is held as\n%+v\nand told as\n%+v", name, n, got, want)
				}
				compared++
			}
		}
		if compared == 0 {
			t.Errorf("%s: no call was held", name)
		}
	}
}

func TestHeldCallWithNoReplyTakesNoWaitFromTheOthers(t *testing.T) {
	c := wiretest.New()
	client := c.Server("192.0.2.1", "/export").Attach("192.0.2.11")
	client.GetAttr("", wiretest.NoReply)
	client.GetAttr("", wiretest.Latency(100*ms))
	batch := modeltest.Messages(t, c.Source())
	n := 1 + slices.IndexFunc(batch.Messages, func(m exchange.Message) bool { return m.Kind == exchange.Reply })
	waits := map[bool]int64{}
	previewed(t, batch, n, func(_ int, m *model.Model, _ []event.Call) {
		for c, ended := range m.Held {
			waits[ended] = c.Wait
		}
		for range m.Held {
			break // Go panics if Held goes on.
		}
	})
	if len(waits) != 2 || waits[false] != 0 || waits[true] < int64(100*ms) {
		t.Errorf("the waits, by whether the call has ended, are %v", waits)
	}
}
