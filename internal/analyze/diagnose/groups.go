package diagnose

import (
	"cmp"
	"slices"

	"github.com/nfssniff/nfssniff/internal/model"
)

// Group is the findings of one kind, one for each client that has it.
type Group struct {
	Findings  []Finding // worst first
	Calls     uint64
	Cost      int64 // summed over clients
	LosesData bool
}

// Groups gathers ranked findings by kind, and ranks the kinds as findings are
// ranked: those that lose data first, and then by their total cost.
func Groups(ranked []Finding) []Group {
	var groups []Group
	for _, f := range ranked {
		i := slices.IndexFunc(groups, func(g Group) bool { return g.Findings[0].Kind == f.Kind })
		if i < 0 {
			i, groups = len(groups), append(groups, Group{})
		}
		g := &groups[i]
		g.Findings = append(g.Findings, f)
		g.Calls += f.Calls
		g.Cost += f.Cost
		g.LosesData = g.LosesData || f.LosesData
	}
	slices.SortStableFunc(groups, func(a, b Group) int {
		return cmp.Or(lossFirst(a.LosesData, b.LosesData), cmp.Compare(b.Cost, a.Cost))
	})
	return groups
}

// Views lists the files that a group's findings count, once for each client, but
// for those folded since. Unlike Findings, it looks at every file.
func (d *Doctor) Views(g Group) []model.ViewID {
	clients := map[model.HostID]bool{}
	for _, f := range g.Findings {
		clients[f.client] = true
	}
	var views []model.ViewID
	for i := range d.notes.Len() {
		if view := model.ViewID(i); d.notes.Peek(i).counted&g.Findings[0].bit != 0 && clients[d.engine.ClientOf(view)] {
			views = append(views, view)
		}
	}
	return views
}
