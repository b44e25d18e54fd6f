package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
)

var (
	delayed     = read.got(decode.Jukebox)
	reconnected = read.resent().marked(event.Reconnected)
	heldUp      = reconnected.marked(event.Interrupted)
	lossy       = read.marked(event.TCPResent).taking(20 * ms).repaired(20 * ms).tcpResends(1)
)

func TestRulesOfRetransmits(t *testing.T) {
	type e = diagnose.Retransmits
	resent, recalled := read.resent(), delayed.holder(2)
	ten := func(variant diagnose.Variant, evidence e, all ...step) scene {
		return given(all...).gives(variant, 10, 1, 10*ms, evidence)
	}
	checkRules(t, "retransmits", []rule{
		{"Cheap resends take 10.", ten(diagnose.Timeout, e{}, resent.times(10)), given(resent.times(9))},
		{"One resend is enough if it costs 0.5 s.",
			given(resent.taking(500*ms)).gives(diagnose.Timeout, 1, 1, 500*ms, e{}),
			given(resent.taking(500*ms - 1))},
		{"The resends must stand out.", ten(diagnose.Timeout, e{}, resent.times(10), otherWork(490)), given(resent.times(10), otherWork(491))},
		{"A call that only failed was not sent again.",
			ten(diagnose.Timeout, e{}, resent.times(10), read.got(decode.IO)),
			given(resent.times(9), read.got(decode.IO))},
		{"It is a delay if the server put off most of the calls.",
			ten(diagnose.Delay, e{Delayed: 6}, delayed.times(6), resent.times(4)),
			ten(diagnose.Timeout, e{Delayed: 5}, delayed.times(5), resent.times(5))},
		{"It is a recall if most of the calls met a delegation, and the latest holder is named.",
			ten(diagnose.Recall, e{Delayed: 10, Recalls: 6, Delegate: client(3)}, recalled.times(5), delayed.holder(3), delayed.times(4)),
			ten(diagnose.Delay, e{Delayed: 10, Recalls: 5, Delegate: client(2)}, recalled.times(5), delayed.times(5))},
		{"It is a reconnect if every resend was on a new connection.",
			ten(diagnose.Reconnect, e{Delayed: 2, Reconnected: 8}, delayed.times(2), reconnected.times(8)),
			ten(diagnose.Timeout, e{Delayed: 2, Reconnected: 7}, delayed.times(2), reconnected.times(7), resent)},
		{"A restart explains the resends on a new connection.",
			given(reconnected.times(10), read.got(decode.Grace)),
			ten(diagnose.Reconnect, e{Reconnected: 10}, reconnected.times(10))},
		{"A restart explains no other resend.",
			ten(diagnose.Timeout, e{Reconnected: 9}, reconnected.times(9), resent, read.got(decode.Grace)),
			given(reconnected.times(10), read.got(decode.Grace))},
		{"A call that was resent and failed is in the finding of its fault.", given(resent.got(decode.IO).times(10)), ten(diagnose.Timeout, e{}, resent.times(10))},
		{"The time without a connection counts if it held a call up.",
			given(dropped.holding(read), heldUp).gives(diagnose.Reconnect, 1, 1, second+ms, e{Reconnected: 1}),
			given(dropped, heldUp)},
		{"That time is no finding unless a call was sent again.", given(dropped.holding(read)), given(dropped.holding(read), heldUp).is(diagnose.Reconnect)},
		{"An outage with a finding of its own explains the calls that it held up, and no others.",
			given(frozen.holding(read), heldUp.times(10)),
			ten(diagnose.Reconnect, e{Reconnected: 10}, frozen.holding(read), reconnected.times(10))},
		{"The time of a restart is not counted again for a delay after it.",
			given(refused.holding(read), heldUp, delayed),
			given(dropped.holding(read), heldUp, delayed).gives(diagnose.Reconnect, 2, 1, second+2*ms, e{Delayed: 1, Reconnected: 1})},
		{"Nor is it for many.",
			ten(diagnose.Delay, e{Delayed: 9, Reconnected: 1}, refused.holding(read), heldUp, delayed.times(9)),
			given(dropped.holding(read), heldUp, delayed.times(9)).gives(diagnose.Delay, 10, 1, second+10*ms, e{Delayed: 9, Reconnected: 1})},
	})
}

func TestRulesOfPacketLoss(t *testing.T) {
	type e = diagnose.PacketLoss
	five, quick := lossy.times(5), call(decode.KindOther).taking(0).times(2000)
	found := func(evidence e, all ...step) scene {
		return given(all...).gives(diagnose.TCPResent, 5, 1, 100*ms, evidence)
	}
	plain := func(all ...step) scene { return found(e{Mean: 20 * ms, Resends: 5}, all...) }
	checkRules(t, "packet-loss", []rule{
		{"It takes 5 calls.", plain(five), given(lossy.taking(second).repaired(second).times(4))},
		{"It takes 0.1 s.", plain(five), given(five.taking(20*ms - 1))},
		{"One call in 200 is enough.", plain(five, otherWork(995)), given(five, otherWork(996))},
		{"A tenth of the wait is enough.", plain(five, quick, read.taking(900*ms)), given(five, quick, read.taking(900*ms+1))},
		{"Other trouble is no loss.", plain(five, read.resent()), given(five.times(4), read.resent().taking(second))},
		{"A shut window is no loss.", plain(five, read.marked(event.ClientShut)), given(five.without(event.TCPResent).marked(event.ClientShut))},
		{"A call that outlived its connection does not count.",
			plain(five, lossy.tcpResends(0).marked(event.Reconnected)),
			given(five.marked(event.Reconnected))},
		{"The cost is the time until the repair, and not the whole call.",
			found(e{Mean: second, Resends: 5}, five.taking(second)),
			given(five.taking(second).repaired(19 * ms))},
		{"TCP's pauses after a loss are part of the cost.", plain(five.repaired(15 * ms).paused(5 * ms)), given(five.repaired(15 * ms))},
		{"More than one resend in five must have been needed.",
			found(e{Mean: 20 * ms, Resends: 5, Needless: 3}, five, read.needless(3)),
			given(five, read.needless(4))},
		{"Resends between calls count too.", found(e{Mean: 20 * ms, Resends: 7}, five, read.tcpResends(2)), given(five.tcpResends(0))},
		{"More reports of needless resends than resends leave no loss.", plain(five), given(five, read.needless(6))},
	})
}
