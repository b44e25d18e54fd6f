package report

import (
	"fmt"
	"slices"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

var obstacleWords = map[analyze.Obstacle]string{
	analyze.Uncaptured:      "the capture lacks calls that the kernel made for the command",
	analyze.NoCalls:         "no call was selected",
	analyze.MostlyEncrypted: "most of these calls are encrypted",
	analyze.MostlyUndecoded: "most of these calls are not decoded",
	analyze.MostlyNoReply:   "the capture has no reply to most of these calls",
	analyze.MostlyMalformed: "most of these calls are cut short or malformed",
	analyze.UnreadPackets:   "calls or replies may be in packets that cannot be read",
	analyze.OpenCall:        "the capture ends while a call is waiting for its reply, as it would if the mount had hung",
	analyze.LongWriteback:   "the client was writing in the background for much of the time, and packets do not show whether that held the program back",
	analyze.UnmeasuredLink:  "the round trip could not be measured, so the client may have waited longer than the little that shows here",
	analyze.SmallSelection:  "the selected calls waited too little to judge the whole job by",
}

// noVerdict says why a capture with little wait cannot clear NFS.
func noVerdict(r *analyze.Result) string {
	if nfs := &r.Summary.NFS; r.Obstacle() == analyze.PartlyUnread {
		return fmt.Sprintf("There is no verdict, since %s cannot be read. The other %s waited little.",
			units.Plural(nfs.Unread(), "call"), units.Count(nfs.Calls-nfs.Unread()))
	}
	if r.Gaps().InUnread {
		return "There is no verdict, since " + hiddenByUnread(&r.Health) + "."
	}
	text := "There is no verdict, since " + obstacleWords[r.Obstacle()] + "."
	if r.Obstacle() == analyze.OpenCall {
		text += " " + upperFirst(captureLonger) + "."
	}
	return text
}

// conclusion says what the wait went to, and what could not be seen of it.
func conclusion(r *analyze.Result) (remarks []Remark) {
	if r.Summary.NFS.Encrypted > 0 {
		remarks = append(remarks, Remark{"", hiddenByKerberos(r.Summary), Plain})
	}
	if r.Summary.Everything.Wait > 0 {
		remarks = append(remarks, Remark{"", waitSentence(r), Plain})
	}
	elsewhere := func(l summary.Link) bool { return l.Vantage != event.AtClient && r.Attributed == 0 && r.Command == nil }
	if _, slow := r.Bottleneck(); !slow && len(r.Findings) == 0 && slices.ContainsFunc(r.Summary.Links, elsewhere) {
		remarks = append(remarks, Remark{"", "A call that was lost before it reached the capturing host does not show here. If a mount hung, capture on its client.", Faint})
	}
	return remarks
}

// overlapNote warns that the findings' costs must not be added up. It is "" if they may be.
func overlapNote(r *analyze.Result) string {
	if r.Found() <= r.Runs.Total.Wait+int64(time.Millisecond) { // Less would not show in the rounded costs.
		return ""
	}
	return "Some findings are about the same calls, so their costs add up to more than the whole wait of " + units.Duration(r.Runs.Total.Wait) + "."
}

func hiddenByKerberos(sum *summary.Summary) string {
	hidden := "files, sizes, errors and causes"
	if slices.Contains(sum.Versions(), event.Version{Major: 4}) {
		hidden = "NFSv4's operations, " + hidden
	}
	return "Kerberos encrypts these calls (sec=krb5p), so the capture shows their procedures and times, but not " + hidden + "."
}

// waitSentence sets the wait against wall time, and says what it went to.
func waitSentence(r *analyze.Result) string {
	sum, work := r.Summary, &r.Runs.Total
	wait, wall := sum.Everything.Wait, sum.To-sum.From
	if r.Command != nil {
		wall = max(wall, r.Command.Wall)
	}
	sentence := fmt.Sprintf("In the whole %s, pauses included, the client waited %s for NFS (%s)", units.Duration(wall), units.Duration(wait), units.Percent(wait, wall))
	if len(sum.Clients) > 1 {
		sentence = fmt.Sprintf("Within %s, %s waited for NFS %s in all", units.Duration(wall), units.Plural(len(sum.Clients), "client"), units.Duration(wait))
	}
	return sentence + ". The wait went to: " + stepShares(work) + "."
}

func noCalls(r *analyze.Result) string {
	if r.Filter != "" {
		return obstacleWords[analyze.NoCalls]
	}
	return "the capture has no calls"
}

// NoTimeline says why there is no file to draw, and what the capture shows instead. It is empty if there are calls.
func (r *Report) NoTimeline() string {
	if r.Selected > 0 {
		return ""
	}
	return "There is no file to show: " + noCalls(r.Result) + ". " + r.Headline.Text + " For more, run nfssniff report."
}
