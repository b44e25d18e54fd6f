package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
)

// stalled is GETATTRs that keep client 1 waiting for 0.6 s, all of it at the server.
var stalled = getattr.atServer(200 * ms).times(3)

// loading is a call that takes so much of the server's time, and ends as the next step begins.
func loading(client event.HostID, t int64) steps {
	return steps{pause(-t), read.by(client).atServer(t)}
}

func TestRulesOfSlowStorage(t *testing.T) {
	type e = diagnose.SlowStorage
	change := remove.atServer(100 * ms)
	five := change.times(5)
	slow := func(all ...step) scene { return given(all...).is(diagnose.StableChanges) }
	plain := func(all ...step) scene {
		return given(all...).gives(diagnose.StableChanges, 5, 1, 500*ms, e{Disk: 100 * ms})
	}
	many := func(t int64) calls { return remove.atServer(t).times(1000) }
	checkRules(t, "slow-storage", []rule{
		{"It takes 5 calls.", plain(five), given(change.times(4), otherWait(second))},
		{"It takes a tenth of the wait.", plain(five, otherWait(4500*ms)), given(five, otherWait(4500*ms+1))},
		{"Only the server's time is the cost.", plain(five.taking(300 * ms)), given(five.served(0))},
		{"A change takes three times as long as other calls, with 0.3 ms added to both.",
			given(getattr.atServer(ms), many(3600*us)).gives(diagnose.StableChanges, 1000, 1, 3600*ms, e{Disk: 3600 * us, Quick: ms, QuickCalls: 1}),
			given(getattr.atServer(ms), many(3599*us))},
		{"A change takes 1 ms at the least.", slow(getattr.atServer(us), many(ms)), given(getattr.atServer(us), many(999*us))},
		{"Other calls are taken to need 1 ms if there are none.", slow(many(3600 * us)), given(many(3599 * us))},
		{"An ACCESS needs no disk, and a READ may.", given(five, change.as(decode.KindAccess)), plain(five, change.as(decode.KindRead))},
		{"A CLOSE needs no disk, and a LOOKUP may.", given(five, change.as(decode.KindClose)), plain(five, change.as(decode.KindLookup))},
		{"A WRITE reaches the disk if the server says so.", plain(five.as(decode.KindWrite).flag(decode.Committed)), given(five.as(decode.KindWrite))},
		{"An OPEN reaches the disk if it creates.",
			plain(five.as(decode.KindOpen).flag(decode.Creates), change.as(decode.KindOpen)),
			given(five.as(decode.KindOpen))},
		{"A call that failed does not count.", plain(five, remove.atServer(ms).got(decode.Stale).mended()), given(five.got(decode.Stale).mended())},
		{"A call that needs no disk says nothing of the disk.", plain(five, read.atServer(ms)), given(change.times(4), read.atServer(second))},
		{"A call whose time cannot be divided says nothing of the server.", plain(five, getattr), given(five, getattr.atServer(100*ms))},
		{"One slow change does not speak for the quick ones.", slow(many(4 * ms)), given(many(ms).times(100), remove.atServer(second))},
		{"A call of over 2 s has met something else.", slow(many(4*ms).times(50), remove.atServer(2*second), otherWait(second)), given(many(4*ms).times(50), remove.atServer(2*second+us))},
		{"A COMMIT may take that long.", slow(many(4*ms).times(50), commit.atServer(3*second)), given(many(4*ms).times(50), remove.atServer(3*second))},
		{"So may any change, if that is typical.", slow(five.atServer(3 * second)), given(many(4*ms).times(50), remove.atServer(3*second))},
	})
}

// busySeconds is so many seconds in each of which client 3 takes 20 ms of the server's time.
func busySeconds(n int) steps { return repeat(n, pause(second-20*ms), read.by(3).atServer(20*ms)) }

func TestASlowServerNamesTheClientThatLoadsIt(t *testing.T) {
	by := func(client byte, share float64, all ...step) scene {
		e := diagnose.SlowServer{Mean: 200 * ms, Longest: 200 * ms, Load: share}
		if client != 0 {
			e.LoadedBy = event.Client{Addr: host(client)}
		}
		return given(all...).gives(diagnose.Busy, 3, 1, 600*ms, e)
	}
	nobody := func(all ...step) scene { return by(0, 0, all...) }
	heavy := loading(2, 1800*ms)
	checkRules(t, "slow-server", []rule{
		{"The client must take most of the server's time.", by(2, 0.75, heavy, stalled), nobody(loading(2, 600*ms), stalled)},
		{"Of several clients the heaviest is named.",
			by(3, 0.7, loading(2, 300*ms), loading(3, 2800*ms), loading(4, 300*ms), stalled),
			nobody(loading(2, 900*ms), loading(3, 900*ms), stalled)},
		{"The slow client itself is not named.", by(2, 0.75, heavy, stalled), nobody(stalled)},
		{"Only the seconds in which the server was slow count.", by(2, 0.75, heavy, pause(399*ms), stalled), nobody(heavy, pause(second), stalled)},
		{"The load may be told of after the slow calls.", by(2, 0.75, stalled, heavy), nobody(stalled, pause(second), heavy)},
		{"Only calls that take the server 20 ms are a load.", by(2, 0.75, repeat(90, loading(2, 20*ms)), stalled), nobody(repeat(90, loading(2, 19*ms)), stalled)},
		{"Load on another server does not count.", by(2, 0.75, heavy, stalled), nobody(pause(-1800*ms), read.by(2).from(8).atServer(1800*ms), stalled)},
		{"The load is forgotten after 65,536 busy seconds.", by(2, 0.75, heavy, stalled, busySeconds(1<<16-2)), nobody(heavy, stalled, busySeconds(1<<16-1))},
	})
}

func TestTheLoadIsJudgedAgainAsCallsCome(t *testing.T) {
	doctor := newDoctor(catalog{})
	s := &script{sink: doctor, now: origin}
	for _, c := range []struct {
		step step
		want float64
	}{{stalled, 0}, {loading(2, 1800*ms), 0.75}, {instant, 0.75}} {
		c.step.play(s)
		found := doctor.Findings() // Client 1's finding is the cheaper, so it comes last.
		wantEqual(t, "the share of the load", found[len(found)-1].Evidence.(diagnose.SlowServer).Load, c.want)
	}
}
