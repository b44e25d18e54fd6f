package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

var (
	newVerifier = commit.marked(event.NewVerifier)
	inGrace     = read.got(decode.Grace)
	dropped     = outage{length: second}
	refused     = outage{length: second, serverClosed: true}
)

func TestRulesOfServerRestart(t *testing.T) {
	type e = diagnose.ServerRestart
	const restarted, away, grace = diagnose.Restarted, diagnose.Away, diagnose.Grace
	const badSession = 10052
	unknown, rewrite := read.got(badSession), write.bytes(1000).marked(event.Rewritten)
	stopped := func(all ...step) scene {
		return given(all...).gives(away, 0, 0, second, e{Longest: second, Disconnected: true})
	}
	rebooted := func(all ...step) scene {
		return given(all...).gives(restarted, 0, 0, second, e{Longest: second, Disconnected: true, NewVerifier: true})
	}
	forgot := func(all ...step) scene {
		return given(all...).gives(away, 1, 1, second+ms, e{Longest: second, Disconnected: true, Forgotten: true})
	}
	checkRules(t, "server-restart", afterWork([]rule{
		{"A server that refuses connections for 1 s was away.", stopped(refused), given(outage{length: second - 1, serverClosed: true})},
		{"An outage that the server did not cause shows nothing.", stopped(refused), given(dropped)},
		{"A later outage does not undo a refusal.",
			given(refused, pause(minute), dropped).gives(away, 0, 0, 2*second, e{Longest: second, Disconnected: true}),
			given(dropped, pause(minute), dropped)},
		{"Writes on both sides of the outage show that the server kept its state.", given(write, refused, write), stopped(refused, write.times(2))},
		{"COMMITs show that too, and READs do not.", given(commit, refused, commit), stopped(read.resent(), refused, read.resent())},
		{"A write that failed shows nothing.", stopped(write, refused, write.got(decode.IO)), given(write, refused, write)},
		{"Other calls do not undo what the writes showed.",
			given(write, read.resent(), refused, write, read.resent()),
			stopped(write, read.resent(), refused, read.resent())},
		{"A write that was answered before the outage ended shows nothing.",
			stopped(write, refused, pause(-ms-1), write),
			given(write, refused, pause(-ms), write)},
		{"A new verifier shows a restart only after a lost connection.", rebooted(dropped, newVerifier), given(newVerifier)},
		{"A verifier from before the stall does not count.", given(newVerifier, dropped), rebooted(newVerifier, pause(-1), dropped)},
		{"The verifier must come within 2 minutes.",
			rebooted(dropped, pause(2*minute-ms-1), newVerifier),
			given(dropped, pause(2*minute-ms), newVerifier)},
		{"A later stall does not undo a new verifier.",
			given(dropped, newVerifier, pause(minute), dropped).gives(restarted, 0, 0, 2*second, e{Longest: second, Disconnected: true, NewVerifier: true}),
			given(dropped, commit, pause(minute), dropped)},
		{"A call that is sent again on a new connection shows that the old one was lost.",
			given(reconnected, newVerifier).gives(restarted, 1, 1, ms, e{Longest: ms, Disconnected: true, Resent: 1, NewVerifier: true}),
			given(read.resent(), newVerifier)},
		{"One answer of GRACE is enough.",
			given(otherWork(1000), inGrace).gives(grace, 1, 1, ms, e{Longest: ms, Graces: 1, GraceWait: ms}),
			given(delayed)},
		{"The grace period is blamed if it is most of the cost.",
			given(dropped, inGrace.taking(second+1)).gives(grace, 1, 1, 2*second+1, e{Longest: 2*second + 1, Disconnected: true, Graces: 1, GraceWait: second + 1}),
			given(dropped, inGrace.taking(second)).gives(restarted, 1, 1, 2*second, e{Longest: 2 * second, Disconnected: true, Graces: 1, GraceWait: second})},
		{"Waits that are up to 0.1 s apart are one stall.",
			given(refused, pause(100*ms), refused).gives(away, 0, 0, 2*second, e{Longest: 2100 * ms, Disconnected: true}),
			given(refused, pause(100*ms+1), refused).gives(away, 0, 0, 2*second, e{Longest: second, Disconnected: true})},
		{"A client that is unknown within 2 minutes was forgotten.",
			forgot(refused, pause(2*minute-1), unknown, write.got(decode.IO)),
			stopped(refused, pause(2*minute), unknown)},
		{"A client that was unknown before any stall was not forgotten, even if the clock starts at zero.",
			stopped(pause(-origin+second), unknown, pause(second), refused),
			forgot(pause(-origin+second), refused, pause(second), unknown)},
		{"A client that is unknown on a new connection was forgotten.",
			given(reconnected.got(badSession), newVerifier).gives(restarted, 1, 1, ms, e{Longest: ms, Disconnected: true, Resent: 1, Forgotten: true, NewVerifier: true}),
			given(reconnected, newVerifier).gives(restarted, 1, 1, ms, e{Longest: ms, Disconnected: true, Resent: 1, NewVerifier: true})},
		{"Nobody waits for a lease renewal that finds the client forgotten.",
			given(refused, pause(second), unknown.with(func(c *calls) { c.Run = 0 })).gives(away, 0, 0, second, e{Longest: second, Disconnected: true, Forgotten: true}),
			forgot(refused, pause(second), unknown)},
		{"Writing again is part of the cost after a new verifier.",
			given(write.bytes(1000), dropped, newVerifier, rewrite.securing(1000)).gives(restarted, 1, 1, second+ms, e{Longest: second, Disconnected: true, NewVerifier: true, Again: 1000}),
			stopped(refused, rewrite)},
		{"Data that stays uncommitted after a new verifier may be lost.",
			given(write.bytes(1000), dropped, newVerifier.securing(999)).gives(restarted, 0, 0, second, e{Longest: second, Disconnected: true, NewVerifier: true, Uncommitted: 1}).losingData(),
			rebooted(write.bytes(1000), dropped, newVerifier.securing(1000))},
		{"Without a new verifier, uncommitted data is not at risk.",
			stopped(write.bytes(1000), refused),
			given(write.bytes(1000), refused, newVerifier).gives(restarted, 0, 0, second, e{Longest: second, Disconnected: true, NewVerifier: true, Uncommitted: 1000}).losingData()},
		{"A stall in which the connection stayed is no lost connection.", given(frozen, newVerifier), rebooted(dropped, newVerifier)},
		{"The time of a host that was down is in a finding of its own, and the restart is still told.",
			given(write.bytes(1000), down.showing(exchange.Disconnected), write.marked(event.NewVerifier)).
				gives(restarted, 0, 0, 0, e{Longest: 3 * second, Disconnected: true, NewVerifier: true, Uncommitted: 1000}).losingData(),
			rebooted(dropped, write.marked(event.NewVerifier))},
		{"A refusal that the capture cuts off is still going.",
			given(refused.going()).gives(away, 0, 0, second, e{Longest: second, Disconnected: true, StillGoing: true}),
			stopped(refused)},
		{"The recovery after a restart is part of it, and shows a forgotten client only if it fails.",
			given(refused, pause(second), newSession).gives(away, 1, 0, second+ms, e{Longest: second, Disconnected: true}),
			stopped(refused, pause(second), newSession.without(event.Recovery).resent())},
	}))
	checkRules(t, "server-restart", []rule{
		{"A server was away only for a client that has used it.", stopped(instant, refused), given(refused)},
	})
}

// afterWork begins each scene with a call, so that its client has a mount.
func afterWork(rules []rule) []rule {
	for i := range rules {
		rules[i].decides.steps = steps{instant, rules[i].decides.steps}
		rules[i].nearMiss.steps = steps{instant, rules[i].nearMiss.steps}
	}
	return rules
}

func TestARestartHasTheTimeOfItsLongestStall(t *testing.T) {
	f := findingOf(t, "server-restart", instant, refused, at{minute, refused.lasting(2 * second)}, at{2 * minute, refused})
	wantEqual(t, "the time", f.Evidence.(diagnose.ServerRestart).Time, origin+minute)
}

func TestRulesOfSlowServer(t *testing.T) {
	type e = diagnose.SlowServer
	const busy = diagnose.Busy
	slow, neighbour := getattr.taking(200*ms), getattr.by(2)
	stall := steps{getattr, slow.times(3)}
	plain := func(all ...step) scene {
		return given(all...).gives(busy, 3, 1, 600*ms, e{Mean: 200 * ms, Longest: 200 * ms, RoundTrip: ms})
	}
	measured := func(trip int64) calls { return slow.across(trip).served(200*ms - trip) }
	// during makes a third slow call, with a call of 1 ms that begins so long after it.
	during := func(after int64, c calls) steps {
		return steps{getattr, slow.times(2), pause(after), c, pause(-after - ms), slow}
	}
	// crowded makes a third slow call, of a second, with one quick answer in it. So many follow
	// at this spacing before the doctor is told of the slow call.
	crowded := func(later int, spacing int64) steps {
		return steps{
			getattr, slow.times(2), pause(500 * ms), neighbour, pause(500*ms - ms),
			repeat(later, neighbour, pause(spacing-ms)), pause(-second - int64(later)*spacing), getattr.taking(second),
		}
	}
	checkRules(t, "slow-server", []rule{
		{"It takes 3 calls.", plain(stall), given(getattr, slow.taking(second).times(2))},
		{"It takes 0.5 s.",
			given(getattr, slow.taking(125*ms).times(4)).gives(busy, 4, 1, 500*ms, e{Mean: 125 * ms, Longest: 125 * ms, RoundTrip: ms}),
			given(getattr, slow.taking(125*ms-1).times(4))},
		{"It takes a tenth of the wait.", plain(stall, read.taking(5399*ms)), given(stall, read.taking(5399*ms+1))},
		{"An ACCESS needs no disk, and a LOOKUP may.", plain(getattr, slow.as(decode.KindAccess).times(3)), given(getattr, slow.as(decode.KindLookup).times(3))},
		{"A call is slow past 20 ms and three round trips.",
			given(getattr.taking(60*ms), slow.taking(200*ms+1).times(3)).gives(busy, 3, 1, 600*ms+3, e{Mean: 200*ms + 1, Longest: 200*ms + 1, RoundTrip: 60 * ms}),
			given(getattr.taking(60*ms), slow.times(3))},
		{"The round trip is that of the quickest call so far.", plain(slow, stall), given(slow.times(4))},
		{"A measured round trip needs no quick call.", plain(measured(ms).times(3)), given(slow.times(3))},
		{"Across a measured round trip, the server may take 20 ms and one more of them.",
			given(measured(89*ms).times(3)).gives(busy, 3, 1, 600*ms, e{Mean: 200 * ms, Longest: 200 * ms, RoundTrip: 89 * ms}),
			given(measured(90 * ms).times(3))},
		{"Time on the network is not the server's, even if the server took none.", plain(stall), given(getattr, slow.across(ms).times(3))},
		{"The server's time counts even if its distance is in doubt.",
			given(slow.served(21*ms).times(3)).gives(busy, 3, 1, 600*ms, e{Mean: 200 * ms, Longest: 200 * ms, RoundTrip: 200 * ms}),
			given(getattr, slow.served(20*ms).times(3))},
		{"Each server has its own round trip.", plain(stall), given(getattr.from(8), slow.times(3))},
		{"A call that failed does not count.", plain(stall, slow.got(decode.Stale).mended()), given(getattr, slow.got(decode.Stale).mended().times(3))},
		{"A call that was not timed does not count.", plain(stall, slow.without(event.Timed)), given(getattr, slow.without(event.Timed).times(3))},
		{"A call with other trouble does not count.", plain(stall, slow.resent()), given(getattr, slow.marked(event.TCPResent).times(3))},
		{"A call may have queued behind the client's own data.", given(during(-ms+1, read.bytes(1))), plain(during(-ms, read.bytes(1)))},
		{"A call may have queued behind the client's own COMMIT.", given(during(0, commit)), plain(during(0, commit.by(2)))},
		{"A quick answer meanwhile clears the server if its call began over 5 ms later.", given(during(5*ms+1, neighbour)), plain(during(5*ms, neighbour))},
		{"The quick answer must come over 5 ms before the slow one.", given(during(194*ms-1, neighbour)), plain(during(194*ms, neighbour))},
		{"The quick answer must be from the same server.",
			given(during(100*ms, neighbour)),
			plain(during(100*ms, neighbour.from(8)))},
		{"Quick answers are sampled every 5 ms, so that a burst does not push out the earlier ones.",
			given(crowded(64, ms)),
			given(crowded(64, 5*ms)).gives(busy, 3, 1, 1400*ms, e{Mean: 1400 * ms / 3, Longest: second, RoundTrip: ms})},
	})
}
