package render

import (
	"cmp"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

const (
	namedClients = 3 // of a group of findings
	groupingNote = "Like findings are grouped, and the details are the worst client's. --client picks another; --format json lists all."
)

// findings writes one entry for each kind, in the words of its worst client.
func (s *screen) findings(findings []diagnose.Finding, nameClient bool) {
	groups := diagnose.Groups(findings)
	for i, g := range groups {
		title, in := headline(g, nameClient)
		s.prose(text{fmt.Sprintf("%d. ", i+1), in}, title, in)
		s.details(findingDetails(g))
		s.gap()
	}
	if len(groups) < len(findings) {
		s.note(groupingNote)
	}
	s.gap()
}

func findingDetails(g diagnose.Group) []Remark {
	var details []Remark
	if len(g.Findings) > 1 {
		details = append(details, Remark{"Clients", worstClients(g), plain})
	}
	worst := g.Findings[0]
	details = append(details,
		Remark{"Seen", worst.Seen, plain}, Remark{"Likely", worst.Likely, plain},
		Remark{"Do", worst.Do, good}, Remark{"Risk", worst.Risk, warning})
	if where := evidence(worst); where.Text != "" {
		details = append(details, where)
	}
	return details
}

// headline sets a group's total apart from the figures of its worst client.
func headline(g diagnose.Group, nameClient bool) (string, ink) {
	worst, in := g.Findings[0], strong
	if g.LosesData {
		in = bad
	}
	switch {
	case len(g.Findings) > 1:
		return fmt.Sprintf("%s, %s in all. The worst: %s", units.Plural(len(g.Findings), "client"), toll(g.Cost, g.Calls), worst.Title), in
	case nameClient && worst.Client != "" && !strings.Contains(worst.Title, worst.Client):
		return worst.Title + " (client " + worst.Client + ")", in
	}
	return worst.Title, in
}

// toll is the time that a finding cost, or its calls if it cost none.
func toll(cost int64, calls uint64) string {
	if cost > 0 {
		return units.Duration(cost)
	}
	return units.Plural(calls, "call")
}

func worstClients(g diagnose.Group) string {
	var names []string
	cost, calls := g.Cost, g.Calls
	for _, f := range g.Findings[:min(len(g.Findings), namedClients)] {
		names = append(names, fmt.Sprintf("%s (%s)", cmp.Or(f.Client, HostName(netip.Addr{})), toll(f.Cost, f.Calls)))
		cost, calls = cost-f.Cost, calls-f.Calls
	}
	if more := len(g.Findings) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %s more (%s)", units.Count(more), toll(cost, calls)))
	}
	return strings.Join(names, ", ")
}

// evidence says where to look in Wireshark.
func evidence(f diagnose.Finding) Remark {
	if len(f.Frames) == 0 {
		return Remark{"Filter", f.Filter, faint}
	}
	numbers := make([]string, len(f.Frames))
	for i, frame := range f.Frames {
		numbers[i] = strconv.FormatUint(frame, 10)
	}
	return Remark{"Frames", strings.Join(numbers, ", "), faint}
}

// details writes the lines under a title. Only a label takes a colour.
func (s *screen) details(details []Remark) {
	for _, d := range details {
		in := plain
		if d.ink == faint {
			in = faint
		}
		s.prose(text{"   " + padRight(d.Label, 8), cmp.Or(d.ink, faint)}, d.Text, in)
	}
}
