package report

import (
	"fmt"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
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

// workBar divides the time of a result's work. The time between the calls is the client's
// own only if the result has all of its calls, and their replies.
func workBar(r *analyze.Result) []Part {
	budget, own := r.Runs.Total.Budget, r.Runs.Total.Own()
	switch {
	case r.Partial:
		own = 0
	case r.Obstacle() == analyze.MostlyNoReply:
		budget[event.Unknown] += own
		own = 0
	default:
		budget[event.Unknown] += r.Unsure()
		own -= r.Unsure()
	}
	return Bar(&budget, own)
}

// headline answers "is it the network, the server or us?" in one sentence.
func headline(r *analyze.Result) Remark {
	work := &r.Runs.Total
	party, slow := r.Bottleneck()
	switch {
	case len(r.Findings) > 0 && r.Findings[0].IsFault():
		return faultHeadline(r)
	case !slow && work.Wait == 0:
		return Remark{"", "Nothing stands out. The capture shows no wait, so NFS is not why any work was slow.", Good}
	case !slow && len(r.Findings) == 0:
		return Remark{"", "Nothing stands out. If the work was slow, NFS is not why: " + waitedOnly(r) + ".", Good}
	case !slow:
		return Remark{"", "If the work was slow, NFS is not why: " + waitedOnly(r) + ".", Strong}
	case party == event.Unknown && !r.WaitMatters && (len(r.Findings) == 0 || r.Obstacle() == analyze.MostlyNoReply || r.Unsure() > 0):
		return Remark{"", noVerdict(r), Strong}
	case party == event.Unknown && work.Budget.Largest() != event.Unknown:
		return Remark{"", "NFS took little time: " + waitedOnly(r) + ".", Strong}
	case party == event.Unknown:
		return Remark{"", upperFirst(theClients(r)) + " waited " + units.Duration(work.Wait) + ", and the capture cannot tell whether for the network or for the server.", Strong}
	}
	who, why := blame(party, r)
	if words := obstacleWords[r.Obstacle()]; words != "" {
		why += ". That may not be the whole cause, since " + words
	}
	switch {
	case r.Partial:
		return Remark{"", fmt.Sprintf("The selected calls wait mostly for %s: %s.", who, why), Strong}
	case work.Own()-r.Unsure() > work.Wait+r.Unsure() && r.Obstacle() != analyze.MostlyNoReply:
		return Remark{"", fmt.Sprintf("NFS takes only a part of the time: %s waited for it %s out of %s of work. That wait is mostly due to %s: %s.",
			theClients(r), units.Duration(work.Wait), units.Duration(work.Wall), who, why), Strong}
	}
	return Remark{"", fmt.Sprintf("This is slow because of %s: %s.", who, why), Strong}
}

var faultWords = map[string]string{
	"server-stall": "the server stopped answering", "network-outage": "the network or a host was down", "mtu-black-hole": "the network drops large packets",
	"server-restart": "the server restarted or was away", "mount-refused": "a mount was refused", "access-denied": "the server denied access",
	"write-error": "written data was lost", "stale-handle": "files that were in use are gone", "state-recovery": "a client had to recover its open files and locks",
	"rewrite-loop": "the same data is written again and again", "silly-rename": "a directory could not be removed", "failing-calls": "calls failed",
}

// faultHeadline says what broke, and how much of the wait that explains.
func faultHeadline(r *analyze.Result) Remark {
	var faults phrases
	var cost int64
	for i := range r.Findings {
		if f := &r.Findings[i]; f.IsFault() {
			words := faultWords[f.Kind]
			if stillStopped(f) {
				words = "the NFS service went away and is not back"
			} else if f.Variant == diagnose.SomeCalls {
				words = "the server left some calls unanswered"
			}
			faults.addNew(true, words)
			cost += f.Cost
		}
	}
	text, wait := "Something is wrong: "+faults.and()+".", r.Runs.Total.Wait
	switch party, _ := r.Bottleneck(); {
	case !r.WaitMatters:
	case 10*cost >= wait:
		text += " That accounts for " + partOfWait(min(cost, wait), wait) + " for NFS."
	case party != event.Unknown:
		who, why := blame(party, r)
		text += fmt.Sprintf(" Apart from that, the wait is mostly due to %s: %s.", who, why)
	}
	return Remark{"", text, Warning}
}

// waitedOnly says why a wait is small: it is short, or it is little of the work's time.
func waitedOnly(r *analyze.Result) string {
	work := &r.Runs.Total
	if r.Partial || r.LargeShare() {
		return fmt.Sprintf("%s waited for it only %s in all", theClients(r), units.Duration(work.Wait))
	}
	return fmt.Sprintf("%s waited for it only %s out of %s of work", theClients(r), units.Duration(work.Wait), units.Duration(work.Wall))
}

func theClients(r *analyze.Result) string {
	switch {
	case r.Partial:
		return "the selected calls"
	case len(r.Summary.Clients) > 1:
		return "the clients"
	}
	return "the client"
}

var partyNames = [event.Parties]string{event.Network: "the network", event.Server: "the server", event.OtherClients: "other clients"}

// blame names a party, and gives the figures against it.
func blame(party event.Party, r *analyze.Result) (who, why string) {
	work := &r.Runs.Total
	share := partOfWait(work.Budget[party], work.Wait)
	switch second, tied := r.RunnerUp(); {
	case tied:
		return partyNames[party] + " and " + partyNames[second], fmt.Sprintf("they account for %s and %s of the %s spent waiting",
			units.Duration(work.Budget[party]), units.Duration(work.Budget[second]), units.Duration(work.Wait))
	case party == event.OtherClients:
		return partyNames[party], "files that they had locked or were caching account for " + share
	case party == event.Server:
		return partyNames[party], "it accounts for " + share
	case 2*work.Trips >= work.Budget[party] && work.RoundTrip() > 0:
		why = fmt.Sprintf("%s went out %s, and each needed %s to get to the server and back",
			units.Plural(r.Summary.NFS.Calls, "call"), pace(work.InFlight()), units.Duration(work.RoundTrip()))
		if !confirmed(r.Summary.Links) {
			return "the round trip", why + ". Some of that may be delay inside the hosts, and not in the network"
		}
		return "the network's round trip", why
	}
	return partyNames[party], "getting the data across it accounts for " + share
}

// partOfWait is like "1.91 s of the 2.26 s spent waiting".
func partOfWait(part, wait int64) string {
	some := units.Duration(part)
	if some == units.Duration(wait) {
		some = "all"
	}
	return some + " of the " + units.Duration(wait) + " spent waiting"
}

// pace says how many calls were in flight.
func pace(inFlight float64) string {
	if inFlight < 1.5 {
		return "one at a time"
	}
	return fmt.Sprintf("about %.0f at a time", inFlight)
}
