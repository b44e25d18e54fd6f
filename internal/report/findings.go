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

// Finding is a diagnosis with its sentences.
type Finding struct {
	diagnose.Finding
	Title    string // the verdict, in one sentence
	Seen     string // what the wire shows
	Likely   string // what that suggests
	Certain  bool   // The client's kernel has shown what Likely says.
	Do, Risk string
	Who      string // the processes, or "" if the capture has none
	Change   Change
	Filter   string // a Wireshark display filter that shows its calls

	advice string // Do without its figures, if other findings may have the same
	brief  bool   // What is likely goes without saying, and no one call is worth a look.

	ofFault bool                                  // Risk is that of the fault, and not of the cure.
	causes  struct{ seen, likely, cures phrases } // the lines of Seen, Likely and Do, if calls failed
}

// Describe makes the sentences of each finding from its evidence.
func Describe(findings []diagnose.Finding) []Finding {
	all := make([]Finding, len(findings))
	for i := range all {
		f := &all[i]
		f.Finding = findings[i]
		f.Filter, f.Who, f.Change = f.wiresharkFilter(), culprits(&f.Finding), changeOf(&f.Finding)
		switch e := f.Evidence.(type) {
		case diagnose.CloseFlush:
			f.closeFlush(e)
		case diagnose.SyncWrites:
			f.syncWrites(e)
		case diagnose.WriteError:
			f.writeError(e)
		case diagnose.GetAttrSweep:
			f.getattrSweep(e)
		case diagnose.GetAttrReopen:
			f.getattrReopen(e)
		case diagnose.GetAttrUncached:
			f.getattrUncached(e)
		case diagnose.LookupRepeat:
			f.lookupRepeat(e)
		case diagnose.MissingNames:
			f.missingNames(e)
		case diagnose.CacheInvalidation:
			f.cacheInvalidation(e)
		case diagnose.LockWait:
			f.lockWait(e)
		case diagnose.ServerRestart:
			f.serverRestart(e)
		case diagnose.Retransmits:
			f.retransmits(e)
		case diagnose.PacketLoss:
			f.packetLoss(e)
		case diagnose.StaleHandle:
			f.staleHandle(e)
		case diagnose.SlowServer:
			f.slowServer(e)
		case diagnose.ManyCalls:
			f.manyCalls(e)
		case diagnose.CallPerEntry:
			f.callPerEntry(e)
		case diagnose.Relisting:
			f.relisting(e)
		case diagnose.SlowStorage:
			f.slowStorage(e)
		case diagnose.SmallIO:
			f.smallIO(e)
		case diagnose.ReadAhead:
			f.readAhead(e)
		case diagnose.LinkFull:
			f.linkFull(e)
		case diagnose.TCPWindow:
			f.tcpWindow(e)
		case diagnose.ShutWindow:
			f.shutWindow(e)
		case diagnose.SlotLimit:
			f.slotLimit(e)
		case diagnose.DelayedACK:
			f.delayedACK(e)
		case diagnose.Outage:
			outageFinding{f}.outage(e)
		case diagnose.MountRefused:
			failureFinding{f}.mountRefused(e)
		case diagnose.AccessDenied:
			failureFinding{f}.accessDenied(e)
		case diagnose.FailingCalls:
			failureFinding{f}.failingCalls(e)
		case diagnose.StateRecovery:
			failureFinding{f}.stateRecovery(e)
		case diagnose.RewriteLoop:
			f.rewriteLoop(e)
		case diagnose.SillyRename:
			failureFinding{f}.sillyRename(e)
		default:
			panic(fmt.Sprintf("report: there are no sentences for %T", e))
		}
		if f.Client.Doubtful {
			doubtCaches(f)
		}
	}
	return all
}

func (f *Finding) cost() string { return units.Duration(f.Cost) }

// where names the file that has most of the cost, or else counts the files.
func (f *Finding) where() string { return f.whereOf("file", "") }

// which is like where, for a finding whose cost is beside the point.
func (f *Finding) which() string {
	if f.Files > 1 && f.MainFile {
		return FileName(f.Examples[0].Path) + " and " + units.Plural(f.Files-1, "other file")
	}
	return f.where()
}

// harm gives what the fault itself puts at risk, for a finding whose cure gives up nothing.
func (f *Finding) harm(text string) { f.Risk, f.ofFault = text, true }

// whereOf counts by another noun. If it adds an aside, it closes that with end.
func (f *Finding) whereOf(noun, end string) string {
	switch {
	case f.Files == 0:
		return "files that the capture does not show"
	case f.Files == 1:
		return FileName(f.Examples[0].Path)
	case f.MainFile:
		return units.Plural(f.Files, noun) + ", most of it in " + FileName(f.Examples[0].Path) + end
	}
	return units.Plural(f.Files, noun)
}

func (f *Finding) wiresharkFilter() string {
	var terms, xids []string
	if f.Client.Addr.Is4() {
		terms = append(terms, "ip.addr == "+f.Client.Addr.String())
	} else if f.Client.Addr.IsValid() {
		terms = append(terms, "ipv6.addr == "+f.Client.Addr.String())
	}
	for _, xid := range f.XIDs {
		xids = append(xids, fmt.Sprintf("0x%08x", xid))
	}
	if len(xids) > 0 {
		terms = append(terms, "rpc.xid in {"+strings.Join(xids, ", ")+"}")
	}
	return strings.Join(terms, " && ")
}

// TitleWithClient is the title for a reader who may be looking at several clients.
func (f *Finding) TitleWithClient() string {
	if !f.Client.Addr.IsValid() {
		return f.Title
	}
	return f.Title + " (client " + client(f.Client) + ")"
}

// Entry is the findings of one kind, in the words of the worst client's.
type Entry struct {
	diagnose.Group
	Title   string
	Details []Remark
}

// Entries groups ranked findings by kind. The note explains that, if it joined any.
func Entries(findings []diagnose.Finding, nameClient bool) (entries []Entry, note string) {
	said := map[string]bool{}
	for _, g := range diagnose.Groups(findings) {
		worst := &Describe(g.Findings[:1])[0]
		if worst.brief && said[worst.advice] {
			worst.Do, worst.Risk = "As above"+worst.saving("That"), "None"
		}
		said[worst.advice] = worst.advice != ""
		e := Entry{Group: g, Title: worst.Title}
		if _, outages := worst.Evidence.(diagnose.Outage); outages && len(g.Findings) > 1 {
			e.Details = make([]Remark, 1)
			e.Title, e.Details[0] = severalOutages(g, worst)
		} else if len(g.Findings) > 1 {
			e.Title = fmt.Sprintf("%s (the worst of %s; %s for all of them)", worst.Title, units.Plural(len(g.Findings), "client"), toll(g.Cost, g.Calls))
			e.Details = []Remark{{"Clients", worstClients(g), Plain}}
			note = "Like findings are grouped, and the details are the worst client's. --client picks another; --format json lists all."
		} else if nameClient {
			e.Title = worst.TitleWithClient()
		}
		e.Details = append(e.Details, worst.details()...)
		entries = append(entries, e)
	}
	return entries, note
}

func (f *Finding) details() []Remark {
	all := []Remark{{"Seen", f.Seen, Plain}, {"Likely", f.Likely, Plain}, {"Do", f.Do, Good}}
	if c := &f.causes; len(c.seen) > 1 {
		all = slices.Concat(c.seen.lines("Seen", Plain), c.likely.lines("Likely", Plain), c.cures.lines("Do", Good))
	}
	if f.Certain {
		all[1].Label = "Cause"
	}
	all = slices.Concat([]Remark{{"Process", f.Who, Plain}}, all, []Remark{{"Change", f.Change.How, Good}, {"", f.Change.Line, Verbatim}})
	risk := Remark{"Risk", f.Risk, Warning}
	if f.ofFault {
		risk.Label = "Impact"
	}
	all = append(all, risk, f.inWireshark())
	return slices.DeleteFunc(all, func(r Remark) bool {
		return r.Text == "" || r.Text == "None" || f.brief && (r.Label == "Likely" || r.Tone == Faint)
	})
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
	if len(f.Frames) == 0 && f.Filter != "" {
		return Remark{"Filter", "for Wireshark: " + f.Filter, Faint}
	}
	numbers := make([]string, len(f.Frames))
	for i, frame := range f.Frames {
		numbers[i] = strconv.FormatUint(frame, 10)
	}
	return Remark{"Frames", strings.Join(numbers, ", "), Faint}
}
