package report

import (
	"fmt"
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

const listedLinks = 3

var vantageWords = [event.Vantages]string{
	event.AtClient: "captured on the client", event.AtServer: "captured on the server", event.Between: "captured between the hosts",
}

// vantage says where the capture was taken, as most calls show it. It is empty if that is unknown.
func vantage(links []summary.Link) string {
	var calls [event.Vantages]uint64
	for _, l := range links {
		calls[l.Vantage] += l.Calls
	}
	most := event.Vantage(slices.Index(calls[:], slices.Max(calls[:])))
	if i := slices.IndexFunc(links, func(l summary.Link) bool { return l.Vantage == most }); i >= 0 {
		return capturedAt(links[i])
	}
	return ""
}

// confirmed reports whether a handshake or a bare ACK measured the round trip of most calls.
func confirmed(links []summary.Link) bool {
	var sure, all uint64
	for _, l := range links {
		all += l.Calls
		if l.Confirmed {
			sure += l.Calls
		}
	}
	return 2*sure >= all
}

func capturedAt(l summary.Link) string {
	if l.Vantage == event.Between && l.Least < int64(time.Millisecond) { // It may well be on one of them.
		return "captured close to both hosts"
	}
	return vantageWords[l.Vantage]
}

// linkRemarks give the round trip of the busiest links, or say why it is unknown.
func linkRemarks(sum *summary.Summary) (remarks []Remark) {
	for _, l := range sum.Links[:min(len(sum.Links), listedLinks)] {
		remark := Remark{Text: fmt.Sprintf("%s to %s: %s", ClientName(l.Client), HostName(l.Server), describeLink(l))}
		if l.Vantage == event.UnknownVantage {
			remark.Tone = Warning
		}
		remarks = append(remarks, remark)
	}
	if more := len(sum.Links) - len(remarks); more > 0 {
		remarks = append(remarks, Remark{"", fmt.Sprintf("%s and %s (--format json lists them)", Ellipsis, units.Plural(more, "more pair")), Faint})
	}
	if len(remarks) > 0 {
		remarks[0].Label = "Link"
	}
	return remarks
}

func describeLink(l summary.Link) string {
	const unknown = "the round trip is unknown, since "
	switch {
	case l.Vantage != event.UnknownVantage:
	case l.UDP:
		return unknown + "UDP has no acknowledgements to time. So the wait cannot be divided between the network and the server"
	case l.Untimed:
		return unknown + "the capture lacks the replies"
	case l.ToServer:
		return unknown + "the client answered no packet at once. Unless this was captured on the client, it waited longer than shown"
	default:
		return unknown + "the server answered no packet at once. So part of the wait cannot be divided between the network and the server"
	}
	text := "a round trip of about " + units.Duration(l.Least)
	if l.Least == 0 {
		text = "a round trip too short for the capture's clock to measure"
	}
	if l.Most > 2*l.Least+int64(time.Millisecond) {
		text += ", and at times " + units.Duration(l.Most)
	}
	text += ", " + capturedAt(l)
	if !l.Confirmed {
		text += ". It was measured from calls and replies only, so it may include time spent inside a host"
	}
	return text
}

// transferRemarks give the rate of the reading and of the writing, where those went through files in order.
func transferRemarks(work *runs.Work) (remarks []Remark) {
	say := func(label string, t *runs.Transfer) {
		if t.Streams() {
			remarks = append(remarks, Remark{label, transferWords(t.Bytes, t.Rate(), t.Size(), t.InFlight()), Plain})
		}
	}
	say("Read", &work.Reads)
	say("Written", &work.Writes)
	return remarks
}

func transferWords(bytes, rate, size uint64, inFlight float64) string {
	return fmt.Sprintf("%s at %s/s, in requests that average %s, %s", units.Bytes(bytes), units.Bytes(rate), units.Bytes(size), pace(inFlight))
}
