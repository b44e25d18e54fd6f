package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

// namedClients is how many of a group's clients are listed.
const namedClients = 3

// Entry is the findings of one kind, in the words of the worst client's.
type Entry struct {
	diagnose.Group
	Title   string
	Details []Remark
	rival   string
}

// Entries groups ranked findings by kind. The note explains that, if it joined any.
func Entries(findings []diagnose.Finding, nameClient bool) (entries []Entry, note string) {
	var told []*Finding // one for each entry so far
	for _, g := range diagnose.Groups(findings) {
		worst := &Describe(g.Findings[:1])[0]
		referBack(worst, told)
		told = append(told, worst)
		e := Entry{Group: g, Title: worst.Title, rival: worst.rival}
		if _, outages := worst.Evidence.(diagnose.Outage); outages && len(g.Findings) > 1 {
			e.Details = make([]Remark, 1)
			e.Title, e.Details[0] = severalOutages(g, worst)
		} else if len(g.Findings) > 1 {
			e.Title = worst.TitleWithClient() + ". " + otherClients(g)
			e.Details = []Remark{{"Clients", worstClients(g), Plain}}
			note = "Where several clients have one problem, the details are those of the client that it costs most. Use --client ADDRESS to see another."
		} else if nameClient {
			e.Title = worst.TitleWithClient()
		}
		e.Details = append(e.Details, worst.details()...)
		entries = append(entries, e)
	}
	return entries, note
}

// referBack shortens a cure that an earlier finding has given, in full or with the same risk.
func referBack(f *Finding, earlier []*Finding) {
	for i, other := range earlier {
		repeated := func(line Remark) bool { return other.do.has(line) }
		first, own := slices.IndexFunc(f.do.lines, repeated), slices.DeleteFunc(slices.Clone(f.do.lines), repeated)
		switch {
		case f.Risk != other.Risk || f.ofFault:
		case len(own) == 0:
			f.do.lines, f.Risk = []Remark{{"", fmt.Sprint("Do as in finding ", i+1), Good}}, noRisk
			return // A later finding that refers to the same one would match too.
		case f.Risk != noRisk && first > 0:
			f.do.lines, f.Risk = slices.Insert(own, first, Remark{"", fmt.Sprint("Or do as in finding ", i+1), Good}), noRisk
		}
	}
}

// rivalry is a sentence for the headline that names the other client of the first entry with one, or "".
func rivalry(entries []Entry) string {
	for i, e := range entries {
		if e.rival != "" {
			return fmt.Sprintf(" %s (finding %d).", e.rival, i+1)
		}
	}
	return ""
}

func (f *Finding) details() []Remark {
	seen, likely := phrases{f.Seen}, phrases{f.Likely}
	if len(f.causes.seen) > 1 {
		seen, likely = f.causes.seen, f.causes.likely
	}
	if f.brief {
		likely = nil
	}
	cause, risk := "Likely", "Risk"
	if f.Certain {
		cause = "Cause"
	}
	if f.ofFault {
		risk = "Impact"
	}
	body := slices.Concat(seen.lines("Seen", Plain), likely.lines(cause, Plain), f.do.remarks(),
		[]Remark{{"Change", f.Change.How, Good}, {"", f.Change.Line, Verbatim}, {risk, f.Risk, Warning}})
	body = slices.DeleteFunc(body, func(r Remark) bool { return r.Text == "" || r.Text == noRisk })
	for i, r := range body {
		if r.Tone != Verbatim && !strings.HasSuffix(r.Text, ":") { // It shows where one line ends, when the next has no label.
			body[i].Text += "."
		}
	}
	if f.Who != "" {
		body = slices.Insert(body, 0, Remark{"Process", f.Who, Plain})
	}
	if calls := f.inWireshark(); calls.Text != "" && !f.brief {
		body = append(body, calls)
	}
	return body
}

// otherClients says what a problem costs the clients of a group other than the worst.
func otherClients(g diagnose.Group) string {
	others := uint64(len(g.Findings) - 1)
	text := "The same happens on " + byNumber(others, client(g.Findings[1].Client), units.Plural(others, "other client"))
	if rest := g.Cost - g.Findings[0].Cost; rest > 0 {
		text += ", and costs another " + units.Duration(rest)
	}
	return text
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
		names = append(names, fmt.Sprintf("%s (%s)", client(f.Client), toll(f.Cost, f.Calls)))
		cost, calls = cost-f.Cost, calls-f.Calls
	}
	if more := len(g.Findings) - len(names); more > 0 {
		names = append(names, fmt.Sprintf("and %s more (%s)", units.Count(more), toll(cost, calls)))
	}
	return strings.Join(names, ", ")
}

func (f *Finding) inWireshark() Remark {
	switch {
	case len(f.Frames) > 0:
	case f.Filter != "":
		return Remark{"Filter", "for Wireshark: " + f.Filter, Faint}
	default:
		return Remark{}
	}
	numbers := make([]string, len(f.Frames))
	for i, frame := range f.Frames {
		numbers[i] = strconv.FormatUint(frame, 10)
	}
	return Remark{"Frames", strings.Join(numbers, ", ") + " (packet numbers, for Wireshark)", Faint}
}
