package filter

import (
	"net/netip"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// network is a catalog in which host N is 192.0.2.N, and a clock that starts at zero.
type network struct {
	event.Catalog
	event.Clock
}

func (network) ClientAddresses(id event.HostID) []netip.Addr {
	return []netip.Addr{netip.AddrFrom4([4]byte{192, 0, 2, byte(id)})}
}

func (n network) ServerAddresses(id event.HostID) []netip.Addr { return n.ClientAddresses(id) }
func (network) Origin() int64                                  { return 0 }

type outageCounter struct {
	event.Ignore
	outages, calls int
	last           event.Outage
}

func (c *outageCounter) Call(*event.Call) { c.calls++ }

func (c *outageCounter) Outage(o *event.Outage) {
	c.outages++
	c.last = *o
}

func sinkOf(t *testing.T, flags Flags, next event.Sink) event.Sink {
	t.Helper()
	f, err := Parse(flags)
	if err != nil {
		t.Fatal(err)
	}
	return f.Sink(network{}, network{}, nil, next)
}

func TestOutageWithNoCallPassesOnlyTheFiltersByHostAndTime(t *testing.T) {
	client, server := []string{"192.0.2.11"}, []string{"192.0.2.1"}
	for _, c := range []struct {
		flags Flags
		want  int
	}{
		{Flags{}, 1},
		{Flags{Clients: client}, 1},
		{Flags{Servers: server}, 1},
		{Flags{Clients: client, Servers: server, From: "5s", To: "5s"}, 1},
		{Flags{Clients: server}, 0},
		{Flags{Servers: client}, 0},
		{Flags{From: "8s"}, 1},
		{Flags{From: "8.1s"}, 0},
		{Flags{To: "4.9s"}, 0},
		{Flags{UIDs: []string{"0"}}, 0},
		{Flags{Procs: []string{"UNKNOWN"}}, 0},
		{Flags{Files: []string{"*"}}, 0},
		{Flags{SlowerThan: "1ms"}, 0},
		{Flags{Clients: client, Errors: true}, 0},
	} {
		var next outageCounter
		sinkOf(t, c.flags, &next).Outage(&event.Outage{Span: event.Span{Client: 11, Server: 1, Start: 5e9, End: 8e9}})
		if next.outages != c.want {
			t.Errorf("%+v passes %d outages, want %d", c.flags, next.outages, c.want)
		}
	}
}

func TestOutagePassesForTheSelectedCallsThatItHeldUp(t *testing.T) {
	by := func(uid uint32, file event.FileID) event.HeldUp {
		return event.HeldUp{Call: event.Call{Marks: event.HasUID, UID: uid, File: file}}
	}
	type figures struct {
		listed        int
		calls, files  uint64
		wait, servers int64
	}
	for _, c := range []struct {
		uids         []string
		calls, files uint64
		want         figures
	}{
		{nil, 4, 3, figures{4, 4, 3, 8e9, 8e9}},
		{[]string{"5"}, 4, 3, figures{3, 3, 2, 6e9, 6e9}},
		{[]string{"6"}, 40, 30, figures{1, 10, 10, 2e9, 2e9}},
		{[]string{"7"}, 4, 3, figures{}},
	} {
		o := event.Outage{Span: event.Span{End: 8e9, Wait: 8e9}, Calls: c.calls, Files: c.files, HeldUp: []event.HeldUp{by(5, 1), by(6, 2), by(5, 1), by(5, 3)}}
		o.Budget[event.Server] = o.Wait
		var next outageCounter
		sinkOf(t, Flags{UIDs: c.uids}, &next).Outage(&o)
		part := next.last
		if got := (figures{len(part.HeldUp), part.Calls, part.Files, part.Wait, part.Budget[event.Server]}); got != c.want {
			t.Errorf("uid %v passes %+v, want %+v", c.uids, got, c.want)
		}
		if o.HeldUp[1].UID != 6 || o.Wait != 8e9 {
			t.Errorf("uid %v changes the outage", c.uids)
		}
	}
}

func TestACallWithNoReplyIsSlowAndAnError(t *testing.T) {
	for _, c := range []struct {
		flags   Flags
		outcome exchange.Outcome
		want    int
	}{
		{Flags{SlowerThan: "4.9s"}, exchange.Unanswered, 1},
		{Flags{SlowerThan: "5s"}, exchange.Unanswered, 0},
		{Flags{SlowerThan: "0s"}, exchange.CutOff, 0},
		{Flags{Errors: true}, exchange.Unanswered, 1},
		{Flags{Errors: true}, exchange.CutOff, 0},
	} {
		var next outageCounter
		sinkOf(t, c.flags, &next).Call(&event.Call{Span: event.Span{Until: 5e9}, Status: decode.NoReply, Outcome: c.outcome})
		if next.calls != c.want {
			t.Errorf("%+v passes %d calls with outcome %d, want %d", c.flags, next.calls, c.outcome, c.want)
		}
	}
}
