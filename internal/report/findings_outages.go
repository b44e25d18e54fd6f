package report

import (
	"fmt"
	"net/netip"
	"strings"
	"time"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/format/units"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// listedTimes is how many outages of one kind an entry gives the times of.
const listedTimes = 6

const (
	hardMount    = "Programs that use the mount hang meanwhile. With the mount option soft, they can get I/O errors instead"
	startService = "start the NFS service (systemctl start nfs-server), and check that its firewall lets port 2049 through"
)

func clockTime(at int64) string { return time.Unix(0, at).Format("15:04:05") }

// logTime has the zone too, since the server's log may keep another.
func logTime(at int64) string { return time.Unix(0, at).Format("15:04:05 MST") }

// lasting says when something began and how long it took, to follow its name.
func lasting(at, length int64, stillGoing bool) string {
	if stillGoing {
		return fmt.Sprintf("at %s, with no recovery in the %s since", clockTime(at), units.Duration(length))
	}
	return fmt.Sprintf("for %s, from %s", units.Duration(length), clockTime(at))
}

func when(e diagnose.Outage) string {
	if e.Times > 1 {
		return fmt.Sprintf("%s, for %s in all, from %s on", times(e.Times), units.Duration(e.Length), clockTime(e.Time))
	}
	return lasting(e.Time, e.Length, e.StillGoing)
}

// outageFinding makes the sentences about an outage.
type outageFinding struct{ *Finding }

func (f outageFinding) outage(e diagnose.Outage) {
	f.harm(hardMount)
	switch f.Kind {
	case diagnose.OutageName(exchange.Stall):
		f.serverStall(e)
	case diagnose.OutageName(exchange.Unreachable):
		f.networkOutage(e)
	case diagnose.OutageName(exchange.BlackHole):
		f.blackHole(e)
	default:
		f.Title = "The server refused connections " + when(e)
		f.noService(address(e.Server))
	}
	if f.Calls > 1 || f.Calls == 1 && f.Kind != diagnose.OutageName(exchange.Stall) {
		f.Seen += ". It held up " + f.heldUp(e)
	}
	if e.Clients > 1 {
		f.Title += ", which affects " + units.Plural(e.Clients, "client")
		f.Seen += fmt.Sprintf(". The clients are %s, and together they waited %s", clientList(e), units.Duration(f.Cost))
	}
}

// firstCall is like "the WRITE call for /export/a.c".
func firstCall(e diagnose.Outage) string {
	if e.Path == "" {
		return "the " + e.Proc + " call"
	}
	return "the " + e.Proc + " call for " + e.Path
}

func (f outageFinding) heldUp(e diagnose.Outage) string {
	if f.Calls == 1 {
		return firstCall(e)
	}
	text := units.Plural(f.Calls, "call")
	if len(f.Examples) == 0 {
		return text
	}
	var names phrases
	for _, example := range f.Examples[:min(len(f.Examples), namedClients)] {
		names = append(names, quoted(example.Path))
	}
	if more := f.Files - min(f.Files, uint64(len(names))); more > 0 {
		names = append(names, units.Plural(more, "other file"))
	}
	return text + " for " + names.and()
}

func clientList(e diagnose.Outage) string {
	var names phrases
	for _, named := range e.Named {
		names = append(names, client(named))
	}
	more := e.Clients - uint64(len(names))
	names.add(more > 0, units.Count(more)+" more")
	return names.and()
}

func (f outageFinding) serverStall(e diagnose.Outage) {
	call, reply := firstCall(e), "but no reply came for "+units.Duration(e.Length)
	if e.Proc == "" {
		call = "a call"
	}
	if e.Times > 1 {
		reply += " in all"
	}
	f.Title = "The server stopped answering " + when(e)
	f.Seen = fmt.Sprintf("The server's TCP confirmed that %s had arrived, %s", call, reply)
	if !e.Acknowledged {
		f.Seen = fmt.Sprintf("The client sent %s, %s. The capture shows neither that it arrived, nor that TCP sent it again", call, reply)
	}
	f.Likely = "The NFS service or its storage stalled"
	f.do.say(fmt.Sprintf("Look in the log of %s at %s for a snapshot, a failover or a hung disk (on Linux, journalctl -k)", address(e.Server), logTime(e.Time)))
	if e.StillGoing {
		f.do.command("While it lasts, see on the server what its NFS threads wait for", "ps -C nfsd -o stat,wchan:32,comm")
	}
	switch f.Variant {
	case diagnose.SomeCalls:
		f.Title = "The server left some calls unanswered " + when(e)
		f.Seen += ". Other calls were answered meanwhile"
		f.Likely = "The network was fine. What these calls need was stuck: a frozen file system, a hung disk, or a file that had to be fetched from elsewhere"
	case diagnose.ZeroWindow:
		f.Seen = "The server said that it had no room for more data (a TCP zero window), and sent no reply for " + units.Duration(e.Length)
		f.Likely += ", so nothing took in the calls. The network was fine"
	case diagnose.OverUDP:
		f.Seen = fmt.Sprintf("The client resent %s %s over UDP, %s", call, times(e.Tries), reply)
		if e.NetworkFine {
			f.Likely += ". The calls had reached its host"
		} else {
			f.Likely = "The server stalled, or the network was down. With UDP, packets do not show which"
			f.do.say("Check the network with ping " + address(e.Server))
		}
	default:
		switch {
		case e.NetworkFine:
			f.Likely += ". The network was fine"
		case e.Acknowledged:
			f.Likely += ". A network that failed just after the call arrived would look the same, but is far less likely"
		default:
			f.Likely += ". But if the capture's filter left out TCP's own packets, a dead network would look the same"
		}
	}
}

var directionWords = map[diagnose.Direction]string{
	diagnose.ToServer: "to the server", diagnose.ToClient: "to the client", diagnose.BothWays: "in both directions",
}

func (f outageFinding) networkOutage(e diagnose.Outage) {
	server, client := address(e.Server), "the client"
	if e.Clients == 1 {
		client = address(e.Named[0].Addr)
	}
	silent, sender, message := server, client, "call"
	if e.Direction == diagnose.ToClient {
		silent, sender, message = client, server, "reply"
	}
	f.Title = "The network or a host was down " + when(e)
	if e.StillGoing {
		f.Title = "The network or a host went down " + when(e)
	}
	f.Likely = fmt.Sprintf("%s was down, or the network lost every packet on the way there or back. A firewall that blocks the packets looks the same", upperFirst(silent))
	cure := fmt.Sprintf("Check that %s is up and answers ping from %s. Then look at the links, routes and firewalls between them at %s", silent, sender, logTime(e.Time))
	switch f.Variant {
	case diagnose.NoConnection:
		f.Seen = fmt.Sprintf("Attempts to connect to %s got no answer, not even a refusal", server)
	case diagnose.Resends:
		// The evidence does not say whether the receiver was heard meanwhile, so it is not said to have been down.
		f.Seen = fmt.Sprintf("TCP sent the same data %s %s, and no acknowledgement came", directionWords[e.Direction], times(e.Tries))
		f.Likely = fmt.Sprintf("The network or a firewall dropped the packets to %s, or its answers. If that host sent nothing at all meanwhile, it may have been down instead", silent)
		cure = fmt.Sprintf("Look at the links, routes and firewalls between the hosts at %s, and check that %s answers ping from %s", logTime(e.Time), silent, sender)
		if e.Direction == diagnose.BothWays { // One side's resends and the other's half-sent message are enough for that.
			f.Seen = fmt.Sprintf("Data was stuck in both directions. TCP resent some of it %s, and no acknowledgement came", times(e.Tries))
			f.Likely = "The network or a firewall dropped the packets between the hosts. If one of them sent nothing at all meanwhile, it may have been down instead"
		}
	case diagnose.Keepalives:
		f.Seen = fmt.Sprintf("A call had no reply, and %s did not answer TCP's keepalive probes either", server)
	case diagnose.DataMissing:
		f.Seen = fmt.Sprintf("TCP's sequence numbers show that %s had sent data that did not arrive", sender)
		f.Likely = "The network lost the packets " + directionWords[e.Direction]
	default:
		f.Seen = fmt.Sprintf("A %s from %s stopped half-way, and nothing more came from there", message, sender)
		f.Likely = fmt.Sprintf("The network failed, or %s froze as a whole, as a paused virtual machine does", sender)
		cure = fmt.Sprintf("Look in the log of %s at %s, and at the links between the hosts", sender, logTime(e.Time))
	}
	f.do.say(cure)
}

func (f outageFinding) blackHole(e diagnose.Outage) {
	direction, size := directionWords[diagnose.ToServer], 1500-pingHeaders(e.Server) // That is Ethernet's MTU.
	if f.Variant == diagnose.InReplies {
		direction = directionWords[diagnose.ToClient]
	}
	f.Title = fmt.Sprintf("Large packets %s stopped getting through %s", direction, when(e))
	f.Seen = "TCP's sequence numbers show that a large message was sent. It did not arrive, while small packets did"
	if e.PacketBytes > 0 {
		size = e.PacketBytes - pingHeaders(e.Server)
		f.Seen = fmt.Sprintf("TCP resent a packet of %s %s and no acknowledgement came, while small packets passed", units.Plural(e.PacketBytes, "byte"), times(e.Tries))
	}
	f.Likely = "A link on the way allows only smaller packets (a smaller MTU) than the hosts send, and drops larger ones without telling them"
	f.do.command("On the client, try this with other sizes until you find the largest that gets through", fmt.Sprintf("ping -M do -s %d %s", size, address(e.Server)))
	f.do.say(fmt.Sprintf("Set the MTU of both hosts to that size plus %d (ip link set DEVICE mtu N), or ask for the link to be fixed", pingHeaders(e.Server)))
	f.harm("The mount hangs whenever it needs a large packet")
}

// pingHeaders is how much larger a packet is than the size that ping takes.
func pingHeaders(host netip.Addr) uint32 {
	if host.Is6() {
		return 48
	}
	return 28
}

func (f outageFinding) noService(server string) {
	f.Seen = server + " refused each attempt to connect to its NFS port"
	f.Likely = "The host is up, but its NFS service is not running, or a firewall rejects the port"
	f.do.say("On " + server + ", " + startService)
}

// severalOutages makes one entry of the outages of one kind, with the longest in full.
func severalOutages(g diagnose.Group, worst *Finding) (title string, starts Remark) {
	var list phrases
	var count uint64
	for i, f := range g.Findings {
		e := f.Evidence.(diagnose.Outage)
		count += e.Times
		if i < listedTimes {
			list = append(list, strings.TrimPrefix(strings.TrimPrefix(when(e), "for "), "at "))
		}
	}
	list.add(len(g.Findings) > listedTimes, "and more (--format json lists them)")
	return fmt.Sprintf("%s. It happened %s in all", worst.Title, times(count)), Remark{"When", strings.Join(list, "; "), Plain}
}

// OutageNews is the line that tells of an outage that goes on, or has just ended.
func OutageNews(finding *diagnose.Finding) string {
	f, e := Describe([]diagnose.Finding{*finding})[0], finding.Evidence.(diagnose.Outage)
	hosts := " (server " + address(e.Server) + ")"
	if f.Client.Addr.IsValid() {
		hosts = fmt.Sprintf(" (client %s, server %s)", client(f.Client), address(e.Server))
	}
	if e.StillGoing {
		return f.Title + hosts
	}
	return fmt.Sprintf("Over at %s: %s%s", clockTime(e.Time+e.Length), lowerFirst(f.Title), hosts)
}
