package top

import (
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/capture/note"
	"github.com/nfssniff/nfssniff/internal/render/terminal"
)

// maxProcessCells is how many kinds of work of how many processes a tick tells apart. The rest count together.
const maxProcessCells = 256

// processWork is one kind of work of one process.
type processWork struct {
	process terminal.Process // zero for those past the limit
	glyph   summary.Glyph
}

// processEntry is that work during one tick.
type processEntry struct {
	entry
	process terminal.Process
}

// charge adds to a caller's work during the tick. It does nothing for nil.
func (t *tick) charge(c *note.Caller, glyph summary.Glyph, more summary.Totals) {
	if c == nil {
		return
	}
	key := processWork{terminal.Process{Command: c.Command, PID: c.PID, Kernel: c.Kernel, Cgroup: c.Cgroup}, glyph}
	if _, known := t.processes[key]; !known && len(t.processes) >= maxProcessCells {
		key.process = terminal.Process{}
	}
	more.Add(t.processes[key])
	t.processes[key] = more
}

func (s *snapshot) addProcesses(t *tick) {
	for work, totals := range t.processes {
		s.processes = append(s.processes, processEntry{entry{cell: cell{Totals: totals, glyph: work.glyph}, start: t.number * tickLength}, work.process})
	}
}

// rankProcesses lists the busiest processes, and counts the others.
func (s *snapshot) rankProcesses(order summary.Order) (rows []terminal.ProcessLane, leftOut int) {
	rowOf := map[terminal.Process]int{}
	for i := range s.processes {
		e := &s.processes[i]
		if _, known := rowOf[e.process]; !known {
			rowOf[e.process], rows = len(rows), append(rows, terminal.ProcessLane{Process: e.process})
		}
		e.draw(&rows[rowOf[e.process]].Group)
	}
	slices.SortFunc(rows, func(a, b terminal.ProcessLane) int {
		return cmp.Or(cmp.Compare(b.Cost(order), a.Cost(order)), cmp.Compare(a.PID, b.PID), cmp.Compare(a.Command, b.Command), cmp.Compare(a.Cgroup, b.Cgroup))
	})
	return rows[:min(len(rows), maxListed)], max(len(rows)-maxListed, 0)
}
