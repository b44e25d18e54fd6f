package diagnose

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

const (
	// maxPauses is how many outages are told apart. Past it, the two shortest of a kind become one.
	maxPauses = 256
	// maxPauseFiles is how many files a pause tells apart. Past it, one that several clients waited for counts for each.
	maxPauseFiles = 256
	// namedClients is as many as a sentence can list.
	namedClients = 3
)

// The variants of server-stall, and then those of network-outage. Those of mtu-black-hole are InCalls and InReplies.
const (
	AllCalls  Variant = "all-calls"
	SomeCalls Variant = "some-calls" // The server answered others meanwhile.
	OverUDP   Variant = "udp"        // Without TCP, the path cannot be ruled out.

	NoConnection Variant = "no-connection"
	Resends      Variant = "resends"
	Keepalives   Variant = "keepalives"
	DataMissing  Variant = "data-missing"
	BrokenOff    Variant = "broken-off"
)

// Direction is the way in which packets did not arrive, or "" if none was seen to be lost. The values are in JSON.
type Direction string

// The directions.
const (
	ToServer Direction = "to-server"
	ToClient Direction = "to-client"
	BothWays Direction = "both"
)

// Outage is the evidence of server-stall, network-outage and mtu-black-hole.
type Outage struct {
	Server     netip.Addr     `json:"server"` // invalid if those of several were added up
	Time       int64          `json:"time"`   // on the packets' own clock
	Length     int64          `json:"length"`
	StillGoing bool           `json:"still_going"`
	Times      uint64         `json:"times"` // more than 1 only for short ones that were added up
	Clients    uint64         `json:"clients"`
	Named      []event.Client `json:"first_clients"`

	Proc string `json:"proc"` // of the first call that was held up, or ""
	Path string `json:"path"`

	Acknowledged bool      `json:"acknowledged"`
	NetworkFine  bool      `json:"network_fine"` // The server was heard well into the silence, or the capture was taken there.
	Direction    Direction `json:"direction"`
	Tries        uint64    `json:"tries"`
	PacketBytes  uint32    `json:"packet_bytes"` // that did not pass, or 0 if unknown
}

// outageKinds have no detectors, since an outage belongs to a server and all the clients that met it.
var outageKinds = [exchange.OutageKinds]kind{
	exchange.Stall:       {name: "server-stall", role: fault},
	exchange.Unreachable: {name: "network-outage", role: fault},
	exchange.BlackHole:   {name: "mtu-black-hole", role: fault},
	exchange.Closed:      {name: "server-restart", role: fault},
}

// OutageName is the kind of finding that tells of a kind of outage, or "" if none does.
func OutageName(k exchange.OutageKind) string { return outageKinds[k].name }

// pause is the outages that clients had with one server at one time. It adds up their figures.
type pause struct {
	event.Outage
	length    int64
	times     uint64
	clients   map[event.HostID]bool
	files     map[event.FileID]bool
	processes processes
}

// pauses gathers outages. The zero value is empty.
type pauses struct {
	list  []*pause
	files map[event.FileID]bool // of the calls that they cite
}

// joins reports whether two pauses are one. One call can hang through many pauses, so
// one in which other calls were answered must also end with the other.
func (p *pause) joins(q *pause) bool {
	meets := q.Start <= p.End+exchange.SlowTime && p.Start <= q.End+exchange.SlowTime
	if p.clients[q.Client] && (q.Start > p.End || p.Start > q.End) { // That client saw the server answer in between.
		return false
	}
	endTogether := max(q.End-p.End, p.End-q.End) <= exchange.StallTime
	oneServer := p.Server == q.Server || p.Home != 0 && p.Home == q.Home
	return meets && q.times == 1 && oneServer && p.Kind() == q.Kind() && (endTogether || !(p.Signs | q.Signs).Has(exchange.OthersAnswered))
}

func (ps *pauses) add(o *event.Outage) {
	next := &pause{Outage: *o, length: o.End - o.Start, times: 1, clients: map[event.HostID]bool{o.Client: true}, files: map[event.FileID]bool{}}
	for i := range o.HeldUp {
		next.files[o.HeldUp[i].File] = true
	}
	delete(next.files, 0)
	next.processes = heldUpBy(o)
	next.HeldUp = slices.Clone(o.HeldUp[:min(len(o.HeldUp), citedCalls)])
	if ps.files == nil {
		ps.files = map[event.FileID]bool{}
	}
	for i := range next.HeldUp {
		ps.files[next.HeldUp[i].File] = true
	}
	// Clients' outages come in no common order, so a long one can join several that were apart.
	for i := slices.IndexFunc(ps.list, next.joins); i >= 0; i = slices.IndexFunc(ps.list, next.joins) {
		if ps.list[i].Server != next.Server { // Several of its addresses were silent.
			ps.list[i].Server = next.Home
		}
		ps.list[i].absorb(next)
		next = ps.list[i]
		next.length = next.End - next.Start
		ps.list = slices.Delete(ps.list, i, i+1)
	}
	ps.list = append(ps.list, next)
	if len(ps.list) > maxPauses && !ps.addUpShortest(func(p *pause) event.HostID { return p.Server }) {
		ps.addUpShortest(func(*pause) event.HostID { return 0 })
	}
}

func (p *pause) absorb(q *pause) {
	if q.Start < p.Start {
		p.Start, p.Shift, p.Frame, p.Client = q.Start, q.Shift, q.Frame, q.Client
		p.HeldUp, q.HeldUp = q.HeldUp, p.HeldUp
	}
	p.HeldUp = append(p.HeldUp, q.HeldUp[:min(len(q.HeldUp), citedCalls-len(p.HeldUp))]...)
	p.End, p.Size, p.Tries = max(p.End, q.End), max(p.Size, q.Size), max(p.Tries, q.Tries)
	p.Signs, p.Ongoing = p.Signs|q.Signs, p.Ongoing || q.Ongoing
	p.Wait += q.Wait
	p.Calls += q.Calls
	p.Files += q.Files
	p.Budget.Add(&q.Budget)
	p.processes.merge(q.processes, 1)
	for client := range q.clients {
		p.clients[client] = true
	}
	for file := range q.files {
		if p.files[file] {
			p.Files--
		} else if len(p.files) < maxPauseFiles {
			p.files[file] = true
		}
	}
}

// addUpShortest makes one of the two shortest pauses that have the same kind and go under
// the same server. It reports whether there were two.
func (ps *pauses) addUpShortest(serverOf func(*pause) event.HostID) bool {
	type sort struct {
		server event.HostID
		kind   exchange.OutageKind
	}
	slices.SortStableFunc(ps.list, func(a, b *pause) int { return cmp.Compare(a.length/int64(a.times), b.length/int64(b.times)) })
	shortest := map[sort]*pause{}
	for i, q := range ps.list {
		key := sort{serverOf(q), q.Kind()}
		if p := shortest[key]; p != nil {
			p.absorb(q)
			p.Server = key.server
			p.length += q.length
			p.times += q.times
			ps.list = slices.Delete(ps.list, i, i+1)
			return true
		}
		shortest[key] = q
	}
	return false
}

// fold takes a file whose number will be used again.
func (ps *pauses) fold(file event.FileID) {
	if !ps.files[file] {
		return
	}
	delete(ps.files, file)
	for _, p := range ps.list {
		for i := range p.HeldUp {
			if p.HeldUp[i].File == file {
				p.HeldUp[i].File = 0
			}
		}
	}
}

func (ps *pauses) findings(catalog event.Catalog) (found []Finding) {
	for _, p := range ps.list {
		found = append(found, p.finding(catalog))
	}
	return found
}

// Present makes findings of the outages that go on now or have just ended, those that go on first.
// It also tells of a server that refuses connections, which is a server-restart only in hindsight.
func Present(outages []event.Outage, catalog event.Catalog) []Finding {
	var going, over pauses
	for i := range outages {
		switch o := &outages[i]; {
		case OutageName(o.Kind()) == "":
		case o.Ongoing:
			going.add(o)
		default:
			over.add(o)
		}
	}
	slices.SortFunc(over.list, func(a, b *pause) int { return cmp.Compare(b.End, a.End) })
	return append(going.findings(catalog), over.findings(catalog)...)
}

func (p *pause) finding(catalog event.Catalog) Finding {
	f := Finding{
		Kind: OutageName(p.Kind()), Diagnosis: Diagnosis{Variant: p.variant(), Evidence: p.evidence(catalog)},
		Calls: p.Calls, Files: p.Files, Cost: p.Wait, Budget: p.Budget, From: p.Start, To: p.End,
		Processes: p.processes.list(), kind: &outageKinds[p.Kind()], fault: true,
	}
	if len(p.clients) == 1 {
		f.Client = catalog.Client(p.Client)
	}
	for i := range p.HeldUp {
		c := &p.HeldUp[i]
		f.Frames, f.XIDs = append(f.Frames, c.Frame), append(f.XIDs, c.XID)
		if example := (Example{c.File, c.Path}); c.Path != "" && !slices.Contains(f.Examples, example) {
			f.Examples = append(f.Examples, example)
		}
	}
	if len(f.Frames) == 0 && p.Frame != 0 {
		f.Frames = []uint64{p.Frame}
	}
	return f
}

func (p *pause) variant() Variant {
	for _, v := range []struct {
		signs   exchange.Signs
		variant Variant
	}{
		{exchange.Refused, NoService},
		{exchange.OnlySmall | exchange.ToClient, InReplies}, {exchange.OnlySmall, InCalls},
		{exchange.SYNsIgnored, NoConnection}, {exchange.DataResent, Resends}, {exchange.ProbesIgnored, Keepalives},
		{exchange.DataMissing, DataMissing}, {exchange.BrokenOff, BrokenOff},
		{exchange.OthersAnswered, SomeCalls}, {exchange.WindowShut, ZeroWindow}, {exchange.Datagrams, OverUDP},
	} {
		if p.Signs&v.signs == v.signs {
			return v.variant
		}
	}
	return AllCalls
}

func (p *pause) evidence(catalog event.Catalog) Outage {
	directions := map[exchange.Signs]Direction{exchange.ToServer: ToServer, exchange.ToClient: ToClient, exchange.ToServer | exchange.ToClient: BothWays}
	e := Outage{
		Server: catalog.Host(p.Server), Time: p.Stamp(), Length: p.length, StillGoing: p.Ongoing, Times: p.times, Clients: uint64(len(p.clients)),
		Acknowledged: p.Signs.Has(exchange.Acknowledged), NetworkFine: p.Kind() == exchange.Stall && p.Signs.Has(exchange.Alive|exchange.OthersAnswered),
		Direction: directions[p.Signs&(exchange.ToServer|exchange.ToClient)], Tries: uint64(p.Tries),
	}
	for client := range p.clients {
		e.Named = append(e.Named, catalog.Client(client))
	}
	slices.SortFunc(e.Named, event.Client.Compare)
	e.Named = e.Named[:min(len(e.Named), namedClients)]
	if len(p.HeldUp) > 0 {
		e.Proc, e.Path = p.HeldUp[0].Proc.String(), p.HeldUp[0].Path
		e.NetworkFine = e.NetworkFine || p.Kind() == exchange.Stall && p.HeldUp[0].Link.Vantage == event.AtServer
	}
	if p.Kind() == exchange.BlackHole {
		e.PacketBytes = p.Size
	}
	return e
}
