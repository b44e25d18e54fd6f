package render

import (
	"fmt"
	"strings"

	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/pipeline"
)

func (s *screen) dataSafety(r *pipeline.Result) { s.remarks(dataRemarks(r)) }

// dataRemarks say what became of the data that was written.
func dataRemarks(r *pipeline.Result) []Remark {
	l := r.Ledger
	if l.Written == 0 {
		return nil
	}
	amount := func(n uint64) string {
		if n == 0 {
			return "none"
		}
		return units.Bytes(n)
	}
	in := plain
	if l.Uncommitted() > 0 {
		in = warning
	}
	remarks := []Remark{{"Data", fmt.Sprintf("%s written: %s committed, %s written again, %s left uncommitted",
		amount(l.Written), amount(l.Committed), amount(l.Again), amount(l.Uncommitted())), in}}
	if reasons := ledgerDoubts(r); len(reasons) > 0 {
		remarks = append(remarks, Remark{"", "Uncertain: " + strings.Join(reasons, "; ") + ".", faint})
	} else if l.Uncommitted() > 0 && (len(r.Findings) == 0 || !r.Findings[0].LosesData) {
		remarks = append(remarks, Remark{"", "The client may have committed the rest after the capture ended.", faint})
	}
	return remarks
}

// ledgerDoubts lists why the ledger may lack some WRITEs or COMMITs.
func ledgerDoubts(r *pipeline.Result) []string {
	var reasons []string
	nfs, h := r.Summary.NFS, &r.Health
	if nfs.ReplyLost > 0 || h.Holes > 0 || h.OneDirection > 0 || h.Walk.IncompleteDatagrams > 0 || r.Capture.Dropped > 0 {
		reasons = append(reasons, "the capture lacks some calls or replies")
	}
	if nfs.Malformed+nfs.Undecoded+nfs.Evicted > 0 {
		reasons = append(reasons, "some calls or replies were not decoded")
	}
	if nfs.Encrypted > 0 {
		reasons = append(reasons, "encrypted calls are left out")
	}
	if r.Filter != "" {
		reasons = append(reasons, "the filter may leave out WRITEs or their COMMITs")
	}
	return reasons
}

func dataSafetyJSON(r *pipeline.Result) any {
	l, reasons := r.Ledger, ledgerDoubts(r)
	return orNull(l.Written > 0, object{
		{"written_bytes", l.Written},
		{"committed_bytes", l.Committed},
		{"written_again_bytes", l.Again},
		{"uncommitted_bytes", l.Uncommitted()},
		{"uncertain", len(reasons) > 0},
		{"uncertain_because", listOf(reasons)},
	})
}
