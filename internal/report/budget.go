package report

import (
	"fmt"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

// OwnTime stands beside the parties for the time in which the client waited for nobody.
const OwnTime = event.Parties

var partyLabels = [...]string{
	event.Network: "network", event.Server: "server", event.OtherClients: "other clients", event.Unknown: "unknown", OwnTime: "client",
}

// Part is one piece of a bar that says where the time went.
type Part struct {
	Party event.Party // or OwnTime
	Label string      // its name and its time
	// From and Share are where it begins and how wide it is, in a bar from 0 to 1.
	From, Share float64
}

// Key is the party's name in JSON, or "client".
func (p Part) Key() string {
	if p.Party == OwnTime {
		return partyLabels[OwnTime]
	}
	return p.Party.String()
}

// Bar divides the time that some work took. It leaves out the parts that are zero.
func Bar(budget *event.Budget, own int64) (parts []Part) {
	from := 0.0
	for party, time := range append(budget[:], own) {
		if time > 0 {
			share := float64(time) / float64(budget.Total()+own)
			parts = append(parts, Part{event.Party(party), partyLabels[party] + " " + units.Duration(time), from, share})
			from += share
		}
	}
	return parts
}

// headline answers "is it the network, the server or us?" in one sentence.
func headline(r *analyze.Result) Remark {
	work := &r.Runs.Total
	party, slow := r.Bottleneck()
	waited := fmt.Sprintf("%s waited only %s of %s", theClients(r), units.Duration(work.Wait), units.Duration(work.Wall))
	switch {
	case !slow && work.Wait == 0:
		return Remark{"", "Nothing stands out. The capture shows no wait, so NFS is not why any work was slow.", Good}
	case !slow && len(r.Findings) == 0:
		return Remark{"", "Nothing stands out. NFS is not why the work was slow: " + waited + ".", Good}
	case !slow:
		return Remark{"", "NFS is not why the work was slow: " + waited + ".", Strong}
	case party == event.Unknown && !r.WaitMatters && len(r.Findings) == 0:
		return Remark{"", noVerdict(r), Strong}
	case party == event.Unknown && work.Budget.Largest() != event.Unknown:
		return Remark{"", "The wait is short: " + waited + ".", Strong}
	case party == event.Unknown:
		return Remark{"", "The capture cannot tell whether the network or the server has this wait of " + units.Duration(work.Wait) + ".", Strong}
	}
	who, why := blame(party, r)
	if words := obstacleWords[r.Obstacle()]; words != "" {
		why += ". But " + words + ", which can hide the cause"
	}
	if work.Own() > work.Wait {
		return Remark{"", fmt.Sprintf("Most of the time is the client's own. Its wait is mostly for %s: %s.", who, why), Strong}
	}
	return Remark{"", fmt.Sprintf("This is slow because of %s: %s.", who, why), Strong}
}

func theClients(r *analyze.Result) string {
	if len(r.Summary.Clients) > 1 {
		return "the clients"
	}
	return "the client"
}

// blame names a party, and gives the figures against it.
func blame(party event.Party, r *analyze.Result) (who, why string) {
	work := &r.Runs.Total
	calls := fmt.Sprintf("%s, %s", units.Plural(r.Summary.NFS.Calls, "call"), pace(work.InFlight()))
	share := fmt.Sprintf("%s of the %s of waiting", units.Duration(work.Budget[party]), units.Duration(work.Wait))
	switch {
	case party == event.OtherClients:
		return "other clients", "their locks and delegations take " + share
	case party == event.Server:
		return "the server", "it takes " + share
	case 2*work.Trips >= work.Budget[party] && work.RoundTrip() > 0:
		why = fmt.Sprintf("%s, across %s", calls, units.Duration(work.RoundTrip()))
		if !confirmed(r.Summary.Links) {
			return "the round trip", why + ", which may be the hosts' own time as well as the network's"
		}
		return "the network's round trip", why
	}
	return "the network", "getting the data across takes " + share
}

// pace says how many calls were in flight.
func pace(inFlight float64) string {
	if inFlight < 1.5 {
		return "one at a time"
	}
	return fmt.Sprintf("%.1f at a time", inFlight)
}
