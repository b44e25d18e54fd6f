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
	analyze.OpenCall:        "the capture ends with a call open, as it would if the mount had hung there",
	analyze.LongWriteback:   "the client was writing in the background for much of the time, and the wire does not show whether that held the program back",
	analyze.UnmeasuredLink:  "the capture shows little wait, but the network's round trip is unknown and may add to it",
	analyze.SmallSelection:  "the filter leaves only a little wait",
}

// noVerdict says why a capture with little wait cannot clear NFS.
func noVerdict(r *analyze.Result) string {
	if nfs := &r.Summary.NFS; r.Obstacle() == analyze.PartlyUnread {
		return fmt.Sprintf("No verdict on %s that cannot be read, and little wait in the other %s.",
			units.Plural(nfs.Unread(), "call"), units.Count(nfs.Calls-nfs.Unread()))
	}
	if r.Gaps().InUnread {
		return "No verdict: " + hiddenByUnread(&r.Health) + "."
	}
	return "No verdict: " + obstacleWords[r.Obstacle()] + "."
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
		remarks = append(remarks, Remark{"", "A call that was lost before the place of capture does not show. If a mount hung, capture on its client.", Faint})
	}
	if r.Found() > r.Runs.Total.Wait+int64(time.Millisecond) { // Less would not show in the rounded costs.
		remarks = append(remarks, Remark{"", "Some findings are about the same calls, so their costs add up to more than that.", Faint})
	}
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
func waitSentence(r *analyze.Result) string {
	sum, work := r.Summary, &r.Runs.Total
	wait, wall := sum.Everything.Wait, sum.To-sum.From
	if r.Command != nil {
		wall = max(wall, r.Command.Wall)
	}
	sentence := fmt.Sprintf("The client waited %s of %s (%s)", units.Duration(wait), units.Duration(wall), units.Percent(wait, wall))
	if len(sum.Clients) > 1 {
		sentence = fmt.Sprintf("In %s, %s waited %s in all", units.Duration(wall), units.Plural(len(sum.Clients), "client"), units.Duration(wait))
	}
	return sentence + ": " + stepShares(work) + "."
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
	return "There is no file to show: " + noCalls(r.Result) + ". " + r.Headline.Text + " nfssniff report says more."
}
