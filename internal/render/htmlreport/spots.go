package htmlreport

import (
	"fmt"
	"slices"

	"github.com/nfssniff/nfssniff/internal/analyze"
	"github.com/nfssniff/nfssniff/internal/analyze/chart"
	"github.com/nfssniff/nfssniff/internal/analyze/runs"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/report"
)

// spot is a time range, and perhaps some files, that a click shows in a capture's timelines.
type spot struct {
	Capture string `json:"-"`
	Index   int    `json:"-"` // in data.Spots
	Extent  string `json:"-"` // its files and time, in words

	Caption string `json:"caption"`
	From    int64  `json:"from"`
	To      int64  `json:"to"`
	Rows    []int  `json:"rows,omitempty"` // none for all
}

// namedFiles are those that the findings name, and so must have rows.
func namedFiles(r *analyze.Result) []event.FileID {
	var files []event.FileID
	for _, f := range r.Findings {
		for _, example := range f.Examples {
			files = append(files, example.File)
		}
	}
	return files
}

func (c *capture) addSpot(s spot) spot {
	s.Capture, s.Index = c.ID, len(c.Data.Spots)
	s.From, s.To = micros(s.From-c.Origin), micros(s.To-c.Origin)
	c.Data.Spots = append(c.Data.Spots, s)
	return s
}

func (c *capture) during(from, to int64) string {
	return fmt.Sprintf("from %.3f s to %.3f s", units.Seconds(from-c.Origin), units.Seconds(to-c.Origin))
}

func (c *capture) addFindingSpots(drawn *chart.Chart) {
	for i, group := range c.Entries {
		s, files := spot{From: group.Findings[0].From}, c.FilesOf(group.Group)
		count, outage := uint64(len(files)), false // A finding's own count includes the files folded since.
		for _, f := range group.Findings {
			s.From, s.To = min(s.From, f.From), max(s.To, f.To)
			count, outage = max(count, f.Files), outage || f.Outage
		}
		for file := range files {
			if row, ok := drawn.RowOf(file); ok {
				s.Rows = append(s.Rows, row)
			}
		}
		s.Extent = c.during(s.From, s.To)
		if count > 0 {
			s.Extent = units.Plural(count, "file") + ", " + s.Extent
		}
		s.Caption = fmt.Sprintf("Finding %d: %s. %s", i+1, s.Extent, rowsShown(uint64(len(s.Rows)), count))
		if outages, ok := drawn.RowOf(0); ok && outage && len(s.Rows) > 0 {
			s.Rows = append(s.Rows, outages)
		}
		slices.Sort(s.Rows)
		c.FindingSpots = append(c.FindingSpots, c.addSpot(s))
	}
}

func rowsShown(rows, files uint64) string {
	switch {
	case files == 0:
		return "It is not about any known file, so all files are listed."
	case rows == 0:
		return "The page had no room to list its files one by one, so all files are listed."
	case rows < files:
		return fmt.Sprintf("The page has room to list %s of them. Its time is shaded, and each row also shows the file's other calls.", units.Count(rows))
	}
	return "Its time is shaded, and each row also shows the file's other calls."
}

func (c *capture) addRunSpot(run *runs.Run) spot {
	s := spot{From: run.From, To: run.To, Extent: c.during(run.From, run.To)}
	s.Caption = fmt.Sprintf("Run %d of %s: %s. Its time is shaded. The figures beside the rows still count the whole capture.", run.Number, report.ClientName(run.Client), s.Extent)
	return c.addSpot(s)
}
