package analyze

import (
	"testing"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

func TestObstacles(t *testing.T) {
	for what, c := range map[string]struct {
		nfs      summary.Tally
		want     Obstacle
		possible bool
	}{
		"no call":                  {summary.Tally{}, NoCalls, false},
		"one call":                 {summary.Tally{Calls: 1, Ended: answered(1)}, "", true},
		"most encrypted":           {summary.Tally{Calls: 10, Ended: answered(10), Encrypted: 6}, MostlyEncrypted, false},
		"half encrypted":           {summary.Tally{Calls: 10, Ended: answered(10), Encrypted: 5}, PartlyUnread, true},
		"most undecoded":           {summary.Tally{Calls: 10, Ended: answered(10), Undecoded: 6}, MostlyUndecoded, false},
		"half undecoded":           {summary.Tally{Calls: 10, Ended: answered(10), Undecoded: 5}, PartlyUnread, true},
		"most unread in two ways":  {summary.Tally{Calls: 10, Ended: answered(10), Encrypted: 5, Undecoded: 1}, MostlyUndecoded, false},
		"most unanswered":          {summary.Tally{Calls: 10, Ended: answered(4)}, MostlyNoReply, false},
		"half unanswered":          {summary.Tally{Calls: 10, Ended: answered(5)}, "", true},
		"most malformed":           {summary.Tally{Calls: 10, Ended: answered(10), Malformed: 6}, MostlyMalformed, true},
		"half malformed":           {summary.Tally{Calls: 10, Ended: answered(10), Malformed: 5}, "", true},
		"one unread":               {summary.Tally{Calls: 10, Ended: answered(10), Undecoded: 1}, PartlyUnread, true},
		"encrypted and unanswered": {summary.Tally{Calls: 10, Encrypted: 10}, MostlyEncrypted, false},
		"unanswered and malformed": {summary.Tally{Calls: 10, Malformed: 10}, MostlyNoReply, false},
	} {
		r := &Result{Summary: &summary.Summary{NFS: c.nfs}}
		r.Summary.Everything.Calls = c.nfs.Calls
		if r.Obstacle() != c.want || r.VerdictPossible() != c.possible {
			t.Errorf("%s: got %q and %v, want %q and %v", what, r.Obstacle(), r.VerdictPossible(), c.want, c.possible)
		}
		r.Findings = make([]diagnose.Finding, 1)
		if r.Obstacle() != c.want || !r.VerdictPossible() {
			t.Errorf("%s, with a finding: got %q and %v", what, r.Obstacle(), r.VerdictPossible())
		}
	}
}

func answered(calls uint64) exchange.Outcomes { return exchange.Outcomes{exchange.Answered: calls} }
