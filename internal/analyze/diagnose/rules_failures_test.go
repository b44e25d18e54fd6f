package diagnose_test

import (
	"fmt"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

var (
	mounting  = call(decode.KindMount).named("LOOKUP").on(0).judged(event.MountRefused).explained(event.Details{Path: "/vol"})
	forbidden = reading.failing("ACCES")
	invalid   = reading.failing("INVAL")
	notEmpty  = remove.failing("NOTEMPTY").judged(event.SillyRename)

	sessionLost = reading.failing("BADSESSION")
	badState    = reading.failing("BAD_STATEID")
	recovering  = call(decode.KindSession).on(0).marked(event.Recovery)
	newSession  = recovering.named("CREATE_SESSION")
	stateTest   = recovering.named("TEST_STATEID")

	guardedBy     = event.Details{OwnerOf: "/export/d", Ownership: event.Ownership{UID: 7, GID: 8, Mode: 0o750}}
	expiredTicket = event.Details{AuthError: "RPCSEC_GSS_CTXPROBLEM"}
	twin          = event.Details{ClientOwner: "Linux twin", Rival: 2}
)

// failure is so many calls of 1 ms on file 1 that failed alike.
func failure(proc, status string, calls uint64) diagnose.Failure {
	return diagnose.Failure{Status: status, Proc: proc, Path: "/export/f1", Calls: calls, Wait: int64(calls) * ms}
}

func failed(list ...diagnose.Failure) diagnose.Failed { return diagnose.Failed{Failures: list} }

func TestRulesOfMountRefused(t *testing.T) {
	type e = diagnose.MountRefused
	unlisted, high := mounting.failing("ACCES"), mounting.marked(event.HighPort)
	refusal := func(path string, calls uint64) diagnose.Failure {
		f := failure("LOOKUP", "ACCES", calls)
		f.Path = path
		return f
	}
	rules := []rule{
		{"One refusal is enough, and only a mount's.",
			given(unlisted, otherWork(1000)).gives(diagnose.NotExported, 1, 0, ms, e{host(9), failed(refusal("/vol", 1))}),
			given(forbidden)},
		{"Each path is a failure of its own.",
			given(unlisted, unlisted.explained(event.Details{Path: "/b"}).times(2)).gives(diagnose.NotExported, 3, 0, 3*ms, e{host(9), failed(refusal("/b", 2), refusal("/vol", 1))}),
			given(unlisted.times(3)).gives(diagnose.NotExported, 3, 0, 3*ms, e{host(9), failed(refusal("/vol", 3))})},
		{"The server that refused most is named, with its own refusals.",
			given(unlisted.from(8).times(2), unlisted).gives(diagnose.NotExported, 3, 0, 3*ms, e{host(8), failed(refusal("/vol", 2))}),
			given(unlisted.from(8), unlisted.times(2)).gives(diagnose.NotExported, 3, 0, 3*ms, e{host(9), failed(refusal("/vol", 2))})},
		{"A refused connection is enough, and a lost one is not.", given(closedPort).gives(diagnose.NoService, 0, 0, 3*second, e{Server: host(9)}), given(dropped)},
		{"A call afterwards shows that the server was only away.", given(closedPort, read), given(closedPort, read.to(decode.Mount)).is(diagnose.NoService)},
		{"The time in which it was away is not a later refusal's.",
			given(read, closedPort, unlisted).gives(diagnose.NotExported, 1, 0, ms, e{host(9), failed(refusal("/vol", 1))}),
			given(read, closedPort)},
		{"A port that any user can take explains a denial, but not a missing path.",
			given(high.failing("AUTH_ERROR")).is(diagnose.InsecurePort),
			given(high.failing("NOENT")).is(diagnose.NoSuchPath)},
		{"Nor does it explain a failure of Kerberos.",
			given(high.failing("AUTH_ERROR").explained(expiredTicket)).is(diagnose.Credential),
			given(high.failing("AUTH_ERROR").explained(event.Details{AuthError: "AUTH_TOOWEAK"})).is(diagnose.InsecurePort)},
	}
	for status, variant := range map[string]diagnose.Variant{
		"NOENT": diagnose.NoSuchPath, "NOTDIR": diagnose.NoSuchPath, "ACCES": diagnose.NotExported, "PERM": diagnose.NotExported,
		"PROG_MISMATCH": diagnose.NoVersion, "PROG_UNAVAIL": diagnose.NoVersion, "MINOR_VERS_MISMATCH": diagnose.NoVersion,
		"WRONGSEC": diagnose.Credential, "AUTH_ERROR": diagnose.Credential,
	} {
		rules = append(rules, rule{status + " has a reason.", given(mounting.failing(status)).is(variant), given(mounting.failing("IO")).is(diagnose.OtherStatus)})
	}
	checkRules(t, "mount-refused", rules)
}

func TestRulesOfAccessDenied(t *testing.T) {
	const permissions = diagnose.Permissions
	denial := func(calls uint64, change func(*diagnose.Failure)) diagnose.Failure {
		f := failure("READ", "ACCES", calls)
		change(&f)
		return f
	}
	of := func(uid uint32, calls uint64) diagnose.Failure {
		return denial(calls, func(f *diagnose.Failure) { f.UID = &uid })
	}
	denies := func(s scene, calls uint64, list ...diagnose.Failure) scene {
		return s.gives(permissions, calls, 1, int64(calls)*ms, diagnose.AccessDenied{Failed: failed(list...)})
	}
	plain, crowded := denies(given(forbidden), 1, failure("READ", "ACCES", 1)), event.Details{AllGroups: true}
	checkRules(t, "access-denied", []rule{
		{"One denial is enough, and no other error is.", plain, given(invalid)},
		{"A denial that a retry mended did not reach the program.", given(forbidden.retried().times(9)), given(forbidden.retried(), forbidden).is(permissions)},
		{"Ten retries are a loop.",
			denies(given(forbidden.retried().times(10)), 10, denial(10, func(f *diagnose.Failure) { f.Retried = 10 })),
			given(forbidden.retried().times(9))},
		{"Each user is a failure of its own, the commonest first.",
			denies(given(forbidden.user(5), forbidden.user(6).times(2)), 3, of(6, 2), of(5, 1)),
			denies(given(forbidden.user(5).times(3)), 3, of(5, 3))},
		{"The owner is given if it is known.",
			denies(given(forbidden.explained(guardedBy)), 1, denial(1, func(f *diagnose.Failure) { f.Owner = &diagnose.Owner{Path: "/export/d", UID: 7, GID: 8, Mode: 0o750} })),
			plain},
		{"Root is denied only if it is squashed.", given(forbidden.user(0)).is(diagnose.RootSquash), given(forbidden.user(1)).is(permissions)},
		{"A read-only export denies root too.", given(reading.user(0).failing("ROFS")).is(diagnose.ReadOnly), given(reading.user(0).failing("PERM")).is(diagnose.RootSquash)},
		{"So does a rejected credential.", given(reading.user(0).failing("AUTH_ERROR")).is(diagnose.Credential), plain},
		{"Too many groups explain ACCES, and not PERM.",
			given(forbidden.explained(crowded)).is(diagnose.ManyGroups),
			given(reading.failing("PERM").explained(crowded)).is(permissions)},
	})
}

func TestTheRarestOf32FailuresGivesWay(t *testing.T) {
	// after gives the four commonest users, when user 0 has been denied before and after so many others.
	after := func(others uint32) string {
		all := steps{forbidden.user(0)}
		for uid := range others {
			all = append(all, forbidden.user(uid+1).times(2))
		}
		var list []string
		for _, f := range findingOf(t, "access-denied", all, forbidden.user(0).times(5)).Evidence.(diagnose.AccessDenied).Failures {
			list = append(list, fmt.Sprint(*f.UID, "x", f.Calls))
		}
		return fmt.Sprint(list)
	}
	wantEqual(t, "with 31 others", after(31), "[0x6 1x2 2x2 3x2]")
	wantEqual(t, "with 32", after(32), "[0x5 1x2 2x2 3x2]")
}

func TestRulesOfFailingCalls(t *testing.T) {
	type e = diagnose.FailingCalls
	const rare, frequent, loop = diagnose.Rare, diagnose.Frequent, diagnose.Loop
	broken, exists := reading.got(decode.IO), call(decode.KindCreate).named("CREATE").failing("EXIST")
	checkRules(t, "failing-calls", []rule{
		{"One grave error is enough.", given(broken, otherWork(999)).gives(rare, 1, 1, ms, e{failed(failure("READ", "IO", 1)), 1000}), given(invalid)},
		{"It is not if a retry mended it.", given(broken.retried()), given(broken.retried(), broken).is(rare)},
		{"Another error takes 10 calls.", given(invalid.times(10), otherWork(1000)).is(frequent), given(invalid.times(9))},
		{"They must be of one procedure.", given(invalid.times(9), invalid.named("OPEN")), given(invalid.times(9), invalid.on(2)).is(frequent)},
		{"An error that has a finding of its own is not counted again.", given(forbidden.times(10), exists.judged(event.SillyRename).times(10)), given(exists.times(10)).is(frequent)},
		{"An answer that programs ask for takes a tenth of the calls.", given(exists.times(100), read.times(900)).is(frequent), given(exists.times(100), read.times(901))},
		{"Under 100, it takes half of them.", given(exists.times(99), read.times(99)).is(frequent), given(exists.times(99), read.times(100))},
		{"It also takes 10.", given(exists.times(10)).is(frequent), given(exists.times(9))},
		{"Ten retries are a loop, whatever the status.", given(exists.retried().times(10), read.times(1000)).is(loop), given(exists.retried().times(9), exists, read.times(1000))},
		{"Fewer are if they take as long as a stall.", given(invalid.retried().taking(exchange.StallTime)).is(loop), given(invalid.retried().taking(exchange.StallTime - 1))},
		{"A slow failure that is not retried is no loop.", given(invalid.taking(minute)), given(broken.taking(minute)).is(rare)},
		{"It is a loop if most calls were retried.", given(invalid.retried().times(6), invalid.times(4)).is(loop), given(invalid.retried().times(5), invalid.times(5)).is(frequent)},
		{"The answers of healthy work are not charged to a real error.",
			given(exists.times(50), broken, read.times(949)).gives(rare, 1, 1, ms, e{failed(failure("READ", "IO", 1)), 1000}),
			given(exists.times(50), read.times(950))},
	})
}

func TestRulesOfStateRecovery(t *testing.T) {
	type e = diagnose.StateRecovery
	const lost, revoked, shared = diagnose.LostSession, diagnose.Revoked, diagnose.SharedClientID
	const window = 2 * minute
	found := func(status string) event.Details { return event.Details{Tested: statusNamed(status)} }
	restart := steps{instant, refused}
	rules := []rule{
		{"One lost session is enough, and the recovery is part of its cost.",
			given(sessionLost, recovering.named("EXCHANGE_ID"), newSession, recovering.named("SETCLIENTID_CONFIRM"), otherWork(1000)).
				gives(lost, 4, 1, 4*ms, e{Failed: failed(failure("READ", "BADSESSION", 1)), Sessions: 2}),
			given(newSession.without(event.Recovery).taking(minute), stateTest.without(event.Recovery).times(10))},
		{"A client ID that is in use is a lost session.", given(reading.failing("CLID_INUSE")).is(lost), given(badState)},
		{"A bad state does not undo a lost session.", given(sessionLost, badState).is(lost), given(badState, badState)},
		{"Nor does it undo a revocation, which says more.", given(reading.failing("EXPIRED"), sessionLost, badState).is(revoked), given(sessionLost).is(lost)},
		{"A bad state takes 10 calls.", given(badState.times(10)).is(diagnose.BadState), given(badState.times(9), stateTest.times(9))},
		{"Fewer are enough if they take 2 s.", given(badState.taking(2 * second)).is(diagnose.BadState), given(badState.taking(2*second - 1))},
		{"Ten tests are a loop, and the first bad state that they found is given.",
			given(stateTest.times(7), stateTest.explained(event.Details{Path: "/"}), stateTest.explained(found("EXPIRED")), stateTest.explained(found("BAD_STATEID"))).
				gives(diagnose.TestLoop, 10, 0, 10*ms, e{Tests: 10, Tested: "EXPIRED"}),
			given(stateTest.times(9))},
		{"A recovery with no failure and no test shows nothing.", given(newSession.taking(minute)), given(stateTest.taking(minute)).is(diagnose.TestLoop)},
		{"Another host with the same client ID explains a lost session.",
			given(newSession.without(event.Recovery).explained(twin), sessionLost).
				gives(shared, 1, 1, ms, e{Failed: failed(failure("READ", "BADSESSION", 1)), ClientOwner: "Linux twin", SharedWith: client(2)}),
			given(newSession.explained(event.Details{ClientOwner: "Linux twin"}), sessionLost).is(lost)},
		{"It explains a revocation too, but not a bad state.",
			given(newSession.explained(twin), reading.failing("EXPIRED")).is(shared),
			given(newSession.explained(twin), badState.times(10)).is(diagnose.BadState)},
		{"A restart explains one new session.", given(restart, sessionLost, newSession), given(restart, sessionLost, newSession.times(2)).is(lost)},
		{"It explains what ends within 2 minutes of it.", given(restart, pause(window-ms-1), badState.taking(0).times(9), badState), given(restart, pause(window-ms), badState.taking(0).times(9), badState).is(diagnose.BadState)},
		{"It explains nothing from 2 minutes before it.", given(sessionLost, at{window, restart}).is(lost), given(sessionLost, at{window - 1, restart})},
	}
	for _, status := range []string{"EXPIRED", "ADMIN_REVOKED", "DELEG_REVOKED"} {
		rules = append(rules, rule{"One " + status + " is enough.", given(reading.failing(status)).is(revoked), given(reading.failing("OLD_STATEID"))})
	}
	checkRules(t, "state-recovery", rules)
}

func TestRulesOfSillyRename(t *testing.T) {
	type e = diagnose.SillyRename
	first, second := notEmpty.explained(event.Details{SillyName: ".nfs01", FormerName: "log", Opener: 2}), notEmpty.on(2).explained(event.Details{SillyName: ".nfs02"})
	checkRules(t, "silly-rename", []rule{
		{"One directory is enough, if a .nfs file is why it is not empty.",
			given(first, otherWork(1000)).gives(diagnose.NotEmpty, 1, 1, ms, e{"/export/f1", ".nfs01", "log", client(2)}),
			given(remove.failing("NOTEMPTY"))},
		{"The first is described.",
			given(first, second).gives(diagnose.NotEmpty, 2, 2, 2*ms, e{"/export/f1", ".nfs01", "log", client(2)}),
			given(second, first).gives(diagnose.NotEmpty, 2, 2, 2*ms, e{Directory: "/export/f2", Name: ".nfs02"})},
	})
}
