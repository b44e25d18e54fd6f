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
			"cost 0.36 s over 40 files|60 flushes of 3.0 KB and 6.0 ms|no more writes followed|100% were one WRITE|several files at once"},
		{"close-flush", diagnose.SmallFlushes, steps{closed.times(60).over(30)}, "cost 0.36 s over 30 files|file open"},
		{"close-flush", diagnose.OverlappingFlushes, steps{closed.sharedBy(3).times(60).over(40).marked(event.CloseSeen)},
			"cost 0.12 s over 40 files|60 flushes of 3.0 KB and 6.0 ms|a CLOSE was seen after each|fewer, larger files"},
		{"close-flush", diagnose.LargeFlushes, steps{burst}, "f1 waits 2.00 s|8.0 MB in 8 WRITEs and 1 COMMIT|at 4.0 MB/s"},
		{"sync-writes", diagnose.SmallFlushes, steps{synced.times(60)}, "Small synchronous writes cost 0.36 s in f1|60 flushes of 3.0 KB|(6.0 ms)"},
		{"sync-writes", diagnose.LargeFlushes, steps{burst.cause(event.Sync).times(6)}, "Synchronous writes cost 12.0 s in f1|6 flushes of 8.0 MB|(2.00 s)"},
		{"write-error", diagnose.NoSpace, steps{record.got(decode.NoSpc)}, "writing f1 failed with NOSPC|2 calls failed|dropped the 6.0 KB|out of space"},
		{"write-error", diagnose.OverQuota, steps{record.got(decode.DQuot)}, "writing f1 failed with DQUOT|2 calls failed|dropped the 6.0 KB|over quota"},
		{"write-error", diagnose.IOError, steps{record.got(decode.IO)}, "writing f1 failed with IO|2 calls failed|dropped the 6.0 KB|storage or file system failed"},
		{"write-error", diagnose.OverQuota, steps{write.got(decode.DQuot), record.got(decode.IO)}, "failed with DQUOT|3 calls failed, the first with DQUOT|The user is over quota"},
		{"write-error", diagnose.StaleFiles, steps{write.bytes(3000).on(0).got(decode.Stale)},
			"writing failed with STALE\n|1 call failed with STALE|the 3.0 KB that it was writing|does not show to which file"},
		{"write-error", diagnose.TooLarge, steps{record.failing("FBIG")}, "failed with FBIG|Split the file"},
		{"write-error", diagnose.ReadOnly, steps{record.failing("ROFS")}, "failed with ROFS|The export is read-only"},
		{"write-error", diagnose.StaleFiles, steps{record.got(decode.Stale)}, "failed with STALE|removed or replaced"},
		{"write-error", diagnose.Permissions, steps{record.failing("ACCES").user(0)}, "failed with ACCES|usual reason is root squash|immutable file|security module|If the export has root_squash"},
		{"write-error", diagnose.OtherStatus, steps{record.failing("INVAL")}, "(an invalid argument)|turned the data down"},
		{"rewrite-loop", diagnose.NewVerifiers, steps{record.securing(500), repeat(4, newVerifier, write.bytes(2000).marked(event.Rewritten))},
			"again and again to f1, which costs 8.0 ms|changed 4 times|Of 14 KB written, 8.0 KB was written again and 1.0 KB was committed"},
		{"getattr-sweep", diagnose.Expired, steps{expired.times(120).over(60).savedBy(acregmin30), expired.aged(40 * second).times(10), expired.marked(event.Changed).times(7)},
			"60 files checked one by one cost 0.13 s|130 GETATTRs of 1.0 ms|20.0 s to 40.0 s after|7 more found a change|(acregmin, 3 s)|" +
				"acregmin=30|120 fewer of 137 calls, and 0.12 s less|unseen for 30 s, and up to 60 s"},
		{"getattr-sweep", diagnose.NoHistory, steps{unseen.times(120).over(120)}, "120 files checked one by one cost 0.12 s|120 GETATTRs of 1.0 ms|expiry is a guess"},
		{"getattr-reopen", diagnose.CloseToOpen, steps{atOpen.times(110).over(10).savedBy(nocto), atOpen.times(10).savedBy(nocto).staleUnder(nocto), read},
			"costs 0.12 s in 10 files|120 GETATTRs of 1.0 ms on average, about 12 for each file|120 fewer of 121 calls|10 answers would have been stale"},
		{"getattr-reopen", diagnose.NoDelegation, steps{open.times(120).over(10)}, "costs 0.12 s in 10 files|120 opens of 1.0 ms on average, about 12 for each file|granted none"},
		{"getattr-reopen", diagnose.LostDelegation, steps{open.times(113), open.flag(decode.Delegated).times(7)}, "costs 0.12 s in f1|120 opens of 1.0 ms|It granted 7,"},
		{"getattr-uncached", diagnose.NoAC, steps{uncached.marked(event.OnDirectory).times(57).savedBy(actimeo1), uncached.on(2).marked(event.Changed).times(3)},
			"60 GETATTRs cost 60.0 ms|2 files asked about|95% of the calls for directories|3 found a change|actimeo=1|57 fewer of 60 calls, and 57.0 ms less|up to 1 s"},
		{"lookup-repeat", diagnose.KnownNames, steps{known.times(120).over(30).savedBy(lookupcacheAll), read},
			"costs 0.12 s over 30 files|120 LOOKUPs of 1.0 ms|120 fewer of 121 calls"},
		{"missing-names", diagnose.SearchPath, steps{missed.times(90).over(4), missed.marked(event.Repeated).times(30)}, "costs 0.12 s in 4 directories|120 look-ups failed with NOENT, 25%"},
		{"missing-names", diagnose.UncachedMisses, steps{missed.times(30), missed.marked(event.Repeated).times(90).savedBy(lookupcacheAll)},
			"costs 0.12 s in 1 directory|120 look-ups failed with NOENT, 75%|lookupcache=all|90 fewer of 120 calls"},
		{"cache-invalidation", diagnose.Reread, steps{reread.times(25), reread.times(5).with(func(c *calls) { c.Offset = 1 }), call(decode.KindRecall).times(4)},
			"costs 30.0 ms in f1|25 times|30 KB in 30 READs|recalled 4 delegations"},
		{"lock-wait", diagnose.Queued, steps{waiting.holder(2).times(3).over(3)}, "costs 0.30 s on 3 files|3 lock requests had to wait, for up to 0.10 s|held by 192.0.2.2"},
		{"lock-wait", diagnose.Polled, steps{denied.times(3), pause(1), denied}, "costs 0.40 s on f1|2 lock requests had to wait, for up to 0.30 s|does not show who|DENIED 4 times"},
		{"server-restart", diagnose.Restarted, steps{record, dropped, reconnected.taking(100 * ms).times(3), newVerifier, write.bytes(1000).marked(event.Rewritten).securing(1000)},
			"restarted, and calls stalled for 1.30 s, from|3 calls sent again|verifier was new|1.0 KB were written again, and 5.0 KB stayed uncommitted|may be lost"},
		{"server-restart", diagnose.Away, steps{instant, refused}, "was away, and calls stalled for 1.00 s|closed or refused"},
		{"server-restart", diagnose.Away, steps{instant, refused.going()}, "service went away at|still not back after 1.00 s|is not running|start the NFS service"},
		{"server-restart", diagnose.Grace, steps{dropped, inGrace.heldFor(4*second - ms).times(2), refused.going()}, "still has no connection|start it"},
		{"server-restart", diagnose.Grace, steps{dropped, inGrace.heldFor(4*second - ms).times(2)}, "stalled for 9.00 s|GRACE held up 2 calls for 8.00 s|shorter grace period"},
		{"retransmits", diagnose.Recall, steps{delayed.holder(2).times(9), delayed.times(3)}, "costs 12.0 ms on f1|9 calls were answered DELAY|(last 192.0.2.2)"},
		{"retransmits", diagnose.Delay, steps{delayed.times(9), read.resent().times(3)}, "cost 12.0 ms|9 of 12 such calls were answered JUKEBOX or DELAY"},
		{"retransmits", diagnose.Reconnect, steps{reconnected.times(9), delayed.times(3)}, "cost 12.0 ms|9 calls were sent again under the same XID, 9 of them|idle timeouts"},
		{"retransmits", diagnose.Timeout, steps{read.resent().times(9), reconnected.times(3)}, "cost 12.0 ms|12 calls were sent again under the same XID, 3 of them|timeo"},
		{"packet-loss", diagnose.TCPResent, steps{lossy.times(7), read.tcpResends(2).needless(3)}, "0.14 s|9 times|3 of them|7 calls|20.0 ms"},
		{"stale-handle", diagnose.StaleFiles, steps{gone.times(2)}, "Stale file handle: f1|2 calls failed with STALE"},
		{"stale-handle", diagnose.StaleFiles, steps{gone.times(9), gone.on(2)}, "Stale file handle: f1 and 1 other file\n"},
		{"stale-handle", diagnose.StaleFiles, steps{gone.on(0)}, "does not show of which file"},
		{"stale-handle", diagnose.StaleExport, steps{gone.times(19).over(4), read}, "Every handle went stale: 4 files|19 calls failed with STALE, of the 20 sent"},
		{"slow-server", diagnose.Busy, steps{getattr, getattr.taking(200 * ms).times(3), getattr.taking(600 * ms)},
			"they cost 1.20 s|4 GETATTR or ACCESS calls took 0.30 s on average and up to 0.60 s|round trip of 1.0 ms"},
		{"slow-server", diagnose.Busy, steps{loading(2, 1800*ms), stalled}, "they cost 0.60 s|192.0.2.2|75%"},
		{"slow-server", diagnose.ZeroWindow, steps{serverShut.times(7)}, "The server takes in data too slowly, which costs 0.70 s|192.0.2.9 shut|7 calls|0.10 s on average|nfsd"},
		{"tcp-window", diagnose.ZeroWindow, steps{clientShut.times(7)}, "The client takes in data too slowly, which costs 0.70 s|192.0.2.1 shut|7 calls|0.10 s on average|tcp_rmem"},
		{"tcp-window", diagnose.ReceiverWindow, steps{windowed.window(50_000).times(6)},
			"slows reading f1, and costs 1.50 s|6.0 MB at 4.0 MB/s|40 KB in each round trip of 10.0 ms|192.0.2.1 offers a window of 50 KB|On 192.0.2.1, raise the last figure of net.ipv4.tcp_rmem"},
		{"tcp-window", diagnose.SenderBuffer, steps{windowed.window(900_000).times(6)}, "though 192.0.2.1 offers a window of 900 KB|On 192.0.2.9, raise the last figure of net.ipv4.tcp_wmem"},
		{"tcp-window", diagnose.UnseenWindow, steps{windowed.as(decode.KindWrite).times(6)}, "slows writing f1|lacks the handshake|On 192.0.2.9, raise|tcp_wmem on 192.0.2.1"},
		{"link-full", diagnose.Queueing, steps{queued.times(6)}, "full at 32.0 Mbit/s|reading f1 costs 1.50 s|from 10.0 ms to 0.10 s|from 192.0.2.9 to 192.0.2.1|up to 0.75 s"},
		{"delayed-ack", diagnose.InCalls, steps{nagled.times(7)}, "inside calls cost 0.28 s|7 calls, 192.0.2.1 stopped|40.0 ms|TCP_NODELAY on the socket of 192.0.2.1"},
		{"delayed-ack", diagnose.InReplies, steps{nagled.marked(event.ReplyHeld).times(7)}, "inside replies cost 0.28 s|TCP_NODELAY on the socket of 192.0.2.9"},
		{"slot-limit", diagnose.SessionSlots, steps{lastSlot.times(60)}, "8 calls at a time costs 0.60 s|60 calls found|8 slots|10.0 ms|max_session_slots|up to 0.30 s"},
		{"slot-limit", diagnose.FixedNumber, steps{streams(5, 2).times(65)}, "2 calls at a time costs 0.60 s|About 5 files|10.0 ms|tcp_max_slot_table_entries"},
		{"slow-storage", diagnose.StableChanges, steps{getattr.atServer(2 * ms), remove.atServer(100 * ms).times(7)}, "costs 0.70 s|7 calls|take the server 0.10 s, and others 2.0 ms|up to 0.69 s|loses data"},
		{"small-io", diagnose.Scattered, steps{jumping.times(80)}, "Small READs cost 0.80 s in f1|320 KB at 400 KB/s|requests of 4.0 KB|jump about|up to 0.70 s"},
		{"small-io", diagnose.Direct, steps{direct.times(80)}, "Small READs cost 0.80 s in f1|O_DIRECT"},
		{"small-io", diagnose.Capped, steps{capped.as(decode.KindWrite).times(80)}, "Small WRITEs cost 0.80 s in f1|larger than 4.0 KB|Drop wsize"},
		{"read-ahead", diagnose.TooLittle, steps{ahead.times(20)}, "costs 0.80 s in f1|2.0 MB at 2.5 MB/s|Only 100 KB|round trip of 40.0 ms|echo 8192 >|up to 0.78 s"},
		{"call-per-entry", diagnose.Lookups, steps{listing.listing(70, 0), perEntry.times(60).over(60)}, "costs 0.60 s over 60 files|70 names|60 LOOKUPs, of 10.0 ms|nordirplus"},
		{"call-per-entry", diagnose.ACLs, steps{listing.listing(70, 70), perEntry.as(decode.KindAccess).times(60).over(60)}, "60 ACL requests|noacl"},
		{"call-per-entry", diagnose.XAttrs, steps{listing.listing(70, 70), perEntry.as(decode.KindOther).times(60).over(60)}, "60 extended attribute requests|not copied"},
		{"relisting", diagnose.FromStart, steps{changing(2), listing.listing(30, 0).taking(200 * ms).times(4)}, "f1 again and again costs 0.80 s|4 listings|120 names|192.0.2.2 changes|up to 0.60 s"},
		{"relisting", diagnose.CookieLoop, steps{listing.at(7).times(13)}, "f1 goes round in a loop, and costs 13.0 ms|12 more times"},
		{"many-calls", diagnose.Serial, steps{remove.across(8 * ms).taking(10 * ms).served(2 * ms).times(80).over(40)},
			"Removing 40 files one at a time costs 0.80 s|80 calls of 10.0 ms|needs 2.0 ms|8 at a time would save up to 0.70 s"},
		{"many-calls", diagnose.Parallel, steps{remove.across(20 * ms).taking(20 * ms).sharedBy(2).times(80).over(40)}, "Removing 40 files costs 0.80 s|80 calls of 20.0 ms|1.0 ms would save up to 0.76 s"},
		{"many-calls", diagnose.Few, steps{remove.taking(3 * second)}, "Removing f1 costs 3.00 s|1 call of|One call stalled"},

		{"server-stall", diagnose.AllCalls, steps{frozen.showing(exchange.Acknowledged | exchange.Alive).holding(reading)},
			"stopped answering for 3.00 s, from|acknowledged the READ on /export/f1, and no reply came for 3.00 s|The network was fine|log of 192.0.2.9"},
		{"server-stall", diagnose.AllCalls, steps{frozen.going()}, "still going after 3.00 s|The client sent a call|no ACK of the call|While it lasts"},
		{"server-stall", diagnose.AllCalls, steps{frozen.showing(exchange.Acknowledged)}, "Its TCP acknowledged a call|far less likely"},
		{"server-stall", diagnose.AllCalls, steps{frozen.holding(reading.times(9).over(7))}, "It held up 9 calls on f1, f2, f3 and 4 other files"},
		{"server-stall", diagnose.AllCalls, steps{frozen.holding(reading.times(5)), at{0, frozen.by(2).holding(reading.on(2).times(4).over(2))}},
			"for 2 clients|It held up 9 calls on f1 and 2 other files|192.0.2.1 and 192.0.2.2, who waited 6.00 s in all"},
		{"server-stall", diagnose.AllCalls, steps{each(5, frozen.holding(reading.on(0)))}, "sent the READ, and|It held up 5 calls.|192.0.2.3 and 2 more"},
		{"server-stall", diagnose.SomeCalls, steps{frozen.showing(exchange.OthersAnswered)}, "left some calls unanswered for 3.00 s|Other calls were answered"},
		{"server-stall", diagnose.ZeroWindow, steps{frozen.showing(exchange.WindowShut)}, "window shut, and sent no reply for 3.00 s"},
		{"server-stall", diagnose.OverUDP, steps{tried(4, exchange.Datagrams).holding(reading)}, "resent the READ on /export/f1 4 times over UDP|does not show which"},
		{"server-stall", diagnose.OverUDP, steps{tried(4, exchange.Datagrams).holding(seenAtServer)}, "had reached its host"},
		{"network-outage", diagnose.NoConnection, steps{down.going()}, "went down at|connect to 192.0.2.9 had no answer|ping from 192.0.2.1"},
		{"network-outage", diagnose.Resends, steps{tried(4, exchange.DataResent|exchange.ToServer).holding(reading)},
			"was down for 3.00 s|resent the same data to the server 4 times|It held up the READ on /export/f1|dropped the packets to 192.0.2.9|If that host sent nothing"},
		{"network-outage", diagnose.Resends, steps{tried(1, exchange.DataResent|exchange.ToServer|exchange.ToClient)},
			"stuck in both directions|resent some of it once|dropped the packets between the hosts"},
		{"network-outage", diagnose.Resends, steps{each(2, tried(4, exchange.DataResent|exchange.ToClient))}, "to the client 4 times|dropped the packets to the client|ping from 192.0.2.9"},
		{"network-outage", diagnose.Keepalives, steps{frozen.showing(exchange.ProbesIgnored)}, "192.0.2.9 did not answer TCP's keepalive"},
		{"network-outage", diagnose.DataMissing, steps{frozen.showing(exchange.DataMissing | exchange.ToClient)}, "192.0.2.9 had sent data|lost the packets to the client"},
		{"network-outage", diagnose.BrokenOff, steps{frozen.showing(exchange.BrokenOff | exchange.ToServer)}, "A call from 192.0.2.1 stopped half-way|log of 192.0.2.1"},
		{"mtu-black-hole", diagnose.InCalls, steps{tried(4, exchange.OnlySmall|exchange.ToServer)}, "to the server stopped|9,000 bytes 4 times|192.0.2.9 from the client, starting at 8972"},
		{"mtu-black-hole", diagnose.InReplies, steps{frozen.showing(exchange.OnlySmall | exchange.ToClient)}, "to the client stopped|sequence numbers|the MTU less 28"},

		{"mount-refused", diagnose.NoService, steps{closedPort}, "nothing can be mounted|192.0.2.9 answered|systemctl"},
		{"mount-refused", diagnose.NotExported, steps{mounting.failing("ACCES").times(3)}, "refused to mount /vol|as did 2 more calls|does not give /vol to 192.0.2.1|list on 192.0.2.9"},
		{"mount-refused", diagnose.NoSuchPath, steps{mounting.failing("NOENT")}, "has no /vol|fsid=0"},
		{"mount-refused", diagnose.InsecurePort, steps{mounting.failing("PERM").marked(event.HighPort)}, "above 1023|resvport|claim any uid"},
		{"mount-refused", diagnose.NoVersion, steps{mounting.failing("PROG_MISMATCH").explained(event.Details{})}, "refused a mount|rpcinfo -p 192.0.2.9"},
		{"mount-refused", diagnose.NoSuchPath, steps{mounting.failing("NOENT").times(2), mounting.failing("PERM").marked(event.HighPort)},
			"(b) LOOKUP on /vol failed with PERM (not permitted)|(a) The server has no|(b) The server wants|(a) Check the path|(b) Mount with resvport"},
		{"mount-refused", diagnose.Credential, steps{mounting.failing("WRONGSEC")}, "another security flavour"},
		{"mount-refused", diagnose.OtherStatus, steps{mounting.failing("SERVERFAULT")}, "could not set the mount up"},
		{"access-denied", diagnose.Permissions, steps{forbidden.user(1000).times(3).explained(guardedBy)},
			"denied 3 calls on \"f1\"|READ on /export/f1 failed with ACCES (permission denied) for uid 1000|\"d\" belongs to 7:8, with mode 0750|same uid"},
		{"access-denied", diagnose.RootSquash, steps{forbidden.user(0).times(2).over(2)}, "on \"f1\" and other files|usual reason is root squash|immutable file|root on the export"},
		{"access-denied", diagnose.ManyGroups, steps{forbidden.explained(event.Details{AllGroups: true})}, "--manage-gids"},
		{"access-denied", diagnose.ReadOnly, steps{reading.failing("ROFS")}, "export is read-only"},
		{"access-denied", diagnose.Credential, steps{reading.on(0).failing("AUTH_ERROR").explained(expiredTicket)}, "denied 1 call\n|rejected: RPCSEC_GSS_CTXPROBLEM|kinit"},
		{"failing-calls", diagnose.Rare, steps{reading.got(decode.IO), read.times(6)}, "1 of 7 calls failed with IO (an I/O error)|--errors --proc READ"},
		{"failing-calls", diagnose.Frequent, steps{invalid.times(12), read.times(8)}, "12 of 20 calls failed with INVAL|as did 11 more calls|turns down"},
		{"failing-calls", diagnose.Loop, steps{invalid.retried().times(12)}, "READ is retried in a loop for 12.0 ms|the same call again"},
		{"state-recovery", diagnose.SharedClientID, steps{sessionLost, newSession.times(3).explained(twin)},
			"192.0.2.1 and 192.0.2.2 share one client ID|costs 4.0 ms|Both call themselves \"Linux twin\"|a new session 3 times|takes them for one client|nfs4_unique_id"},
		{"state-recovery", diagnose.Revoked, steps{reading.failing("EXPIRED").user(5)}, "took away|costs 1.0 ms|EXPIRED (the lease ran out)\n"},
		{"state-recovery", diagnose.LostSession, steps{sessionLost.times(2)}, "no longer knew the client, and recovering costs 2.0 ms"},
		{"state-recovery", diagnose.BadState, steps{badState.times(12), stateTest.times(3).explained(event.Details{Tested: statusNamed("BAD_STATEID")})},
			"keeps repairing|15.0 ms|3 TEST_STATEIDs, which found BAD_STATEID"},
		{"state-recovery", diagnose.TestLoop, steps{stateTest.times(12)}, "12 TEST_STATEIDs, which found nothing wrong|delegations off"},
		{"silly-rename", diagnose.NotEmpty, steps{notEmpty.explained(event.Details{SillyName: ".nfs01", FormerName: "log", Opener: 2})},
			"f1 cannot be removed, because log in it|it holds .nfs01, to which 192.0.2.2 had renamed log|On 192.0.2.2"},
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
