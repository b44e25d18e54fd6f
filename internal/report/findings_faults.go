package report

import (
	"fmt"
	"strings"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

func (f *Finding) lockWait(e diagnose.LockWait) {
	var names []string
	for _, holder := range e.Holders {
		if holder == f.Client {
			names = append(names, "another process on this client")
		} else {
			names = append(names, client(holder))
		}
	}
	if e.MoreHolders {
		names = append(names, "others")
	}
	heldBy := "The capture does not show who held the lock"
	if len(names) > 0 {
		heldBy = "It was held by " + strings.Join(names, ", ")
	}
	f.Title = fmt.Sprintf("Waiting for locks costs %s on %s", f.cost(), f.where())
	f.Seen = fmt.Sprintf("%s had to wait, for up to %s. %s", units.Plural(e.Waits, "lock request"), units.Duration(e.Longest), heldBy)
	f.Likely = "Several processes take turns on one lock"
	if f.Variant == diagnose.Polled {
		f.Seen += ". The server answered DENIED " + times(e.Denied)
		f.Likely += ". A client that is denied pauses before it asks again, so its wait can outlast the hold"
	}
	f.Do = "Hold the lock for less time, or lock only the byte ranges in use"
	f.Risk = "Narrower locks must still cover all that is changed together"
}

func (f *Finding) serverRestart(e diagnose.ServerRestart) {
	stalled := ", and calls stalled " + lasting(e.Time, e.Longest, false)
	f.Title = "The server restarted" + stalled
	f.Seen = restartStory(e, f.Variant == diagnose.Away)
	f.Likely = "The NFS server was restarted, crashed or failed over"
	f.Do = serverLog + " at " + logTime(e.Time)
	f.harm(hardMount)
	switch f.Variant {
	case diagnose.Away:
		f.Title = "The server was away" + stalled
	case diagnose.Grace:
		f.Do += ". A shorter grace period (on Linux, grace-time and lease-time in nfs.conf) ends the stall sooner"
		f.Risk, f.ofFault = "A client that is too slow to reclaim its locks loses them", false
	}
	switch {
	case stillStopped(&f.Finding):
		f.Title = fmt.Sprintf("The NFS service went away at %s, and is still not back after %s", clockTime(e.Time), units.Duration(e.Longest))
		f.Likely = "The server's NFS service is not running, or a firewall rejects the port"
		f.Do = "On the server, " + startService + ". Its log at " + logTime(e.Time) + " may say why it stopped"
	case e.StillGoing:
		f.Title += ". The client still has no connection"
		f.Do = "If the NFS service is not running, start it (systemctl status nfs-server). " + f.Do
	}
	if e.Graces > 0 {
		f.Likely += ". It then takes no new opens or locks until clients have had time to reclaim theirs"
	}
	if e.Again+e.Uncommitted > 0 {
		f.Seen += fmt.Sprintf(". %s were written again, and %s stayed uncommitted", units.Bytes(e.Again), units.Bytes(e.Uncommitted))
	}
	if f.LosesData {
		f.Do += ", and check the files that were being written"
		f.harm("Uncommitted data may be lost, unless the client sent it again after the capture ended")
	}
}

// stillStopped reports whether a finding is of a server that closed or refused connections, and has not taken one since.
func stillStopped(f *diagnose.Finding) bool {
	e, ok := f.Evidence.(diagnose.ServerRestart)
	return ok && e.StillGoing && f.Variant == diagnose.Away
}

func restartStory(e diagnose.ServerRestart, away bool) string {
	grace := fmt.Sprintf("GRACE held up %s for %s", units.Plural(e.Graces, "call"), units.Duration(e.GraceWait))
	if !e.Disconnected {
		return grace
	}
	story := phrases{"The connection was lost"}
	story.add(e.Resent > 0, " and "+units.Plural(e.Resent, "call")+" sent again")
	story.add(away, "; the server had closed or refused it")
	story.add(e.Forgotten, "; then the server no longer knew the client")
	story.add(e.Graces > 0, "; then "+grace)
	story.add(e.NewVerifier, "; then the write verifier was new")
	return strings.Join(story, "")
}

func (f *Finding) retransmits(e diagnose.Retransmits) {
	resent := f.Calls - e.Delayed
	f.Title = "Calls that had to be sent again cost " + f.cost()
	f.Seen = fmt.Sprintf("%s %s sent again under the same XID, %s of them on a new connection", units.Plural(resent, "call"), were(resent), units.Count(e.Reconnected))
	switch f.Variant {
	case diagnose.Recall:
		f.Title = fmt.Sprintf("Waiting for delegations to be recalled costs %s on %s", f.cost(), f.where())
		f.Seen = fmt.Sprintf("%s %s answered DELAY while another client (last %s) had a delegation for the file",
			units.Plural(e.Recalls, "call"), were(e.Recalls), client(e.Delegate))
		f.Likely = "The server must get the delegation back first, and the client pauses before it tries again"
		f.Do = "Use the file from one host, or turn delegations off on the server (on Linux, fs.leases-enable=0)"
		f.Risk = "Without delegations, every open goes to the server"
	case diagnose.Delay:
		f.Seen = fmt.Sprintf("%s of %s %s answered JUKEBOX or DELAY: try again later", units.Count(e.Delayed), units.Plural(f.Calls, "such call"), were(e.Delayed))
		f.Likely = "The server is fetching the file from slow storage, is overloaded, or is recalling another client's delegation"
		f.Do = "Find out on the server what held up " + f.where()
		f.Risk = "None. No mount option shortens the client's pause"
	case diagnose.Reconnect:
		f.Likely = "The server stalled, or it or a firewall on the way drops connections"
		f.Do = "Look in the server's log, and check the idle timeouts of whatever lies between"
		f.Risk = "None"
	default:
		f.Likely = "The server or the network stalled for longer than timeo, or something between them drops connections"
		f.Do = "Check the server's load and the network. Use TCP, with timeo at its default of 600 (60 s)"
		f.Risk = "With a longer timeo, a call that is really lost is sent again later"
	}
}

func (f *Finding) packetLoss(e diagnose.PacketLoss) {
	f.Risk = "None"
	f.Title = "Calls held up by packet loss cost " + f.cost()
	f.Seen = fmt.Sprintf("TCP resent data %s, %s of them needlessly, during %s that took %s on average",
		times(e.Resends), orNone(e.Needless, units.Count), units.Plural(f.Calls, "call"), units.Duration(e.Mean))
	f.Likely = "The network loses packets, or a host is too busy to take them"
	f.Do = "Check the error and drop counters along the path (ip -s link, ethtool -S, the switch ports)" + f.saving("A path with no loss")
}

func (f *Finding) staleHandle(e diagnose.StaleHandle) {
	f.Seen = units.Plural(f.Calls, "call") + " failed with STALE"
	if f.Variant == diagnose.StaleExport {
		f.Title = "Every handle went stale: " + f.which()
		f.Seen += fmt.Sprintf(", of the %s sent from then on", units.Count(e.CallsSince))
		f.Likely = "The export was withdrawn, or its fsid changed"
		f.Do = "Export it again with a fixed fsid=, or mount it again"
		f.Risk = "Mounting again needs every process to close its files there"
		return
	}
	f.Title = "Stale file handle: " + f.which()
	if f.Files == 0 {
		f.Title = "Stale file handle. The capture does not show of which file"
	}
	f.Likely = "A file was removed or replaced on the server or by another client, while this client still held its handle"
	f.Do = "Open it again by name on ESTALE, and remove or replace files only once nobody uses them"
	f.harm("Writes to the old file are gone")
}

func (f *Finding) slowServer(e diagnose.SlowServer) {
	f.Title = "The server is slow even at calls that need no disk: they cost " + f.cost()
	f.Seen = fmt.Sprintf("%s took %s on average and up to %s, against a round trip of %s; no client was seen to get a quick answer meanwhile",
		units.Plural(f.Calls, "GETATTR or ACCESS call"), units.Duration(e.Mean), units.Duration(e.Longest), units.Duration(e.RoundTrip))
	f.Likely = "All the server's threads are busy, or are waiting for its storage"
	f.Do = "On the server, check storage latency (iostat -x) and the number of nfsd threads; in a capture taken there, --by client shows who is loading it"
	if e.LoadedBy.Addr.IsValid() {
		f.Seen += fmt.Sprintf(". In those seconds, %s had %.0f%% of the server's time for slow calls", client(e.LoadedBy), 100*e.Load)
		f.Do = "Slow down or move the work of " + client(e.LoadedBy) + ", or give the server more nfsd threads"
	}
	f.Do += f.saving("Quick answers")
	f.Risk = "More threads put more load on storage that may already be the limit"
}
