package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
)

func TestACureFitsWhereTheTimeWent(t *testing.T) {
	type cure = diagnose.Cure
	const step, flushes = "many-calls", "close-flush"
	unexplained := cure{Way: diagnose.Unexplained}
	busy := func(saves int64) cure { return cure{Way: diagnose.FasterServer, Saves: saves} }
	// These flushes cost 1 s in all, and only where that goes differs.
	closes := flush(event.Close, 3000, 1, 0).flag(decode.Committed).taking(10 * ms).times(100)
	onDisk, far := closes.atServer(10*ms), closes.across(10*ms)
	unstable := flush(event.Close, 3000, 1, 0).atServer(10 * ms)
	reads := read.atServer(20 * ms).times(40).over(8)
	for _, c := range []struct {
		says, kind string
		steps      steps
		want       cure
	}{
		{"A wait for the disk needs faster storage.", flushes, steps{onDisk}, cure{diagnose.FasterStorage, second}},
		{"That leaves what other calls take.", flushes, steps{getattr.atServer(2500 * us), onDisk}, cure{diagnose.FasterStorage, 750 * ms}},
		{"An export that answers changes as fast as other calls gains nothing from async.", flushes, steps{getattr.atServer(10 * ms), onDisk}, busy(second)},
		{"Faster storage is no cure for the network, though the disk is slow too.", flushes, steps{closes.across(6 * ms).served(4 * ms)}, cure{diagnose.Nearer, 500 * ms}},
		{"The disk must have half of the server's time.", flushes, steps{onDisk.times(50), unstable.times(50)}, cure{diagnose.FasterStorage, 500 * ms}},
		{"With less, the server is slow at something else.", flushes, steps{onDisk.times(49), unstable.times(51)}, busy(second)},

		{"A server that takes 20 ms is slow, and more calls at once would not help.", step, steps{reads}, busy(800 * ms)},
		{"A quicker one can take several at once.", step, steps{reads.atServer(16 * ms)}, cure{diagnose.InParallel, 560 * ms}},
		{"So can a slow one that is far away.", step, steps{reads.across(30 * ms).taking(50 * ms)}, cure{diagnose.InParallel, 1750 * ms}},
		{"Working in parallel takes 8 files.", flushes, steps{far.over(8)}, cure{diagnose.InParallel, 875 * ms}},
		{"With 7 the round trip has to shrink.", flushes, steps{far.over(7)}, cure{diagnose.Nearer, 900 * ms}},
		{"Look-ups need no files for it.", step, steps{lookup.taking(80 * ms).times(10)}, cure{diagnose.InParallel, 700 * ms}},
		{"It takes 10 calls.", step, steps{lookup.taking(80 * ms).times(9)}, unexplained},
		{"It is no cure for work that is parallel already.", flushes, steps{far.over(8).sharedBy(2)}, cure{diagnose.Nearer, 450 * ms}},

		{"A round trip of 2 ms can shrink.", flushes, steps{closes.across(2 * ms).taking(2 * ms)}, cure{diagnose.Nearer, 100 * ms}},
		{"A shorter one cannot.", flushes, steps{closes.across(1999 * us).taking(2 * ms)}, cure{diagnose.OnTheServer, 200 * ms}},
		{"The round trip must be half of the network's time.", flushes, steps{closes.across(5 * ms)}, cure{diagnose.Nearer, 400 * ms}},
		{"With less, only leaving out the network helps.", flushes, steps{closes.across(4999 * us)}, cure{diagnose.OnTheServer, second}},
		{"A wait that cannot be divided has no cure.", flushes, steps{closes}, unexplained},
		{"Nor has an outage.", step, steps{outage{length: 900 * ms, serverClosed: true}}, unexplained},

		{"One call of 2 s is a stall.", step, steps{read.taking(2 * second).bytes(1<<20 - 1)}, cure{Way: diagnose.Stalled}},
		{"A shorter one is not.", step, steps{read.taking(2*second - 1)}, unexplained},
		{"Nor is one that has only half of the cost.", step, steps{read.taking(2 * second).times(2)}, unexplained},
		{"Nor is one that moves 1 MiB.", step, steps{read.taking(2 * second).bytes(1 << 20)}, unexplained},
	} {
		t.Run(c.says, func(t *testing.T) { wantCure(t, findingOf(t, c.kind, c.steps).Cure, c.want) })
	}
}

// wantCure allows for the rounding of an estimate.
func wantCure(t *testing.T, got, want diagnose.Cure) {
	t.Helper()
	if got.Way != want.Way || max(got.Saves-want.Saves, want.Saves-got.Saves) > want.Saves/1000 {
		t.Errorf("the cure is %+v, want %+v", got, want)
	}
}

func TestAFindingsOwnCureSaysWhatItSaves(t *testing.T) {
	for _, c := range []struct {
		says, kind string
		steps      steps
		saves      int64
	}{
		{"A wider window leaves the time that 1 Gbit/s takes.", "tcp-window", steps{windowed.times(4)}, second - 32*ms},
		{"So does more read-ahead.", "read-ahead", steps{ahead.times(20)}, 800*ms - 16*ms},
		{"More read-ahead saves no more than the round trips.", "read-ahead", steps{ahead.taking(60 * ms).times(20)}, 800 * ms},
		{"Requests of 1 MiB leave a few of the round trips.", "small-io", steps{direct.bytes(32 << 10).times(64)}, 620 * ms},
		{"Eight scattered requests at once save less if two are in flight already.", "small-io", steps{jumping.sharedBy(2).times(200)}, 750 * ms},
		{"Each directory still has to be listed once.", "relisting", steps{listing.taking(100 * ms).times(8).over(2)}, 600 * ms},
		{"A quick server leaves the round trips.", "slow-server", steps{stalled.across(50 * ms).served(150 * ms)}, 450 * ms},
		{"A mount option saves the calls that it spares.", "getattr-uncached", steps{uncached.times(20), uncached.savedBy(actimeo1).times(40)}, 40 * ms},
		{"Nothing is promised if it spares none.", "getattr-uncached", steps{uncached.times(60)}, 0},
	} {
		t.Run(c.says, func(t *testing.T) { wantCure(t, findingOf(t, c.kind, c.steps).Cure, diagnose.Cure{Saves: c.saves}) })
	}
}

// cacheAdvice says whether the one finding about GETATTRs blames a database, and whether it offers an option.
func cacheAdvice(t *testing.T, doctor *diagnose.Doctor) (database, offered bool) {
	t.Helper()
	for _, f := range doctor.Findings() {
		sentencesOf(t, f)
		switch e := f.Evidence.(type) {
		case diagnose.GetAttrSweep:
			return e.Database, e.Remedy != nil
		case diagnose.GetAttrUncached:
			return e.Database, e.Remedy != nil
		case diagnose.GetAttrReopen:
			return e.Database, e.Remedy != nil
		}
	}
	t.Fatal("there is no finding about GETATTRs")
	return false, false
}

func TestNoCacheOptionIsOfferedForADatabase(t *testing.T) {
	locked, synced := read.marked(event.Guarded), flush(event.Sync, 100, 1, 0).times(5)
	noac, reopens := uncached.savedBy(actimeo1), atOpen.savedBy(nocto).times(100)
	sweep := expired.savedBy(acregmin10).times(100).over(50)
	for _, c := range []struct {
		says, options string
		steps         steps
		database      bool
	}{
		{"A locked file is a database.", "ac", steps{locked, noac.times(100)}, true},
		{"So is a synced one.", "ac", steps{synced, noac.times(100)}, true},
		{"A careful save is not.", "ac", steps{synced.times(4), write.cause(event.Sync).times(10), reopens}, false},
		{"On a sync mount, that shows nothing.", "sync", steps{synced, noac.times(100)}, false},
		{"A lock still does.", "sync", steps{locked, noac.times(100)}, true},
		{"A flush at close shows nothing.", "ac", steps{synced.cause(event.Close), noac.times(100)}, false},
		{"Another client's lock shows nothing.", "ac", steps{locked.by(2), noac.times(100)}, false},
		{"Nor does its sync of an unknown file.", "ac", steps{synced.by(2).on(0), noac.on(0).times(100)}, false},
		{"A file that was forgotten is no longer one.", "ac", steps{locked, fold(1), noac.times(100)}, false},
		{"One call in 50 on a database rules out a longer timeout.", "ac", steps{locked, sweep}, true},
		{"Fewer do not.", "ac", steps{locked, sweep, sweep.on(2).times(1)}, false},
		{"A database anywhere on the mount rules out nocto.", "ac", steps{locked.on(2), reopens}, true},
		{"Without one, nocto is offered.", "ac", steps{read.on(2), reopens}, false},
	} {
		doctor := diagnose.New(catalog{}, mountedWith(c.options))
		c.steps.tell(doctor)
		database, offered := cacheAdvice(t, doctor)
		wantEqual(t, c.says, [2]bool{database, offered}, [2]bool{c.database, !c.database})
	}
}
