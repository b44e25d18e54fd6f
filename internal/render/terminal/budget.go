package terminal

import (
	"math"
	"strings"

	"github.com/fatih/color"

	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/report"
)

const (
	barWidth    = 48
	minBarWidth = 12
)

var partyInks = [...]ink{
	event.Network: color.FgBlue, event.Server: color.FgRed, event.OtherClients: color.FgMagenta, event.Unknown: color.FgYellow, report.OwnTime: faint,
}

// bar draws where the time went, with its legend beside it if there is room. Each part has a character of its own, so colour adds nothing.
func (s *screen) bar(lead string, parts []report.Part) {
	if len(parts) == 0 {
		return
	}
	var legend [][]text
	room := s.Width - width(lead)
	for _, part := range parts {
		legend = append(legend, []text{{s.fills[part.Party], partyInks[part.Party]}, {" " + part.Label, plain}})
		room -= widthOf(legend[len(legend)-1]) + 3
	}
	if room < minBarWidth {
		room = s.Width - width(lead)
	}
	bar, columns, drawn := []text{{lead, strong}}, max(min(room, barWidth), 0), 0
	for _, part := range parts {
		end := int(math.Round((part.From + part.Share) * float64(columns)))
		bar = append(bar, text{strings.Repeat(s.fills[part.Party], end-drawn), partyInks[part.Party]})
		drawn = end
	}
	s.flow(append([][]text{bar}, legend...))
}
