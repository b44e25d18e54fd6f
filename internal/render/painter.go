package render

import "github.com/nfssniff/nfssniff/internal/analyze/summary"

// painter draws lanes along one axis, and remembers what needs a legend.
type painter struct {
	*screen
	axis
	used    [summary.Works]bool
	anyIdle bool
}

// extend appends a character, to the last piece if that has the same ink.
func extend(row []text, char string, in ink) []text {
	if n := len(row); n > 0 && row[n-1].ink == in {
		row[n-1].s += char
		return row
	}
	return append(row, text{char, in})
}

// letters draws a lane as letters. With dots, idle time between them is dotted.
func (p *painter) letters(lane summary.Lane, dots bool) []text {
	var row []text
	idle := 0
	for _, column := range p.cut(lane) {
		if !column.Active {
			idle++
			continue
		}
		for dotted := dots && len(row) > 0; idle > 0; idle-- {
			if dotted {
				row, p.anyIdle = extend(row, p.idle, faint), true
			} else {
				row = extend(row, " ", plain)
			}
		}
		p.used[column.Work] = true
		row = extend(row, looks[column.Work].letter, looks[column.Work].ink)
	}
	return row
}

// bars draws a lane as heights, of which the tallest stands for the share full.
func (p *painter) bars(lane summary.Lane, full float64) []text {
	var row []text
	for _, column := range p.cut(lane) {
		if column.Active {
			p.used[column.Work] = true
			row = extend(row, p.height(column.Share/full), looks[column.Work].ink)
		} else {
			row = extend(row, " ", plain)
		}
	}
	return row
}

func (s *screen) height(share float64) string {
	steps := len(s.heights)
	return s.heights[min(max(int(share*float64(steps)+0.5), 1), steps)-1]
}

// legend explains the letters that were drawn.
func (p *painter) legend() [][]text {
	var items [][]text
	label := ""
	for work, look := range looks {
		if !p.used[work] {
			continue
		}
		if look.label == label {
			items[len(items)-1][0].s += " " + look.letter
			continue
		}
		label = look.label
		items = append(items, []text{{look.letter, look.ink}, {" " + label, faint}})
	}
	if p.anyIdle {
		items = append(items, []text{{p.idle + " idle", faint}})
	}
	return items
}
