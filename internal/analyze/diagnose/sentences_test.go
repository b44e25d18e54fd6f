package diagnose_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

// The figures of each scene differ from one another, so a sentence cannot pass with the wrong one.
func TestEveryVariantHasSentencesThatSayItsFigures(t *testing.T) {
	closed, synced := flush(event.Close, 3000, 1, 0).taking(6*ms), flush(event.Sync, 3000, 1, 0).taking(6*ms)
	burst, record := flush(event.Close, 8_000_000, 8, 1).taking(2*second), write.bytes(3000).times(2)
	gone := getattr.got(decode.Stale)
	var kinds []string
	for _, c := range []struct {
		kind    string
		variant diagnose.Variant
		steps   steps
		figures string // separated by |
	}{
		{"close-flush", diagnose.SmallFlushes, steps{closed.times(60).over(40)},
			"closing 40 files costs 0.36 s|60 pieces|averaged 3.0 KB and 6.0 ms|writing stopped after each of them|One WRITE call was enough for each|several files at once"},
		{"close-flush", diagnose.SmallFlushes, steps{closed.times(60).over(30)}, "closing 30 files costs 0.36 s|file open"},
		{"close-flush", diagnose.OverlappingFlushes, steps{closed.sharedBy(3).times(60).over(40).marked(event.CloseSeen)},
			"closing 40 files costs 0.12 s|60 pieces|averaged 3.0 KB and 6.0 ms|A CLOSE call followed each of them|fewer and larger files"},
		{"close-flush", diagnose.LargeFlushes, steps{burst}, `closing "f1" costs 2.00 s|8.0 MB in one burst|8 WRITE calls and 1 COMMIT call|at 4.0 MB/s`},
		{"sync-writes", diagnose.SmallFlushes, steps{synced.times(60)}, `Small synchronous writes to "f1" cost 0.36 s|60 pieces|averaged 3.0 KB and 6.0 ms`},
		{"sync-writes", diagnose.LargeFlushes, steps{burst.cause(event.Sync).times(6)}, `Synchronous writes to "f1" cost 12.0 s|6 pieces|averaged 8.0 MB and 2.00 s`},
		{"write-error", diagnose.NoSpace, steps{record.got(decode.NoSpc)}, "writing \"f1\" failed with NOSPC|2 calls failed|dropped the 6.0 KB|out of space"},
		{"write-error", diagnose.OverQuota, steps{record.got(decode.DQuot)}, "writing \"f1\" failed with DQUOT|2 calls failed|dropped the 6.0 KB|over quota"},
		{"write-error", diagnose.IOError, steps{record.got(decode.IO)}, "writing \"f1\" failed with IO|2 calls failed|dropped the 6.0 KB|storage or file system failed"},
		{"write-error", diagnose.OverQuota, steps{write.got(decode.DQuot), record.got(decode.IO)}, "failed with DQUOT|3 calls failed, the first with DQUOT|The user is over quota"},
		{"write-error", diagnose.StaleFiles, steps{write.bytes(3000).on(0).got(decode.Stale)},
			"writing failed with STALE (the file is gone)\n|1 call failed with STALE|the 3.0 KB that it was writing|does not show to which file"},
		{"write-error", diagnose.TooLarge, steps{record.failing("FBIG")}, "failed with FBIG|Split the file"},
		{"write-error", diagnose.ReadOnly, steps{record.failing("ROFS")}, "failed with ROFS|The export is read-only"},
		{"write-error", diagnose.StaleFiles, steps{record.got(decode.Stale)}, "failed with STALE|removed or replaced"},
		{"write-error", diagnose.Permissions, steps{record.failing("ACCES").user(0)}, "failed with ACCES|usual reason is root squash|immutable file|security module|If exportfs -v on the server shows root_squash"},
		{"write-error", diagnose.OtherStatus, steps{record.failing("INVAL")}, "(an invalid argument)|turned the data down"},
		{"rewrite-loop", diagnose.NewVerifiers, steps{record.securing(500), repeat(4, newVerifier, write.bytes(2000).marked(event.Rewritten))},
			`to "f1" again and again costs 8.0 ms|changed 4 times|Of the 14 KB sent, 8.0 KB was sent again, and 1.0 KB is known to be on its disk`},
		{"getattr-sweep", diagnose.Expired, steps{expired.times(120).over(60).savedBy(acregmin30), expired.aged(40 * second).times(10), expired.marked(event.Changed).times(7)},
			"checking 60 files one by one costs 0.13 s|130 GETATTR calls that took 1.0 ms|between 20.0 s and 40.0 s earlier|7 further calls found a change|3 s (the mount option acregmin)|" +
				"acregmin=30|0.12 s of waiting and 120 of the client's 137 calls|up to 30 s to notice what other clients change, and up to 60 s"},
		{"getattr-sweep", diagnose.NoHistory, steps{unseen.times(120).over(120)}, "checking 120 files one by one costs 0.12 s|120 GETATTR calls that took 1.0 ms|it is a guess"},
		{"getattr-reopen", diagnose.CloseToOpen, steps{atOpen.times(110).over(10).savedBy(nocto), atOpen.times(10).savedBy(nocto).staleUnder(nocto), read},
			"10 files again and again costs 0.12 s|GETATTR call 120 times (each about 12 times)|took 1.0 ms each|120 of the client's 121 calls|outdated information 10 times"},
		{"getattr-reopen", diagnose.NoDelegation, steps{open.times(120).over(10)}, "10 files again and again costs 0.12 s|opened these files 120 times (each about 12 times)|took 1.0 ms each|granted none"},
		{"getattr-reopen", diagnose.LostDelegation, steps{open.times(113), open.flag(decode.Delegated).times(7)}, `"f1" again and again costs 0.12 s|opened the file 120 times. That took 1.0 ms each|It granted 7 delegations,`},
		{"getattr-uncached", diagnose.NoAC, steps{uncached.marked(event.OnDirectory).times(57).savedBy(actimeo1), uncached.on(2).marked(event.Changed).times(3)},
			"costs 60.0 ms|2 files again and again, in 60 GETATTR calls|95% of them were for the directories|3 of them found a change|actimeo=1|57.0 ms of waiting and 57 of the client's 60 calls|up to 1 s"},
		{"lookup-repeat", diagnose.KnownNames, steps{known.times(120).over(30).savedBy(lookupcacheAll), read},
			"30 files by name again and again costs 0.12 s|120 LOOKUP calls took 1.0 ms|120 of the client's 121 calls"},
		{"missing-names", diagnose.SearchPath, steps{missed.times(90).over(4), missed.marked(event.Repeated).times(30)}, "Searching 4 directories|costs 0.12 s|120 times for a name that does not exist (NOENT). For 25%"},
		{"missing-names", diagnose.UncachedMisses, steps{missed.times(30), missed.marked(event.Repeated).times(90).savedBy(lookupcacheAll)},
			`Searching "f1"|costs 0.12 s|120 times for a name that does not exist (NOENT). For 75%|lookupcache=all|90 of the client's 120 calls`},
		{"cache-invalidation", diagnose.Reread, steps{reread.times(25), reread.times(5).with(func(c *calls) { c.Offset = 1 }), call(decode.KindRecall).times(4)},
			`Reading "f1" again|costs 30.0 ms|25 occasions|30 KB in 30 READ calls|(its delegation) 4 times`},
		{"lock-wait", diagnose.Queued, steps{waiting.holder(2).times(3).over(3)}, "on 3 files costs 0.30 s|3 lock requests had to wait, the longest for 0.10 s|held by 192.0.2.2"},
		{"lock-wait", diagnose.Polled, steps{denied.times(3), pause(1), denied}, `on "f1" costs 0.40 s|2 lock requests had to wait, the longest for 0.30 s|does not show who|(DENIED) 4 times`},
		{"server-restart", diagnose.Restarted, steps{record, dropped, reconnected.taking(100 * ms).times(3), newVerifier, write.bytes(1000).marked(event.Rewritten).securing(1000)},
			"restarted, and calls stalled for 1.30 s, from|sent 3 calls again|verifier changed|wrote 1.0 KB again|never confirmed that 5.0 KB|may be lost"},
		{"server-restart", diagnose.Away, steps{instant, refused}, "was away, and calls stalled for 1.00 s|closed the connection, or refused"},
		{"server-restart", diagnose.Away, steps{instant, refused.going()}, "service went away at|still not back after 1.00 s|is not running|start the NFS service"},
		{"server-restart", diagnose.Grace, steps{dropped, inGrace.heldFor(4*second - ms).times(2), refused.going()}, "still has no connection|start it"},
		{"server-restart", diagnose.Grace, steps{dropped, inGrace.heldFor(4*second - ms).times(2)}, "stalled for 9.00 s|put off 2 calls for 8.00 s, saying that it had just started (GRACE)|shorter grace period"},
		{"retransmits", diagnose.Recall, steps{delayed.holder(2).times(9), delayed.times(3)}, `"f1" back to the server costs 12.0 ms|put off 9 calls (DELAY)|(most recently 192.0.2.2)`},
		{"retransmits", diagnose.Delay, steps{delayed.times(9), read.resent().times(3)}, "cost 12.0 ms|(JUKEBOX or DELAY) for 9 of these 12 calls"},
		{"retransmits", diagnose.Reconnect, steps{reconnected.times(9), delayed.times(3)}, "cost 12.0 ms|sent 9 calls again|each of them on a new connection|ends idle connections"},
		{"retransmits", diagnose.Timeout, steps{read.resent().times(9), reconnected.times(3)}, "cost 12.0 ms|sent 12 calls again|3 of them on a new connection|timeo"},
		{"packet-loss", diagnose.TCPResent, steps{lossy.times(7), read.tcpResends(2).needless(3)}, "0.14 s|9 times|In 3 cases|7 calls|20.0 ms"},
		{"stale-handle", diagnose.StaleFiles, steps{gone.times(2)}, `Stale file handle: the server no longer has "f1"|2 calls failed with STALE`},
		{"stale-handle", diagnose.StaleFiles, steps{gone.times(9), gone.on(2)}, "Stale file handle: the server no longer has \"f1\" and 1 other file\n"},
		{"stale-handle", diagnose.StaleFiles, steps{gone.on(0)}, "a file, and the capture does not show which"},
		{"stale-handle", diagnose.StaleExport, steps{gone.times(19).over(4), read}, "no longer knows any file of this mount|for 4 files|19 of the client's 20 calls failed with STALE"},
		{"slow-server", diagnose.Busy, steps{getattr, getattr.taking(200 * ms).times(3), getattr.taking(600 * ms)},
			"which costs 1.20 s|4 GETATTR or ACCESS calls took 0.30 s each on average, and up to 0.60 s|round trip is only 1.0 ms"},
		{"slow-server", diagnose.Busy, steps{loading(2, 1800*ms), stalled}, "which costs 0.60 s|up to 0.20 s. Meanwhile|192.0.2.2|75%"},
		{"slow-server", diagnose.ZeroWindow, steps{serverShut.times(7)}, "The server takes in data too slowly, which costs 0.70 s|192.0.2.9 said that it had no room|7 calls|0.10 s each on average|nfsd"},
		{"tcp-window", diagnose.ZeroWindow, steps{clientShut.times(7)}, "The client takes in data too slowly, which costs 0.70 s|192.0.2.1 said that it had no room|7 calls|0.10 s each on average|tcp_rmem"},
		{"tcp-window", diagnose.ReceiverWindow, steps{windowed.window(50_000).times(6)},
			`Reading "f1" through a small TCP window costs 1.50 s|6.0 MB at 4.0 MB/s|40 KB, and then waits a round trip of 10.0 ms|192.0.2.1 says that it has room for 50 KB|On 192.0.2.1, as root: sysctl -w net.ipv4.tcp_rmem`},
		{"tcp-window", diagnose.SenderBuffer, steps{windowed.window(900_000).times(6)}, "though 192.0.2.1 says that it has room for 900 KB|On 192.0.2.9, as root: sysctl -w net.ipv4.tcp_wmem"},
		{"tcp-window", diagnose.UnseenWindow, steps{windowed.as(decode.KindWrite).times(6)}, `Writing "f1" through|lacks the start of the connection|On 192.0.2.9, as root: sysctl -w net.ipv4.tcp_rmem|On 192.0.2.1, as root: sysctl -w net.ipv4.tcp_wmem`},
		{"link-full", diagnose.Queueing, steps{queued.times(6)}, "full at 32.0 Mbit/s|reading \"f1\" costs 1.50 s|0.10 s in place of 10.0 ms|from 192.0.2.9 to 192.0.2.1|up to 0.75 s"},
		{"delayed-ack", diagnose.InCalls, steps{nagled.times(7)}, "inside calls cost 0.28 s|7 calls, 192.0.2.1 stopped|40.0 ms|TCP_NODELAY in the NFS software on 192.0.2.1"},
		{"delayed-ack", diagnose.InReplies, steps{nagled.marked(event.ReplyHeld).times(7)}, "inside replies cost 0.28 s|TCP_NODELAY in the NFS software on 192.0.2.9"},
		{"slot-limit", diagnose.SessionSlots, steps{lastSlot.times(60)}, "8 calls at a time costs 0.60 s|60 calls took the last free one|8 slots|10.0 ms|max_session_slots|up to 0.30 s"},
		{"slot-limit", diagnose.FixedNumber, steps{streams(5, 2).times(65)}, "2 calls at a time costs 0.60 s|About 5 files|10.0 ms|tcp_max_slot_table_entries"},
		{"slow-storage", diagnose.StableChanges, steps{getattr.atServer(2 * ms), remove.atServer(100 * ms).times(7)}, "costs 0.70 s|7 calls|typically needed 0.10 s|only 2.0 ms for this client's calls that need no disk|up to 0.69 s|loses data"},
		{"small-io", diagnose.Scattered, steps{jumping.times(80)}, "Reading \"f1\" in small pieces costs 0.80 s|320 KB at 400 KB/s|requests that average 4.0 KB|jumped about|up to 0.70 s"},
		{"small-io", diagnose.Direct, steps{direct.times(80)}, "Reading \"f1\" in small pieces costs 0.80 s|O_DIRECT"},
		{"small-io", diagnose.Capped, steps{capped.as(decode.KindWrite).times(80)}, "Writing \"f1\" in small pieces costs 0.80 s|larger than 4,000 bytes|Remove wsize"},
		{"read-ahead", diagnose.TooLittle, steps{ahead.times(20)}, "\"f1\" with too little read-ahead costs 0.80 s|2.0 MB at 2.5 MB/s|only 100 KB|round trip of 40.0 ms|echo 8192 >|up to 0.78 s"},
		{"call-per-entry", diagnose.Lookups, steps{listing.listing(70, 0), perEntry.times(60).over(60)}, "60 files one by one after a listing costs 0.60 s|70 names|60 LOOKUP calls. Those took 10.0 ms|nordirplus"},
		{"call-per-entry", diagnose.ACLs, steps{listing.listing(70, 70), perEntry.as(decode.KindAccess).times(60).over(60)}, "60 ACL requests|noacl"},
		{"call-per-entry", diagnose.XAttrs, steps{listing.listing(70, 70), perEntry.as(decode.KindOther).times(60).over(60)}, "60 extended attribute requests|not copied"},
		{"relisting", diagnose.FromStart, steps{changing(2), listing.listing(30, 0).taking(200 * ms).times(4)}, "\"f1\" again and again costs 0.80 s|whole listing 4 times|120 names|192.0.2.2 changes|up to 0.60 s"},
		{"relisting", diagnose.CookieLoop, steps{listing.at(7).times(13)}, `"f1" goes round in a loop, which costs 13.0 ms|(its cookie) 12 times`},
		{"many-calls", diagnose.Serial, steps{remove.across(8 * ms).taking(10 * ms).served(2 * ms).times(80).over(40)},
			"Removing 40 files one at a time costs 0.80 s|80 calls took 10.0 ms|needed 2.0 ms|up to 0.70 s (an estimate), with 8 files at a time"},
		{"many-calls", diagnose.Parallel, steps{remove.across(20 * ms).taking(20 * ms).sharedBy(2).times(80).over(40)}, "Removing 40 files costs 0.80 s|80 calls took 20.0 ms|needed next to no time|up to 0.76 s (an estimate), if the round trip to the server were 1.0 ms"},
		{"many-calls", diagnose.Few, steps{remove.taking(3 * second)}, `Removing "f1" costs 3.00 s|1 call took 3.00 s|This call was slow|One stalled call`},
		{"many-calls", diagnose.Few, steps{call(decode.KindOther).named("OPEN_CONFIRM").taking(second), call(decode.KindOther).named("SECINFO")}, "The slowest call was OPEN_CONFIRM"},

		{"server-stall", diagnose.AllCalls, steps{frozen.showing(exchange.Acknowledged | exchange.Alive).holding(reading)},
			"stopped answering for 3.00 s, from|confirmed that the READ call for /export/f1 had arrived, but no reply came for 3.00 s|The network was fine|log of 192.0.2.9"},
		{"server-stall", diagnose.AllCalls, steps{frozen.going()}, "no recovery in the 3.00 s since|The client sent a call|shows neither that it arrived|a dead network would look the same|While it lasts"},
		{"server-stall", diagnose.AllCalls, steps{frozen.showing(exchange.Acknowledged)}, "TCP confirmed that a call had arrived|far less likely"},
		{"server-stall", diagnose.AllCalls, steps{frozen.holding(reading.times(9).over(7))}, `It held up 9 calls for "f1", "f2", "f3" and 4 other files`},
		{"server-stall", diagnose.AllCalls, steps{frozen.holding(reading.times(5)), at{0, frozen.by(2).holding(reading.on(2).times(4).over(2))}},
			`affects 2 clients|It held up 9 calls for "f1" and 2 other files|192.0.2.1 and 192.0.2.2, and together they waited 6.00 s`},
		{"server-stall", diagnose.AllCalls, steps{each(5, frozen.holding(reading.on(0)))}, "sent the READ call, but|It held up 5 calls.|192.0.2.3 and 2 more"},
		{"server-stall", diagnose.SomeCalls, steps{frozen.showing(exchange.OthersAnswered)}, "left some calls unanswered for 3.00 s|Other calls were answered"},
		{"server-stall", diagnose.ZeroWindow, steps{frozen.showing(exchange.WindowShut)}, "(a TCP zero window), and sent no reply for 3.00 s"},
		{"server-stall", diagnose.OverUDP, steps{tried(4, exchange.Datagrams).holding(reading)}, "resent the READ call for /export/f1 4 times over UDP|do not show which"},
		{"server-stall", diagnose.OverUDP, steps{tried(4, exchange.Datagrams).holding(seenAtServer)}, "had reached its host"},
		{"network-outage", diagnose.NoConnection, steps{down.going()}, "went down at|connect to 192.0.2.9 got no answer|ping from 192.0.2.1"},
		{"network-outage", diagnose.Resends, steps{tried(4, exchange.DataResent|exchange.ToServer).holding(reading)},
			"was down for 3.00 s|sent the same data to the server 4 times|It held up the READ call for /export/f1|dropped the packets to 192.0.2.9|If that host sent nothing"},
		{"network-outage", diagnose.Resends, steps{tried(1, exchange.DataResent|exchange.ToServer|exchange.ToClient)},
			"stuck in both directions|resent some of it once|dropped the packets between the hosts"},
		{"network-outage", diagnose.Resends, steps{each(2, tried(4, exchange.DataResent|exchange.ToClient))}, "to the client 4 times|dropped the packets to the client|ping from 192.0.2.9"},
		{"network-outage", diagnose.Keepalives, steps{frozen.showing(exchange.ProbesIgnored)}, "192.0.2.9 did not answer TCP's keepalive"},
		{"network-outage", diagnose.DataMissing, steps{frozen.showing(exchange.DataMissing | exchange.ToClient)}, "192.0.2.9 had sent data|lost the packets to the client"},
		{"network-outage", diagnose.BrokenOff, steps{frozen.showing(exchange.BrokenOff | exchange.ToServer)}, "A call from 192.0.2.1 stopped half-way|log of 192.0.2.1"},
		{"mtu-black-hole", diagnose.InCalls, steps{tried(4, exchange.OnlySmall|exchange.ToServer)}, "to the server stopped|9,000 bytes 4 times|On the client, try|ping -M do -s 8972 192.0.2.9"},
		{"mtu-black-hole", diagnose.InReplies, steps{frozen.showing(exchange.OnlySmall | exchange.ToClient)}, "to the client stopped|sequence numbers|-s 1472 |that size plus 28"},

		{"mount-refused", diagnose.NoService, steps{closedPort}, "nothing can be mounted|192.0.2.9 refused each attempt|systemctl"},
		{"mount-refused", diagnose.NotExported, steps{mounting.failing("ACCES").times(3)}, "refused to mount /vol|as did 2 more calls|does not export /vol to 192.0.2.1|On 192.0.2.9, add 192.0.2.1"},
		{"mount-refused", diagnose.NoSuchPath, steps{mounting.failing("NOENT")}, "does not have /vol|fsid=0"},
		{"mount-refused", diagnose.InsecurePort, steps{mounting.failing("PERM").marked(event.HighPort)}, "above 1023|resvport|pose as any other user"},
		{"mount-refused", diagnose.NoVersion, steps{mounting.failing("PROG_MISMATCH").explained(event.Details{})}, "refused a mount|rpcinfo -p 192.0.2.9"},
		{"mount-refused", diagnose.NoSuchPath, steps{mounting.failing("NOENT").times(2), mounting.failing("PERM").marked(event.HighPort)},
			"(b) The LOOKUP call for /vol failed with PERM (not permitted)|(a) The server does not have|(b) The server accepts mounts of /vol only|(a) Compare the path|(b) Remove noresvport"},
		{"mount-refused", diagnose.Credential, steps{mounting.failing("WRONGSEC")}, "another kind of authentication"},
		{"mount-refused", diagnose.OtherStatus, steps{mounting.failing("SERVERFAULT")}, "could not set the mount up"},
		{"access-denied", diagnose.Permissions, steps{forbidden.user(1000).times(3).explained(guardedBy)},
			"denied 3 calls for \"f1\"|READ call for /export/f1 by uid 1000 failed with ACCES (permission denied)|\"d\" belongs to uid 7 and gid 8, and has mode 0750|same numbers on both hosts"},
		{"access-denied", diagnose.RootSquash, steps{forbidden.user(0).times(2).over(2)}, "for \"f1\" and other files|usual reason is root squash|immutable file|can read and change every file of the export"},
		{"access-denied", diagnose.ManyGroups, steps{forbidden.explained(event.Details{AllGroups: true})}, "manage-gids=y"},
		{"access-denied", diagnose.ReadOnly, steps{reading.failing("ROFS")}, "export is read-only"},
		{"access-denied", diagnose.Credential, steps{reading.on(0).failing("AUTH_ERROR").explained(expiredTicket)}, "denied 1 call\n|rejected: RPCSEC_GSS_CTXPROBLEM|kinit"},
		{"failing-calls", diagnose.Rare, steps{reading.got(decode.IO), read.times(6)}, "1 of 7 calls failed with IO (an I/O error)|--errors --proc READ"},
		{"failing-calls", diagnose.Frequent, steps{invalid.times(12), read.times(8)}, "12 of 20 calls failed with INVAL|as did 11 more calls|turns down"},
		{"failing-calls", diagnose.Loop, steps{invalid.retried().times(12)}, "retried a READ call for 12.0 ms|the same call again"},
		{"state-recovery", diagnose.SharedClientID, steps{sessionLost, newSession.times(3).explained(twin)},
			"takes 192.0.2.1 and 192.0.2.2 for one client|costs 4.0 ms|Both call themselves \"Linux twin\"|a new session 3 times|The hosts have the same name|nfs4_unique_id"},
		{"state-recovery", diagnose.Revoked, steps{reading.failing("EXPIRED").user(5)}, "took away|costs 1.0 ms|EXPIRED (the lease ran out)\n"},
		{"state-recovery", diagnose.LostSession, steps{sessionLost.times(2)}, "no longer knew the client, and recovering costs 2.0 ms"},
		{"state-recovery", diagnose.BadState, steps{badState.times(12), stateTest.times(3).explained(event.Details{Tested: statusNamed("BAD_STATEID")})},
			"keeps repairing|15.0 ms|3 TEST_STATEID calls|The server found BAD_STATEID"},
		{"state-recovery", diagnose.TestLoop, steps{stateTest.times(12)}, "12 TEST_STATEID calls|The server found nothing wrong|delegations off"},
		{"silly-rename", diagnose.NotEmpty, steps{notEmpty.explained(event.Details{SillyName: ".nfs01", FormerName: "log", Opener: 2})},
			`"f1" cannot be removed, because "log" in it|It holds .nfs01, to which 192.0.2.2 had renamed "log"|On 192.0.2.2`},
		{"silly-rename", diagnose.NotEmpty, steps{notEmpty.explained(event.Details{SillyName: ".nfs01"})}, "a removed file in it|On a client"},
	} {
		kinds = append(kinds, c.kind)
		t.Run(c.kind+" "+string(c.variant), func(t *testing.T) {
			f := findingOf(t, c.kind, c.steps)
			wantEqual(t, "the variant", f.Variant, c.variant)
			text := sentencesOf(t, f)
			for figure := range strings.SplitSeq(c.figures, "|") {
				wantText(t, text, figure)
			}
		})
	}
	for _, kind := range slices.Compact(diagnose.KindNames()) {
		if !slices.Contains(kinds, kind) {
			t.Errorf("%s has no case", kind)
		}
	}
}
