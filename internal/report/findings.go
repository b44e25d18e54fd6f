package report

import (
	"fmt"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

// noRisk is the Risk of a cure that gives up nothing. Only JSON shows it.
const noRisk = "None"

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

	rival string // says what another client has to do with it, or is ""
	do    advice // the lines of Do
	brief bool   // What is likely goes without saying, and no one call is worth a look.

	ofFault bool                           // Risk is that of the fault, and not of the cure.
	causes  struct{ seen, likely phrases } // the lines of Seen and Likely, if calls failed
}

// Describe makes the sentences of each finding from its evidence.
func Describe(findings []diagnose.Finding) []Finding {
	all := make([]Finding, len(findings))
	for i := range all {
		f := &all[i]
		f.Finding, f.Risk = findings[i], noRisk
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
		f.Do = f.do.String()
		if f.Client.Doubtful {
			doubtCaches(f)
		}
	}
	return all
}

// cost ends a title, after "cost" or "costs".
func (f *Finding) cost() string {
	if f.Cost == 0 { // Nobody waits for a background write, and a call without its reply has no length.
		return "no waiting, as far as the capture shows"
	}
	return units.Duration(f.Cost)
}

// where names the file that has most of the cost, or else counts the files.
func (f *Finding) where() string { return f.whereOf("file") }

// whereOf counts by another noun.
func (f *Finding) whereOf(noun string) string {
	switch {
	case f.Files == 0:
		return "files that the capture does not show"
	case f.Files == 1:
		return quoted(f.Examples[0].Path)
	case f.MainFile:
		return fmt.Sprintf("%s (mostly %s)", units.Plural(f.Files, noun), quoted(f.Examples[0].Path))
	}
	return units.Plural(f.Files, noun)
}

// which is like where, for a finding whose cost is beside the point.
func (f *Finding) which() string {
	if f.Files > 1 && f.MainFile {
		return quoted(f.Examples[0].Path) + " and " + units.Plural(f.Files-1, "other file")
	}
	return f.where()
}

// harm gives what the fault itself puts at risk, for a finding whose cure gives up nothing.
func (f *Finding) harm(text string) { f.Risk, f.ofFault = text, true }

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
