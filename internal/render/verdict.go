package render

import (
	"fmt"
	"slices"

	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/dialect"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/pipeline"
)

func (s *screen) verdict(r *pipeline.Result) {
	s.findings(r.Findings, len(r.Summary.Clients) > 1)
	for _, remark := range conclusion(r) {
		s.prose(text{}, remark.Text, remark.ink)
	}
	s.gap()
}

// conclusion follows the findings, or says why there are none.
func conclusion(r *pipeline.Result) []Remark {
	var remarks []Remark
	sum := r.Summary
	say := func(sentence string, in ink) { remarks = append(remarks, Remark{Text: sentence, ink: in}) }
	switch {
	case len(r.Findings) > 0:
	case sum.Everything.Calls == 0:
		say("No verdict: no call was selected.", strong)
		return remarks
	case sum.NFS.Encrypted > sum.NFS.Calls/2:
		say("No verdict: most of these calls are encrypted.", strong)
	case sum.NFS.Unread() > sum.NFS.Calls/2:
		say("No verdict: most of these calls are not decoded.", strong)
	case sum.NFS.Answered < sum.NFS.Calls/2:
		say("No verdict: the capture has no reply to most of these calls.", strong)
	case sum.NFS.Malformed > sum.NFS.Calls/2:
		say("No finding, but most of these calls are cut short or malformed, which can hide one.", strong)
	case sum.NFS.Unread() > 0:
		say(fmt.Sprintf("No verdict on %s that cannot be read, and no finding in the other %s.",
			units.Plural(sum.NFS.Unread(), "call"), units.Count(sum.NFS.Calls-sum.NFS.Unread())), strong)
	default:
		say("Nothing stands out.", good)
	}
	if sum.NFS.Encrypted > 0 {
		say(hiddenByKerberos(sum), plain)
	}
	say(waitSentence(sum, &r.Runs.Total), plain)
	return remarks
}

func hiddenByKerberos(sum *summary.Summary) string {
	hidden := "files, sizes, errors and causes"
	if slices.Contains(sum.Versions(), dialect.Version{Major: 4}) {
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
