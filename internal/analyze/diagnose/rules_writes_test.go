package diagnose_test

import (
	"testing"

	"github.com/nfssniff/nfssniff/decode"
	"github.com/nfssniff/nfssniff/internal/analyze/diagnose"
	"github.com/nfssniff/nfssniff/internal/event"
)

// flush is the first WRITE of a flush, which stands for all of it.
func flush(cause event.Cause, bytes uint64, writes, commits uint32) calls {
	return write.cause(cause).with(func(c *calls) { c.Flush = event.Flush{Bytes: bytes, Writes: writes, Commits: commits} })
}

// singles is the evidence of n flushes of one WRITE with 100 bytes.
func singles(n uint64, time int64) diagnose.Flushes {
	return diagnose.Flushes{Count: n, Single: n, Writes: n, Bytes: 100 * n, Time: time}
}

func TestRulesOfCloseFlush(t *testing.T) {
	type e = diagnose.CloseFlush
	const small, large, overlapping = diagnose.SmallFlushes, diagnose.LargeFlushes, diagnose.OverlappingFlushes
	closed, later := flush(event.Close, 100, 1, 0), commit.cause(event.Close)
	slow := closed.taking(100 * ms)
	checkRules(t, "close-flush", []rule{
		{"Cheap flushes take 50.",
			given(closed.times(50).over(50)).gives(small, 50, 50, 50*ms, e{Flushes: singles(50, 50*ms)}),
			given(closed.times(49).over(49))},
		{"One flush is enough if it costs 0.1 s.",
			given(slow).gives(small, 1, 1, 100*ms, e{Flushes: singles(1, 100*ms)}),
			given(closed.taking(100*ms - 1))},
		{"Only flushes at close count.",
			given(slow, slow.cause(event.Sync)).gives(small, 1, 1, 100*ms, e{Flushes: singles(1, 100*ms)}),
			given(slow.cause(event.Background))},
		{"A later call of a flush adds its cost, but is no flush.",
			given(closed, later.taking(99*ms)).gives(small, 2, 1, 100*ms, e{Flushes: singles(1, ms)}),
			given(later.taking(100 * ms))},
		{"The flushes must stand out.",
			given(slow, otherWork(49)).gives(small, 1, 1, 100*ms, e{Flushes: singles(1, 100*ms)}),
			given(slow, otherWork(50))},
		{"Flushes are large from 1 MiB on.",
			given(flush(event.Close, 1<<20, 2, 1).taking(second)).gives(large, 1, 1, second, e{Flushes: diagnose.Flushes{Count: 1, Writes: 2, Commits: 1, Bytes: 1 << 20, Time: second}}),
			given(flush(event.Close, 1<<20-1, 2, 1).taking(second)).gives(small, 1, 1, second, e{Flushes: diagnose.Flushes{Count: 1, Writes: 2, Commits: 1, Bytes: 1<<20 - 1, Time: second}})},
		{"Flushes overlap if more than two share each instant.",
			given(closed.taking(6*ms).sharedBy(3).times(50)).gives(overlapping, 50, 1, 100*ms, e{Flushes: singles(50, 300*ms)}),
			given(closed.taking(6*ms).sharedBy(2).times(50)).gives(small, 50, 1, 150*ms, e{Flushes: singles(50, 300*ms)})},
		{"Large flushes stay large when they overlap.",
			given(flush(event.Close, 1<<20, 2, 0).taking(3*second).sharedBy(3)).gives(large, 1, 1, second, e{Flushes: diagnose.Flushes{Count: 1, Writes: 2, Bytes: 1 << 20, Time: 3 * second}}),
			given(closed.taking(3*second).sharedBy(3)).gives(overlapping, 1, 1, second, e{Flushes: singles(1, 3*second)})},
		{"A flush with a COMMIT is no single write.",
			given(flush(event.Close, 100, 1, 1).taking(second)).gives(small, 1, 1, second, e{Flushes: diagnose.Flushes{Count: 1, Writes: 1, Commits: 1, Bytes: 100, Time: second}}),
			given(closed.taking(second)).gives(small, 1, 1, second, e{Flushes: singles(1, second)})},
		{"A CLOSE is counted once for the flush that it follows.",
			given(slow.marked(event.CloseSeen), later.marked(event.CloseSeen)).gives(small, 2, 1, 101*ms, e{Flushes: singles(1, 100*ms), ClosesSeen: 1}),
			given(slow, later).gives(small, 2, 1, 101*ms, e{Flushes: singles(1, 100*ms)})},
		{"The wait for a resent call is not the flush's.",
			given(slow, later.resent()).gives(small, 2, 1, 100*ms, e{Flushes: singles(1, 100*ms)}),
			given(slow, later).gives(small, 2, 1, 101*ms, e{Flushes: singles(1, 100*ms)})},
		{"The wait for a postponed call is not the flush's.",
			given(slow, later.got(decode.Jukebox)).gives(small, 1, 1, 100*ms, e{Flushes: singles(1, 100*ms)}),
			given(slow, later).gives(small, 2, 1, 101*ms, e{Flushes: singles(1, 100*ms)})},
		{"Nor is that for a call that failed.",
			given(slow, later.got(decode.IO)).gives(small, 1, 1, 100*ms, e{Flushes: singles(1, 100*ms)}),
			given(slow.got(decode.IO))},
	})
}

func TestRulesOfSyncWrites(t *testing.T) {
	type e = diagnose.SyncWrites
	const small, large = diagnose.SmallFlushes, diagnose.LargeFlushes
	synced := flush(event.Sync, 100, 1, 0)
	checkRules(t, "sync-writes", []rule{
		{"Cheap flushes take 50.",
			given(synced.times(50)).gives(small, 50, 1, 50*ms, e{Flushes: singles(50, 50*ms)}),
			given(synced.times(49))},
		{"Costly flushes take 5.",
			given(synced.taking(second).times(5)).gives(small, 5, 1, 5*second, e{Flushes: singles(5, 5*second)}),
			given(synced.taking(second).times(4))},
		{"Only synchronous flushes count.",
			given(synced.times(50), synced.cause(event.Close)).gives(small, 50, 1, 50*ms, e{Flushes: singles(50, 50*ms)}),
			given(synced.times(49), synced.cause(event.Close))},
		{"Flushes are large from 1 MiB on.",
			given(flush(event.Sync, 1<<20, 2, 0).times(50)).gives(large, 50, 1, 50*ms, e{Flushes: diagnose.Flushes{Count: 50, Writes: 100, Bytes: 50 << 20, Time: 50 * ms}}),
			given(flush(event.Sync, 1<<20-1, 2, 0).times(50)).gives(small, 50, 1, 50*ms, e{Flushes: diagnose.Flushes{Count: 50, Writes: 100, Bytes: 50<<20 - 50, Time: 50 * ms}})},
	})
}

func TestRulesOfWriteError(t *testing.T) {
	type e = diagnose.WriteError
	record := write.named("WRITE").bytes(100)
	full, quota, broken := record.got(decode.NoSpc), record.got(decode.DQuot), record.got(decode.IO)
	once := func(status string) diagnose.Failure { return failure("WRITE", status, 1) }
	checkRules(t, "write-error", []rule{
		{"One WRITE that finds no space is enough.",
			given(full, otherWork(1000)).gives(diagnose.NoSpace, 1, 1, ms, e{Status: decode.NoSpc, Bytes: 100, Failed: failed(once("NOSPC"))}).losingData(),
			given(record.resent())},
		{"A COMMIT counts, and a call whose caller sees the error at once does not.",
			given(commit.named("COMMIT").got(decode.IO)).gives(diagnose.IOError, 1, 1, ms, e{Status: decode.IO, Bytes: 0, Failed: failed(failure("COMMIT", "IO", 1))}).losingData(),
			given(call(decode.KindCreate).got(decode.IO))},
		{"The first status decides.",
			given(quota, broken.times(2)).gives(diagnose.OverQuota, 3, 1, 3*ms, e{Status: decode.DQuot, Bytes: 300, Failed: failed(failure("WRITE", "IO", 2), once("DQUOT"))}).losingData(),
			given(broken, quota).gives(diagnose.IOError, 2, 1, 2*ms, e{Status: decode.IO, Bytes: 200, Failed: failed(once("IO"), once("DQUOT"))}).losingData()},
		{"A failure that a retry mended does not decide.",
			given(quota.retried(), broken).gives(diagnose.IOError, 2, 1, 2*ms, e{Status: decode.IO, Bytes: 100, Failed: failed(once("IO"))}).losingData(),
			given(quota.retried())},
		{"A status with no variant of its own is another.", given(record.failing("INVAL")).is(diagnose.OtherStatus), given(record.failing("FBIG")).is(diagnose.TooLarge)},
	})
}

func TestRulesOfRewriteLoop(t *testing.T) {
	type e = diagnose.RewriteLoop
	again := write.bytes(1000).marked(event.Rewritten)
	round := steps{newVerifier, again}
	loop := func(all ...step) scene { return given(all...).is(diagnose.NewVerifiers) }
	checkRules(t, "rewrite-loop", []rule{
		{"It takes 3 new verifiers.",
			given(write.bytes(1000), repeat(3, round), commit.securing(500)).gives(diagnose.NewVerifiers, 6, 1, 6*ms, e{Verifiers: 3, Written: 4000, Again: 3000, Committed: 500}),
			given(repeat(2, round), again)},
		{"It takes 2 writes of the same data.", loop(repeat(2, round), newVerifier), given(round, newVerifier.times(2))},
		{"A WRITE can show a new verifier, but its time is not wasted.",
			given(repeat(3, write.marked(event.NewVerifier), again)).gives(diagnose.NewVerifiers, 3, 1, 3*ms, e{Verifiers: 3, Written: 3000, Again: 3000}),
			given(repeat(3, write.resent(), again))},
		{"An outage excuses the next new verifier, and only that.",
			given(dropped, repeat(4, round)).gives(diagnose.NewVerifiers, 8, 1, 8*ms, e{Verifiers: 3, Written: 4000, Again: 4000}),
			given(dropped, repeat(3, round))},
		{"So does a write that failed.", given(write.got(decode.IO), read.resent(), repeat(3, round)), loop(read.got(decode.IO), repeat(3, round))},
		{"So does a call on a new connection.", given(reconnected, repeat(3, round)), loop(read.resent(), repeat(3, round))},
	})
}
