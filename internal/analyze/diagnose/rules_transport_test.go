package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
)

var (
	// Each of these moves 1 MB across a round trip of 10 ms, and fills one slice of time.
	bulk     = read.carrying(1_000_000).across(10 * ms).taking(250 * ms).moving(250 * ms)
	queued   = bulk.loaded(100 * ms)
	windowed = bulk.loaded(10 * ms).paused(125 * ms)
	// An outage leaves the calls that it held up with no figures of TCP.
	unwatched = bulk.moving(0).marked(event.Onward | event.Interrupted)

	clientShut = read.marked(event.ClientShut).across(ms).taking(100 * ms)
	serverShut = write.marked(event.ServerShut).atServer(100 * ms)
	nagled     = getattr.across(ms).taking(100 * ms).heldACK(40 * ms)
)

// carrying gives the calls so much file data, and nothing else on the wire.
func (c calls) carrying(n uint32) calls { return c.bytes(n).with(func(c *calls) { c.Traffic = n }) }

// transportOf is the evidence of four bulk READs.
func transportOf(loaded int64) diagnose.Transport {
	moved := diagnose.Transfer{Bytes: 4_000_000, Rate: 4_000_000, Size: 1_000_000, InFlight: 1}
	return diagnose.Transport{Transfer: moved, Sender: host(9), Receiver: host(1), RoundTrip: 10 * ms, Loaded: loaded}
}

func TestRulesOfLinkFull(t *testing.T) {
	four, unseen := queued.times(4), queued.as(decode.KindWrite).cause(event.Background)
	full := func(all ...step) scene { return given(all...).is(diagnose.Queueing) }
	down := diagnose.LinkFull{Transport: transportOf(100 * ms), Bits: 32_000_000}
	up := down
	up.Writes, up.Sender, up.Receiver = true, host(1), host(9)
	late := queued.taking(2 * second).moving(2 * second)
	single := queued.taking(second).carrying(4_000_000).moving(0).marked(event.Onward)
	swollen, elsewhere := queued.across(100*ms), getattr.from(8)
	checkRules(t, "link-full", []rule{
		{"The server sends what is read, and the client what is written.",
			given(four).gives(diagnose.Queueing, 4, 1, second, down),
			given(four.as(decode.KindWrite)).gives(diagnose.Queueing, 4, 1, second, up)},
		{"The rate must hold for four slices of 0.25 s.", full(four), given(queued.times(3), queued.taking(250*ms-1))},
		{"The rate may vary by a quarter.",
			full(queued.carrying(1_240_000).times(2), queued.carrying(760_000).times(2)),
			given(queued.carrying(1_260_000).times(2), queued.carrying(740_000).times(2))},
		{"The first call may have queued behind unseen ones.", full(queued.taking(750*ms+1), four), given(queued.taking(750*ms), four)},
		{"A later one has not.", full(queued, four), given(queued, queued.taking(second), four)},
		{"Nor has one of a single segment, which shows no time of its own.", full(single, four), given(single.moving(ms), four)},
		{"A call that an outage moved past the others is taken to keep their rate.",
			full(four, pause(second), late.marked(event.Interrupted)),
			given(four, pause(second), late)},
		{"That takes a gap before it, and some others.",
			given(four, late.marked(event.Interrupted)),
			full(queued.marked(event.Interrupted), queued.times(3))},
		{"The round trip must swell by a half and 1 ms.", full(four.loaded(17 * ms)), given(four.loaded(16 * ms))},
		{"Half of the time must be spent in the middle of a record.", full(four.moving(125 * ms)), given(four.moving(124 * ms))},
		{"The time of calls that an outage held up is left out of that.",
			full(four, unwatched.times(5)),
			given(four, unwatched.without(event.Interrupted).times(5))},
		{"It takes a tenth of the wait.", full(four, otherWait(9*second)), given(four, otherWait(9*second+1))},
		{"Writes that nobody waits for take 2 s.", full(unseen.times(8)), given(unseen.times(7))},
		{"They also take a tenth of the work.", full(unseen.times(8), pause(18*second), instant), given(unseen.times(8), pause(18*second+1), instant)},
		{"A call of one segment counts only if it goes on from another.",
			full(queued.times(3), queued.moving(0).marked(event.Onward)),
			given(queued.times(3), queued.moving(0))},
		{"A call that failed does not count.", full(four, queued.got(decode.Stale).mended()), given(queued.times(3), queued.got(decode.Stale).mended())},
		{"The round trip must be known.", full(four), given(four.with(func(c *calls) { c.Link.Vantage = event.UnknownVantage }))},
		{"A receiver that shuts its window is the limit, and not the link.", full(four), given(four.marked(event.ClientShut))},
		{"An earlier call can show the round trip with no queue.", full(getattr.across(10*ms), swollen.times(4)), given(getattr, swollen.times(4))},
		{"A later call can show it too.", full(swollen.times(4), getattr.across(10*ms)), given(swollen.times(4), getattr.across(100*ms))},
		{"The round trip to another server shows nothing.",
			full(swollen, queued, swollen.times(2), elsewhere.across(200*ms)),
			given(swollen.times(4), elsewhere.across(10*ms))},
	})
}

func TestRulesOfTCPWindow(t *testing.T) {
	const receiver, sender = diagnose.ReceiverWindow, diagnose.SenderBuffer
	four := windowed.times(4) // These keep 40 KB in flight.
	roomy, tight := four.window(1_000_000), four.window(50_000)
	checkRules(t, "tcp-window", []rule{
		{"A window is full with 60% of it in flight.",
			given(four.window(66_000)).gives(receiver, 4, 1, second, diagnose.TCPWindow{Transport: transportOf(10 * ms), Flight: 40_000, Window: 66_000}),
			given(four.window(67_000)).is(sender)},
		{"A window of unknown size is not called full.", given(four).is(diagnose.UnseenWindow), given(tight).is(receiver)},
		{"A round trip that swells shows a full link instead.", given(tight.loaded(16 * ms)).is(receiver), given(tight.loaded(17 * ms))},
		{"Half of the time must be spent in the middle of a record.", given(tight.moving(125 * ms)).is(receiver), given(tight.moving(124 * ms))},
		{"Some call must have TCP's figures.", given(windowed, unwatched.times(3)).is(diagnose.UnseenWindow), given(unwatched.times(4))},
		{"A full window needs no other sign.", given(tight.times(3).paused(0).tcpResends(9).over(3)).is(receiver), given(roomy.paused(0))},
		{"Otherwise the sender must pause for half of the time.", given(roomy).is(sender), given(roomy.paused(124 * ms))},
		{"Otherwise the rate must be flat.", given(roomy).is(sender), given(roomy.times(3))},
		{"Otherwise there may be one resend for each 1.5 MB.",
			given(roomy.times(2), roomy.times(4).tcpResends(1)).is(sender),
			given(roomy.times(1), roomy.times(5).tcpResends(1))},
		{"Otherwise it takes two calls for each file.", given(roomy.over(2)).is(sender), given(roomy.over(3))},
	})
}

func TestAZeroWindowBelongsToTheHostThatSentIt(t *testing.T) {
	for _, c := range []struct {
		kind         string
		host         byte
		own, foreign calls
	}{
		{"tcp-window", 1, clientShut, clientShut.without(event.ClientShut).marked(event.ServerShut)},
		{"slow-server", 9, serverShut, serverShut.without(event.ServerShut).marked(event.ClientShut)},
	} {
		five := c.own.times(5)
		found := func(all ...step) scene {
			return given(all...).gives(diagnose.ZeroWindow, 5, 1, 500*ms, diagnose.ShutWindow{Host: host(c.host), Mean: 100 * ms})
		}
		checkRules(t, c.kind, []rule{
			{"It takes 5 calls.", found(five), given(c.own.times(4), otherWait(second))},
			{"It takes a tenth of the wait.", found(five, otherWait(4500*ms)), given(five, otherWait(4500*ms+1))},
			{"The other host's window does not count.", found(five, c.foreign), given(c.foreign.times(5))},
		})
	}
	slowDisk := remove.atServer(100 * ms).times(5)
	checkRules(t, "slow-server", []rule{
		{"A server that waits for its disk has slow storage instead.", given(serverShut.times(5), slowDisk), given(serverShut.times(5), slowDisk.atServer(ms)).is(diagnose.ZeroWindow)},
		{"That holds only if slow-storage is reported.", given(serverShut.times(5), slowDisk), given(serverShut.times(5), slowDisk.times(4)).is(diagnose.ZeroWindow)},
	})
}

func TestRulesOfDelayedACK(t *testing.T) {
	five, replies := nagled.times(5), nagled.marked(event.ReplyHeld)
	found := func(variant diagnose.Variant, sender byte, n uint64, all ...step) scene {
		return given(all...).gives(variant, n, 1, int64(n)*40*ms, diagnose.DelayedACK{Sender: host(sender), Pause: 40 * ms})
	}
	checkRules(t, "delayed-ack", []rule{
		{"It takes 5 calls.", found(diagnose.InCalls, 1, 5, five), given(nagled.times(4), otherWait(second))},
		{"Other trouble is no pause.", found(diagnose.InCalls, 1, 5, five, read.resent()), given(nagled.times(4), read.resent().taking(second))},
		{"The pauses must be a tenth of the wait.", found(diagnose.InCalls, 1, 5, five, otherWait(1500*ms)), given(five, otherWait(1500*ms+1))},
		{"The wait must matter.", found(diagnose.InCalls, 1, 5, five), given(five.taking(99 * ms))},
		{"The server is named if most of the pauses are in replies.",
			found(diagnose.InReplies, 9, 6, replies.times(4), nagled.times(2)),
			found(diagnose.InCalls, 1, 6, replies.times(3), nagled.times(3))},
	})
}
