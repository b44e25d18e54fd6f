package report

import (
	"fmt"
	"strings"

	"github.com/nfssniff/nfssniff/internal/format/units"
)

// addData says what became of the data that was written.
func (r *Report) addData() {
	l, gaps := r.Ledger, r.Gaps()
	if l.Written == 0 {
		return
	}
	var doubts phrases
	doubts.add(gaps.Dropped || gaps.OneWay || gaps.Fragments, "the capture lacks some calls or replies")
	doubts.add(gaps.Undecoded, "some calls or replies were not decoded")
	doubts.add(r.Summary.NFS.Encrypted > 0, "encrypted calls are left out")
	doubts.add(r.Filter != "", "the filter may leave out WRITEs or their COMMITs")
	r.DataDoubts = doubts

	r.DataRemarks = []Remark{{"Data", fmt.Sprintf("%s written: %s committed, %s written again, %s left uncommitted",
		units.Bytes(l.Written), orNone(l.Committed, units.Bytes), orNone(l.Again, units.Bytes), orNone(l.Uncommitted(), units.Bytes)), Plain}}
	if l.Uncommitted() > 0 {
		r.DataRemarks[0].Tone = Warning
	}
	if len(doubts) > 0 {
		r.DataRemarks = append(r.DataRemarks, Remark{"", "Uncertain: " + strings.Join(doubts, "; ") + ".", Faint})
	} else if l.Uncommitted() > 0 && (len(r.Findings) == 0 || !r.Findings[0].LosesData) {
		r.DataRemarks = append(r.DataRemarks, Remark{"", "The client may have committed the rest after the capture ended.", Faint})
	}
}
