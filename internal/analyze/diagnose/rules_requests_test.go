package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
)

var (
	small   = read.bytes(4000).across(10 * ms).taking(10 * ms)
	jumping = small.marked(event.Jumps | event.Alone)
	direct  = small.marked(event.Onward | event.Alone)
	capped  = small.marked(event.Onward)
	ahead   = read.bytes(100_000).marked(event.Onward).across(40 * ms).taking(40 * ms)

	lastSlot = getattr.across(10 * ms).taking(10 * ms).slots(8)
)

func (c calls) slots(n uint16) calls { return c.with(func(c *calls) { c.Slots = n }) }

// streams reads some files in turn, each in order, with so many calls in flight. The first call on each file does not count.
func streams(files int, inFlight uint16) calls {
	return direct.over(files).with(func(c *calls) { c.InFlight = inFlight })
}

func TestRulesOfSmallIO(t *testing.T) {
	const scattered = diagnose.Scattered
	fifty := jumping.times(50)
	stable := fifty.as(decode.KindWrite).flag(decode.Stable)
	evidence := diagnose.SmallIO{Transfer: diagnose.Transfer{Bytes: 200_000, Rate: 400_000, Size: 4000, InFlight: 1}, Largest: 4000}
	checkRules(t, "small-io", []rule{
		{"It takes 50 calls.", given(fifty).gives(scattered, 50, 1, 500*ms, evidence), given(fifty.times(49).taking(second))},
		{"It takes a tenth of the wait.", given(fifty, otherWait(4500*ms)).is(scattered), given(fifty, otherWait(4500*ms+1))},
		{"A request is small up to 32 KiB.", given(fifty.bytes(32 << 10)).is(scattered), given(fifty.bytes(32<<10 + 1))},
		{"A call that failed does not count.", given(fifty).is(scattered), given(fifty.got(decode.Stale).mended())},
		{"The first request on a file does not count.", given(fifty).is(scattered), given(fifty.without(event.Jumps))},
		{"Nor does it count if others are in flight.", given(capped.times(50)).is(diagnose.Capped), given(small.times(50))},
		{"Eight at a time are enough.", given(fifty.taking(second).sharedBy(7)).is(scattered), given(fifty.taking(second).sharedBy(8))},
		{"Scattered READs may overlap, and scattered WRITEs may not.", given(fifty.without(event.Alone)).is(scattered), given(stable.without(event.Alone))},
		{"Scattered WRITEs must be stable.", given(stable).is(scattered), given(fifty.as(decode.KindWrite))},
		{"A flush at close is the cache's doing.", given(stable.cause(event.Sync)).is(scattered), given(stable.cause(event.Close))},
		{"So is a flush in the background.", given(stable).is(scattered), given(stable.times(49).taking(second), stable.cause(event.Background))},
		{"The WRITEs of a locked file are left to sync-writes.", given(fifty.marked(event.Guarded)).is(scattered), given(stable.marked(event.Guarded))},
		{"READs in order and one at a time bypass the cache, and such WRITEs are a log.",
			given(direct.times(50)).is(diagnose.Direct),
			given(direct.times(50).as(decode.KindWrite))},
		{"The variant is what most of the requests are.",
			given(direct.times(26), jumping.times(25)).is(diagnose.Direct),
			given(direct.times(25), jumping.times(26)).is(scattered)},
		{"Requests are capped however many are in flight.", given(capped.times(50).taking(second).sharedBy(8)).is(diagnose.Capped), given(direct.times(50).taking(second).sharedBy(8))},
		{"Only requests of the largest size are capped.", given(small, capped.times(50)).is(diagnose.Capped), given(small.bytes(4001), capped.times(50))},
		{"A large request shows that there is no cap.", given(capped.times(50), small.bytes(32<<10)).is(diagnose.Capped), given(capped.times(50), small.bytes(32<<10+1))},
	})
}

func TestRulesOfReadAhead(t *testing.T) {
	sixteen := ahead.times(16)
	found := func(all ...step) scene { return given(all...).is(diagnose.TooLittle) }
	evidence := diagnose.ReadAhead{Transfer: diagnose.Transfer{Bytes: 1_600_000, Rate: 2_500_000, Size: 100_000, InFlight: 1}, RoundTrip: 40 * ms, ReadAheadKB: 8192}
	checkRules(t, "read-ahead", []rule{
		{"It takes 16 calls.", given(sixteen).gives(diagnose.TooLittle, 16, 1, 640*ms, evidence), given(ahead.times(15))},
		{"It takes four calls for each file.", found(ahead.times(20).over(5)), given(ahead.times(19).over(5))},
		{"It takes a tenth of the wait.", found(sixteen, otherWait(5760*ms)), given(sixteen, otherWait(5760*ms+1))},
		{"All of the round trip must be known.", found(sixteen), given(sixteen.with(func(c *calls) { c.Link.Vantage = event.UnknownVantage }))},
		{"The READs must be in order.", found(sixteen), given(sixteen.without(event.Onward))},
		{"Small READs that go one at a time are left to small-io.", found(sixteen.marked(event.Alone).bytes(32<<10 + 1)), given(sixteen.marked(event.Alone).bytes(32 << 10))},
		{"Small READs that overlap count.", found(sixteen.bytes(4000)), given(sixteen.bytes(4000).marked(event.Alone))},
		{"The round trip must be half of the cost.", found(sixteen.taking(80 * ms)), given(sixteen.taking(81 * ms))},
		{"A path of 1 Gbit/s must be able to double the rate.", found(sixteen.bytes(2_500_000)), given(sixteen.bytes(2_500_001))},
	})
}

func TestTheSuggestedReadAheadIsAPowerOfTwoThatIsEnough(t *testing.T) {
	for _, c := range []struct {
		says  string
		calls calls
		want  uint64
	}{
		{"It fills 1 Gbit/s for one round trip.", ahead.across(8 * ms).taking(8 * ms), 1024},
		{"It is twice what is in flight.", ahead.across(8 * ms).taking(16 * ms).bytes(900_000), 2048},
		{"It is twice Linux's default.", ahead.across(500 * us).taking(ms).bytes(40_000), 256},
	} {
		wantEqual(t, c.says, findingOf(t, "read-ahead", c.calls.times(500)).Evidence.(diagnose.ReadAhead).ReadAheadKB, c.want)
	}
}

func TestRulesOfSlotLimit(t *testing.T) {
	type e = diagnose.SlotLimit
	const session, fixed = diagnose.SessionSlots, diagnose.FixedNumber
	fifty, turns := lastSlot.times(50), streams(4, 2).times(64)
	// among reads ten files with so many calls in flight, after each of them has had its first call.
	among := func(inFlight uint16, n int) calls { return streams(10, inFlight).times(n) }
	begun := among(2, 10)
	stuckAt := func(slots, calls uint64, all ...step) scene {
		return given(begun, steps(all)).gives(fixed, calls, 10, int64(calls)*10*ms, e{Slots: slots, Streams: 10, RoundTrip: 10 * ms})
	}
	checkRules(t, "slot-limit", []rule{
		{"It takes 50 calls.", given(fifty).gives(session, 50, 1, 500*ms, e{Slots: 8, RoundTrip: 10 * ms}), given(fifty.times(49), otherWait(second))},
		{"It takes a tenth of the wait.", given(fifty, otherWait(4500*ms)).is(session), given(fifty, otherWait(4500*ms+1))},
		{"The round trip must be half of the cost.", given(fifty.taking(20 * ms)).is(session), given(fifty.taking(21 * ms))},
		{"A session of one slot is always full.", given(fifty.slots(2)).is(session), given(fifty.slots(1))},
		{"A call that nobody waits for does not count.", given(fifty).is(session), given(fifty.times(49), lastSlot.inRun(0), otherWait(second))},
		{"The session is blamed if it was full for most of the calls.", given(turns, lastSlot.times(61)).is(session), given(turns, lastSlot.times(60)).is(fixed)},
		{"A READ that finds the session full counts once.", given(turns.slots(8)).gives(session, 64, 4, 640*ms, e{Slots: 8, RoundTrip: 10 * ms}), given(turns.slots(1))},
		{"The files must be over half as many again as the calls in flight.",
			given(turns).gives(fixed, 60, 4, 600*ms, e{Slots: 2, Streams: 4, RoundTrip: 10 * ms}),
			given(streams(3, 2).times(63))},
		{"Each file must be read in order.", given(turns).is(fixed), given(turns.without(event.Onward))},
		{"Each file must have one call at a time.", given(turns).is(fixed), given(turns.without(event.Alone))},
		{"The calls must move data.", given(turns).is(fixed), given(turns.bytes(0))},
		{"Calls with no other in flight do not count.", stuckAt(2, 50, among(2, 50), among(1, 200)), given(among(1, 200))},
		{"A third of the calls must start at the ceiling.",
			stuckAt(4, 60, among(4, 20), among(3, 20), among(2, 20)),
			given(begun, among(4, 20), among(3, 20), among(2, 30))},
		{"One call in 20 may pass the ceiling.", stuckAt(2, 200, among(2, 190), among(3, 10)), given(begun, among(2, 180), among(3, 10))},
		{"No ceiling above 128 is looked for.", given(streams(200, 128).times(400)).is(fixed), given(streams(200, 129).times(400))},
		{"A file that was forgotten starts anew.", given(streams(4, 2).times(52), streams(4, 2).times(2)).is(fixed), given(streams(4, 2).times(52), fold(1), streams(4, 2).times(2), otherWait(second))},
	})
}
