package diagnose_test

import (
	"fmt"
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
	"github.com/nfssniff/nfssniff/internal/report"
	"github.com/nfssniff/nfssniff/internal/wire/exchange"
)

var (
	frozen     = outage{length: 3 * second, signs: exchange.NoReplies}
	down       = outage{length: 3 * second, signs: exchange.SYNsIgnored}
	closedPort = outage{length: 3 * second, signs: exchange.Disconnected | exchange.Refused, serverClosed: true}

	reading      = read.named("READ")
	seenAtServer = reading.with(func(c *calls) { c.Link.Vantage = event.AtServer })
)

// tried is an outage in which a packet of 9,000 bytes was sent again so often.
func tried(tries uint8, signs exchange.Signs) outage {
	return outage{length: 3 * second, signs: signs, tries: tries, size: 9000}
}

// each gives the first so many clients the same outage, as the script begins.
func each(clients event.HostID, o outage) (all steps) {
	for n := range clients {
		all = append(all, at{0, o.by(n + 1)})
	}
	return all
}

// outageOf is the evidence of an outage of 3 s that client 1 had at the start, after a change.
func outageOf(change func(e *diagnose.Outage)) diagnose.Outage {
	e := diagnose.Outage{Server: host(9), Time: origin, Length: 3 * second, Times: 1, Clients: 1, Named: []event.Client{client(1)}}
	change(&e)
	return e
}

func TestRulesOfServerStall(t *testing.T) {
	type e = diagnose.Outage
	const all = diagnose.AllCalls
	stall := func(o outage, change func(*e)) scene { return given(o).gives(all, 0, 0, 3*second, outageOf(change)) }
	held := func(c calls, fine bool) scene {
		return given(frozen.holding(c)).gives(all, 1, 1, 3*second, outageOf(func(e *e) { e.Proc, e.Path, e.NetworkFine = "READ", "/export/f1", fine }))
	}
	plain := stall(frozen, func(*e) {})
	checkRules(t, "server-stall", []rule{
		{"One stall is enough, and a lost connection is none.", given(frozen, otherWork(1000)).is(all), given(dropped.lasting(3 * second))},
		{"TCP's resends overrule it.", plain, given(frozen.showing(exchange.DataResent))},
		{"It says whether the call was acknowledged.", stall(frozen.showing(exchange.Acknowledged), func(e *e) { e.Acknowledged = true }), plain},
		{"It says whether it goes on.", stall(frozen.going(), func(e *e) { e.StillGoing = true }), plain},
		{"A server that was heard clears the network.", stall(frozen.showing(exchange.Alive), func(e *e) { e.NetworkFine = true }), plain},
		{"So does a capture on the server.", held(seenAtServer, true), held(reading.across(ms), false)},
		{"Answers to other calls say more than a shut window.",
			given(frozen.showing(exchange.OthersAnswered | exchange.WindowShut)).is(diagnose.SomeCalls),
			given(frozen.showing(exchange.WindowShut)).is(diagnose.ZeroWindow)},
	})
}

func TestRulesOfNetworkOutageAndBlackHole(t *testing.T) {
	type e = diagnose.Outage
	const resent, both = exchange.DataResent, exchange.ToServer | exchange.ToClient
	lost := func(signs exchange.Signs, way diagnose.Direction) scene {
		return given(tried(4, resent|signs)).gives(diagnose.Resends, 0, 0, 3*second, outageOf(func(e *e) { e.Direction, e.Tries = way, 4 }))
	}
	checkRules(t, "network-outage", []rule{
		{"It says which way packets were lost.", lost(exchange.ToClient, diagnose.ToClient), lost(both, diagnose.BothWays)},
		{"Nothing clears the network in an outage of the network.",
			lost(exchange.ToServer|exchange.Alive, diagnose.ToServer),
			given(down.holding(seenAtServer)).gives(diagnose.NoConnection, 1, 1, 3*second, outageOf(func(e *e) { e.Proc, e.Path = "READ", "/export/f1" }))},
		{"The firmest sign is named.", given(down.showing(resent)).is(diagnose.NoConnection), given(frozen.showing(exchange.BrokenOff | exchange.ProbesIgnored)).is(diagnose.Keepalives)},
		{"A host that refuses connections is up.", given(down.showing(exchange.Refused)), given(down).is(diagnose.NoConnection)},
	})
	checkRules(t, "mtu-black-hole", []rule{
		{"Small packets must pass, and then the size that did not is given.",
			given(tried(4, resent|exchange.OnlySmall)).gives(diagnose.InCalls, 0, 0, 3*second, outageOf(func(e *e) { e.Tries, e.PacketBytes = 4, 9000 })),
			given(tried(4, resent))},
		{"The direction is the variant.",
			given(tried(4, exchange.OnlySmall|exchange.ToClient)).is(diagnose.InReplies),
			given(tried(4, exchange.OnlySmall|exchange.ToServer)).is(diagnose.InCalls)},
	})
}

// pausesOf describes the outages among some findings by their start and length in ms, and their clients.
func pausesOf(found []diagnose.Finding) (list []string) {
	for _, f := range found {
		if e, ok := f.Evidence.(diagnose.Outage); ok {
			list = append(list, fmt.Sprintf("%d+%d x%d", (e.Time-origin)/ms, e.Length/ms, e.Clients))
		}
	}
	return list
}

func TestAPauseThatClientsShareIsOneFinding(t *testing.T) {
	const slow = exchange.SlowTime
	other, some := frozen.by(2), frozen.showing(exchange.OthersAnswered)
	later := (3*second + slow) / ms
	for _, c := range []struct {
		says  string
		steps steps
		want  string
	}{
		{"Outages that overlap are one, from the first start to the last end.", steps{at{second, frozen}, at{0, other}}, "[0+4000 x2]"},
		{"So are those that nearly meet.", steps{frozen, pause(slow), other}, fmt.Sprintf("[0+%d x2]", later+3000)},
		{"Those further apart are not.", steps{frozen, pause(slow + 1), other}, fmt.Sprintf("[0+3000 x1 %d+3000 x1]", later)},
		{"Nor are they in the other order.", steps{at{3*second + slow + 1, frozen}, at{0, other}}, fmt.Sprintf("[%d+3000 x1 0+3000 x1]", later)},
		{"Nor are two of one client, which had an answer in between.", steps{frozen, pause(ms), frozen}, "[0+3000 x1 3001+3000 x1]"},
		{"Nor are those in the other order.", steps{at{3*second + ms, frozen}, at{0, frozen}}, "[3001+3000 x1 0+3000 x1]"},
		{"Each server has its own.", steps{frozen, at{0, other.from(8)}}, "[0+3000 x1 0+3000 x1]"},
		{"Its addresses share them.", steps{frozen.of(7), at{0, other.from(8).of(7)}}, "[0+3000 x2]"},
		{"Those of another server do not.", steps{frozen.of(7), at{0, other.from(8).of(6)}}, "[0+3000 x1 0+3000 x1]"},
		{"Each kind has its own.", steps{frozen, at{0, down.by(2)}}, "[0+3000 x1 0+3000 x1]"},
		{"A long outage joins all that it spans.", steps{frozen, at{10 * second, other}, at{0, frozen.by(3).lasting(14 * second)}}, "[0+14000 x3]"},
		{"A call that hung among answers is part of a pause if it ends within 3 s of it.", steps{frozen, at{0, some.by(2).lasting(6 * second)}}, "[0+6000 x2]"},
		{"It is not if it ends later.", steps{frozen, at{0, some.by(2).lasting(6*second + 1)}}, "[0+6000 x1 0+3000 x1]"},
		{"Nor if it was told first.", steps{some.lasting(6*second + 1), at{0, other}}, "[0+6000 x1 0+3000 x1]"},
	} {
		wantEqual(t, c.says, fmt.Sprint(pausesOf(doctorAfter(c.steps).Findings())), c.want)
	}
}

func TestAPauseAddsUpItsClients(t *testing.T) {
	first := frozen.by(5).holding(reading.on(3).times(2).over(2)).going()
	f := findingOf(t, "server-stall", at{second, frozen.holding(write.times(4).over(3))}, at{0, first}, at{second, frozen.by(4)}, at{second, frozen.by(3)})
	wantEqual(t, "the evidence", f.Evidence, any(diagnose.Outage{
		Server: host(9), Time: origin, Length: 4 * second, StillGoing: true, Times: 1, Clients: 4, Named: []event.Client{client(1), client(3), client(4)},
		Proc: "READ", Path: "/export/f3",
	}))
	wantEqual(t, "calls, files, cost and the server's part", []int64{int64(f.Calls), int64(f.Files), f.Cost, f.Budget[event.Server]}, []int64{6, 4, 12 * second, 12 * second})
	wantEqual(t, "the client", f.Client, event.Client{})
	wantEqual(t, "the frames", f.Frames, []uint64{5, 6, 1, 2, 3})
	wantEqual(t, "the examples", f.Examples, []diagnose.Example{{3, "/export/f3"}, {4, "/export/f4"}, {1, "/export/f1"}, {2, "/export/f2"}})
}

func TestAPauseTellsOnlySoManyFilesApart(t *testing.T) {
	waitingFor := func(first event.FileID, files int) step {
		return at{0, frozen.holding(read.on(first).times(files).over(files))}
	}
	for listed, want := range map[int]uint64{255: 256, 256: 258} {
		f := findingOf(t, "server-stall", waitingFor(1, listed), waitingFor(300, 1), waitingFor(300, 1))
		wantEqual(t, fmt.Sprint("the files after ", listed), f.Files, want)
	}
}

func TestAnOutageCitesItsCallsOrElseAPacket(t *testing.T) {
	seen := frozen.with(func(o *outage) { o.frame = 77 })
	for _, c := range []struct {
		outage   outage
		frames   []uint64
		examples []diagnose.Example
	}{
		{seen.holding(read.times(2)), []uint64{1, 2}, []diagnose.Example{{1, "/export/f1"}}},
		{seen.holding(read.on(0)), []uint64{1}, nil},
		{seen, []uint64{77}, nil},
		{frozen, nil, nil},
	} {
		f := findingOf(t, "server-stall", c.outage)
		wantEqual(t, "the frames", f.Frames, c.frames)
		wantEqual(t, "the examples", f.Examples, c.examples)
		wantEqual(t, "the client", f.Client, client(1))
	}
}

func TestAnOutageKeepsThePathButNotTheNumberOfAFoldedFile(t *testing.T) {
	doctor := doctorAfter(frozen.holding(read.times(2).over(2)), pause(minute), down, fold(3), fold(1))
	g := diagnose.Groups(doctor.Findings())[0]
	wantEqual(t, "the examples", g.Findings[0].Examples, []diagnose.Example{{0, "/export/f1"}, {2, "/export/f2"}})
	wantEqual(t, "the files", doctor.Files(g), map[event.FileID]bool{2: true})
}

func TestAnOutageNamesTheOneAddressThatWasSilentOrElseTheServer(t *testing.T) {
	for other, want := range map[event.HostID]byte{9: 9, 8: 7} {
		found := doctorAfter(steps{frozen.of(7), at{0, frozen.by(2).from(other).of(7)}}).Findings()
		wantEqual(t, "the server", found[0].Evidence.(diagnose.Outage).Server.String(), host(want).String())
	}
}

func TestPastTheLimitTheShortestOutagesAreAddedUp(t *testing.T) {
	const limit = 256
	long, apart := frozen.lasting(5*second), pause(minute)
	var ofManyServers steps
	for server := range event.HostID(limit - 1) {
		ofManyServers = append(ofManyServers, long.from(10+server), apart)
	}
	for _, c := range []struct {
		says  string
		steps steps
		want  []string
	}{
		{"Up to the limit, all are told apart.", repeat(limit, long, apart), nil},
		{"Past it, the two shortest become one.", steps{frozen, apart, repeat(limit-1, long, apart), frozen}, []string{"192.0.2.9: 2 times, 6000 ms"}},
		{"They are of one kind.", steps{down, apart, frozen, apart, repeat(limit-1, long, apart)}, []string{"192.0.2.9: 2 times, 8000 ms"}},
		{"They are of one server.", steps{frozen.from(8), apart, frozen, apart, repeat(limit-1, long, apart)}, []string{"192.0.2.9: 2 times, 8000 ms"}},
		{"If no server has two, the sum names none.", steps{frozen.from(8), apart, ofManyServers, frozen}, []string{"invalid IP: 2 times, 6000 ms"}},
		{"A sum does not swallow an outage in its time.",
			steps{frozen, apart, repeat(limit-1, long, apart), frozen, at{30 * second, frozen}}, []string{"192.0.2.9: 3 times, 9000 ms"}},
	} {
		found := doctorAfter(c.steps).Findings()
		var sums []string
		for _, f := range found {
			if e := f.Evidence.(diagnose.Outage); e.Times > 1 {
				sums = append(sums, fmt.Sprintf("%v: %d times, %d ms", e.Server, e.Times, e.Length/ms))
				wantText(t, sentencesOf(t, f), " in all")
			}
		}
		wantEqual(t, c.says, sums, c.want)
		wantEqual(t, c.says, len(found), limit)
	}
}

func TestSeveralOutagesOfAKindAreOneEntry(t *testing.T) {
	entries, _ := report.Entries(doctorAfter(repeat(7, frozen, pause(minute)), frozen.lasting(9*second)).Findings(), false)
	wantText(t, entries[0].Title, "stopped answering for 9.00 s")
	wantText(t, entries[0].Title, "It happened 8 times in all")
	wantText(t, entries[0].Details[0].Text, "and more")
}

type outageList struct {
	event.Ignore
	outages []event.Outage
}

func (l *outageList) Outage(o *event.Outage) { l.outages = append(l.outages, *o) }

func TestThePresentHasWhatGoesOnAndThenWhatEndedLast(t *testing.T) {
	var list outageList
	steps{frozen, at{10 * second, down}, at{20 * second, dropped}, at{5 * second, closedPort.from(8).going()}, at{5 * second, closedPort.from(8).by(2).going()}}.tell(&list)
	found := diagnose.Present(list.outages, catalog{})
	wantEqual(t, "the kinds", kindsOf(found), "server-restart network-outage server-stall")
	wantEqual(t, "the times", pausesOf(found), []string{"5000+3000 x2", "10000+3000 x1", "0+3000 x1"})
	wantText(t, sentencesOf(t, found[0]), "192.0.2.8 refused each attempt to connect")
	wantText(t, report.OutageNews(&found[0]), "no recovery in the 3.00 s since, which affects 2 clients (server 192.0.2.8)")
	wantText(t, report.OutageNews(&found[1]), ": the network or a host was down for 3.00 s")
}

func TestAnOutagesTimeIsInNoOtherFinding(t *testing.T) {
	walk := known.times(100)
	// through is a call that takes 1 ms of its own, and waits through an outage.
	through := func(c calls) step { return stalledCall{c, 3 * second} }
	for _, c := range []struct {
		says  string
		steps steps
		want  string
	}{
		{"It is no step.", steps{frozen}, "server-stall"},
		{"It does not bury a pattern.", steps{walk, instant.times(6000), frozen.lasting(minute)}, "server-stall lookup-repeat"},
		{"It does not make a short wait matter.", steps{remove.taking(400 * ms), frozen}, "server-stall"},
		{"It is not work, beside which a wait would be small.", steps{remove.taking(500 * ms), frozen.lasting(minute), instant}, "server-stall (remove)"},
	} {
		wantEqual(t, c.says, kindsOf(doctorAfter(c.steps).Findings()), c.want)
	}
	f := findingOf(t, "lookup-repeat", walk, through(known))
	wantEqual(t, "the mean", f.Evidence.(diagnose.LookupRepeat).Mean, ms)
	wantEqual(t, "whether the wait matters", [2]bool{doctorAfter(frozen).WaitMatters(), doctorAfter(read).WaitMatters()}, [2]bool{true, false})
}

// stalledCall is a call that began so much earlier, and spent that time in an outage.
type stalledCall struct {
	calls
	stalled int64
}

func (c stalledCall) play(s *script) {
	sink := s.sink
	s.sink, s.now = stallingSink{sink, c.stalled}, s.now+c.stalled
	c.calls.play(s)
	s.sink = sink
}

type stallingSink struct {
	event.Sink
	stalled int64
}

func (s stallingSink) Call(c *event.Call) {
	c.Start, c.Stalled = c.Start-s.stalled, s.stalled
	s.Sink.Call(c)
}

func TestNoMountOptionIsSaidToSpareAFault(t *testing.T) {
	spared := uncached.savedBy(proposed)
	p := predict(t, "actimeo=60", false, spared, spared.got(decode.Jukebox).heldFor(5*second).staleUnder(proposed))
	wantEqual(t, "the saving", []int64{int64(p.Calls), p.Least, int64(p.Stale), p.Distance.After}, []int64{1, ms, 0, 5*second + ms})
}

func TestAFailureThatRepeatsAllocatesNothing(t *testing.T) {
	doctor := newDoctor(catalog{})
	failure := &event.Call{Span: event.Span{Client: 1}, Kind: decode.KindRead, Status: decode.IO, Fault: event.OtherError, Details: new(event.Details)}
	wantEqual(t, "allocations", testing.AllocsPerRun(100, func() { doctor.Call(failure) }), 0)
}

func TestAFailuresTimeAtTheServerIsNoLoad(t *testing.T) {
	slow := read.by(2).atServer(1800 * ms)
	loadedBy := func(c calls) event.Client {
		return findingOf(t, "slow-server", c, pause(-1800*ms), pause(second), getattr.atServer(200*ms).times(3)).Evidence.(diagnose.SlowServer).LoadedBy
	}
	wantEqual(t, "with a slow READ", loadedBy(slow), client(2))
	wantEqual(t, "with one that failed", loadedBy(slow.got(decode.IO)), event.Client{})
}
