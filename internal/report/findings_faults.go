package report

import (
	"fmt"

	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/format/units"
)

func (f *Finding) lockWait(e diagnose.LockWait) {
	var names phrases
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
	heldBy, holder := "The capture does not show who held the lock", "the program that holds the lock"
	if len(names) > 0 {
		heldBy = "The lock was held by " + names.and()
	}
	if len(e.Holders) == 1 {
		holder += " on " + client(e.Holders[0])
	}
	if len(e.Holders) == 1 && e.Holders[0] != f.Client {
		f.rival = client(f.Client) + " waits for locks that " + client(e.Holders[0]) + " holds"
	}
	f.Title = fmt.Sprintf("Waiting for locks on %s costs %s", f.where(), f.cost())
	f.Seen = fmt.Sprintf("%s had to wait%s %s. %s", units.Plural(e.Waits, "lock request"), byNumber(e.Waits, " for", ", the longest for"), units.Duration(e.Longest), heldBy)
	f.Likely = "Several processes take turns on one lock"
	if f.Variant == diagnose.Polled {
		f.Seen += ". The server turned a request down (DENIED) " + times(e.Denied)
		f.Likely += ". A client that is turned down pauses before it asks again, so it may go on waiting after the lock is free"
	}
	f.do.say("Find "+holder+" (lslocks lists them), and have it hold the lock for less time", "Or have each program lock only the bytes that it uses")
	f.Risk = "A smaller lock must still cover everything that is changed together"
}

func (f *Finding) serverRestart(e diagnose.ServerRestart) {
	stalled := ", and calls stalled " + lasting(e.Time, e.Longest, false)
	f.Title = "The server restarted" + stalled
	f.Seen = restartStory(e, f.Variant == diagnose.Away)
	f.Likely = "The NFS server was restarted, crashed or failed over"
	lookInLog := serverLog + " at " + logTime(e.Time) + " for why (on Linux, journalctl -u nfs-server and journalctl -k)"
	f.harm(hardMount)
	if f.Variant == diagnose.Away {
		f.Title = "The server was away" + stalled
	}
	switch {
	case stillStopped(&f.Finding):
		f.Title = fmt.Sprintf("The NFS service went away at %s, and is still not back after %s", clockTime(e.Time), units.Duration(e.Longest))
		f.Likely = "The server's NFS service is not running, or a firewall rejects the port"
		f.do.say("On the server, " + startService)
	case e.StillGoing:
		f.Title += ". The client still has no connection"
		f.do.say("If the NFS service is not running on the server, start it (systemctl start nfs-server)")
	}
	f.do.say(lookInLog)
	if f.Variant == diagnose.Grace {
		f.do.say("To end such a stall sooner, ask the server's admin for a shorter grace period (on Linux, grace-time and lease-time in /etc/nfs.conf)")
		f.Risk, f.ofFault = "With a shorter grace period, a client that is slow to ask for its locks back loses them", false
	}
	if e.Graces > 0 {
		f.Likely += ". For a grace period after that, it takes no new opens or locks, so that clients can get their old ones back"
	}
	if e.Again > 0 {
		f.Seen += ". The client wrote " + units.Bytes(e.Again) + " again"
	}
	if e.Uncommitted > 0 {
		f.Seen += ". The server never confirmed that " + units.Bytes(e.Uncommitted) + " had reached its disk"
	}
	if f.LosesData {
		f.do.say("Check the files that were being written")
		f.harm("The unconfirmed data may be lost, unless the client sent it again after the capture ended")
	}
}

// stillStopped reports whether a finding is of a server that closed or refused connections, and has not taken one since.
func stillStopped(f *diagnose.Finding) bool {
	e, ok := f.Evidence.(diagnose.ServerRestart)
	return ok && e.StillGoing && f.Variant == diagnose.Away
}

func restartStory(e diagnose.ServerRestart, away bool) string {
	var story phrases
	story.add(e.Disconnected && !away, "The connection was lost")
	story.add(e.Disconnected && away, "The server closed the connection, or refused a new one")
	story.add(e.Disconnected && e.Resent > 0, "The client sent "+units.Plural(e.Resent, "call")+" again")
	story.add(e.Disconnected && e.Forgotten, "Afterwards the server no longer knew the client")
	story.add(e.Graces > 0 || !e.Disconnected, fmt.Sprintf("The server put off %s for %s, saying that it had just started (GRACE)", units.Plural(e.Graces, "call"), units.Duration(e.GraceWait)))
	story.add(e.Disconnected && e.NewVerifier, "The server's write verifier changed, as that number does at a restart")
	return story.sentences()
}

func (f *Finding) retransmits(e diagnose.Retransmits) {
	resent := f.Calls - e.Delayed
	f.Title = "Calls that had to be sent again cost " + f.cost()
	f.Seen = fmt.Sprintf("The client sent %s again, for lack of a reply", units.Plural(resent, "call"))
	if e.Reconnected > 0 {
		f.Seen += ". It sent " + ofThem(e.Reconnected, resent) + " on a new connection"
	}
	switch f.Variant {
	case diagnose.Recall:
		other := client(e.Delegate)
		f.Title = fmt.Sprintf("Waiting for another client to hand %s back to the server costs %s", f.where(), f.cost())
		f.rival = client(f.Client) + " waits for files that " + other + " is caching"
		f.Seen = fmt.Sprintf("The server put off %s (DELAY), because another client (most recently %s) had the right to use the file without asking (a delegation)",
			units.Plural(e.Recalls, "call"), other)
		f.Likely = "The server must first get the delegation back, and this client pauses before it tries again"
		f.do.say("Run this job on "+other+" too", "Or ask the server's admin to turn delegations off (on Linux, sysctl -w fs.leases-enable=0)")
		f.Risk = "Without delegations, every open() on every client goes to the server. The setting also ends the leases of other programs there, such as Samba"
	case diagnose.Delay:
		delayed := units.Plural(e.Delayed, "call")
		if e.Delayed < f.Calls {
			delayed = units.Count(e.Delayed) + " of these " + units.Plural(f.Calls, "call")
		}
		f.Seen = "The server told the client to try again later (JUKEBOX or DELAY) for " + delayed
		f.Likely = "The server is fetching the file from slow storage such as tape, is overloaded, or is waiting for another client to give the file up"
		f.do.say(fmt.Sprintf("Ask the server's admin what held up %s at %s", f.where(), logTime(f.From)), "No mount option shortens the client's pause before it tries again")
	case diagnose.Reconnect:
		f.Likely = "The server stalled, or it or a firewall on the way drops connections"
		f.do.say(serverLog+" at "+logTime(f.From), "Ask whether a firewall or a load balancer on the way ends idle connections")
	default:
		f.Likely = "The server or the network stalled for longer than the mount option timeo allows, or something between them drops connections"
		f.do.say("Check the server's load and the network at "+logTime(f.From), "Mount with proto=tcp, and with timeo at its default of 600, which means 60 s")
		f.Risk = "With a longer timeo, a call that is really lost is sent again later"
	}
}

func (f *Finding) packetLoss(e diagnose.PacketLoss) {
	f.Title = "Calls held up by packet loss cost " + f.cost()
	f.Seen = fmt.Sprintf("TCP had to send data again %s, during %s that took %s", times(e.Resends), units.Plural(f.Calls, "call"), each(f.Calls, e.Mean))
	if e.Needless > 0 {
		f.Seen += ". In " + units.Plural(e.Needless, "case") + ", the first copy had arrived after all"
	}
	f.Likely = "The network loses packets, or a host is too busy to take them"
	f.do.say("Look for rising counts of errors and drops on both hosts (ip -s link, ethtool -S), and ask for those of the switch ports between them")
	f.do.saves(f.Cure, "if no packet were lost")
}

func (f *Finding) staleHandle(e diagnose.StaleHandle) {
	if f.Variant == diagnose.StaleExport {
		f.Title = "Stale file handles: the server no longer knows any file of this mount"
		f.Seen = fmt.Sprintf("From %s on, %s of the client's %s failed with STALE. They were for %s", clockTime(f.From), units.Count(f.Calls), units.Plural(e.CallsSince, "call"), f.which())
		f.Seen += seenToRemove(e.RemovedBy)
		f.Likely = "The directory is no longer exported, or its file system has a new ID (fsid)"
		f.do.say("Ask the server's admin to export it again, with a fixed fsid= in /etc/exports", "If the errors go on, unmount it and mount it again")
		f.Risk = "To unmount it, every process must first close its files there"
		return
	}
	f.Title = "Stale file handle: the server no longer has " + f.which()
	if f.Files == 0 {
		f.Title = "Stale file handle: the server no longer has a file, and the capture does not show which"
	}
	why := whyStale(e.RemovedBy)
	f.rival = removal(e.RemovedBy)
	f.Seen, f.Likely = units.Plural(f.Calls, "call")+" failed with STALE"+seenToRemove(e.RemovedBy), why.likely
	f.do.say(why.cure, "Or have the program open the file again by its name when it gets ESTALE")
	f.harm("Whatever was written to the old file is gone")
}

// whyStale explains a stale handle. The remover's address is invalid if none was seen.
func whyStale(remover event.Client) reason {
	const did, cure = " removed or replaced a file while this client was using it", " wait until nobody uses the file"
	if remover.Addr.IsValid() {
		return reason{client(remover) + did, "Have the program on " + client(remover) + cure}
	}
	return reason{
		"Another client, or a program on the server," + did,
		"Find the program that removed it, and have it" + cure + ". If a capture on the server shows no client removing it, that program runs on the server",
	}
}

// removal is the rival of a finding about a stale handle.
func removal(remover event.Client) string {
	if !remover.Addr.IsValid() {
		return ""
	}
	return client(remover) + " removed or replaced a file that was in use"
}

// seenToRemove is a sentence to append to what was seen, or "".
func seenToRemove(remover event.Client) string {
	if !remover.Addr.IsValid() {
		return ""
	}
	return ". Before that, " + client(remover) + " was seen to remove or replace such a file"
}

func (f *Finding) slowServer(e diagnose.SlowServer) {
	f.Title = "The server is slow even at calls that need no disk, which costs " + f.cost()
	f.Seen = took(f.Calls, "GETATTR or ACCESS call", e.Mean) + ", and up to " + units.Duration(e.Longest)
	if e.RoundTrip > 0 {
		f.Seen += ", though the round trip is only " + units.Duration(e.RoundTrip)
	}
	f.Seen += ". Meanwhile no client was seen to get a quick answer"
	f.Likely = "All of the server's NFS threads are busy, or are waiting for its storage, so calls queue"
	if e.LoadedBy.Addr.IsValid() {
		f.Seen += fmt.Sprintf(". In those seconds, %.0f%% of the time that the server spent on slow calls went to %s", 100*e.Load, client(e.LoadedBy))
		f.rival = client(e.LoadedBy) + " keeps the server busy, so " + client(f.Client) + " waits"
		f.Likely += ". The load comes from " + client(e.LoadedBy)
		f.do.say("Slow down the job on " + client(e.LoadedBy) + ", or move it to another time or server")
	} else {
		f.do.say("To see who keeps the server busy, run nfssniff live --by client there, and iostat -x 1 for its disks")
	}
	f.do.say("If the server's disks are not the limit, ask its admin for " + moreThreads)
	f.do.saves(f.Cure, "if these calls were answered at once")
	f.Risk = "More threads put more load on storage that may already be the limit"
}
