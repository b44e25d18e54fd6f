package diagnose_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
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
		{"write-error", diagnose.NoSpace, steps{record.got(decode.NoSpc)}, "writing f1 failed with NOSPC|2 calls failed|held 6.0 KB|export is full"},
		{"write-error", diagnose.OverQuota, steps{record.got(decode.DQuot)}, "writing f1 failed with DQUOT|2 calls failed|held 6.0 KB|over quota"},
		{"write-error", diagnose.IOError, steps{record.got(decode.IO)}, "writing f1 failed with IO|2 calls failed|held 6.0 KB|storage failed"},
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
			"restarted, and calls stalled for 1.30 s|3 calls sent again|verifier was new|1.0 KB were written again, and 5.0 KB stayed uncommitted|may be lost"},
		{"server-restart", diagnose.Away, steps{refused}, "was away, and calls stalled for 1.00 s|closed or refused"},
		{"server-restart", diagnose.Grace, steps{dropped, inGrace.heldFor(4*second - ms).times(2)}, "stalled for 9.00 s|GRACE held up 2 calls for 8.00 s|shorter grace period"},
		{"retransmits", diagnose.Recall, steps{delayed.holder(2).times(9), delayed.times(3)}, "costs 12.0 ms on f1|9 calls were answered DELAY|(last 192.0.2.2)"},
		{"retransmits", diagnose.Delay, steps{delayed.times(9), read.resent().times(3)}, "cost 12.0 ms|9 of 12 such calls were answered JUKEBOX or DELAY"},
		{"retransmits", diagnose.Reconnect, steps{reconnected.times(9), delayed.times(3)}, "cost 12.0 ms|9 calls were sent again under the same XID, 9 of them|idle timeouts"},
		{"retransmits", diagnose.Timeout, steps{read.resent().times(9), reconnected.times(3)}, "cost 12.0 ms|12 calls were sent again under the same XID, 3 of them|timeo"},
		{"packet-loss", diagnose.TCPResent, steps{lossy.times(7), read.tcpResends(2).needless(3)}, "0.14 s|9 times|3 of them|7 calls|20.0 ms"},
		{"stale-handle", diagnose.StaleFiles, steps{gone.times(2)}, "Stale file handle: f1|2 calls failed with STALE"},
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
