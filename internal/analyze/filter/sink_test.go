package filter

import (
	"net/netip"
	"testing"

	"github.com/nfssniff/nfssniff/internal/event"
)

// network is a catalog in which host N is 192.0.2.N, and a clock that starts at zero.
type network struct {
	event.Catalog
	event.Clock
}

func (network) Host(id event.HostID) netip.Addr { return netip.AddrFrom4([4]byte{192, 0, 2, byte(id)}) }
func (network) Origin() int64                   { return 0 }

type outageCounter struct {
	event.Ignore
	outages int
}

func (c *outageCounter) Outage(*event.Outage) { c.outages++ }

func TestOutagePassesOnlyTheFiltersByHostAndTime(t *testing.T) {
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
		{Flags{From: "5.1s"}, 0},
		{Flags{To: "4.9s"}, 0},
		{Flags{UIDs: []string{"0"}}, 0},
		{Flags{Procs: []string{"UNKNOWN"}}, 0},
		{Flags{Files: []string{"*"}}, 0},
		{Flags{SlowerThan: "1ms"}, 0},
		{Flags{Clients: client, Errors: true}, 0},
	} {
		f, err := Parse(c.flags)
		if err != nil {
			t.Fatal(err)
		}
		var next outageCounter
		f.Sink(network{}, network{}, nil, &next).Outage(&event.Outage{Span: event.Span{Client: 11, Server: 1, Start: 5e9, End: 8e9}})
		if next.outages != c.want {
			t.Errorf("%q passes %d outages, want %d", f.String(), next.outages, c.want)
		}
	}
}
