package analyze

import (
	"testing"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

func TestObstacles(t *testing.T) {
	for what, c := range map[string]struct {
		nfs  summary.Tally
		want Obstacle
	}{
		"no call":                  {summary.Tally{}, NoCalls},
		"one call":                 {summary.Tally{Calls: 1, Ended: answered(1)}, ""},
		"most encrypted":           {summary.Tally{Calls: 10, Ended: answered(10), Encrypted: 6}, MostlyEncrypted},
		"half encrypted":           {summary.Tally{Calls: 10, Ended: answered(10), Encrypted: 5}, PartlyUnread},
		"most undecoded":           {summary.Tally{Calls: 10, Ended: answered(10), Undecoded: 6}, MostlyUndecoded},
		"half undecoded":           {summary.Tally{Calls: 10, Ended: answered(10), Undecoded: 5}, PartlyUnread},
		"most unread in two ways":  {summary.Tally{Calls: 10, Ended: answered(10), Encrypted: 5, Undecoded: 1}, MostlyUndecoded},
		"most unanswered":          {summary.Tally{Calls: 10, Ended: answered(4)}, MostlyNoReply},
		"half unanswered":          {summary.Tally{Calls: 10, Ended: answered(5)}, ""},
		"most malformed":           {summary.Tally{Calls: 10, Ended: answered(10), Malformed: 6}, MostlyMalformed},
		"half malformed":           {summary.Tally{Calls: 10, Ended: answered(10), Malformed: 5}, ""},
		"one unread":               {summary.Tally{Calls: 10, Ended: answered(10), Undecoded: 1}, PartlyUnread},
		"encrypted and unanswered": {summary.Tally{Calls: 10, Encrypted: 10}, MostlyEncrypted},
		"unanswered and malformed": {summary.Tally{Calls: 10, Malformed: 10}, MostlyNoReply},
	} {
		r := &Result{Summary: &summary.Summary{NFS: c.nfs}}
		r.Summary.Everything.Calls = c.nfs.Calls
		if r.Obstacle() != c.want || r.VerdictPossible() != (c.want == "") {
			t.Errorf("%s: got %q and %v, want %q", what, r.Obstacle(), r.VerdictPossible(), c.want)
		}
		r.Findings = make([]diagnose.Finding, 1)
		if c.want == NoCalls { // An outage needs no call.
			c.want = ""
		}
		if r.Obstacle() != c.want || !r.VerdictPossible() || r.Empty() {
			t.Errorf("%s, with a finding: got %q and %v", what, r.Obstacle(), r.VerdictPossible())
		}
	}
}

func TestAnOutageExplainsTheCallsWithNoReply(t *testing.T) {
	nfs := summary.Tally{Calls: 10, Ended: exchange.Outcomes{exchange.Answered: 1, exchange.Unanswered: 3, exchange.CutOff: 3}}
	for _, c := range []struct {
		step    event.Step
		wait    int64
		noReply bool
	}{
		{event.StepOutage, exchange.StallTime, false},
		{event.StepReconnect, exchange.StallTime, false},
		{event.StepReconnect, exchange.StallTime - 1, true},
		{event.StepRead, exchange.StallTime, true},
	} {
		r := &Result{Summary: &summary.Summary{NFS: nfs}}
		r.Summary.Everything.Calls = nfs.Calls
		r.Runs.Total.Steps[c.step].Wait = c.wait
		if got := r.Obstacle(); (got == MostlyNoReply) != c.noReply {
			t.Errorf("with %d ns of %v, the obstacle is %q", c.wait, c.step, got)
		}
	}
}

func answered(calls uint64) exchange.Outcomes { return exchange.Outcomes{exchange.Answered: calls} }
