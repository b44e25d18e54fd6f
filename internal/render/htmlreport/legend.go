package htmlreport

import (
	"github.com/nfssniff/nfssniff/internal/analyze/chart"
	"github.com/nfssniff/nfssniff/internal/analyze/summary"
	"github.com/nfssniff/nfssniff/internal/render"
)

// legendItem explains the letters of one kind of work.
type legendItem struct{ Letters, Label, Key string }

func legend(drawn *chart.Chart) []legendItem {
	var used [summary.Works]bool
	for _, row := range drawn.Rows {
		for i := range row.Marks {
			used[row.Marks[i].Work] = true
		}
	}
	var items []legendItem
	for work := range summary.Works {
		letter, label, key := render.WorkWords(work)
		switch last := len(items) - 1; {
		case !used[work]:
		case last >= 0 && items[last].Key == key:
			items[last].Letters += " " + letter
		default:
			items = append(items, legendItem{letter, label, key})
		}
	}
	return items
}
