package diagnose_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/nfssniff/nfssniff/internal/event"
)

func TestAFindingNamesWhatForcedMostOfItsFlushes(t *testing.T) {
	forced := func(cause event.Cause, by event.Forces, n int) steps {
		plain := flush(cause, 100, 1, 0)
		return steps{plain.with(func(c *calls) { c.Flush.Forced = by }).times(n), plain.times(60 - n)}
	}
	for _, c := range []struct {
		mount     string
		steps     steps
		want, not string
	}{
		{"", forced(event.Sync, 0, 1), "O_SYNC or O_DIRECT, or calls fsync\\(\\) or stat.*mount has the option sync or noac.*Packets do not show which", "lock|closes the file"},
		{"a:/ /a nfs rw", forced(event.Sync, 0, 1), "do not show which", "mount"},
		{"", forced(event.Sync, event.ByLock, 31), "unlock of the file followed 31 of them.*Hold the lock across.*wait longer for the lock", "O_DIRECT|stat"},
		{"", forced(event.Sync, event.ByLock, 30), "followed 30 of them.*For the other pieces, packets do not show which", "Hold the lock"},
		{"", slices.Concat(forced(event.Sync, event.ByLock, 30), forced(event.Sync, event.ByStat, 31)), "Hold the lock.*Call stat\\(\\) on the file", "O_DIRECT"},
		{"", slices.Concat(forced(event.Sync, event.ByLock, 29), forced(event.Sync, event.ByStat, 59)), "do not show which", "Hold the lock"},
		{"", slices.Concat(forced(event.Sync, event.ByLock, 60), forced(event.Sync, event.ByLock, 59), forced(event.Sync, event.ByStat, 44)), "Hold the lock", "stat\\(\\) on the file"},
		{"", forced(event.Sync, event.ByStat, 60), "GETATTR call for the file came right after each.*Call stat\\(\\) on the file less often", "lock"},
		{"", forced(event.Sync, event.ByDirectIO, 60), "uses only for O_DIRECT.*without O_DIRECT", "lock|stat"},
		{"", forced(event.Sync, event.ByDirectIO|event.ByLock, 60), "without O_DIRECT. Hold the lock", "stat"},
		{"", forced(event.Sync, event.ByDirectIO|event.ByWrite, 60), "without O_DIRECT", "O_DSYNC"},
		{"", forced(event.Sync, event.ByHiddenClose, 60), "closes the file after each record, which would send no call", "lock"},
		{"sync", forced(event.Sync, event.ByMount, 60), "The mount has the option sync, .*Remove sync from", "noac"},
		{"noac", forced(event.Sync, event.ByMount, 60), "The mount has the option noac, .*Remove noac and sync from the mount options, add actimeo=0 at their end", "O_DIRECT"},
		{"", forced(event.Close, event.ByLock, 60), "the unlock before close\\(\\) waits.*hold its lock across", "and close\\(\\)"},
		{"", forced(event.Close, event.ByDirectIO, 60), "O_DIRECT", "keeps written data in memory"},
		{"", forced(event.Close, event.ByStat, 60), "close\\(\\) waits", "stat"},
	} {
		f := firstFinding(mountedWith(c.mount), c.steps)
		got := f.Seen + ". " + f.Likely + ". " + f.Do + ". " + f.Risk
		if !regexp.MustCompile(c.want).MatchString(got) || regexp.MustCompile(c.not).MatchString(got) {
			t.Errorf("the finding says %q; want %q, and not %q", got, c.want, c.not)
		}
	}
}
