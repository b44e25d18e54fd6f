package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/model/mount"
	"github.com/nfssniff/nfssniff/internal/testkit/modeltest"
)

// proposed is the model's first alternative, which is the one that a predictor looks at.
const proposed event.Alternatives = 1

// predict lists at most two stale files.
func predict(t *testing.T, change string, assumed bool, all ...step) *diagnose.Prediction {
	t.Helper()
	mounts := mountedWith("rw")
	if assumed {
		mounts = mountedWith("")
	}
	predictor := diagnose.NewPredictor(catalog{}, nil)
	steps(all).tell(predictor)
	prediction, err := predictor.Predict(mounts, change, 2)
	if err != nil {
		t.Fatal(err)
	}
	return prediction
}

func TestAPredictionCountsTheCallsThatBearOnIt(t *testing.T) {
	type seen = diagnose.CacheTraffic
	for _, c := range []struct {
		says string
		call calls
		want seen
	}{
		{"A READ is only a call.", read, seen{Calls: 1}},
		{"A MOUNT call is not even that.", call(decode.KindMount).to(decode.Mount), seen{}},
		{"A call that was cut is undecoded.", read.marked(event.Undecoded), seen{Calls: 1, Undecoded: 1}},
		{"An encrypted call is undecoded.", read.got(decode.Encrypted), seen{Calls: 1, Undecoded: 1}},
		{"A GETATTR with no cause is kept for no known reason.", getattr, seen{Calls: 1, GetAttrs: 1}},
		{"An expired GETATTR is kept.", expired, seen{Calls: 1, GetAttrs: 1, KeptExpired: 1}},
		{"An expired GETATTR that is spared is not kept.", expired.savedBy(proposed), seen{Calls: 1, GetAttrs: 1}},
		{"An uncached GETATTR is kept as an expired one.", uncached, seen{Calls: 1, GetAttrs: 1, Uncached: 1, KeptExpired: 1}},
		{"A GETATTR with no history is not known to be kept.", unseen, seen{Calls: 1, GetAttrs: 1, NoHistory: 1}},
		{"A GETATTR at open is kept as an open.", atOpen, seen{Calls: 1, GetAttrs: 1, KeptOpens: 1}},
		{"So is an expired one that may be an open.", expired.marked(event.Reopened), seen{Calls: 1, GetAttrs: 1, KeptOpens: 1}},
		{"An open that is spared is not kept.", atOpen.savedBy(proposed), seen{Calls: 1, GetAttrs: 1}},
		{"A first LOOKUP is no repeat.", lookup, seen{Calls: 1, Lookups: 1}},
		{"A repeated LOOKUP is kept.", known, seen{Calls: 1, Lookups: 1, FoundAgain: 1, KeptLookups: 1}},
		{"A repeated LOOKUP that is spared is not kept.", known.savedBy(proposed), seen{Calls: 1, Lookups: 1, FoundAgain: 1}},
		{"A repeated miss finds nothing again.", known.got(decode.NoEnt), seen{Calls: 1, Lookups: 1, KeptLookups: 1}},
		{"An OPEN counts if it succeeds.", open, seen{Calls: 1, Opens: 1}},
		{"An OPEN that fails does not.", open.got(decode.NoEnt), seen{Calls: 1}},
		{"An OPEN may get a delegation.", open.flag(decode.Delegated), seen{Calls: 1, Opens: 1, Delegations: 1}},
		{"A CLOSE counts.", call(decode.KindClose), seen{Calls: 1, Closes: 1}},
	} {
		wantEqual(t, c.says, predict(t, "nocto", false, c.call).Seen, c.want)
	}
}

func TestAPredictionIsJudgedOnlyIfTheCaptureCanTell(t *testing.T) {
	type outcome struct {
		Replayed, Judged bool
		Calls            uint64
	}
	unreplayed, blind, none, one := outcome{}, outcome{Replayed: true}, outcome{true, true, 0}, outcome{true, true, 1}
	spared, cut := expired.savedBy(proposed), read.marked(event.Undecoded)
	for _, c := range []struct {
		says, change string
		steps        steps
		want         outcome
	}{
		{"A change that caches more is judged.", "nocto", steps{read}, none},
		{"It takes an NFS call.", "nocto", steps{read.to(decode.NLM)}, unreplayed},
		{"A change that only caches less is not, and saves nothing.", "actimeo=1", steps{spared}, unreplayed},
		{"One that does both is judged.", "actimeo=1,nocto", steps{spared}, one},
		{"One that restates the options is judged.", "cto", steps{read}, none},
		{"One that also names an option beyond the model is not.", "cto,nconnect=4", steps{read}, unreplayed},
		{"That one is judged if it saves a call.", "cto,nconnect=4", steps{spared}, one},
		{"One that names no cache option never is.", "nconnect=4", steps{spared}, unreplayed},
		{"The replay is blind if over 20 GETATTRs have no history.", "actimeo=60", steps{unseen.times(21)}, blind},
		{"With 20 it is not.", "actimeo=60", steps{unseen.times(20)}, none},
		{"They must be over half of the GETATTRs.", "actimeo=60", steps{unseen.times(30), expired.times(29), read.times(100)}, blind},
		{"Half is not enough.", "actimeo=60", steps{unseen.times(30), expired.times(30)}, none},
		{"History matters to nocto too.", "nocto", steps{unseen.times(21)}, blind},
		{"It does not matter to a change that spares no GETATTR.", "lookupcache=all", steps{unseen.times(21)}, none},
		{"The replay is blind if most calls are undecoded.", "nocto", steps{cut.times(30), read.times(29)}, blind},
		{"With half of them it is not.", "nocto", steps{cut.times(30), read.times(30)}, none},
		{"A saving stands even if the replay was mostly blind.", "nocto", steps{cut.times(30), spared}, one},
	} {
		p := predict(t, c.change, false, c.steps)
		wantEqual(t, c.says, outcome{p.Replayed, p.Judged, p.Calls}, c.want)
	}
}

func TestTheWireOverrulesOnlyAssumedOptions(t *testing.T) {
	for _, c := range []struct {
		says, change string
		assumed      bool
		steps        steps
		overruledBy  string
	}{
		{"Mostly uncached GETATTRs show actimeo=0.", "actimeo=1", true, steps{uncached.times(21), expired.times(20)}, "actimeo=0"},
		{"Half of them do not.", "actimeo=1", true, steps{uncached.times(21), expired.times(21)}, ""},
		{"Options that the user gave stand.", "actimeo=1,lookupcache=all", false, steps{uncached.times(21), known.times(21)}, ""},
		{"Options that the change does not name stand.", "nocto", true, steps{uncached.times(21), known.times(21)}, ""},
		{"Mostly repeated LOOKUPs show lookupcache=none.", "lookupcache=all", true, steps{known.times(21), lookup.times(20)}, "lookupcache=none"},
		{"Half of those do not.", "lookupcache=all", true, steps{known.times(21), lookup.times(21)}, ""},
	} {
		p := predict(t, c.change, c.assumed, c.steps)
		wantEqual(t, c.says, p.From.String(), mount.Default().MustWith(c.overruledBy).String())
		wantEqual(t, c.says, []bool{p.FromUncached, p.FromNoLookups}, []bool{c.overruledBy == "actimeo=0", c.overruledBy == "lookupcache=none"})
	}
}

// procs returns the codes that the decoder gives to two procedures, which are not constants.
func procs(t *testing.T) (getattr, lookup decode.Proc) {
	t.Helper()
	l := newLab()
	l.GetAttr("")
	l.Lookup("f")
	byKind := map[decode.Kind]decode.Proc{}
	for _, c := range modeltest.Run(t, l.Source(), defaults(), func(event.Catalog) *tape { return new(tape) }).events {
		byKind[c.Kind] = c.Proc
	}
	return byKind[decode.KindGetAttr], byKind[decode.KindLookup]
}

func TestSavedCallsAreSummedOverClientsAndListedMostFirst(t *testing.T) {
	getattrProc, lookupProc := procs(t)
	spared := func(c calls, proc decode.Proc) calls {
		return c.savedBy(proposed).with(func(c *calls) { c.Proc = proc })
	}
	p := predict(t, "actimeo=60,nocto", false, read.times(9), spared(known, lookupProc), spared(atOpen, getattrProc), spared(expired, getattrProc),
		spared(uncached, getattrProc), spared(uncached, getattrProc).by(2))
	wantEqual(t, "the saving", p.Saving, diagnose.Saving{Calls: 5, Least: 5 * ms, Most: 5 * ms})
	wantEqual(t, "its parts", p.Parts, []diagnose.SavedCalls{
		{Proc: "GETATTR", Cause: event.Uncached, Calls: 2, Wait: 2 * ms},
		{Proc: "GETATTR", Cause: event.Expired, Calls: 1, Wait: ms},
		{Proc: "GETATTR", Cause: event.Open, Calls: 1, Wait: ms},
		{Proc: "LOOKUP", Calls: 1, Wait: ms},
	})
}

func TestTheFilesWithTheMostStaleAnswersAreListed(t *testing.T) {
	fresh := expired.savedBy(proposed)
	wrong := fresh.staleUnder(proposed)
	for _, c := range []struct {
		says     string
		steps    steps
		want     []diagnose.StaleFile
		unlisted uint64
	}{
		{"A file whose answers were right is not listed, even if it is folded.", steps{fresh, fold(1)}, nil, 0},
		{"The rest are summed.", steps{wrong.times(4).over(4), wrong.on(3)}, []diagnose.StaleFile{{Path: "/export/f3", Answers: 2}, {Path: "/export/f1", Answers: 1}}, 2},
		{"Answers before and after a fold add up.", steps{wrong, fold(1), wrong}, []diagnose.StaleFile{{Path: "/export/f1", Answers: 2}}, 0},
	} {
		p := predict(t, "actimeo=60", false, c.steps)
		wantEqual(t, c.says, p.StaleFiles, c.want)
		wantEqual(t, c.says, p.StaleUnlisted, c.unlisted)
	}
}
