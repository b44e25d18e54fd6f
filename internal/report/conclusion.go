package report

import (
	"fmt"
	"slices"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

var obstacleSentences = map[analyze.Obstacle]string{
	analyze.NoCalls:         "No verdict: no call was selected.",
	analyze.MostlyEncrypted: "No verdict: most of these calls are encrypted.",
	analyze.MostlyUndecoded: "No verdict: most of these calls are not decoded.",
	analyze.MostlyNoReply:   "No verdict: the capture has no reply to most of these calls.",
	analyze.MostlyMalformed: "No finding, but most of these calls are cut short or malformed, which can hide one.",
}

func conclusion(r *analyze.Result) (remarks []Remark) {
	sum := r.Summary
	say := func(sentence string, tone Tone) { remarks = append(remarks, Remark{"", sentence, tone}) }
	switch obstacle := r.Obstacle(); {
	case len(r.Findings) > 0:
	case obstacle == "":
		say("Nothing stands out.", Good)
	case obstacle == analyze.NoCalls:
		return []Remark{{"", obstacleSentences[obstacle], Strong}}
	case obstacle == analyze.PartlyUnread:
		say(fmt.Sprintf("No verdict on %s that cannot be read, and no finding in the other %s.",
			units.Plural(sum.NFS.Unread(), "call"), units.Count(sum.NFS.Calls-sum.NFS.Unread())), Strong)
	default:
		say(obstacleSentences[obstacle], Strong)
	}
	if sum.NFS.Encrypted > 0 {
		say(hiddenByKerberos(sum), Plain)
	}
	say(waitSentence(sum, &r.Runs.Total), Plain)
	return remarks
}

func hiddenByKerberos(sum *summary.Summary) string {
	hidden := "files, sizes, errors and causes"
	if slices.Contains(sum.Versions(), event.Version{Major: 4}) {
		hidden = "NFSv4's operations, " + hidden
	}
	return "Under krb5p the wire shows procedures and latencies, but not " + hidden + "."
}

// waitSentence sets the wait against wall time, and says what it went to.
func waitSentence(sum *summary.Summary, work *runs.Work) string {
	wait, wall := sum.Everything.Wait, sum.To-sum.From
	if wait == 0 {
		return "The capture shows no wait for the server."
	}
	sentence := fmt.Sprintf("The client waited %s of %s (%s)", units.Duration(wait), units.Duration(wall), units.Percent(wait, wall))
	if len(sum.Clients) > 1 {
		sentence = fmt.Sprintf("In %s, %s waited %s in all", units.Duration(wall), units.Plural(len(sum.Clients), "client"), units.Duration(wait))
	}
	return sentence + ": " + stepShares(work) + "."
}
