package terminal

import (
	"slices"

	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/report"
)

// Process is whom a lane is of. The zero value stands for those that were too many to tell apart.
type Process struct {
	Command, Cgroup string
	PID             uint32
	Kernel          bool
}

// ProcessLane is a process's work in the last minute.
type ProcessLane struct {
	Process
	summary.Group
}

func (v liveScreen) drawProcesses() {
	v.drawOutages(1)
	v.drawRates()
	v.gap()
	if len(v.Processes) == 0 {
		v.note("No call of the last minute has a process. Only a capture on the client, as root, names them.")
		return
	}
	l, t := v.fixedLayout(), laneTable{title: "PROCESS", figures: v.figures(v.Summary.Sort, waitFigure, callsFigure, dataFigure)}
	l.heading(t)
	for _, p := range v.Processes {
		name := "(others)"
		if p.Process != (Process{}) {
			name = report.ProcessIn(p.Command, p.PID, p.Kernel, p.Cgroup)
		}
		l.row(t, laneRow{v.keepStart(v.clean(name), l.nameWidth), p.Group}, l.letters(p.Lane, true))
	}
	if v.ProcessesLeftOut > 0 {
		v.note(v.ellipsis + " and " + units.Plural(v.ProcessesLeftOut, "more process"))
	}
	v.flow(slices.Concat([][]text{{{l.scale(), faint}}}, l.legend()))
}
