package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/capture/tcpdump"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// addHealth says how complete the capture is, and how to make a better one.
func (r *Report) addHealth() {
	r.Symptoms, r.Recapture, r.Shortcomings = symptoms(r.Result), recapture(r.Result), slices.Clone(r.Capture.Warnings)
	r.HealthRemarks = []Remark{{"Capture", size(&r.Health), Plain}}
	say := func(sentence string, tone Tone) {
		r.HealthRemarks = append(r.HealthRemarks, Remark{"", sentence, tone})
	}
	for _, sentence := range r.Capture.Warnings {
		say(sentence, Warning)
	}
	if r.Gaps().InUnread {
		blameUnread(r.Symptoms)
		sentence := hiddenByUnread(&r.Health)
		r.Shortcomings = append(r.Shortcomings, sentence)
		say(sentence, Warning)
	}
	for _, y := range r.Symptoms {
		if y.Count == 0 {
			continue
		}
		sentence, tone := units.Plural(y.Count, y.noun)+" "+y.what, Plain
		if y.loss {
			r.Shortcomings, tone = append(r.Shortcomings, sentence), Warning
		}
		if y.advice != "" {
			sentence += ": " + y.advice
		}
		say(sentence, tone)
	}
	if r.Recapture != "" {
		say("For a better capture, run this on the client:", Plain)
		say(r.Recapture, Strong)
	}
	switch n := len(r.Shortcomings); n {
	case 0:
		r.HealthRemarks[0].Text += "; no sign of gaps"
	case 1:
		r.Warning = r.Shortcomings[0]
	default:
		r.Warning = fmt.Sprintf("%s (and %d more under Capture, below)", r.Shortcomings[0], n-1)
	}
}

// clockSteps counts the stamps that were out of line, and says what was done about them.
func clockSteps(h *exchange.Health) Symptom {
	y := Symptom{"clock_steps", h.ClockSteps, "wrong timestamp", "or backward step of the clock", "no duration in this report includes the jump", false}
	switch {
	case h.SmallSteps == h.ClockSteps:
		y.noun, y.what, y.advice = "backward step", "of the clock, under a second", "a call that spans such a step looks shorter than it was"
	case h.ClockSteps > 1:
		y.what = "or backward steps of the clock"
		if h.SmallSteps > 0 {
			y.advice += ", except for " + units.Count(h.SmallSteps) + " of under a second"
		}
	}
	return y
}

func size(h *exchange.Health) string {
	size := phrases{units.Plural(h.Packets, "packet"), units.Bytes(h.Bytes), units.Duration(h.Last - h.First)}
	size.add(h.TCPConnections > 0, units.Plural(h.TCPConnections, "TCP connection"))
	size.add(h.UDPConnections > 0, units.Plural(h.UDPConnections, "UDP flow"))
	return strings.Join(size, ", ")
}

// recapture is the tcpdump line that avoids the capture's gaps, or "" if none would. It names
// another file than the manual does, so that the first capture is kept.
func recapture(r *analyze.Result) string {
	if gaps := r.Gaps(); !gaps.OfCapture() {
		return ""
	}
	words := phrases{tcpdump.Start, "-w nfs-again.pcap"}
	return strings.Join(append(words, hostFilter(r.Summary.Servers)...), " ")
}

// addData says what became of the data that was written.
func (r *Report) addData() {
	l, gaps := r.Ledger, r.Gaps()
	if l.Written+l.Refused == 0 {
		return
	}
	var doubts phrases
	doubts.add(gaps.Dropped || gaps.OneWay || gaps.InUnread || gaps.Fragments, "the capture lacks some calls or replies")
	doubts.add(gaps.Undecoded, "some calls or replies were not decoded")
	doubts.add(r.Summary.NFS.Encrypted > 0, "encrypted calls are left out")
	doubts.add(r.Filter != "", "the filter may leave out WRITEs or their COMMITs")
	r.DataDoubts = doubts

	var fates phrases
	written := units.Bytes(l.Written) + " was written, and the server confirmed that "
	fates.add(l.Written > 0 && l.Uncommitted() == 0, written+"all of it is stored")
	fates.add(l.Uncommitted() > 0, written+orNone(l.Committed, units.Bytes)+" of it is stored. "+units.Bytes(l.Uncommitted())+" is not confirmed")
	fates.add(l.Again > 0, units.Bytes(l.Again)+" had to be written again")
	fates.add(l.Refused > 0, "The server refused "+units.Bytes(l.Refused)+", which the client then dropped")
	r.DataRemarks = []Remark{{"Data", fates.sentences(), Plain}}
	if l.Uncommitted()+l.Refused > 0 {
		r.DataRemarks[0].Tone = Warning
	}
	if len(doubts) > 0 {
		r.DataRemarks = append(r.DataRemarks, Remark{"", "These figures may be wrong, since " + doubts.and() + ".", Faint})
	} else if l.Uncommitted() > 0 && (len(r.Findings) == 0 || !r.Findings[0].LosesData) {
		r.DataRemarks = append(r.DataRemarks, Remark{"", "The server may have confirmed the rest after the capture ended.", Faint})
	}
}
