package diagnose

import "github.com/nfssniff/nfssniff/internal/model"

// flushTally is a tally of the WRITEs and COMMITs of one cause.
type flushTally struct {
	tally
	flushes, single uint64 // single: one WRITE and no COMMIT
	writes, commits uint64
	bytes           uint64
	span            int64 // summed over the flushes
}

func (t *flushTally) addFlush(ev *model.Event) {
	if ev.Resends > 0 || model.Postponed(ev.Status) { // the stall has a finding of its own
		t.addCosting(ev, 0)
	} else {
		t.add(ev)
	}
	if !ev.BeginsFlush() {
		return
	}
	t.flushes++
	if ev.Flush.Writes == 1 && ev.Flush.Commits == 0 {
		t.single++
	}
	t.writes += uint64(ev.Flush.Writes)
	t.commits += uint64(ev.Flush.Commits)
	t.bytes += ev.Flush.Bytes
	t.span += ev.Flush.End - ev.Start
}
