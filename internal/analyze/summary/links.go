package summary

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/table"
)

// maxLinks is how many pairs of a client and a server are told apart.
const maxLinks = 1 << 16

// Link is the way between one client and one server. Times are nanoseconds.
type Link struct {
	Client  event.Client
	Server  netip.Addr
	Calls   uint64 // to NFS
	Vantage event.Vantage
	// Least and Most are the round trips, if the Vantage is known.
	Least, Most int64
	Confirmed   bool // See event.Link.

	// These say why a Vantage is unknown. Each holds for most of the calls.
	UDP, Untimed bool
	ToServer     bool // Only the client's distance is unknown.
}

type linkKey struct{ client, server event.HostID }

type linkRow struct {
	linkKey
	calls, udp, timed, toServer uint64
	vantages                    [event.Vantages]uint64
	least, most                 int64
	confirmed                   bool
}

type linkTable struct {
	rows     map[linkKey]*linkRow
	latest   table.Rows[*linkRow] // by client, to spare the map
	unlisted uint64               // calls of pairs past the limit
}

func (t *linkTable) count(e *event.Call) {
	latest := t.latest.At(uint32(e.Client))
	if *latest == nil || (*latest).server != e.Server {
		*latest = t.row(linkKey{e.Client, e.Server})
	}
	if *latest == nil {
		t.unlisted++
		return
	}
	(*latest).count(e)
}

// row returns nil if the table is full.
func (t *linkTable) row(key linkKey) *linkRow {
	if t.rows == nil {
		t.rows = map[linkKey]*linkRow{}
	}
	if t.rows[key] == nil && len(t.rows) < maxLinks {
		t.rows[key] = &linkRow{linkKey: key}
	}
	return t.rows[key]
}

func (r *linkRow) count(e *event.Call) {
	r.calls++
	if e.Is(event.UDP) {
		r.udp++
	}
	if !e.Is(event.Timed) {
		return
	}
	r.timed++
	r.vantages[e.Link.Vantage]++
	if e.Link.ToServer {
		r.toServer++
	}
	if trip := e.Link.RoundTrip.Nanos(); e.Link.Vantage != event.UnknownVantage {
		if r.timed-r.vantages[event.UnknownVantage] == 1 {
			r.least = trip
		}
		r.least, r.most = min(r.least, trip), max(r.most, trip)
		r.confirmed = r.confirmed || e.Link.Confirmed
	}
}

// list returns the links, busiest first.
func (t *linkTable) list(hosts event.Catalog) []Link {
	links := make([]Link, 0, len(t.rows))
	for _, r := range t.rows {
		links = append(links, Link{
			Client: hosts.Client(r.client), Server: hosts.Host(r.server), Calls: r.calls,
			Vantage: event.Vantage(slices.Index(r.vantages[:], slices.Max(r.vantages[:]))),
			Least:   r.least, Most: r.most, Confirmed: r.confirmed,
			UDP: 2*r.udp > r.calls, Untimed: 2*r.timed < r.calls, ToServer: 2*r.toServer > r.calls,
		})
	}
	slices.SortFunc(links, func(a, b Link) int {
		return cmp.Or(cmp.Compare(b.Calls, a.Calls), a.Client.Compare(b.Client), a.Server.Compare(b.Server))
	})
	return links
}
